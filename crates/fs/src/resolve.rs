//! Follows a path one component at a time, as Linux does.

use std::borrow::Cow;

use crate::mounts::{Place, View, WORKSPACE_PATH};
use crate::node::SEARCH;
use crate::tree::Link;
use crate::{Errno, FileKind, Result, path};

const LONGEST_NAME: usize = 255;
/// Binds resolved paths too, and so the depth of a tree.
pub(crate) const LONGEST_PATH: usize = 4095;
const MOST_SYMLINKS: usize = 40;

/// Whether a symlink in the last place is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follow {
    Always,
    /// As `lstat` does.
    BeforeSlash,
    /// For what creates or removes the name itself.
    Never,
}

/// What a path ends with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Name,
    Dot,
    DotDot,
    Root,
}

pub(crate) struct WorkingDirectory {
    pub path: Vec<u8>,
    pub place: Place,
}

impl WorkingDirectory {
    pub fn workspace() -> Self {
        Self { path: WORKSPACE_PATH.into(), place: Place::WORKSPACE }
    }
}

/// Where a path leads.
pub(crate) struct Target {
    /// Absolute and without symlinks. Empty for the root.
    resolved: Vec<u8>,
    /// The directory in which the last component was looked up.
    pub parent: Place,
    pub found: Option<Place>,
    pub ending: Ending,
    pub has_trailing_slash: bool,
}

impl Target {
    pub fn new() -> Self {
        let (parent, found) = (Place::ROOT, Some(Place::ROOT));
        Self { resolved: Vec::with_capacity(128), parent, found, ending: Ending::Root, has_trailing_slash: false }
    }

    /// If a directory on the way was missing, the rest is as it was spelled.
    pub fn path(&self) -> &[u8] {
        if self.resolved.is_empty() { b"/" } else { &self.resolved }
    }

    pub fn link(&self) -> Link<'_> {
        Link { parent: self.parent.id, name: path::basename(&self.resolved) }
    }

    pub fn existing(&self) -> Result<Place> {
        match self.found {
            None => Err(Errno::NotFound),
            Some(place) if self.has_trailing_slash && !place.is_dir() => Err(Errno::NotDirectory),
            Some(place) => Ok(place),
        }
    }

    /// Succeeds if all but the last component exist.
    pub fn resolve(&mut self, view: &mut View, cwd: &WorkingDirectory, path: &[u8], follow: Follow) -> Result<()> {
        check_spelling(path)?;
        if !path.starts_with(b"/") {
            self.start_in(view, cwd)?;
        }
        let mut remaining = Cow::Borrowed(path);
        for _ in 0..=MOST_SYMLINKS {
            match self.walk_to_symlink(view, &remaining, follow)? {
                Some(spliced) => remaining = Cow::Owned(spliced),
                None => return Ok(()),
            }
        }
        Err(Errno::SymlinkLoop)
    }

    /// Returns the path to go on with, if it meets a symlink to follow.
    fn walk_to_symlink(&mut self, view: &mut View, path: &[u8], follow: Follow) -> Result<Option<Vec<u8>>> {
        if path.starts_with(b"/") {
            self.resolved.clear();
            (self.found, self.ending) = (Some(Place::ROOT), Ending::Root);
        }
        let mut rest = trim_leading_slashes(path);
        while !rest.is_empty() {
            let (name, after) = rest.split_at(rest.iter().position(|&byte| byte == b'/').unwrap_or(rest.len()));
            if let Err(errno) = self.step(view, name) {
                self.push(rest);
                return Err(errno);
            }
            rest = trim_leading_slashes(after);
            self.has_trailing_slash = !after.is_empty();
            let follows = match follow {
                Follow::Always => true,
                Follow::BeforeSlash => !after.is_empty(),
                Follow::Never => !rest.is_empty(),
            };
            if let Some(symlink) = self.found.filter(|place| follows && place.kind == FileKind::Symlink) {
                self.pop();
                self.found = Some(self.parent);
                return Ok(Some([view.node(symlink)?.link_target()?, after].concat()));
            }
        }
        Ok(None)
    }

    fn step(&mut self, view: &mut View, name: &[u8]) -> Result<()> {
        self.parent = self.found.ok_or(Errno::NotFound)?;
        if !self.parent.is_dir() {
            return Err(Errno::NotDirectory);
        }
        view.require(self.parent, SEARCH)?;
        match name {
            b"." => self.ending = Ending::Dot,
            b".." => {
                (self.found, self.ending) = (Some(view.parent(self.parent)?), Ending::DotDot);
                self.pop();
            }
            _ if name.len() > LONGEST_NAME || self.resolved.len() + name.len() >= LONGEST_PATH => {
                return Err(Errno::NameTooLong);
            }
            _ => {
                (self.found, self.ending) = (view.child(self.parent, name)?, Ending::Name);
                self.push(name);
            }
        }
        Ok(())
    }

    /// The working directory is followed when it moves. If it was removed, what has taken its place will do.
    fn start_in(&mut self, view: &mut View, cwd: &WorkingDirectory) -> Result<()> {
        let by_path = if cwd.place == Place::WORKSPACE { Some(cwd.place) } else { locate(view, &cwd.path)? };
        if by_path != Some(cwd.place) && view.node(cwd.place).is_ok_and(|node| node.links > 0) {
            (self.resolved, self.found) = (path_of(view, cwd.place)?, Some(cwd.place));
        } else {
            self.resolved.extend_from_slice(cwd.path.strip_suffix(b"/").unwrap_or(&cwd.path));
            self.found = by_path;
        }
        Ok(())
    }

    fn push(&mut self, name: &[u8]) {
        self.resolved.push(b'/');
        self.resolved.extend_from_slice(name);
    }

    fn pop(&mut self) {
        self.resolved.truncate(self.resolved.iter().rposition(|&byte| byte == b'/').unwrap_or(0));
    }
}

pub(crate) fn check_spelling(path: &[u8]) -> Result<()> {
    match path.len() {
        0 => Err(Errno::NotFound),
        length if length > LONGEST_PATH => Err(Errno::NameTooLong),
        _ if path.contains(&0) => Err(Errno::Invalid),
        _ => Ok(()),
    }
}

fn trim_leading_slashes(path: &[u8]) -> &[u8] {
    &path[path.iter().take_while(|&&byte| byte == b'/').count()..]
}

/// The directory at a resolved path, whatever the permissions on the way.
fn locate(view: &mut View, resolved: &[u8]) -> Result<Option<Place>> {
    let mut place = Place::ROOT;
    for name in path::components(resolved) {
        match view.child(place, name)? {
            Some(child) if child.is_dir() => place = child,
            _ => return Ok(None),
        }
    }
    Ok(Some(place))
}

fn path_of(view: &mut View, mut directory: Place) -> Result<Vec<u8>> {
    let mut resolved = Vec::new();
    while directory != Place::ROOT {
        let parent = view.parent(directory)?;
        let siblings = view.tree(parent.mount).entries(parent.id)?;
        let (name, _) = siblings.iter().find(|&(_, &entry)| parent.child(entry) == directory).ok_or(Errno::NotFound)?;
        resolved = [b"/", &name[..], &resolved].concat();
        if resolved.len() > LONGEST_PATH {
            return Err(Errno::NameTooLong);
        }
        directory = parent;
    }
    Ok(resolved)
}
