//! What one call did to the volume, by path.

use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::{HashMap, HashSet};

use crate::mounts::{Mount, Place};
use crate::{lock, path};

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
    bytes: usize,
    pub is_truncated: bool,
}

struct Record {
    kind: ChangeKind,
    /// Nothing but directories has had the path.
    is_directory: bool,
}

impl Call {
    pub(crate) fn note(&self, place: Place, path: &[u8], kind: ChangeKind) {
        if place.mount == Mount::Volume {
            self.log().note(path, Record { kind, is_directory: place.is_dir() });
        }
    }

    pub(crate) fn log(&self) -> MutexGuard<'_, Log> {
        lock(&self.0)
    }
}

impl Log {
    fn note(&mut self, path: &[u8], record: Record) {
        let footprint = RECORD_FOOTPRINT + path.len();
        let Some(earlier) = self.records.get_mut(path) else {
            self.is_truncated |= self.bytes + footprint > MOST_LOG_BYTES;
            if !self.is_truncated {
                self.bytes += footprint;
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

    /// In byte order of the paths. A directory is left out if a change under it is listed.
    pub fn net_changes(&self) -> Vec<Change> {
        let parents: HashSet<&[u8]> = self.records.keys().map(|path| path::dirname(path)).collect();
        let listed = self.records.iter().filter(|(path, record)| !(record.is_directory && parents.contains(&path[..])));
        let mut changes: Vec<_> =
            listed.map(|(path, record)| Change { path: path.to_vec(), kind: record.kind }).collect();
        changes.sort_unstable_by(|left, right| left.path.cmp(&right.path));
        changes
    }
}
