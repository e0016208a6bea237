use std::time::{SystemTime, UNIX_EPOCH};

/// The user and group id of `user`, whom scripts run as. System files belong to root.
pub const USER_ID: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Symlink,
    CharDevice,
    Fifo,
}

/// Nanoseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn now() -> Self {
        Self(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64))
    }

    pub fn from_seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1_000_000_000))
    }

    pub fn seconds(self) -> i64 {
        self.0.div_euclid(1_000_000_000)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Metadata {
    pub kind: FileKind,
    /// Permission bits only: `0o7777` at most.
    pub mode: u32,
    /// 4096 for a directory, and the length of its target for a symlink.
    pub size: u64,
    pub device: u64,
    pub inode: u64,
    pub links: u32,
    /// Also the group id.
    pub owner: u32,
    pub accessed: Timestamp,
    pub modified: Timestamp,
    pub changed: Timestamp,
    pub created: Timestamp,
}

impl Metadata {
    pub fn is_file(&self) -> bool {
        self.kind == FileKind::File
    }

    pub fn is_dir(&self) -> bool {
        self.kind == FileKind::Directory
    }

    pub fn is_symlink(&self) -> bool {
        self.kind == FileKind::Symlink
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        (self.device, self.inode) == (other.device, other.inode)
    }

    /// Whether the sandbox's user has all of `access`: 4 to read, 2 to write, 1 to execute.
    pub fn permits(&self, access: u32) -> bool {
        permits(self.owner, self.mode, access)
    }
}

pub(crate) fn permits(owner: u32, mode: u32, access: u32) -> bool {
    let granted = if owner == USER_ID { mode >> 6 } else { mode };
    granted & access == access
}

#[derive(Clone, Debug)]
pub struct DirEntry {
    pub name: Vec<u8>,
    pub kind: FileKind,
}

/// How full the filesystem under a path is.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub mount_point: &'static str,
    pub used_bytes: u64,
    pub total_bytes: u64,
    pub inodes: u64,
}
