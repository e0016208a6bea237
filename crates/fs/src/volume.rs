//! A tenant's durable tree, as the host sees it.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use rusqlite::Connection;
use tenantbox_budget::uncharged;

use crate::changes::Log;
use crate::store::Store;
use crate::tree::{Backing, Tree};
use crate::{Call, Change, VolumeError, lock};

/// A tenant's durable `/workspace`. Clones share it, on any thread.
#[derive(Clone)]
pub struct Volume(Arc<Shared>);

struct Shared(Mutex<Tree>);

pub struct Commit {
    /// Names the state of the tree that was stored.
    pub version: u64,
    /// The call's net changes since its last commit, in byte order of the paths. A directory is listed only if
    /// nothing directly in it is.
    pub changes: Vec<Change>,
    /// The call changed more paths than `changes` can list.
    pub changes_truncated: bool,
}

impl Volume {
    /// Creates the file if it is missing. Its folder must exist.
    pub fn open(path: &Path) -> Result<Self, VolumeError> {
        Self::on(Store::open(path)?)
    }

    pub fn in_memory() -> Result<Self, VolumeError> {
        Self::on(Store::in_memory()?)
    }

    fn on(store: Store) -> Result<Self, VolumeError> {
        let (totals, orphans) = (store.totals()?, store.orphans()?);
        let mut tree = Tree::new(Backing::Store(Box::new(store)), totals);
        for id in orphans {
            tree.bury_if_dead(id).map_err(|_| VolumeError::Corrupt(format!("inode {id} cannot be read")))?;
        }
        Ok(Self(Arc::new(Shared(Mutex::new(tree)))))
    }

    /// Stores the tree as it is now, in one transaction with whatever `also` writes. If that fails, the tree and the
    /// call's changes stay as they are, for a later commit.
    pub fn commit<T>(
        &self,
        call: &Call,
        also: impl FnOnce(&Connection, &Commit) -> rusqlite::Result<T>,
    ) -> Result<(Commit, T), VolumeError> {
        uncharged(|| {
            let mut tree = self.tree();
            let mut log = call.log();
            let outcome = tree.save(|connection, version| {
                let commit = Commit { version, changes: log.net_changes(), changes_truncated: log.is_truncated };
                also(connection, &commit).map(|value| (commit, value))
            })?;
            *log = Log::default();
            Ok(outcome)
        })
    }

    /// For the host's own tables: to create and read them. Outside any transaction.
    pub fn with_database<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, VolumeError> {
        Ok(work(self.tree().store()?.connection())?)
    }

    /// Gives back the memory of an idle volume.
    pub fn release_memory(&self) {
        let mut tree = self.tree();
        tree.evict();
        if let Ok(store) = tree.store() {
            store.release_memory();
        }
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
