use crate::Result;

/// The policy that [`Files`](crate::Files) consults, so that no command can forget to.
///
/// Paths are absolute and have no symlinks. A filesystem's lock may be held, so a method must neither use files nor
/// poll the budget. To block the call, a method stops its budget and returns an error.
pub trait Guard {
    /// What the policy says of the regular file at `path`. Asked at each read, so it must be quick.
    fn protection(&self, path: &[u8]) -> Protection;

    /// The script named a protected file and tried to read it. The open fails with `PermissionDenied`.
    fn block_read(&self, path: &[u8]);

    /// Asked before anything under `/dev` that is not one of the sandbox's own devices is opened for writing.
    fn check_device_write(&self, path: &[u8]) -> Result<()>;

    /// Asked before a command changes the tree under the directory `path`.
    fn check_tree_change(&self, path: &[u8], change: TreeChange) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// Unreadable. If the file is linked or moved, alone or with a parent, it stays so for good.
    Protected,
    /// Readable, unless the file once had a protected path.
    Unlisted,
    /// Readable whatever paths the file once had.
    Exempt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeChange {
    /// All of the tree is removed, moved or made inaccessible.
    Whole,
    /// Some of it is removed, or its modes change in a way that leaves it usable.
    Partial,
}
