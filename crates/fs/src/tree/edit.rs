//! The changes that can be made to a tree.

use super::{ENTRY_FOOTPRINT, Tree};
use crate::content::{Content, LARGEST_FILE};
use crate::node::{Body, Entry, Node, NodeId};
use crate::{Errno, FileKind, Result, Timestamp};

/// What each name counts against the quota, so that empty files cannot pile up without bound.
pub const ENTRY_WEIGHT: u64 = 256;

/// A name in a directory.
#[derive(Clone, Copy)]
pub(crate) struct Link<'a> {
    pub parent: NodeId,
    pub name: &'a [u8],
}

impl Tree {
    /// `at` must be free.
    pub fn create(&mut self, at: Link, node: Node, quota: u64) -> Result<NodeId> {
        self.make_room(ENTRY_WEIGHT + node.weight(), ENTRY_FOOTPRINT + node.footprint(), quota)?;
        Ok(self.add(at, node)?.id)
    }

    pub(super) fn add(&mut self, at: Link, mut node: Node) -> Result<Entry> {
        let entry = Entry { id: self.totals.next_node, kind: node.kind() };
        self.set_entry(at, entry, true)?;
        node.links = if entry.kind == FileKind::Directory { 2 } else { 1 };
        self.totals.next_node += 1;
        self.totals.nodes += 1;
        self.totals.used_bytes += node.weight();
        self.note_unsaved(node.footprint());
        self.nodes.insert(entry.id, node);
        self.dirty.insert(entry.id);
        Ok(entry)
    }

    /// `at` must be free.
    pub fn link(&mut self, at: Link, entry: Entry, quota: u64) -> Result<()> {
        self.make_room(ENTRY_WEIGHT, ENTRY_FOOTPRINT, quota)?;
        self.add_link(at, entry)
    }

    pub(super) fn add_link(&mut self, at: Link, entry: Entry) -> Result<()> {
        self.node(entry.id)?;
        self.set_entry(at, entry, true)?;
        let node = self.node_to_change(entry.id)?;
        node.links = node.links.saturating_add(1);
        node.changed = Timestamp::now();
        Ok(())
    }

    /// `entry` is what `at` holds: anything but a directory that has entries.
    pub fn remove(&mut self, at: Link, entry: Entry) -> Result<()> {
        self.node(entry.id)?;
        self.set_entry(at, entry, false)?;
        let node = self.node_to_change(entry.id)?;
        node.links = if entry.kind == FileKind::Directory { 0 } else { node.links.saturating_sub(1) };
        node.changed = Timestamp::now();
        self.bury_if_dead(entry.id)
    }

    /// `from` holds `entry`, and `to` holds `replaced`.
    pub fn rename(&mut self, from: Link, entry: Entry, to: Link, replaced: Option<Entry>) -> Result<()> {
        for id in [from.parent, to.parent, entry.id] {
            self.node(id)?;
        }
        if let Some(replaced) = replaced {
            self.remove(to, replaced)?;
        }
        self.set_entry(from, entry, false)?;
        self.set_entry(to, entry, true)?;
        let node = self.node_to_change(entry.id)?;
        node.changed = Timestamp::now();
        if let Body::Directory(directory) = &mut node.body {
            directory.parent = to.parent;
        }
        Ok(())
    }

    fn set_entry(&mut self, at: Link, entry: Entry, is_present: bool) -> Result<()> {
        // An eviction since the caller looked may have dropped the entry.
        self.look_up(at.parent, at.name)?;
        let step = if is_present { 1 } else { -1 };
        let parent = self.node_to_change(at.parent)?;
        parent.directory()?.set(at.name, is_present.then_some(entry));
        parent.touch();
        if entry.kind == FileKind::Directory {
            parent.links = parent.links.saturating_add_signed(step);
        }
        self.totals.used_bytes = self.totals.used_bytes.saturating_add_signed(i64::from(step) * ENTRY_WEIGHT as i64);
        self.note_unsaved(ENTRY_FOOTPRINT + at.name.len());
        Ok(())
    }

    pub fn close_handle(&mut self, id: NodeId) -> Result<()> {
        let node = self.node(id)?;
        node.open_handles = node.open_handles.saturating_sub(1);
        if node.open_handles == 0 {
            self.moved_while_open.remove(&id);
        }
        self.bury_if_dead(id)
    }

    /// Gives back the space of a node that has lost its last link and its last handle.
    pub fn bury_if_dead(&mut self, id: NodeId) -> Result<()> {
        let node = self.node(id)?;
        if !node.is_dead() {
            return Ok(());
        }
        let weight = node.weight();
        if let Body::File(content) = &mut node.body {
            content.replace(Content::default());
        }
        if node.is_backed {
            self.dirty.insert(id);
        } else {
            self.dirty.remove(&id);
            self.nodes.remove(&id);
        }
        self.totals.used_bytes = self.totals.used_bytes.saturating_sub(weight);
        self.totals.nodes = self.totals.nodes.saturating_sub(1);
        Ok(())
    }

    /// Writes all of `bytes` or none, at the end if there is no `offset`. Returns the offset after them.
    pub fn write(&mut self, id: NodeId, offset: Option<u64>, bytes: &[u8], quota: u64) -> Result<u64> {
        let content = self.node(id)?.content()?;
        let start = offset.unwrap_or(content.size());
        let end = start.saturating_add(bytes.len() as u64);
        if end > LARGEST_FILE {
            return Err(Errno::FileTooLarge);
        }
        let growth = content.growth(&(start..end));
        let written = bytes.len().max(growth as usize);
        self.make_room(growth, written, quota)?;
        self.change_content(id, &[start, end], |content| content.write(start, bytes))?;
        self.note_unsaved(written);
        Ok(end)
    }

    pub fn set_size(&mut self, id: NodeId, size: u64) -> Result<()> {
        if size > LARGEST_FILE {
            return Err(Errno::FileTooLarge);
        }
        self.change_content(id, &[size], |content| content.set_size(size))
    }

    pub fn share_content(&mut self, id: NodeId, source: NodeId, quota: u64) -> Result<()> {
        let growth = self.node(source)?.weight().saturating_sub(self.node(id)?.weight());
        let footprint = self.node(source)?.content()?.footprint();
        self.make_room(growth, footprint, quota)?;
        let shared = self.node(source)?.content()?.clone();
        self.note_unsaved(shared.footprint());
        self.change_content(id, &[], |content| content.replace(shared))
    }

    /// `cuts` are the offsets at which `change` starts and ends.
    fn change_content(&mut self, id: NodeId, cuts: &[u64], change: impl FnOnce(&mut Content)) -> Result<()> {
        self.node_to_change(id)?;
        let (node, backing) = self.node_and_backing(id)?;
        let content = node.content()?;
        let mut loaded = 0;
        for &cut in cuts {
            loaded += content.prepare_cut(cut, |chunk| backing.chunk(chunk))?;
        }
        let before = content.weight();
        change(content);
        let after = content.weight();
        node.touch();
        self.totals.used_bytes = (self.totals.used_bytes + after).saturating_sub(before);
        self.note_unsaved(loaded);
        Ok(())
    }

    pub(super) fn note_unsaved(&mut self, bytes: usize) {
        self.unsaved_bytes = self.unsaved_bytes.saturating_add(bytes);
        // File content moves to the chunk cache when it is saved. At most a small file's worth stays with the node.
        self.loaded_bytes += bytes.min(1 << 10);
    }
}
