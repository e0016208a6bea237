//! The system calls.

mod names;
mod open;
mod rename;

use std::rc::Rc;

use tenantbox_budget::uncharged;

use crate::mounts::{Place, View};
use crate::node::{Node, READ, SEARCH, WRITE};
use crate::resolve::{Follow, Target, WorkingDirectory};
use crate::{
    Call, ChangeKind, DirEntry, Errno, Guard, Metadata, Mounts, Protection, Result, Timestamp, TreeChange, USER_ID,
    Usage,
};

/// Enough for a new file's name and the directories above it.
const ROOM_FOR_NAMES: usize = 16 << 10;

/// One process's view of the sandbox's files: a working directory, a umask, and the guard that checks each access.
/// The methods behave as the system calls of the same name do for an ordinary user on Linux. Cheap to clone.
#[derive(Clone)]
pub struct Files {
    access: Rc<Access>,
    cwd: Rc<WorkingDirectory>,
    umask: u32,
}

/// What all the processes of a call share.
struct Access {
    mounts: Mounts,
    call: Call,
    guard: Option<Rc<dyn Guard>>,
}

impl Files {
    /// Starts in `/workspace` with a umask of 022. Without a guard it is the host's own access, which no
    /// permission bits stop.
    pub fn new(mounts: &Mounts, call: &Call, guard: Option<Rc<dyn Guard>>) -> Self {
        let access = Rc::new(Access { mounts: mounts.clone(), call: call.clone(), guard });
        Self { access, cwd: Rc::new(WorkingDirectory::workspace()), umask: 0o022 }
    }

    /// Absolute, with no symlinks. It is the path that the directory had at the last `chdir`.
    pub fn cwd(&self) -> &[u8] {
        &self.cwd.path
    }

    pub fn chdir(&mut self, path: &[u8]) -> Result<()> {
        let (path, place) = self.with_existing(path, Follow::Always, |view, target, place| {
            require_directory(view, place, SEARCH)?;
            Ok((target.path().to_vec(), place))
        })?;
        self.cwd = Rc::new(WorkingDirectory { path: adopt(path), place });
        Ok(())
    }

    pub fn umask(&self) -> u32 {
        self.umask
    }

    pub fn set_umask(&mut self, umask: u32) {
        self.umask = umask & 0o777;
    }

    pub fn stat(&self, path: &[u8]) -> Result<Metadata> {
        self.with_existing(path, Follow::Always, |view, _, place| view.metadata(place))
    }

    pub fn lstat(&self, path: &[u8]) -> Result<Metadata> {
        self.with_existing(path, Follow::BeforeSlash, |view, _, place| view.metadata(place))
    }

    /// Whether the file once had a protected path, and so stays protected under any name.
    pub fn was_protected(&self, path: &[u8]) -> Result<bool> {
        self.with_existing(path, Follow::BeforeSlash, |view, _, place| Ok(view.node(place)?.is_protected))
    }

    /// In byte order of the names, without `.` and `..`.
    pub fn read_dir(&self, path: &[u8]) -> Result<Vec<DirEntry>> {
        let view = &mut self.view();
        let entries = uncharged(|| {
            view.trim();
            let place = self.resolve(view, path, Follow::Always)?.existing()?;
            require_directory(view, place, READ)?;
            view.tree(place.mount).entries(place.id)
        })?;
        Ok(entries.iter().map(|(name, entry)| DirEntry { name: name.to_vec(), kind: entry.kind }).collect())
    }

    pub fn read_link(&self, path: &[u8]) -> Result<Vec<u8>> {
        self.with_existing(path, Follow::BeforeSlash, |view, _, place| Ok(view.node(place)?.link_target()?.to_vec()))
            .map(adopt)
    }

    /// The absolute path with no symlinks. Every component must exist.
    pub fn realpath(&self, path: &[u8]) -> Result<Vec<u8>> {
        self.with_existing(path, Follow::Always, |_, target, _| Ok(target.path().to_vec())).map(adopt)
    }

    pub fn chmod(&self, path: &[u8], mode: u32) -> Result<()> {
        self.with_existing(path, Follow::Always, |view, target, place| {
            if view.node(place)?.owner != USER_ID {
                return Err(Errno::NotPermitted);
            }
            self.change_attributes(view, target, place)?.mode = mode & 0o7777;
            Ok(())
        })
    }

    /// A time that is `None` stays as it is.
    pub fn set_times(
        &self,
        path: &[u8],
        accessed: Option<Timestamp>,
        modified: Option<Timestamp>,
        follow_symlink: bool,
    ) -> Result<()> {
        let follow = if follow_symlink { Follow::Always } else { Follow::BeforeSlash };
        self.with_existing(path, follow, |view, target, place| {
            if view.node(place)?.owner != USER_ID {
                // Whoever may write to a file may touch it, as in `touch /dev/null`, but not choose its times.
                return view.require(place, WRITE);
            }
            let node = self.change_attributes(view, target, place)?;
            node.accessed = accessed.unwrap_or(node.accessed);
            node.modified = modified.unwrap_or(node.modified);
            Ok(())
        })
    }

    fn change_attributes<'a>(&self, view: &'a mut View, target: &Target, place: Place) -> Result<&'a mut Node> {
        view.node_to_change(place)?.changed = Timestamp::now();
        self.note(view, place, target.path(), ChangeKind::Modified);
        view.node(place)
    }

    fn note(&self, view: &mut View, place: Place, path: &[u8], kind: ChangeKind) {
        view.tree(place.mount).note(&self.access.call, place.entry(), path, kind);
    }

    /// Fails if `path` is in the volume and the host's disk has no room for `bytes` more. Ask before truncating a
    /// file whose old content must stay if the new does not fit.
    pub fn ensure_room(&self, path: &[u8], bytes: usize) -> Result<()> {
        self.with_view(|view| {
            // Directories on the way may be missing yet, and the last that exists is on the same mount.
            let mut target = Target::new();
            _ = target.resolve(view, &self.cwd, path, Follow::Always);
            view.tree(target.parent.mount).make_room(0, bytes.saturating_add(ROOM_FOR_NAMES), 0)
        })
    }

    pub fn usage(&self, path: &[u8]) -> Result<Usage> {
        let mount = self.with_existing(path, Follow::Always, |_, _, place| Ok(place.mount))?;
        Ok(self.access.mounts.usage(mount))
    }

    /// Announces that a command is about to remove, move or change the modes of what is under `path`, so that the
    /// guard can refuse before anything is touched. Call it for all operands first. A path that leads to no directory
    /// passes, and is left for the change itself to report.
    pub fn check_tree_change(&self, path: &[u8], change: TreeChange) -> Result<()> {
        let Some(guard) = &self.access.guard else { return Ok(()) };
        self.with_view(|view| match self.resolve(view, path, Follow::Always) {
            Ok(target) if target.found.is_some_and(Place::is_dir) => guard.check_tree_change(target.path(), change),
            _ => Ok(()),
        })
    }

    fn protection(&self, path: &[u8]) -> Protection {
        self.access.guard.as_ref().map_or(Protection::Exempt, |guard| guard.protection(path))
    }

    fn view(&self) -> View<'_> {
        self.access.mounts.view(self.access.guard.is_none())
    }

    /// The trees' memory has bounds of its own, so the call does not pay for it.
    fn with_view<T>(&self, work: impl FnOnce(&mut View) -> Result<T>) -> Result<T> {
        uncharged(|| {
            let view = &mut self.view();
            view.trim();
            work(view)
        })
    }

    fn with_existing<T>(
        &self,
        path: &[u8],
        follow: Follow,
        work: impl FnOnce(&mut View, &Target, Place) -> Result<T>,
    ) -> Result<T> {
        self.with_view(|view| {
            let target = self.resolve(view, path, follow)?;
            work(view, &target, target.existing()?)
        })
    }

    fn resolve(&self, view: &mut View, path: &[u8], follow: Follow) -> Result<Target> {
        let mut target = Target::new();
        target.resolve(view, &self.cwd, path, follow)?;
        Ok(target)
    }
}

fn require_directory(view: &mut View, place: Place, access: u32) -> Result<()> {
    if place.is_dir() { view.require(place, access) } else { Err(Errno::NotDirectory) }
}

/// Moves bytes that were allocated uncharged onto the call's account, which is credited when they are freed.
fn adopt(bytes: Vec<u8>) -> Vec<u8> {
    let charged = bytes.clone();
    uncharged(|| drop(bytes));
    charged
}
