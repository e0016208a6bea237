//! One filesystem: nodes in memory, in front of a backing that supplies those not yet seen.
//!
//! Nothing here knows of paths or permissions. An edit loads all that it needs before it changes anything, so one that
//! fails leaves no trace.

mod backing;
mod edit;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rusqlite::Connection;

pub(crate) use self::backing::Backing;
pub(crate) use self::edit::Link;
use crate::block::Block;
use crate::content::{Data, Span};
use crate::node::{Entry, Name, Node, NodeId};
use crate::store::{Store, Totals};
use crate::{Errno, Result, VolumeError};

/// Past this, changes are saved without waiting for the call to end.
const MOST_UNSAVED_BYTES: usize = 8 << 20;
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
        }
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    pub fn store(&self) -> std::result::Result<&Store, VolumeError> {
        if let Backing::Store(store) = &self.backing { Ok(store) } else { Err(VolumeError::Closed) }
    }

    /// For a change that need not be saved. Any other goes through [`node_to_change`](Self::node_to_change).
    pub fn node(&mut self, id: NodeId) -> Result<&mut Node> {
        Ok(self.node_and_backing(id)?.0)
    }

    fn node_and_backing(&mut self, id: NodeId) -> Result<(&mut Node, &Backing)> {
        use std::collections::hash_map::Entry::{Occupied, Vacant};
        let node = match self.nodes.entry(id) {
            Occupied(cached) => cached.into_mut(),
            Vacant(missing) => {
                let node = self.backing.node(id)?;
                self.loaded_bytes += node.footprint();
                missing.insert(node)
            }
        };
        Ok((node, &self.backing))
    }

    pub fn node_to_change(&mut self, id: NodeId) -> Result<&mut Node> {
        self.node(id)?;
        self.dirty.insert(id);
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
        if self.loaded_bytes > MOST_LOADED_BYTES {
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

    /// Fails unless `growth` more bytes fit, both in the quota and in memory.
    fn make_room(&mut self, growth: u64, quota: u64) -> Result<()> {
        if growth > 0 && self.totals.used_bytes.saturating_add(growth) > quota {
            return Err(Errno::NoSpace);
        }
        if self.unsaved_bytes > MOST_UNSAVED_BYTES { Ok(self.save_pending()?) } else { Ok(()) }
    }

    pub fn save_pending(&mut self) -> std::result::Result<(), VolumeError> {
        if matches!(self.backing, Backing::Store(_)) && !self.dirty.is_empty() {
            self.save(|_, _| Ok(()))?;
        }
        self.unsaved_bytes = 0;
        Ok(())
    }

    /// Stores every change in one transaction with what `also` writes, given the new version. If that fails, the
    /// changes wait for the next save.
    pub fn save<T>(
        &mut self,
        also: impl FnOnce(&Connection, u64) -> rusqlite::Result<T>,
    ) -> std::result::Result<T, VolumeError> {
        let Backing::Store(store) = &mut self.backing else { return Err(VolumeError::Closed) };
        let mut ids: Vec<NodeId> = self.dirty.iter().copied().collect();
        ids.sort_unstable();
        let value = store.save(&mut self.nodes, &ids, self.totals, also)?;
        self.dirty.clear();
        self.unsaved_bytes = 0;
        Ok(value)
    }

    /// Makes every later access fail.
    pub fn close(&mut self) {
        *self = Self::new(Backing::Closed, self.totals);
    }
}
