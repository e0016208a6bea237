//! Adding names to directories and removing them.

use crate::mounts::{Place, View};
use crate::node::{Body, Directory, Node, WRITE};
use crate::resolve::{Ending, Follow, Target, check_spelling};
use crate::{ChangeKind, Errno, Files, Protection, Result, USER_ID, path};

impl Files {
    /// The umask applies to `mode`.
    pub fn mkdir(&self, path: &[u8], mode: u32) -> Result<()> {
        self.with_view(|view| {
            let target = self.resolve(view, path, Follow::Never)?;
            if target.found.is_some() {
                return Err(Errno::Exists);
            }
            let body = Body::Directory(Directory::new(target.parent.id, 0));
            self.create(view, &target, Node::new(body, mode & 0o1777 & !self.umask)).map(drop)
        })
    }

    /// As `mkdir -p` does.
    pub fn mkdir_all(&self, path: &[u8]) -> Result<()> {
        match self.ensure_directory(path) {
            Err(Errno::NotFound) => {}
            settled => return settled,
        }
        let parents = Self { umask: self.umask & !0o300, ..self.clone() };
        let trimmed = path::trim_trailing_slashes(path);
        for end in (1..trimmed.len()).filter(|&end| trimmed[end] == b'/') {
            parents.ensure_directory(&trimmed[..end])?;
        }
        self.ensure_directory(path)
    }

    fn ensure_directory(&self, path: &[u8]) -> Result<()> {
        match self.mkdir(path, 0o777) {
            Err(Errno::Exists) if self.stat(path).is_ok_and(|metadata| metadata.is_dir()) => Ok(()),
            other => other,
        }
    }

    pub fn symlink(&self, target: &[u8], new: &[u8]) -> Result<()> {
        check_spelling(target)?;
        self.with_view(|view| {
            let new = self.resolve_new(view, new)?;
            self.create(view, &new, Node::new(Body::Symlink(target.into()), 0o777)).map(drop)
        })
    }

    pub fn link(&self, existing: &[u8], new: &[u8]) -> Result<()> {
        self.with_existing(existing, Follow::BeforeSlash, |view, existing, place| {
            let new = self.resolve_new(view, new)?;
            if place.mount != new.parent.mount {
                return Err(Errno::CrossDevice);
            }
            if place.is_dir() || view.node(place)?.owner != USER_ID {
                return Err(Errno::NotPermitted);
            }
            view.require(new.parent, WRITE)?;
            view.tree(place.mount).link(new.link(), place.entry(), self.access.mounts.quota(place.mount))?;
            // What is later written under a protected name must not be readable under the other.
            if [existing, &new].iter().any(|target| self.protection(target.path()) == Protection::Protected) {
                view.node_to_change(place)?.is_protected = true;
            }
            view.tree(place.mount).note_link(&self.access.call, place.entry(), existing.path(), new.path());
            Ok(())
        })
    }

    pub fn rmdir(&self, path: &[u8]) -> Result<()> {
        self.with_view(|view| {
            let target = self.resolve(view, path, Follow::Never)?;
            let place = match target.ending {
                Ending::Name => target.found.ok_or(Errno::NotFound)?,
                Ending::Dot => return Err(Errno::Invalid),
                Ending::DotDot => return Err(Errno::NotEmpty),
                Ending::Root => return Err(Errno::Busy),
            };
            view.require(target.parent, WRITE)?;
            if view.node(place)?.directory()?.count > 0 {
                return Err(Errno::NotEmpty);
            }
            self.remove(view, &target, place)
        })
    }

    pub fn unlink(&self, path: &[u8]) -> Result<()> {
        self.with_existing(path, Follow::Never, |view, target, place| {
            if target.ending == Ending::Name && !target.has_trailing_slash {
                view.require(target.parent, WRITE)?;
            }
            if place.is_dir() { Err(Errno::IsDirectory) } else { self.remove(view, target, place) }
        })
    }

    /// For a name that must be free, and is not to be a directory's.
    fn resolve_new(&self, view: &mut View, path: &[u8]) -> Result<Target> {
        let target = self.resolve(view, path, Follow::Never)?;
        match target.found {
            Some(_) => Err(Errno::Exists),
            None if target.has_trailing_slash => Err(Errno::NotFound),
            None => Ok(target),
        }
    }

    pub(super) fn create(&self, view: &mut View, target: &Target, node: Node) -> Result<Place> {
        view.require(target.parent, WRITE)?;
        let (mount, kind) = (target.parent.mount, node.kind());
        let id = view.tree(mount).create(target.link(), node, self.access.mounts.quota(mount))?;
        let place = Place { mount, id, kind };
        self.note(view, place, target.path(), ChangeKind::Created);
        Ok(place)
    }

    fn remove(&self, view: &mut View, target: &Target, place: Place) -> Result<()> {
        view.tree(place.mount).make_room_to_remove(place.id);
        view.tree(place.mount).remove(target.link(), place.entry())?;
        self.note(view, place, target.path(), ChangeKind::Deleted);
        Ok(())
    }
}
