//! Writes changed nodes as the next version, and what they replace to the history.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rusqlite::{Connection, Result};

use super::cache::ChunkCache;
use super::{Database, Store, Totals, Version, rows};
use crate::content::{Chunk, ChunkId, Content, Data};
use crate::node::{Body, Directory, Node, NodeId};

/// What a history row counts against the history's bound, apart from a chunk that it keeps.
const ROW_BYTES: i64 = 128;
/// Such a row may hold a small file.
const INODE_ROW_BYTES: i64 = 1024;

/// What makes the next version.
pub(crate) struct Batch<'a> {
    pub changed: &'a [NodeId],
    pub totals: Totals,
    /// Of the call that ends with this version. It gets a version of its own even if its changes are stored already.
    pub journal: Option<&'a [u8]>,
}

impl Store {
    /// `nodes` is touched only once the transaction has committed, so that a failure loses nothing.
    pub fn save<T>(
        &mut self,
        nodes: &mut HashMap<NodeId, Node>,
        Batch { changed, totals, journal }: Batch,
        mut also: impl FnMut(&Connection, Version) -> Result<T>,
    ) -> super::Result<T> {
        let (saved, history, next_chunk, value) = self.write(|database| {
            let mut writer = Writer {
                database,
                cache: &self.cache,
                version: self.version() + 1,
                next_chunk: self.next_chunk,
                retired_bytes: 0,
            };
            let changed = changed.iter().filter_map(|&id| Some((id, nodes.get(&id)?)));
            let saved = changed.map(|(id, node)| Ok((id, writer.node(id, node)?))).collect::<Result<Vec<_>>>()?;
            let history = match saved.is_empty() && journal.is_none() {
                true => self.history,
                false => self.history.extend(database, totals, writer.retired_bytes, journal)?,
            };
            Ok((saved, history, writer.next_chunk, also(&database.0, history.version())?))
        })?;
        self.read_ahead.take();
        (self.history, self.next_chunk) = (history, next_chunk);
        for (id, chunks) in saved {
            self.mark_saved(nodes, id, &chunks);
        }
        Ok(value)
    }

    fn mark_saved(&self, nodes: &mut HashMap<NodeId, Node>, id: NodeId, chunks: &[Chunk]) {
        let Some(node) = nodes.get_mut(&id).filter(|node| !node.is_dead()) else {
            nodes.remove(&id);
            return;
        };
        node.is_backed = true;
        match &mut node.body {
            Body::File(content) => content.mark_saved(chunks, |chunk, block| self.cache.insert(chunk.id, block)),
            Body::Directory(directory) => directory.replaced.clear(),
            Body::Symlink(_) | Body::Device(_) => {}
        }
    }
}

struct Writer<'a> {
    database: &'a Database,
    cache: &'a ChunkCache,
    version: Version,
    next_chunk: ChunkId,
    retired_bytes: i64,
}

impl Writer<'_> {
    /// Returns the chunks that a file's changed pieces were saved as.
    fn node(&mut self, id: NodeId, node: &Node) -> Result<Vec<Chunk>> {
        // `OR FAIL` spares SQLite a journal for the statement: any error rolls the whole transaction back.
        let retire = match node.is_backed {
            true => "INSERT OR FAIL INTO inode_history SELECT ?, * FROM inode WHERE id = ?",
            false => "INSERT INTO inode_history (version, id) VALUES (?, ?)",
        };
        self.database.run(retire, (self.version, id))?;
        self.retired_bytes += if node.is_backed { INODE_ROW_BYTES } else { ROW_BYTES };
        if node.is_dead() {
            self.database.run("DELETE FROM inode WHERE id = ?", [id])?;
        } else {
            rows::write_node(self.database, id, node)?;
        }
        match &node.body {
            Body::File(content) => self.extents(id, content),
            Body::Directory(directory) => self.entries(id, directory).map(|()| Vec::new()),
            Body::Symlink(_) | Body::Device(_) => Ok(Vec::new()),
        }
    }

    fn entries(&mut self, parent: NodeId, directory: &Directory) -> Result<()> {
        for (name, before) in &directory.replaced {
            let (name, (id, kind)) = (&name[..], before.map(|entry| (entry.id, rows::number_of(entry.kind))).unzip());
            let sql = "INSERT INTO entry_history VALUES (?, ?, ?, ?, ?)";
            self.database.run(sql, (self.version, parent, name, id, kind))?;
            self.retired_bytes += ROW_BYTES;
            match directory.known.get(name) {
                Some(entry) => {
                    let sql = "INSERT OR REPLACE INTO entry VALUES (?, ?, ?, ?)";
                    self.database.run(sql, (parent, name, entry.id, rows::number_of(entry.kind)))?;
                }
                None => self.database.run("DELETE FROM entry WHERE parent = ? AND name = ?", (parent, name))?,
            }
        }
        Ok(())
    }

    fn extents(&mut self, id: NodeId, content: &Content) -> Result<Vec<Chunk>> {
        let Some((first_slot, pieces)) = content.changed_extents() else { return Ok(Vec::new()) };
        let mut stored = match content.has_stored_extents() {
            true => rows::read_extents(self.database, id, first_slot)?,
            false => BTreeMap::new(),
        };
        let mut chunks = Vec::with_capacity(pieces.len());
        for piece in pieces {
            let chunk = match &piece.data {
                Data::Stored(chunk) => *chunk,
                Data::Held(bytes) => self.chunk(bytes)?,
            };
            let before = stored.remove(&piece.slot);
            if before != Some(chunk) {
                self.retire_extent(id, piece.slot, before)?;
                let sql = "INSERT OR REPLACE INTO extent VALUES (?, ?, ?, ?)";
                self.database.run(sql, (id, piece.slot, chunk.id, chunk.length))?;
                rows::retain_chunk(self.database, chunk.id)?;
            }
            chunks.push(chunk);
        }
        for (slot, before) in stored {
            self.retire_extent(id, slot, Some(before))?;
            self.database.run("DELETE FROM extent WHERE inode = ? AND slot = ?", (id, slot))?;
        }
        Ok(chunks)
    }

    /// The history's row takes over the reference that the live row had.
    fn retire_extent(&mut self, id: NodeId, slot: u32, before: Option<Chunk>) -> Result<()> {
        let (chunk, length) = before.map(|chunk| (chunk.id, chunk.length)).unzip();
        // Or a log that grows by a line a call would fill the cache with its earlier states.
        if let Some(chunk) = chunk
            && self.database.first("SELECT refs FROM chunk WHERE id = ?", [chunk], |row| row.get(0))? == Some(1i64)
        {
            self.cache.forget(chunk);
        }
        self.retired_bytes += ROW_BYTES + i64::from(length.unwrap_or(0));
        self.database.run("INSERT INTO extent_history VALUES (?, ?, ?, ?, ?)", (self.version, id, slot, chunk, length))
    }

    /// Finds the chunk that has these bytes, or adds one.
    fn chunk(&mut self, bytes: &[u8]) -> Result<Chunk> {
        let (hash, length) = (*blake3::hash(bytes).as_bytes(), bytes.len() as u32);
        if let Some(id) = self.database.first("SELECT id FROM chunk WHERE hash = ?", [hash], |row| row.get(0))? {
            return Ok(Chunk { id, length });
        }
        let id = self.next_chunk;
        self.next_chunk += 1;
        self.database.run("INSERT INTO chunk VALUES (?, ?, 0)", (id, hash))?;
        self.database.run("INSERT INTO chunk_data VALUES (?, ?)", (id, bytes))?;
        Ok(Chunk { id, length })
    }
}
