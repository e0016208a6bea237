//! What a tree is made of.

use std::collections::BTreeMap;

use crate::content::Content;
use crate::{Device, Errno, FileKind, Metadata, Result, Timestamp, USER_ID, metadata};

/// An inode number. A tree never gives one out twice.
pub(crate) type NodeId = i64;
pub(crate) type Name = Box<[u8]>;

pub(crate) const ROOT: NodeId = 1;

pub(crate) const READ: u32 = 4;
pub(crate) const WRITE: u32 = 2;
pub(crate) const SEARCH: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry {
    pub id: NodeId,
    pub kind: FileKind,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub body: Body,
    pub mode: u32,
    pub owner: u32,
    pub links: u32,
    /// The file once had a protected path.
    pub is_protected: bool,
    pub accessed: Timestamp,
    pub modified: Timestamp,
    pub changed: Timestamp,
    pub created: Timestamp,
    pub open_handles: u32,
    /// The backing has some version of this node.
    pub is_backed: bool,
}

#[derive(Clone)]
pub(crate) enum Body {
    File(Content),
    Directory(Directory),
    Symlink(Name),
    /// `None` has nothing behind it, as `/dev/tty` without a terminal.
    Device(Option<Device>),
}

#[derive(Clone)]
pub(crate) struct Directory {
    pub parent: NodeId,
    pub count: u64,
    /// The entries seen so far. The backing has the others.
    pub known: BTreeMap<Name, Entry>,
    /// What the backing has under each name that has changed since.
    pub replaced: BTreeMap<Name, Option<Entry>>,
}

impl Directory {
    pub fn new(parent: NodeId, count: u64) -> Self {
        Self { parent, count, known: BTreeMap::new(), replaced: BTreeMap::new() }
    }

    pub fn is_fully_known(&self) -> bool {
        self.known.len() as u64 == self.count
    }

    /// The name must have been looked up.
    pub fn set(&mut self, name: &[u8], entry: Option<Entry>) {
        let before = match entry {
            Some(entry) => self.known.insert(name.into(), entry),
            None => self.known.remove(name),
        };
        self.count = (self.count + u64::from(entry.is_some())).saturating_sub(before.is_some().into());
        match self.replaced.get(name) {
            Some(&backed) if backed == entry => _ = self.replaced.remove(name),
            Some(_) => {}
            None => _ = self.replaced.insert(name.into(), before),
        }
    }
}

impl Node {
    /// The user's, and not yet linked into a directory.
    pub fn new(body: Body, mode: u32) -> Self {
        let now = Timestamp::now();
        Self {
            body,
            mode,
            owner: USER_ID,
            links: 0,
            is_protected: false,
            accessed: now,
            modified: now,
            changed: now,
            created: now,
            open_handles: 0,
            is_backed: false,
        }
    }

    pub fn kind(&self) -> FileKind {
        match self.body {
            Body::File(_) => FileKind::File,
            Body::Directory(_) => FileKind::Directory,
            Body::Symlink(_) => FileKind::Symlink,
            Body::Device(Some(Device::Descriptor(_))) => FileKind::Fifo,
            Body::Device(_) => FileKind::CharDevice,
        }
    }

    pub fn metadata(&self, device: u64, id: NodeId) -> Metadata {
        let size = match &self.body {
            Body::File(content) => content.size(),
            Body::Directory(_) => 4096,
            Body::Symlink(target) => target.len() as u64,
            Body::Device(_) => 0,
        };
        let Self { mode, links, owner, accessed, modified, changed, created, .. } = *self;
        let (kind, inode) = (self.kind(), id as u64);
        Metadata { kind, mode, size, device, inode, links, owner, accessed, modified, changed, created }
    }

    /// What counts against the quota, apart from the entries that name it.
    pub fn weight(&self) -> u64 {
        match &self.body {
            Body::File(content) => content.weight(),
            Body::Symlink(target) => target.len() as u64,
            Body::Directory(_) | Body::Device(_) => 0,
        }
    }

    /// Roughly the memory that it takes, apart from a directory's entries.
    pub fn footprint(&self) -> usize {
        let body = if let Body::File(content) = &self.body { content.footprint() } else { self.weight() as usize };
        2 * size_of::<Self>() + body
    }

    /// Nothing can reach it any more.
    pub fn is_dead(&self) -> bool {
        self.links == 0 && self.open_handles == 0
    }

    pub fn permits(&self, access: u32) -> bool {
        metadata::permits(self.owner, self.mode, access)
    }

    pub fn touch(&mut self) {
        self.modified = Timestamp::now();
        self.changed = self.modified;
    }

    pub fn directory(&mut self) -> Result<&mut Directory> {
        if let Body::Directory(directory) = &mut self.body { Ok(directory) } else { Err(Errno::NotDirectory) }
    }

    pub fn content(&mut self) -> Result<&mut Content> {
        if let Body::File(content) = &mut self.body { Ok(content) } else { Err(Errno::IsDirectory) }
    }

    pub fn link_target(&self) -> Result<&[u8]> {
        if let Body::Symlink(target) = &self.body { Ok(target) } else { Err(Errno::Invalid) }
    }
}
