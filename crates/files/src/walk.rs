//! A walk through a tree of files, depth first and in byte order of the names.
//!
//! It keeps one path and one listing for each open directory, so no depth can overflow the stack. It takes the kind
//! of a file from the listing, and asks for metadata only when the caller or a symlink needs it.

use tenantbox_command::fs::{self, DirEntry, FileKind, Metadata, path};
use tenantbox_command::{Budget, Errno, Files, Stop};

/// Which symlinks stand for their targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Follow {
    /// `-P`
    #[default]
    Never,
    /// `-H`
    Root,
    /// `-L`
    Always,
}

impl Follow {
    pub fn applies_at(self, depth: usize) -> bool {
        self == Self::Always || (self == Self::Root && depth == 0)
    }
}

/// What the walk has come to. [`Walk::path`] says where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A file of any kind. A directory's content comes next, unless [`Walk::skip_content`] is called.
    /// A symlink that should be followed but leads nowhere is visited as a symlink.
    Visit,
    /// The directory that was just visited cannot be listed. Its `Leave` comes next.
    Unreadable(Errno),
    /// The end of a directory whose content was not skipped.
    Leave,
    /// In place of a visit: the path cannot be looked up.
    Inaccessible(Errno),
    /// In place of a visit: a symlink leads back to the directory that is this many bytes of the path.
    Loop { ancestor_length: usize },
}

pub struct Walk<'a> {
    files: &'a Files,
    budget: &'a Budget,
    follow: Follow,
    stays_on_device: bool,
    path: Vec<u8>,
    current: Place,
    open: Vec<OpenDirectory>,
    next: Next,
}

#[derive(Clone, Copy)]
struct Place {
    kind: FileKind,
    name_start: usize,
    metadata: Option<Metadata>,
}

struct OpenDirectory {
    place: Place,
    path_length: usize,
    entries: std::vec::IntoIter<DirEntry>,
}

#[derive(Clone, Copy)]
enum Next {
    Root,
    Content,
    Sibling,
}

/// `a/` for `a//`, which is how coreutils spells the root of a walk.
pub(crate) fn with_one_slash(root: &[u8]) -> &[u8] {
    &root[..root.len().min(path::trim_trailing_slashes(root).len() + 1)]
}

impl<'a> Walk<'a> {
    pub fn new(files: &'a Files, budget: &'a Budget, root: &[u8], follow: Follow) -> Self {
        let current = Place { kind: FileKind::File, name_start: 0, metadata: None };
        let (path, open) = (root.to_vec(), Vec::new());
        Self { files, budget, follow, stays_on_device: false, path, current, open, next: Next::Root }
    }

    /// Treats a directory on another device than the root's as empty.
    pub fn staying_on_device(self, stays_on_device: bool) -> Self {
        Self { stays_on_device, ..self }
    }

    /// Moves on. `None` is the end.
    pub fn step(&mut self) -> Result<Option<Step>, Stop> {
        self.budget.poll()?;
        match std::mem::replace(&mut self.next, Next::Sibling) {
            Next::Root => return Ok(Some(self.arrive(None))),
            Next::Content => {
                if let Err(errno) = self.open_directory() {
                    return Ok(Some(Step::Unreadable(errno)));
                }
            }
            Next::Sibling => {}
        }
        let Some(directory) = self.open.last_mut() else { return Ok(None) };
        self.path.truncate(directory.path_length);
        let Some(entry) = directory.entries.next() else {
            self.current = directory.place;
            self.open.pop();
            return Ok(Some(Step::Leave));
        };
        if !self.path.ends_with(b"/") {
            self.path.push(b'/');
        }
        self.current = Place { kind: entry.kind, name_start: self.path.len(), metadata: None };
        self.path.extend_from_slice(&entry.name);
        Ok(Some(self.arrive(Some(entry.kind))))
    }

    /// After the visit of a directory: neither its content nor its `Leave` will come.
    pub fn skip_content(&mut self) {
        self.next = Next::Sibling;
    }

    /// The root as it was given, and the names below it.
    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// The path without the root and its slash. Empty at the root.
    pub fn relative_path(&self) -> &[u8] {
        let below = self.open.first().map_or(&[][..], |root| &self.path[root.path_length..]);
        below.strip_prefix(b"/").unwrap_or(below)
    }

    pub fn name(&self) -> &[u8] {
        if self.open.is_empty() { path::basename(&self.path) } else { &self.path[self.current.name_start..] }
    }

    /// Zero at the root.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn kind(&self) -> FileKind {
        self.current.kind
    }

    pub fn is_dir(&self) -> bool {
        self.current.kind == FileKind::Directory
    }

    /// Looked up at most once, so at `Leave` it may be as old as the visit.
    pub fn metadata(&mut self) -> fs::Result<Metadata> {
        let metadata = self.current.metadata.map_or_else(|| self.look_up(), Ok)?;
        self.current.metadata = Some(metadata);
        Ok(metadata)
    }

    fn look_up(&self) -> fs::Result<Metadata> {
        if !self.follow.applies_at(self.depth()) {
            return self.files.lstat(&self.path);
        }
        match self.files.stat(&self.path) {
            Err(Errno::NotFound | Errno::NotDirectory) => self.files.lstat(&self.path),
            found => found,
        }
    }

    fn arrive(&mut self, listed_kind: Option<FileKind>) -> Step {
        let listing_suffices = match listed_kind {
            None => false,
            Some(FileKind::Symlink) => self.follow != Follow::Always,
            Some(FileKind::Directory) => self.follow != Follow::Always && !self.stays_on_device,
            Some(_) => true,
        };
        if !listing_suffices {
            let metadata = match self.metadata() {
                Ok(metadata) => metadata,
                Err(errno) => return Step::Inaccessible(errno),
            };
            self.current.kind = metadata.kind;
            let is_same = |open: &&OpenDirectory| open.place.metadata.is_some_and(|it| it.is_same_file(&metadata));
            if let Some(ancestor) = self.open.iter().find(is_same) {
                return Step::Loop { ancestor_length: ancestor.path_length };
            }
        }
        if self.is_dir() {
            self.next = Next::Content;
        }
        Step::Visit
    }

    fn open_directory(&mut self) -> fs::Result<()> {
        let device = |place: &Place| place.metadata.map(|metadata| metadata.device);
        let is_elsewhere = |root: &OpenDirectory| device(&root.place) != device(&self.current);
        let listing = if self.stays_on_device && self.open.first().is_some_and(is_elsewhere) {
            Ok(Vec::new())
        } else {
            self.files.read_dir(&self.path)
        };
        let outcome = listing.as_ref().map(drop).map_err(|&errno| errno);
        let entries = listing.unwrap_or_default().into_iter();
        self.open.push(OpenDirectory { place: self.current, path_length: self.path.len(), entries });
        outcome
    }
}
