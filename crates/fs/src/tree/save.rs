//! Storing a tree's changes, and keeping those that wait within what memory and the disk have room for.

use rusqlite::Connection;

use super::{Backing, Tree};
use crate::content::Content;
use crate::node::{Body, Directory, Node, NodeId};
use crate::store::{Batch, Totals};
use crate::{Call, Commit, Errno, Version, VolumeError};

type Result<T> = std::result::Result<T, VolumeError>;

/// Past this, changes are saved without waiting for the call to end.
const MOST_UNSAVED_BYTES: usize = 8 << 20;
/// After saving this much, the reserve on the disk is brought up to the volume's size.
const BYTES_BETWEEN_RESERVATIONS: usize = 64 << 10;
/// What removing a small file may write: its row as history, and the page that the row was in.
const REMOVAL_BYTES: usize = 2 << 10;
/// Well within the reserve.
const LEAST_ROOM_TO_REMOVE: u64 = 32 << 10;

impl Tree {
    /// Fails unless the quota allows `growth` more bytes, and memory and the disk have room for `written` more.
    pub fn make_room(&mut self, growth: u64, written: usize, quota: u64) -> crate::Result<()> {
        if growth > 0 && self.totals.used_bytes.saturating_add(growth) > quota {
            return Err(Errno::NoSpace);
        }
        if self.unsaved_bytes > MOST_UNSAVED_BYTES {
            self.save_pending()?;
        }
        if self.unsaved_bytes.saturating_add(written) as u64 > self.disk_room {
            self.find_disk_room(written as u64)?;
        }
        Ok(())
    }

    /// Removing what is stored writes history. Where the disk is tight it goes in small commits, and is never refused.
    pub fn make_room_to_remove(&mut self, id: NodeId) {
        let is_stored = matches!(self.backing, Backing::Store(_)) && self.node(id).is_ok_and(|node| node.is_backed);
        if is_stored {
            if (self.unsaved_bytes + REMOVAL_BYTES) as u64 > self.disk_room {
                _ = self.find_disk_room(LEAST_ROOM_TO_REMOVE);
                self.disk_room = self.disk_room.max(LEAST_ROOM_TO_REMOVE);
            }
            self.unsaved_bytes += REMOVAL_BYTES;
        }
    }

    #[cold]
    fn find_disk_room(&mut self, written: u64) -> Result<()> {
        self.disk_room = if let Backing::Store(store) = &self.backing { store.room()? } else { u64::MAX };
        if written.saturating_add(self.unsaved_bytes as u64) > self.disk_room {
            self.save_pending()?;
            self.disk_room = self.backing.store_mut()?.make_room(written)?;
        }
        if written > self.disk_room { Err(VolumeError::DiskFull) } else { Ok(()) }
    }

    pub fn save_pending(&mut self) -> Result<()> {
        if matches!(self.backing, Backing::Store(_)) && !self.dirty.is_empty() {
            self.save(None, |_, _| Ok(()))?;
        }
        self.unsaved_bytes = 0;
        Ok(())
    }

    /// Stores every change in one transaction with what `also` writes, and ends the call's list of changes.
    pub fn commit<T>(
        &mut self,
        call: &Call,
        mut also: impl FnMut(&Connection, &Commit) -> rusqlite::Result<T>,
    ) -> Result<(Commit, T)> {
        let log = call.log();
        let (changes_truncated, has_lost_changes) = (log.is_truncated, log.has_lost_changes);
        let mut commit = Commit { version: 0, changes: log.net_changes(), changes_truncated, has_lost_changes };
        let journal = log.journal();
        drop(log);
        let value = self.save(journal.as_deref(), |connection, version| {
            commit.version = version;
            also(connection, &commit)
        })?;
        self.writers.finish(call);
        Ok((commit, value))
    }

    /// If it fails, the changes wait for the next save.
    fn save<T>(
        &mut self,
        journal: Option<&[u8]>,
        also: impl FnMut(&Connection, Version) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let store = self.backing.store_mut()?;
        let mut changed: Vec<NodeId> = self.dirty.iter().copied().collect();
        changed.sort_unstable();
        self.disk_room = 0;
        let value = store.save(&mut self.nodes, Batch { changed: &changed, totals: self.totals, journal }, also)?;
        self.dirty.clear();
        self.unreserved_bytes += std::mem::take(&mut self.unsaved_bytes);
        if self.unreserved_bytes > BYTES_BETWEEN_RESERVATIONS {
            self.unreserved_bytes = 0;
            _ = store.keep_reserve();
        }
        Ok(value)
    }

    /// Goes back to what is stored. An open file that was never stored is left empty and without a name.
    pub fn discard_unsaved(&mut self) -> Result<()> {
        let store = self.backing.store()?;
        let mut totals = Totals { next_node: self.totals.next_node, ..store.totals()? };
        let open = self.nodes.iter().filter(|(_, node)| node.open_handles > 0);
        let stored: Vec<_> = open.map(|(&id, node)| Ok((id, node, store.node(id)?))).collect::<Result<_>>()?;
        let reload = |(id, open, stored): (NodeId, &Node, Option<Node>)| {
            totals.nodes += u64::from(stored.is_none());
            (id, Node { open_handles: open.open_handles, ..stored.unwrap_or_else(|| emptied(open)) })
        };
        self.nodes = stored.into_iter().map(reload).collect();
        self.writers.lose_unsaved(store.version());
        self.revision += 1;
        self.dirty.clear();
        (self.totals, self.unsaved_bytes, self.loaded_bytes) = (totals, 0, 0);
        self.bury_orphans()
    }

    /// Removes the stored files that have no name, unless they are open.
    pub fn bury_orphans(&mut self) -> Result<()> {
        for id in self.backing.store()?.orphans()? {
            self.bury_if_dead(id).map_err(|_| VolumeError::Corrupt(format!("inode {id} cannot be read")))?;
        }
        Ok(())
    }
}

fn emptied(node: &Node) -> Node {
    let body = match &node.body {
        Body::Directory(directory) => Body::Directory(Directory::new(directory.parent, 0)),
        _ => Body::File(Content::default()),
    };
    Node::new(body, node.mode)
}
