//! The volume's SQLite file. `docs/volume.md` describes the format.

mod cache;
mod copy;
mod database;
mod disk;
mod error;
mod file;
mod history;
mod open;
mod owner;
mod past;
mod read_ahead;
mod rows;
mod save;
mod snapshots;
mod space;

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use rusqlite::Connection;

use self::cache::ChunkCache;
use self::database::Database;
pub use self::error::VolumeError;
pub(crate) use self::file::delete;
use self::history::History;
pub use self::open::open_reader;
use self::owner::OwnerLock;
pub(crate) use self::past::Past;
use self::read_ahead::ReadAhead;
pub(crate) use self::save::Batch;
pub use self::snapshots::Snapshot;
use crate::block::Block;
use crate::content::{Chunk, ChunkId};
use crate::node::{Entry, Name, Node, NodeId};

type Result<T> = std::result::Result<T, VolumeError>;

/// Names a stored state of the tree. The first is 1.
pub type Version = i64;

/// What is known of a whole tree without walking it.
#[derive(Clone, Copy)]
pub(crate) struct Totals {
    pub used_bytes: u64,
    pub nodes: u64,
    pub next_node: NodeId,
}

pub(crate) struct Store {
    /// Empty while the store sleeps.
    database: OnceCell<Database>,
    cache: ChunkCache,
    read_ahead: RefCell<ReadAhead>,
    history: History,
    /// Only ever grows while the store is open, so that the cache cannot mistake one chunk for another.
    next_chunk: ChunkId,
    /// Whether a commit waits for the disk.
    is_synced: bool,
    /// Comes after the database, which must be closed before the lock is given up. A store in memory has none, and
    /// neither has a frozen one.
    owner: Option<OwnerLock>,
}

impl Store {
    fn database(&self) -> Result<&Database> {
        match self.database.get() {
            Some(database) => Ok(database),
            None => self.wake().map(|database| self.database.get_or_init(|| database)),
        }
    }

    pub fn connection(&self) -> Result<&Connection> {
        Ok(&self.database()?.0)
    }

    pub fn version(&self) -> Version {
        self.history.version()
    }

    pub fn totals(&self) -> Result<Totals> {
        let sql = "SELECT used_bytes, inodes, next_inode FROM version ORDER BY number DESC LIMIT 1";
        Ok(self.connection()?.query_row(sql, (), |row| {
            Ok(Totals { used_bytes: rows::count(row, 0)?, nodes: rows::count(row, 1)?, next_node: row.get(2)? })
        })?)
    }

    /// Files that were open but had no name when the last owner ended.
    pub fn orphans(&self) -> Result<Vec<NodeId>> {
        Ok(self.database()?.all("SELECT id FROM inode WHERE links = 0", (), |row| row.get(0))?)
    }

    pub fn node(&self, id: NodeId) -> Result<Option<Node>> {
        Ok(self.read_ahead.borrow_mut().take(self.database()?, id)?)
    }

    pub fn entry(&self, parent: NodeId, name: &[u8]) -> Result<Option<Entry>> {
        let sql = "SELECT inode, kind FROM entry WHERE parent = ? AND name = ?";
        Ok(self.database()?.first(sql, (parent, name), rows::entry)?)
    }

    pub fn entries(&self, parent: NodeId) -> Result<Vec<(Name, Entry)>> {
        let sql = "SELECT inode, kind, name FROM entry WHERE parent = ?";
        Ok(self.database()?.all(sql, [parent], |row| Ok((rows::name(row, 2)?, rows::entry(row)?)))?)
    }

    pub fn chunk(&self, chunk: Chunk) -> Result<Block> {
        if let Some(block) = self.cache.get(chunk.id) {
            return Ok(block);
        }
        let sql = "SELECT hash, bytes FROM chunk JOIN chunk_data USING (id) WHERE id = ?";
        let stored: Option<([u8; 32], Vec<u8>)> = self.database()?.first(sql, [chunk.id], |row| row.try_into())?;
        let (_, bytes) = stored
            .filter(|(hash, bytes)| bytes.len() == chunk.length as usize && blake3::hash(bytes) == *hash)
            .ok_or_else(|| VolumeError::Corrupt(format!("chunk {} is missing or does not match its hash", chunk.id)))?;
        let block = Arc::new(bytes);
        self.cache.insert(chunk.id, block.clone());
        Ok(block)
    }

    /// Gives back memory, unused pages and every descriptor but the lock's. The next use wakes the store.
    pub fn sleep(&mut self) {
        self.cache.clear();
        self.read_ahead.take();
        if self.owner.is_some() {
            self.close_file();
        } else if let Some(Database(connection)) = self.database.get() {
            _ = self.shrink();
            connection.flush_prepared_statement_cache();
            _ = connection.execute_batch("PRAGMA shrink_memory");
        }
    }

    pub fn close_file(&mut self) {
        if self.owner.is_some() && self.database.get().is_some() {
            _ = self.shrink();
            self.database.take();
        }
    }
}
