//! Nodes, entries and extents as rows.

use rusqlite::{Params, Result, Row};

use super::Database;
use crate::content::{Chunk, ChunkId, Content, Data, Piece};
use crate::node::{Body, Directory, Entry, Name, Node, NodeId};
use crate::{FileKind, Timestamp, USER_ID};

/// One of the tables that hold the tree. Each has a `_history` and a `_snapshot` table, with `version` in front.
pub(super) struct Table {
    pub name: &'static str,
    pub key: &'static str,
    /// The other columns.
    pub values: &'static str,
    /// The one that is NULL if the row did not exist.
    pub witness: &'static str,
}

pub(super) const INODE: Table = Table {
    name: "inode",
    key: "id",
    values: "kind, mode, links, protected, size, parent, accessed, modified, changed, created, inline",
    witness: "kind",
};
pub(super) const ENTRY: Table = Table { name: "entry", key: "parent, name", values: "inode, kind", witness: "inode" };
pub(super) const EXTENT: Table =
    Table { name: "extent", key: "inode, slot", values: "chunk, length", witness: "chunk" };
pub(super) const TABLES: [Table; 3] = [INODE, ENTRY, EXTENT];

/// The kinds that a volume can hold, by their numbers in the format.
const KINDS: [(i64, FileKind); 3] = [(1, FileKind::File), (2, FileKind::Directory), (3, FileKind::Symlink)];

pub(super) fn number_of(kind: FileKind) -> Option<i64> {
    KINDS.iter().find(|&&(_, known)| known == kind).map(|&(number, _)| number)
}

fn kind(row: &Row, column: usize) -> Result<FileKind> {
    let stored = row.get(column)?;
    let known = KINDS.iter().find(|&&(number, _)| number == stored);
    known.map(|&(_, kind)| kind).ok_or(rusqlite::Error::IntegralValueOutOfRange(column, stored))
}

pub(super) fn count(row: &Row, column: usize) -> Result<u64> {
    let value: i64 = row.get(column)?;
    u64::try_from(value).map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, value))
}

/// From a row that starts with `inode, kind`.
pub(super) fn entry(row: &Row) -> Result<Entry> {
    Ok(Entry { id: row.get(0)?, kind: kind(row, 1)? })
}

pub(super) fn name(row: &Row, column: usize) -> Result<Name> {
    Ok(row.get_ref(column)?.as_blob()?.into())
}

/// From a row that starts with `chunk, length`.
pub(super) fn chunk(row: &Row) -> Result<Chunk> {
    Ok(Chunk { id: row.get(0)?, length: row.get(1)? })
}

/// In the order of their slots.
pub(super) fn read_extents<C>(database: &Database, id: NodeId, first_slot: u32) -> Result<C>
where
    C: FromIterator<(u32, Chunk)>,
{
    let sql = "SELECT chunk, length, slot FROM extent WHERE inode = ? AND slot >= ? ORDER BY slot";
    database.all(sql, (id, first_slot), |row| Ok((row.get(2)?, chunk(row)?)))
}

pub(super) fn read_node(database: &Database, id: NodeId) -> Result<Option<Node>> {
    let sql = "SELECT kind, mode, links, protected, size, parent, accessed, modified, changed, created, inline
               FROM inode WHERE id = ?";
    database.first(sql, [id], |row| node(row, || read_extents(database, id, 0)))
}

/// Those from `first` up to, but without, `end`.
pub(super) fn read_nodes(database: &Database, first: NodeId, end: NodeId) -> Result<Vec<(NodeId, Node)>> {
    let sql = "SELECT kind, mode, links, protected, size, parent, accessed, modified, changed, created, inline, id
               FROM inode WHERE id >= ? AND id < ?";
    database.all(sql, [first, end], |row| {
        let id = row.get(11)?;
        Ok((id, node(row, || read_extents(database, id, 0))?))
    })
}

/// From a row that has the columns of `inode` after its key.
pub(super) fn node(row: &Row, extents: impl FnOnce() -> Result<Vec<(u32, Chunk)>>) -> Result<Node> {
    let size = count(row, 4)?;
    let body = match (kind(row, 0)?, row.get::<_, Option<Vec<u8>>>(10)?) {
        (FileKind::Directory, _) => Body::Directory(Directory::new(row.get(5)?, size)),
        (FileKind::Symlink, target) => Body::Symlink(target.unwrap_or_default().into()),
        (_, Some(bytes)) => Body::File(Content::from_inline(size, bytes)),
        (_, None) => {
            let pieces = extents()?.into_iter().map(|(slot, chunk)| Piece { slot, data: Data::Stored(chunk) });
            Body::File(Content::from_extents(size, pieces.collect()))
        }
    };
    Ok(Node {
        body,
        mode: row.get(1)?,
        owner: USER_ID,
        links: row.get(2)?,
        is_protected: row.get(3)?,
        accessed: Timestamp(row.get(6)?),
        modified: Timestamp(row.get(7)?),
        changed: Timestamp(row.get(8)?),
        created: Timestamp(row.get(9)?),
        open_handles: 0,
        is_backed: true,
    })
}

pub(super) fn retain_chunk(database: &Database, id: ChunkId) -> Result<()> {
    database.run("UPDATE chunk SET refs = refs + 1 WHERE id = ?", [id])
}

pub(super) fn release_chunk(database: &Database, id: ChunkId) -> Result<()> {
    if database.first("SELECT refs FROM chunk WHERE id = ?", [id], |row| row.get(0))? == Some(1) {
        database.run("DELETE FROM chunk WHERE id = ?", [id])?;
        database.run("DELETE FROM chunk_data WHERE id = ?", [id])
    } else {
        database.run("UPDATE chunk SET refs = refs - 1 WHERE id = ?", [id])
    }
}

/// The chunks in the one column that `sql` gives, which may have NULLs.
pub(super) fn chunks_of(database: &Database, sql: &str, parameters: impl Params) -> Result<Vec<ChunkId>> {
    let chunks: Vec<Option<ChunkId>> = database.all(sql, parameters, |row| row.get(0))?;
    Ok(chunks.into_iter().flatten().collect())
}

pub(super) fn write_node(database: &Database, id: NodeId, node: &Node) -> Result<()> {
    let (size, parent, inline) = match &node.body {
        Body::File(content) => (content.size(), None, content.inline()),
        Body::Directory(directory) => (directory.count, Some(directory.parent), None),
        Body::Symlink(target) => (target.len() as u64, None, Some(&target[..])),
        Body::Device(_) => (0, None, None),
    };
    let Node { mode, links, is_protected, accessed, modified, changed, created, .. } = *node;
    let [accessed, modified, changed, created] = [accessed, modified, changed, created].map(|time| time.0);
    let kind = number_of(node.kind());
    database.run(
        "INSERT OR REPLACE INTO inode VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (id, kind, mode, links, is_protected, size as i64, parent, accessed, modified, changed, created, inline),
    )
}
