//! Nodes, entries and extents as rows.

use rusqlite::{Result, Row};

use super::Database;
use crate::content::{Chunk, Content, Data, Piece};
use crate::node::{Body, Directory, Entry, Node, NodeId};
use crate::{FileKind, Timestamp, USER_ID};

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

/// In the order of their slots.
pub(super) fn read_extents(database: &Database, id: NodeId, first_slot: u32) -> Result<Vec<(u32, Chunk)>> {
    let sql = "SELECT slot, chunk, length FROM extent WHERE inode = ? AND slot >= ? ORDER BY slot";
    database.all(sql, (id, first_slot), |row| Ok((row.get(0)?, Chunk { id: row.get(1)?, length: row.get(2)? })))
}

pub(super) fn read_node(database: &Database, id: NodeId) -> Result<Option<Node>> {
    let sql = "SELECT kind, size, parent, inline, mode, links, protected, accessed, modified, changed, created
               FROM inode WHERE id = ?";
    database.first(sql, [id], |row| {
        Ok(Node {
            body: read_body(database, id, row)?,
            mode: row.get(4)?,
            owner: USER_ID,
            links: row.get(5)?,
            is_protected: row.get(6)?,
            accessed: Timestamp(row.get(7)?),
            modified: Timestamp(row.get(8)?),
            changed: Timestamp(row.get(9)?),
            created: Timestamp(row.get(10)?),
            open_handles: 0,
            is_backed: true,
        })
    })
}

/// From a row that starts with `kind, size, parent, inline`.
fn read_body(database: &Database, id: NodeId, row: &Row) -> Result<Body> {
    let size = count(row, 1)?;
    Ok(match (kind(row, 0)?, row.get::<_, Option<Vec<u8>>>(3)?) {
        (FileKind::Directory, _) => Body::Directory(Directory::new(row.get(2)?, size)),
        (FileKind::Symlink, target) => Body::Symlink(target.unwrap_or_default().into()),
        (_, Some(bytes)) => Body::File(Content::from_inline(size, bytes)),
        (_, None) => {
            let extents = read_extents(database, id, 0)?.into_iter();
            let pieces = extents.map(|(slot, chunk)| Piece { slot, data: Data::Stored(chunk) });
            Body::File(Content::from_extents(size, pieces.collect()))
        }
    })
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
