//! A tenant's durable tree, as the host sees it.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use rusqlite::Connection;
use tenantbox_budget::uncharged;

use crate::store::{self, Store};
use crate::tree::{Backing, Tree};
use crate::{Call, Change, Version, VolumeError, lock};

/// A tenant's durable `/workspace`. Clones share it, on any thread.
#[derive(Clone)]
pub struct Volume(Arc<Shared>);

struct Shared(Mutex<Tree>);

pub struct Commit {
    /// Names the state of the tree that was stored.
    pub version: Version,
    /// The call's net changes since its last commit, in byte order of the paths. A directory is listed only if
    /// nothing directly in it is.
    pub changes: Vec<Change>,
    /// The call changed more paths than `changes` can list.
    pub changes_truncated: bool,
    /// The disk filled after it had accepted some of the call's changes, and they were taken back.
    pub has_lost_changes: bool,
}

impl Volume {
    /// Creates the file if it is missing. Its folder must exist.
    pub fn open(path: &Path) -> Result<Self, VolumeError> {
        Self::owning(Store::open(path)?)
    }

    pub fn in_memory() -> Result<Self, VolumeError> {
        Self::on(Store::in_memory()?)
    }

    /// Removes a volume that nobody has open, and says whether there was one. Another program's file is refused.
    pub fn delete(path: &Path) -> Result<bool, VolumeError> {
        store::delete(path)
    }

    fn owning(store: Store) -> Result<Self, VolumeError> {
        let volume = Self::on(store)?;
        volume.tree().bury_orphans()?;
        Ok(volume)
    }

    fn on(store: Store) -> Result<Self, VolumeError> {
        let totals = store.totals()?;
        Ok(Self(Arc::new(Shared(Mutex::new(Tree::new(Backing::Store(Box::new(store)), totals))))))
    }

    /// A volume that stays as this one is now, for long reads that must not hold up calls. It is only to be read.
    pub fn frozen(&self) -> Result<Self, VolumeError> {
        Self::on(self.frozen_store()?)
    }

    /// A new volume with the same files, and nothing else of this one. With no path, it is in memory.
    pub fn fork(&self, path: Option<&Path>) -> Result<Self, VolumeError> {
        Self::owning(self.frozen_store()?.fork(path)?)
    }

    fn frozen_store(&self) -> Result<Store, VolumeError> {
        let mut tree = self.tree();
        tree.save_pending()?;
        tree.store()?.frozen()
    }

    /// From now on a commit waits for the disk, and survives a power failure.
    pub fn sync_commits(&self) -> Result<(), VolumeError> {
        self.tree().store_mut()?.sync_commits()
    }

    /// Stores the tree as it is now, in one transaction with whatever `also` writes, which may be asked more than once.
    ///
    /// What the disk has no room for is taken back, so that it cannot keep a later deletion from being stored. After
    /// any other failure the tree and the call's changes stay as they are, for a later commit.
    pub fn commit<T>(
        &self,
        call: &Call,
        mut also: impl FnMut(&Connection, &Commit) -> rusqlite::Result<T>,
    ) -> Result<(Commit, T), VolumeError> {
        uncharged(|| {
            let mut tree = self.tree();
            match tree.commit(call, &mut also) {
                Err(VolumeError::DiskFull) => {
                    // If it is only what `also` writes that does not fit, other calls need lose nothing.
                    if call.has_changes() || tree.save_pending().is_err() {
                        tree.discard_unsaved()?;
                    }
                    tree.commit(call, also)
                }
                outcome => outcome,
            }
        })
    }

    /// The same number twice means that no file has changed in between. It starts again when the volume is opened.
    pub fn revision(&self) -> u64 {
        self.tree().revision()
    }

    /// For the host's own tables: to create and read them. Outside any transaction.
    pub fn with_database<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, VolumeError> {
        Ok(work(self.tree().store()?.connection()?)?)
    }

    /// Gives back the memory of an idle volume, and every descriptor but the lock's. It wakes when it is used.
    pub fn sleep(&self) {
        self.tree().sleep();
    }

    /// Stores what is pending and gives up the lock, though clones remain. Dropping the last clone does the same.
    /// If storing fails, the volume stays open.
    pub fn close(&self) -> Result<(), VolumeError> {
        self.0.close()
    }

    pub(crate) fn tree(&self) -> MutexGuard<'_, Tree> {
        lock(&self.0.0)
    }
}

impl Shared {
    fn close(&self) -> Result<(), VolumeError> {
        let mut tree = lock(&self.0);
        tree.save_pending()?;
        tree.close();
        Ok(())
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if let Err(error) = self.close() {
            tracing::error!(%error, "changes that no call had committed were lost with their volume");
        }
    }
}
