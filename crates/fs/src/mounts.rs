//! Joins a session's scratch tree and its tenant's volume into one tree.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::node::{Entry, Node, NodeId, ROOT};
use crate::tree::{Backing, Tree};
use crate::{Errno, FileKind, Metadata, Programs, Result, Usage, Volume, lock, system};

pub(crate) const WORKSPACE_PATH: &str = "/workspace";

#[derive(Clone, Copy, Debug)]
pub struct Quotas {
    /// For `/workspace`.
    pub volume_bytes: u64,
    /// For the rest of the tree, which lives in memory.
    pub scratch_bytes: u64,
}

/// One session's whole tree. Clones share it, on any thread.
#[derive(Clone)]
pub struct Mounts(Arc<Trees>);

struct Trees {
    scratch: Mutex<Tree>,
    volume: Volume,
    quotas: Quotas,
}

/// The number is the device's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mount {
    Scratch = 1,
    Volume = 2,
}

/// A node of either tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub mount: Mount,
    pub id: NodeId,
    pub kind: FileKind,
}

impl Place {
    pub const ROOT: Self = Self { mount: Mount::Scratch, id: ROOT, kind: FileKind::Directory };
    pub const WORKSPACE: Self = Self { mount: Mount::Volume, ..Self::ROOT };

    /// Where an entry of this directory leads.
    pub fn child(self, entry: Entry) -> Self {
        match (self.mount, entry.id) {
            (Mount::Scratch, system::WORKSPACE) => Self::WORKSPACE,
            (mount, id) => Self { mount, id, kind: entry.kind },
        }
    }

    pub fn entry(self) -> Entry {
        Entry { id: self.id, kind: self.kind }
    }

    pub fn is_dir(self) -> bool {
        self.kind == FileKind::Directory
    }
}

impl Mounts {
    pub fn new(volume: &Volume, programs: &Programs, quotas: Quotas) -> Self {
        let scratch = Mutex::new(Tree::new(Backing::System(programs.clone()), programs.totals()));
        Self(Arc::new(Trees { scratch, volume: volume.clone(), quotas }))
    }

    /// Roughly the memory that the session's own files take.
    pub fn scratch_bytes(&self) -> u64 {
        self.usage(Mount::Scratch).used_bytes
    }

    /// A path can lead from either tree into the other, so both are locked, and always in this order.
    pub(crate) fn view(&self, ignores_modes: bool) -> View<'_> {
        View { scratch: self.lock(Mount::Scratch), volume: self.lock(Mount::Volume), ignores_modes }
    }

    pub(crate) fn lock(&self, mount: Mount) -> MutexGuard<'_, Tree> {
        match mount {
            Mount::Scratch => lock(&self.0.scratch),
            Mount::Volume => self.0.volume.tree(),
        }
    }

    pub(crate) fn quota(&self, mount: Mount) -> u64 {
        match mount {
            Mount::Scratch => self.0.quotas.scratch_bytes,
            Mount::Volume => self.0.quotas.volume_bytes,
        }
    }

    pub(crate) fn usage(&self, mount: Mount) -> Usage {
        let totals = self.lock(mount).totals();
        let mount_point = if mount == Mount::Volume { WORKSPACE_PATH } else { "/" };
        Usage { mount_point, used_bytes: totals.used_bytes, total_bytes: self.quota(mount), inodes: totals.nodes }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Both trees, locked for one operation.
pub(crate) struct View<'a> {
    scratch: MutexGuard<'a, Tree>,
    volume: MutexGuard<'a, Tree>,
    ignores_modes: bool,
}

impl View<'_> {
    pub fn tree(&mut self, mount: Mount) -> &mut Tree {
        match mount {
            Mount::Scratch => &mut self.scratch,
            Mount::Volume => &mut self.volume,
        }
    }

    pub fn trim(&mut self) {
        self.scratch.trim();
        self.volume.trim();
    }

    pub fn node(&mut self, place: Place) -> Result<&mut Node> {
        self.tree(place.mount).node(place.id)
    }

    pub fn node_to_change(&mut self, place: Place) -> Result<&mut Node> {
        self.tree(place.mount).node_to_change(place.id)
    }

    pub fn metadata(&mut self, place: Place) -> Result<Metadata> {
        Ok(self.node(place)?.metadata(place.mount as u64, place.id))
    }

    pub fn require(&mut self, place: Place, access: u32) -> Result<()> {
        if self.ignores_modes || self.node(place)?.permits(access) { Ok(()) } else { Err(Errno::PermissionDenied) }
    }

    pub fn child(&mut self, directory: Place, name: &[u8]) -> Result<Option<Place>> {
        Ok(self.tree(directory.mount).look_up(directory.id, name)?.map(|entry| directory.child(entry)))
    }

    pub fn parent(&mut self, directory: Place) -> Result<Place> {
        if directory == Place::WORKSPACE {
            return Ok(Place::ROOT);
        }
        Ok(Place { id: self.node(directory)?.directory()?.parent, ..directory })
    }
}
