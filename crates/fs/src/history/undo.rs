//! What one call did, and whether that can still be taken back.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{HistoryError, Result, State, Step};
use crate::journal::Journal;
use crate::store::{Past, Store};
use crate::{Version, VolumeError, path};

struct PastCall<'a> {
    past: Past<'a>,
    /// From what the call found to what it left, in byte order of the paths.
    steps: Vec<Step>,
    shared: Option<Vec<u8>>,
}

pub(super) fn steps_taken(store: &Store, version: Version) -> Result<Vec<Step>> {
    Ok(read(store, version)?.steps)
}

/// From the present to the present without the call. The tree must have been saved.
pub(super) fn steps_back(store: &Store, version: Version) -> Result<Vec<Step>> {
    let PastCall { past, steps, shared } = read(store, version)?;
    if let Some(path) = shared {
        return Err(HistoryError::Shared(path));
    }
    let mut plan =
        Plan { past, end: version, present: store.version(), steps: BTreeMap::new(), conflicts: BTreeSet::new() };
    for step in steps {
        plan.reverse(step)?;
    }
    plan.spare_filled_directories()?;
    plan.check_parents()?;
    match plan.conflicts.is_empty() {
        true => Ok(plan.steps.into_values().collect()),
        false => Err(HistoryError::ChangedSince(plan.conflicts.into_iter().collect())),
    }
}

fn read(store: &Store, end: Version) -> Result<PastCall<'_>> {
    let stored = store.journal(end)?.ok_or(HistoryError::Forgotten)?;
    if stored.is_empty() {
        return Err(HistoryError::TooManyPaths);
    }
    let unreadable = || VolumeError::Corrupt(format!("the journal of version {end} cannot be read"));
    let Journal { mut paths, shared } = Journal::decode(&stored).ok_or_else(unreadable)?;
    let start = paths.iter().filter_map(|&(_, version)| version).min().unwrap_or(end);
    if start < store.oldest_version() {
        return Err(HistoryError::Forgotten);
    }
    let past = store.past_since(start)?;
    // A file that the call reached by several names was as it found it only at the first.
    paths.sort_unstable_by_key(|&(_, version)| version);
    let mut first_found = HashMap::default();
    let mut steps = Vec::new();
    for (path, version) in paths {
        let found = version.map_or(Ok(None), |version| State::at(&past, path, version))?;
        let from = found.map(|state| first_found.entry(state.id).or_insert(state).clone());
        steps.push(Step { path: path.into(), from, to: State::at(&past, path, end)? });
    }
    steps.sort_unstable_by(|left, right| left.path.cmp(&right.path));
    Ok(PastCall { past, steps, shared: shared.map(Vec::from) })
}

struct Plan<'a> {
    past: Past<'a>,
    /// The call's last version.
    end: Version,
    present: Version,
    steps: BTreeMap<Vec<u8>, Step>,
    conflicts: BTreeSet<Vec<u8>>,
}

impl Plan<'_> {
    fn reverse(&mut self, Step { path, from: mut found, to: left }: Step) -> Result<()> {
        let now = State::at(&self.past, &path, self.present)?;
        let mut is_untouched = are_alike(left.as_ref(), now.as_ref());
        if let Some(found) = &mut found {
            is_untouched &= self.can_return(found)?;
            if let Some((left, now)) = left.as_ref().zip(now.as_ref())
                && found.is_dir()
                && left.node.modified != now.node.modified
            {
                // Later calls have added or removed names.
                (found.node.modified, found.node.changed) = (now.node.modified, now.node.changed);
            }
        }
        if !is_untouched {
            self.conflicts.insert(path.clone());
        }
        self.steps.insert(path.clone(), Step { path, from: now, to: found });
        Ok(())
    }

    /// A file may live on under another name, and what has happened to it there must stand.
    fn can_return(&self, file: &mut State) -> Result<bool> {
        let read =
            |version| Ok::<_, VolumeError>(self.past.node(file.id, version)?.map(|node| State { id: file.id, node }));
        let Some(now) = read(self.present)?.filter(|now| !now.is_dir() && now.node.links > 0) else { return Ok(true) };
        let left = read(self.end)?;
        // Names that were added since must not become a way to read a protected file.
        file.node.is_protected |=
            now.node.is_protected && left.as_ref().is_none_or(|left| left.node.changed != now.node.changed);
        Ok(are_alike(left.as_ref(), Some(&now)))
    }

    /// A directory that the call made on the way to its files stays, if others have put files in it too.
    fn spare_filled_directories(&mut self) -> Result<()> {
        let is_removed = |step: &&Step| step.from.as_ref().is_some_and(State::is_dir) && !step.keeps_node();
        let removed = self.steps.values().rev().filter(is_removed);
        let removed: Vec<_> =
            removed.filter_map(|step| Some((step.path.clone(), step.from.as_ref()?.id, step.to.is_some()))).collect();
        let parents: BTreeSet<Vec<u8>> = self.steps.keys().map(|path| path::dirname(path).to_vec()).collect();
        for (directory, id, is_replaced) in removed {
            let children = self.past.entries(id, self.present)?.into_keys().map(|name| path::join(&directory, &name));
            let others: Vec<_> = children.filter(|child| !self.steps.contains_key(child)).collect();
            if is_replaced || !parents.contains(&directory) {
                self.conflicts.extend(others);
            } else if !others.is_empty() {
                self.steps.remove(&directory);
            }
        }
        Ok(())
    }

    /// What comes back needs a directory to be in.
    fn check_parents(&mut self) -> Result<()> {
        let returning = self.steps.values().filter(|step| step.to.is_some() && !step.keeps_node());
        for parent in returning.map(|step| path::dirname(&step.path)).collect::<BTreeSet<_>>() {
            let is_directory = match self.steps.get(parent) {
                Some(step) => step.to.as_ref().is_some_and(State::is_dir),
                None => State::at(&self.past, parent, self.present)?.is_some_and(|state| state.is_dir()),
            };
            if !is_directory {
                self.conflicts.insert(parent.into());
            }
        }
        Ok(())
    }
}

fn are_alike(one: Option<&State>, other: Option<&State>) -> bool {
    one.zip(other).map_or(one.is_none() && other.is_none(), |(one, other)| one.is_like(other))
}
