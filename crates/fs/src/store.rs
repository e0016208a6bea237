//! The volume's SQLite file. `docs/volume.md` describes the format.

mod cache;
mod error;
mod history;
mod open;
mod owner;
mod rows;
mod save;

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Params, Row};

use self::cache::ChunkCache;
pub use self::error::VolumeError;
use self::history::History;
use self::owner::OwnerLock;
use crate::block::Block;
use crate::content::{Chunk, ChunkId};
use crate::node::{Entry, Name, Node, NodeId};

type Result<T> = std::result::Result<T, VolumeError>;

/// What is known of a whole tree without walking it.
#[derive(Clone, Copy)]
pub(crate) struct Totals {
    pub used_bytes: u64,
    pub nodes: u64,
    pub next_node: NodeId,
}

pub(crate) struct Store {
    database: Database,
    cache: ChunkCache,
    history: History,
    /// Only ever grows while the store is open, so that the cache cannot mistake one chunk for another.
    next_chunk: ChunkId,
    /// Comes after the database, which must be closed before the lock is given up.
    _owner: Option<OwnerLock>,
}

impl Store {
    pub fn connection(&self) -> &Connection {
        &self.database.0
    }

    pub fn totals(&self) -> Result<Totals> {
        let sql = "SELECT used_bytes, inodes, next_inode FROM version ORDER BY number DESC LIMIT 1";
        Ok(self.connection().query_row(sql, (), |row| {
            Ok(Totals { used_bytes: rows::count(row, 0)?, nodes: rows::count(row, 1)?, next_node: row.get(2)? })
        })?)
    }

    /// Files that were open but had no name when the last owner ended.
    pub fn orphans(&self) -> Result<Vec<NodeId>> {
        Ok(self.database.all("SELECT id FROM inode WHERE links = 0", (), |row| row.get(0))?)
    }

    pub fn node(&self, id: NodeId) -> Result<Option<Node>> {
        Ok(rows::read_node(&self.database, id)?)
    }

    pub fn entry(&self, parent: NodeId, name: &[u8]) -> Result<Option<Entry>> {
        let sql = "SELECT inode, kind FROM entry WHERE parent = ? AND name = ?";
        Ok(self.database.first(sql, (parent, name), rows::entry)?)
    }

    pub fn entries(&self, parent: NodeId) -> Result<Vec<(Name, Entry)>> {
        let sql = "SELECT inode, kind, name FROM entry WHERE parent = ?";
        Ok(self.database.all(sql, [parent], |row| Ok((row.get::<_, Vec<u8>>(2)?.into(), rows::entry(row)?)))?)
    }

    pub fn chunk(&self, chunk: Chunk) -> Result<Block> {
        if let Some(block) = self.cache.get(chunk.id) {
            return Ok(block);
        }
        let sql = "SELECT hash, bytes FROM chunk JOIN chunk_data USING (id) WHERE id = ?";
        let stored: Option<([u8; 32], Vec<u8>)> = self.database.first(sql, [chunk.id], |row| row.try_into())?;
        let (_, bytes) = stored
            .filter(|(hash, bytes)| bytes.len() == chunk.length as usize && blake3::hash(bytes) == *hash)
            .ok_or_else(|| VolumeError::Corrupt(format!("chunk {} is missing or does not match its hash", chunk.id)))?;
        let block = Arc::new(bytes);
        self.cache.insert(chunk.id, block.clone());
        Ok(block)
    }

    pub fn release_memory(&self) {
        self.cache.clear();
        self.connection().flush_prepared_statement_cache();
        _ = self.connection().execute_batch("PRAGMA shrink_memory");
    }
}

/// A connection whose statements are compiled once.
struct Database(Connection);

impl Database {
    fn run(&self, sql: &str, parameters: impl Params) -> rusqlite::Result<()> {
        self.0.prepare_cached(sql)?.execute(parameters).map(drop)
    }

    fn first<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<Option<T>> {
        self.0.prepare_cached(sql)?.query_row(parameters, read).optional()
    }

    fn all<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<Vec<T>> {
        self.0.prepare_cached(sql)?.query_map(parameters, read)?.collect()
    }

    /// rusqlite's own transactions compile `BEGIN` and `COMMIT` anew each time, which a small commit would notice.
    fn transaction<T>(&self, work: impl FnOnce() -> rusqlite::Result<T>) -> rusqlite::Result<T> {
        self.run("BEGIN IMMEDIATE", ())?;
        let _unless_committed = Rollback(&self.0);
        let value = work()?;
        self.run("COMMIT", ())?;
        Ok(value)
    }
}

struct Rollback<'a>(&'a Connection);

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        if !self.0.is_autocommit() {
            _ = self.0.execute_batch("ROLLBACK");
        }
    }
}
