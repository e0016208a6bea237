//! What the host knows of the machine's files: the state in which the two sides last agreed.

use std::collections::BTreeMap;

use blake3::Hash;
use tenantbox_fs::{FileKind, Metadata, Timestamp, path};

use crate::file_methods::WORKSPACE;

/// Set-id bits are carried neither way.
pub const MODE_BITS: u32 = 0o777;

/// All that is synced of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Folder { mode: u32 },
    File { mode: u32, digest: Hash },
    Link { digest: Hash },
}

impl Version {
    pub fn kind(self) -> FileKind {
        match self {
            Self::Folder { .. } => FileKind::Directory,
            Self::File { .. } => FileKind::File,
            Self::Link { .. } => FileKind::Symlink,
        }
    }
}

/// While this stays the same, a file in the volume need not be hashed again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    inode: u64,
    size: u64,
    mode: u32,
    times: [Timestamp; 2],
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let Metadata { inode, size, mode, modified, changed, .. } = *metadata;
        Self { inode, size, mode, times: [modified, changed] }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// `None` while the machine may have anything at the path, as after a push that broke off.
    pub version: Option<Version>,
    /// Under which the volume was seen to have that version.
    pub stamp: Option<Stamp>,
    /// It is in the listing that the machine compares with. If not, its removal makes no difference there.
    pub is_listed: bool,
    /// A script made it, so a protected name is no reason to take it away.
    pub is_scripts: bool,
}

/// By absolute path, so a folder comes before all that is in it.
#[derive(Default)]
pub struct Ledger {
    pub entries: BTreeMap<Vec<u8>, Entry>,
    /// The sizes of what the machine has changed, and the volume had no room for.
    pub unsaved: BTreeMap<Vec<u8>, u64>,
}

impl Ledger {
    pub fn version(&self, path: &[u8]) -> Option<Version> {
        self.entries.get(path)?.version
    }

    /// Whether it is in a folder whose mode keeps it from being listed.
    pub fn is_hidden(&self, path: &[u8], is_gone: impl Fn(&[u8]) -> bool) -> bool {
        let hides = |folder| matches!(self.version(folder), Some(Version::Folder { mode }) if is_closed(mode));
        folders_above(path).any(|folder| hides(folder) && !is_gone(folder))
    }
}

/// Whether a folder's mode keeps its owner from listing it.
pub fn is_closed(mode: u32) -> bool {
    mode & 0o500 != 0o500
}

/// Within the workspace, the nearest first.
pub fn folders_above(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let folders = std::iter::successors(Some(path::dirname(path)), |folder| Some(path::dirname(folder)));
    folders.take_while(|folder| folder.len() > WORKSPACE.len())
}

/// As a machine's scripts name it.
pub fn relative(path: &[u8]) -> Vec<u8> {
    [b".", &path[WORKSPACE.len()..]].concat()
}

/// For a path that a machine has named. `None` unless it is plainly within the workspace.
pub fn absolute(relative: &[u8]) -> Option<Vec<u8>> {
    let within = relative.strip_prefix(b"./").unwrap_or(relative);
    let is_plain = |name: &[u8]| !matches!(name, b"" | b"." | b"..") && !name.contains(&0);
    within.split(|&byte| byte == b'/').all(is_plain).then(|| [WORKSPACE, b"/", within].concat())
}
