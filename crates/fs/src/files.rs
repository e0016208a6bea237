#![expect(unused_variables, reason = "the interface precedes the tree behind it")]
use crate::{DirEntry, Metadata, OpenOptions, Opened, Result, Timestamp, TreeChange, Usage};

/// One process's view of the sandbox's files: a working directory, a umask, and the guard that checks each access.
/// The methods behave as the system calls of the same name do for an ordinary user on Linux. Cheap to clone.
#[derive(Clone)]
pub struct Files {}

impl Files {
    /// Absolute, with no symlinks.
    pub fn cwd(&self) -> &[u8] {
        todo!()
    }
    pub fn chdir(&mut self, path: &[u8]) -> Result<()> {
        todo!()
    }
    pub fn umask(&self) -> u32 {
        todo!()
    }
    pub fn set_umask(&mut self, umask: u32) {
        todo!()
    }
    pub fn open(&self, path: &[u8], options: OpenOptions) -> Result<Opened> {
        todo!()
    }
    pub fn stat(&self, path: &[u8]) -> Result<Metadata> {
        todo!()
    }
    pub fn lstat(&self, path: &[u8]) -> Result<Metadata> {
        todo!()
    }
    /// In byte order of the names, without `.` and `..`.
    pub fn read_dir(&self, path: &[u8]) -> Result<Vec<DirEntry>> {
        todo!()
    }
    pub fn read_link(&self, path: &[u8]) -> Result<Vec<u8>> {
        todo!()
    }
    /// The absolute path with no symlinks. Every component must exist.
    pub fn realpath(&self, path: &[u8]) -> Result<Vec<u8>> {
        todo!()
    }
    /// The umask applies to `mode`.
    pub fn mkdir(&self, path: &[u8], mode: u32) -> Result<()> {
        todo!()
    }
    /// As `mkdir -p` does.
    pub fn mkdir_all(&self, path: &[u8]) -> Result<()> {
        todo!()
    }
    pub fn rmdir(&self, path: &[u8]) -> Result<()> {
        todo!()
    }
    pub fn unlink(&self, path: &[u8]) -> Result<()> {
        todo!()
    }
    /// Fails with `CrossDevice` between `/workspace` and the rest of the tree.
    pub fn rename(&self, from: &[u8], to: &[u8]) -> Result<()> {
        todo!()
    }
    pub fn link(&self, existing: &[u8], new: &[u8]) -> Result<()> {
        todo!()
    }
    pub fn symlink(&self, target: &[u8], new: &[u8]) -> Result<()> {
        todo!()
    }
    pub fn chmod(&self, path: &[u8], mode: u32) -> Result<()> {
        todo!()
    }
    /// A time that is `None` stays as it is.
    pub fn set_times(
        &self,
        path: &[u8],
        accessed: Option<Timestamp>,
        modified: Option<Timestamp>,
        follow_symlink: bool,
    ) -> Result<()> {
        todo!()
    }
    pub fn usage(&self, path: &[u8]) -> Result<Usage> {
        todo!()
    }
    /// Announces that a command is about to remove, move or change the modes of everything under `path`, so that
    /// the guard can refuse before anything is touched. Call it for all operands first.
    pub fn check_tree_change(&self, path: &[u8], change: TreeChange) -> Result<()> {
        todo!()
    }
}
