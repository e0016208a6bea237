//! Finds the paths at which two versions differ. It lists every directory, and reads only the inodes that changed.

use std::collections::{BTreeMap, BTreeSet};

use super::{State, Step};
use crate::mounts::WORKSPACE_PATH;
use crate::node::{Entry, ROOT};
use crate::resolve::LONGEST_PATH;
use crate::store::Past;
use crate::{FileKind, Version, VolumeError, path};

/// In byte order of the paths.
pub(super) fn trees(past: &Past, from: Version, to: Version) -> Result<Vec<Step>, VolumeError> {
    let mut steps = Vec::new();
    if past.is_empty() {
        return Ok(steps);
    }
    let root = Some(Entry { id: ROOT, kind: FileKind::Directory });
    let mut waiting = vec![(WORKSPACE_PATH.as_bytes().to_vec(), root, root)];
    while let Some((path, old, new)) = waiting.pop() {
        if path.len() > LONGEST_PATH {
            return Err(VolumeError::Corrupt("a directory is inside itself".into()));
        }
        let (old_names, new_names) = (children(past, old, from)?, children(past, new, to)?);
        for name in old_names.keys().chain(new_names.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (old_names.get(name).copied(), new_names.get(name).copied());
            if may_differ(past, old, new) || old.is_some_and(|entry| entry.kind == FileKind::Directory) {
                waiting.push((path::join(&path, name), old, new));
            }
        }
        if may_differ(past, old, new) {
            let read =
                |entry: Option<Entry>, version| entry.map(|entry| State::read(past, entry.id, version)).transpose();
            match (read(old, from)?, read(new, to)?) {
                (Some(from), Some(to)) if from.is_same(&to) => {}
                (from, to) => steps.push(Step { path, from, to }),
            }
        }
    }
    steps.sort_unstable_by(|left, right| left.path.cmp(&right.path));
    Ok(steps)
}

fn may_differ(past: &Past, old: Option<Entry>, new: Option<Entry>) -> bool {
    old != new || old.is_some_and(|entry| past.has_changed(entry.id))
}

fn children(past: &Past, of: Option<Entry>, version: Version) -> Result<BTreeMap<Box<[u8]>, Entry>, VolumeError> {
    match of {
        Some(Entry { id, kind: FileKind::Directory }) => past.entries(id, version),
        _ => Ok(BTreeMap::new()),
    }
}
