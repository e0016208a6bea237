//! Snapshots, and going back to them or to before a call.
//!
//! Both come down to a list of [`Step`]s, each a path with two states. A diff shows the steps, and a rewind takes them.

mod compare;
mod difference;
mod step;
mod undo;

use rusqlite::Connection;
use tenantbox_budget::uncharged;

pub use self::difference::{Difference, Side};
pub(crate) use self::step::{State, Step};
use crate::store::Store;
use crate::tree::Tree;
use crate::{Call, Commit, Snapshot, Version, Volume, VolumeError};

const MOST_SNAPSHOTS: u32 = 10_000;

type Result<T> = std::result::Result<T, HistoryError>;

#[derive(Debug)]
pub enum HistoryError {
    NoSnapshot(String),
    TooManySnapshots(u32),
    /// The history does not reach back to the call.
    Forgotten,
    /// The call changed more paths than are kept track of.
    TooManyPaths,
    /// Another call changed this path while the call ran.
    Shared(Vec<u8>),
    /// These paths are no longer as the call left them.
    ChangedSince(Vec<Vec<u8>>),
    OverQuota,
    Volume(VolumeError),
}

impl From<VolumeError> for HistoryError {
    fn from(error: VolumeError) -> Self {
        Self::Volume(error)
    }
}

#[derive(Clone, Copy)]
pub enum Rewind<'a> {
    ToSnapshot(&'a str),
    /// Only the changes of the call that this version was committed for.
    Call(Version),
}

impl Volume {
    /// Of the tree as it is now, with what running calls have changed so far.
    pub fn snapshot(&self, label: Option<String>) -> Result<Snapshot> {
        self.with_saved(|store| match store.count_snapshots()? {
            MOST_SNAPSHOTS.. => Err(HistoryError::TooManySnapshots(MOST_SNAPSHOTS)),
            _ => Ok(store.take_snapshot(label)?),
        })
    }

    /// Oldest first.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        Ok(self.tree().store()?.snapshots()?)
    }

    pub fn delete_snapshot(&self, id: &str) -> Result<()> {
        self.with_saved(|store| Ok(store.delete_snapshot(id, version_of(store, id)?)?))
    }

    /// Between two snapshots, or from one to the present. In byte order of the paths.
    pub fn diff(&self, from: &str, to: Option<&str>) -> Result<Vec<Difference>> {
        self.with_saved(|store| {
            let (from, to) = (version_of(store, from)?, to.map_or(Ok(store.version()), |to| version_of(store, to))?);
            let steps = compare::trees(&store.past_of_snapshots(from.min(to))?, from, to)?;
            Ok(difference::read(store, steps)?)
        })
    }

    /// What the call changed that `version` was committed for.
    pub fn diff_call(&self, version: Version) -> Result<Vec<Difference>> {
        let tree = self.tree();
        let store = tree.store()?;
        Ok(difference::read(store, undo::steps_taken(store, version)?)?)
    }

    /// Changes the tree and commits it as one call, together with what `also` writes. Other calls see all of the
    /// change at once, and if it fails, none.
    pub fn rewind(
        &self,
        rewind: Rewind,
        quota: u64,
        also: impl FnMut(&Connection, &Commit) -> rusqlite::Result<()>,
    ) -> Result<Commit> {
        uncharged(|| {
            let (mut tree, call) = (self.tree(), Call::default());
            tree.save_pending()?;
            let steps = plan(tree.store()?, rewind)?;
            let committed = take(&mut tree, &steps, &call, quota).and_then(|()| Ok(tree.commit(&call, also)?.0));
            if committed.is_err() {
                tree.discard_unsaved()?;
            }
            tree.trim();
            committed
        })
    }

    fn with_saved<T>(&self, work: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let mut tree = self.tree();
        tree.save_pending()?;
        work(tree.store()?)
    }
}

fn version_of(store: &Store, snapshot: &str) -> Result<Version> {
    store.snapshot_version(snapshot)?.ok_or_else(|| HistoryError::NoSnapshot(snapshot.into()))
}

fn plan(store: &Store, rewind: Rewind) -> Result<Vec<Step>> {
    match rewind {
        Rewind::Call(version) => undo::steps_back(store, version),
        Rewind::ToSnapshot(id) => {
            let version = version_of(store, id)?;
            Ok(compare::trees(&store.past_of_snapshots(version)?, store.version(), version)?)
        }
    }
}

fn take(tree: &mut Tree, steps: &[Step], call: &Call, quota: u64) -> Result<()> {
    let allowed = quota.max(tree.totals().used_bytes);
    tree.rewind(steps, call).map_err(|errno| VolumeError::Corrupt(format!("its history does not fit it: {errno}")))?;
    if tree.totals().used_bytes > allowed { Err(HistoryError::OverQuota) } else { Ok(()) }
}
