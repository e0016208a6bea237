//! What each call did to the volume, by path.

use std::sync::{Arc, Mutex, MutexGuard, Weak};

use foldhash::{HashMap, HashSet};

use crate::journal::Journal;
use crate::node::NodeId;
use crate::{Version, lock, path};

/// Enough for about 150,000 paths of ordinary length.
const MOST_LOG_BYTES: usize = 16 << 20;
const RECORD_FOOTPRINT: usize = 64;

/// Collects what one call changes in the volume. Clones share it, on any thread.
#[derive(Clone, Default)]
pub struct Call(Arc<Mutex<Log>>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: Vec<u8>,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

#[derive(Default)]
pub(crate) struct Log {
    records: HashMap<Box<[u8]>, Record>,
    /// The changed files that have other names, under which another call may change them too.
    linked: HashSet<NodeId>,
    /// For a file that the call has linked, the name that it had before. A change under the new one changes that too.
    sources: HashMap<NodeId, Box<[u8]>>,
    /// A path whose changes cannot be told from another call's.
    shared: Option<Box<[u8]>>,
    /// The version that was stored at the latest change.
    latest: Option<Version>,
    bytes: usize,
    pub is_truncated: bool,
    /// Some changes were taken back, since the disk had no room for them.
    pub has_lost_changes: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Record {
    pub kind: ChangeKind,
    /// Nothing but directories has had the path.
    pub is_directory: bool,
    /// The version that was stored at the first change.
    pub version: Version,
}

impl Call {
    pub(crate) fn has_changes(&self) -> bool {
        self.log().latest.is_some()
    }

    pub(crate) fn log(&self) -> MutexGuard<'_, Log> {
        lock(&self.0)
    }
}

/// The calls that have changed a tree and not yet committed. The tree's lock covers all their logs.
#[derive(Default)]
pub(crate) struct Writers(Vec<Weak<Mutex<Log>>>);

impl Writers {
    /// `is_linked` says that the file `id` has other names.
    pub fn note(&mut self, call: &Call, path: &[u8], record: Record, id: NodeId, is_linked: bool) {
        let mut own = call.log();
        if own.latest.replace(record.version).is_none() {
            self.0.retain(|log| log.strong_count() > 0);
            self.0.push(Arc::downgrade(&call.0));
        }
        for other in self.0.iter().filter(|log| log.as_ptr() != Arc::as_ptr(&call.0)).filter_map(Weak::upgrade) {
            let mut other = lock(&other);
            if other.records.contains_key(path) || is_linked && other.linked.contains(&id) {
                other.shared.get_or_insert_with(|| path.into());
                // What this call found there is in no version, if the other's change has not been stored.
                if other.latest == Some(record.version) {
                    own.shared.get_or_insert_with(|| path.into());
                }
            }
        }
        own.note(path, record);
        if !own.sources.is_empty() {
            own.follow_source(id, path, record);
        }
        if !own.is_truncated && is_linked && own.linked.insert(id) {
            own.spend(RECORD_FOOTPRINT);
        }
    }

    /// Starts the call's log afresh.
    pub fn finish(&mut self, call: &Call) {
        self.0.retain(|log| log.as_ptr() != Arc::as_ptr(&call.0));
        *call.log() = Log::default();
    }

    /// For when the tree has gone back to `stored`.
    pub fn lose_unsaved(&self, stored: Version) {
        for log in self.0.iter().filter_map(Weak::upgrade) {
            let mut log = lock(&log);
            log.has_lost_changes |= log.latest == Some(stored);
            log.records.retain(|_, record| record.version < stored);
        }
    }
}

impl Log {
    fn note(&mut self, path: &[u8], record: Record) {
        let footprint = RECORD_FOOTPRINT + path.len();
        let Some(earlier) = self.records.get_mut(path) else {
            self.spend(footprint);
            if !self.is_truncated {
                self.records.insert(path.into(), record);
            }
            return;
        };
        earlier.is_directory &= record.is_directory;
        match (earlier.kind, record.kind) {
            (ChangeKind::Created, ChangeKind::Deleted) => {
                self.bytes -= footprint;
                self.records.remove(path);
            }
            (ChangeKind::Deleted, ChangeKind::Created) => earlier.kind = ChangeKind::Modified,
            (_, ChangeKind::Deleted) => earlier.kind = ChangeKind::Deleted,
            _ => {}
        }
    }

    pub fn note_source(&mut self, id: NodeId, path: &[u8]) {
        if !self.is_truncated && !self.sources.contains_key(&id) {
            self.spend(RECORD_FOOTPRINT + path.len());
            self.sources.insert(id, path.into());
        }
    }

    fn follow_source(&mut self, id: NodeId, path: &[u8], record: Record) {
        let is_source_gone =
            record.kind == ChangeKind::Deleted && self.sources.get(&id).is_some_and(|source| **source == *path);
        if is_source_gone {
            self.sources.remove(&id);
        } else if record.kind == ChangeKind::Modified
            && let Some(source) = self.sources.get(&id).cloned()
        {
            self.note(&source, record);
        }
    }

    fn spend(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
        self.is_truncated |= self.bytes > MOST_LOG_BYTES;
    }

    /// In byte order of the paths. A directory is left out if a change under it is listed.
    pub fn net_changes(&self) -> Vec<Change> {
        let parents: HashSet<&[u8]> = self.records.keys().map(|path| path::dirname(path)).collect();
        let listed = self.records.iter().filter(|(path, record)| !(record.is_directory && parents.contains(&path[..])));
        let mut changes: Vec<_> =
            listed.map(|(path, record)| Change { path: path.to_vec(), kind: record.kind }).collect();
        changes.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        changes
    }

    /// `None` if nothing changed. Empty if too much did.
    pub fn journal(&self) -> Option<Vec<u8>> {
        if self.is_truncated {
            return Some(Vec::new());
        }
        let before = |record: &Record| (record.kind != ChangeKind::Created).then_some(record.version);
        let paths = self.records.iter().map(|(path, record)| (&path[..], before(record))).collect();
        (!self.records.is_empty()).then(|| Journal { paths, shared: self.shared.as_deref() }.encode())
    }
}
