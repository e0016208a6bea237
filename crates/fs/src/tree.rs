//! One filesystem: nodes in memory, in front of a backing that supplies those not yet seen.
//!
//! Nothing here knows of paths or permissions. An edit loads all that it needs before it changes anything, so one that
//! fails leaves no trace.

mod backing;
mod edit;
mod rewind;
mod save;

use std::collections::BTreeMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::hash_map::VacantEntry;

use foldhash::{HashMap, HashSet};

pub(crate) use self::backing::Backing;
pub use self::edit::ENTRY_WEIGHT;
pub(crate) use self::edit::Link;
use crate::block::Block;
use crate::changes::{Record, Writers};
use crate::content::{Data, Span};
use crate::node::{Body, Entry, Name, Node, NodeId};
use crate::store::{Store, Totals};
use crate::{Call, ChangeKind, FileKind, Result, Version, VolumeError};

/// Past this, the nodes that can be loaded again are dropped.
const MOST_LOADED_BYTES: usize = 16 << 20;
/// Roughly the memory of an entry, apart from its name.
const ENTRY_FOOTPRINT: usize = 80;

pub(crate) struct Tree {
    backing: Backing,
    nodes: HashMap<NodeId, Node>,
    /// The nodes that differ from the backing's.
    dirty: HashSet<NodeId>,
    totals: Totals,
    /// Both are upper estimates: they grow with use, and start again at a save or an eviction.
    unsaved_bytes: usize,
    loaded_bytes: usize,
    /// How many unsaved bytes the disk had room for, if it has been asked since the last save.
    disk_room: u64,
    /// Saved since the reserve on the disk was last adjusted.
    unreserved_bytes: usize,
    writers: Writers,
    /// Their present paths.
    moved_while_open: HashMap<NodeId, Name>,
    /// A save may come between an edit and its note.
    version_at_last_edit: Version,
    /// Grows with each change to a node.
    revision: u64,
}

impl Tree {
    pub fn new(backing: Backing, totals: Totals) -> Self {
        Self {
            backing,
            nodes: HashMap::default(),
            dirty: HashSet::default(),
            totals,
            unsaved_bytes: 0,
            loaded_bytes: 0,
            disk_room: 0,
            unreserved_bytes: 0,
            writers: Writers::default(),
            moved_while_open: HashMap::default(),
            version_at_last_edit: 0,
            revision: 0,
        }
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn store(&self) -> std::result::Result<&Store, VolumeError> {
        self.backing.store()
    }

    pub fn store_mut(&mut self) -> std::result::Result<&mut Store, VolumeError> {
        self.backing.store_mut()
    }

    /// For a change that need not be saved. Any other goes through [`node_to_change`](Self::node_to_change).
    pub fn node(&mut self, id: NodeId) -> Result<&mut Node> {
        Ok(self.node_and_backing(id)?.0)
    }

    #[inline]
    fn node_and_backing(&mut self, id: NodeId) -> Result<(&mut Node, &Backing)> {
        let node = match self.nodes.entry(id) {
            Occupied(cached) => cached.into_mut(),
            Vacant(missing) => load(missing, &self.backing, &mut self.loaded_bytes)?,
        };
        Ok((node, &self.backing))
    }

    pub fn node_to_change(&mut self, id: NodeId) -> Result<&mut Node> {
        self.node(id)?;
        self.dirty.insert(id);
        self.revision += 1;
        if let Backing::Store(store) = &self.backing {
            self.version_at_last_edit = store.version();
        }
        self.node(id)
    }

    pub fn look_up(&mut self, parent: NodeId, name: &[u8]) -> Result<Option<Entry>> {
        let (node, backing) = self.node_and_backing(parent)?;
        let directory = node.directory()?;
        let known = directory.known.get(name).copied();
        if known.is_some() || directory.is_fully_known() || directory.replaced.contains_key(name) {
            return Ok(known);
        }
        let found = backing.entry(parent, name)?;
        if let Some(entry) = found {
            directory.known.insert(name.into(), entry);
            self.loaded_bytes += ENTRY_FOOTPRINT + name.len();
        }
        Ok(found)
    }

    pub fn entries(&mut self, id: NodeId) -> Result<&BTreeMap<Name, Entry>> {
        let (node, backing) = self.node_and_backing(id)?;
        let directory = node.directory()?;
        if !directory.is_fully_known() {
            let mut backed = backing.entries(id)?;
            backed.retain(|(name, _)| !directory.replaced.contains_key(name));
            let footprint: usize = backed.iter().map(|(name, _)| ENTRY_FOOTPRINT + name.len()).sum();
            directory.known.append(&mut backed.into_iter().collect());
            self.loaded_bytes += footprint;
        }
        Ok(&self.node(id)?.directory()?.known)
    }

    pub fn read(&mut self, id: NodeId, offset: u64) -> Result<Span<Block>> {
        let (node, backing) = self.node_and_backing(id)?;
        Ok(match node.content()?.span_at(offset) {
            Span::Data(Data::Held(block), range) => Span::Data(block, range),
            Span::Data(Data::Stored(chunk), range) => Span::Data(backing.chunk(chunk)?, range),
            Span::Hole(length) => Span::Hole(length),
        })
    }

    /// Keeps the tree's memory within its bounds. Call it between edits only.
    pub fn trim(&mut self) {
        if self.loaded_bytes <= MOST_LOADED_BYTES {
            return;
        }
        // The estimate still counts what has been removed or saved. Measuring takes a walk, so it must gain a good part.
        self.loaded_bytes = self.nodes.values().map(footprint_with_entries).sum();
        if self.loaded_bytes > MOST_LOADED_BYTES / 8 * 7 {
            // What cannot be saved stays in memory, and the next write or commit reports why.
            _ = self.save_pending();
            self.evict();
        }
    }

    /// Drops every node that can be loaded again.
    pub fn evict(&mut self) {
        self.nodes.retain(|id, node| node.open_handles > 0 || self.dirty.contains(id));
        self.nodes.shrink_to_fit();
        self.dirty.shrink_to_fit();
        self.loaded_bytes = 0;
    }

    /// Adds what the last edit did at `path` to the call's list of changes.
    pub fn note(&mut self, call: &Call, entry: Entry, path: &[u8], kind: ChangeKind) {
        if matches!(self.backing, Backing::Store(_)) {
            let is_directory = entry.kind == FileKind::Directory;
            let own_links = u32::from(kind != ChangeKind::Deleted);
            let is_linked = !is_directory && self.nodes.get(&entry.id).is_some_and(|node| node.links > own_links);
            let record = Record { kind, is_directory, version: self.version_at_last_edit };
            self.writers.note(call, path, record, entry.id, is_linked);
        }
    }

    pub fn note_link(&mut self, call: &Call, entry: Entry, existing: &[u8], new: &[u8]) {
        self.note(call, entry, new, ChangeKind::Created);
        if matches!(self.backing, Backing::Store(_)) {
            call.log().note_source(entry.id, existing);
        }
    }

    /// For a file that was opened as `path`, and may have been moved since.
    pub fn note_write(&mut self, call: &Call, entry: Entry, path: &[u8]) {
        let moved = self.moved_while_open.get(&entry.id).cloned();
        self.note(call, entry, moved.as_deref().unwrap_or(path), ChangeKind::Modified);
    }

    pub fn note_move(&mut self, call: &Call, entry: Entry, from: &[u8], to: &[u8]) {
        self.note(call, entry, from, ChangeKind::Deleted);
        self.note(call, entry, to, ChangeKind::Created);
        if self.nodes.get(&entry.id).is_some_and(|node| node.open_handles > 0) {
            self.moved_while_open.insert(entry.id, to.into());
        }
    }

    /// Gives back all the memory and descriptors that it can, until the next use.
    pub fn sleep(&mut self) {
        self.evict();
        if let Ok(store) = self.backing.store_mut() {
            store.sleep();
        }
    }

    /// Makes every later access fail.
    pub fn close(&mut self) {
        if let Ok(store) = self.backing.store_mut() {
            store.close_file();
        }
        *self = Self::new(Backing::Closed, self.totals);
    }
}

fn footprint_with_entries(node: &Node) -> usize {
    let Body::Directory(directory) = &node.body else { return node.footprint() };
    let names = directory.known.keys().chain(directory.replaced.keys());
    node.footprint() + names.map(|name| ENTRY_FOOTPRINT + name.len()).sum::<usize>()
}

/// Apart, so that finding a node that is in memory stays small enough to inline.
#[cold]
fn load<'a>(
    missing: VacantEntry<'a, NodeId, Node>,
    backing: &Backing,
    loaded_bytes: &mut usize,
) -> Result<&'a mut Node> {
    let node = backing.node(*missing.key())?;
    *loaded_bytes += node.footprint();
    Ok(missing.insert(node))
}
