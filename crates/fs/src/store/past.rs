//! Reads the tree as it was: for each key the first old row after a version, or else the live one.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rusqlite::Row;

use super::rows::{self, INODE};
use super::{Database, Result, Store, Version, VolumeError};
use crate::content::Chunk;
use crate::node::{Entry, Name, Node, NodeId};

/// What one key held until each version that changed it.
struct Timeline<T>(Vec<(Version, T)>);

impl<T: Copy> Timeline<T> {
    /// `None` if the key has not changed since.
    fn at(&self, version: Version) -> Option<(Version, T)> {
        self.0.get(self.0.partition_point(|&(changed, _)| changed <= version)).copied()
    }
}

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The keys that belong to each inode: a directory's names, or a file's slots.
type Parts<K, T> = HashMap<NodeId, BTreeMap<K, Timeline<Option<T>>>>;

/// An index of the old rows since some version. It answers for that version and the later ones.
pub(crate) struct Past<'a> {
    store: &'a Store,
    select_inode: String,
    /// Whether the inode existed. The rest of its row is read when it is needed.
    inodes: HashMap<NodeId, Timeline<bool>>,
    entries: Parts<Name, Entry>,
    extents: Parts<u32, Chunk>,
}

impl Store {
    pub fn past_since(&self, version: Version) -> Result<Past<'_>> {
        Past::load(self, "history", version)
    }
}

impl<'a> Past<'a> {
    /// `source` ends the names of the tables that have the old rows.
    pub(super) fn load(store: &'a Store, source: &str, since: Version) -> Result<Self> {
        let database = store.database()?;
        let select = |columns, table| {
            format!("SELECT {columns}, version FROM {table}_{source} WHERE version > ? ORDER BY version")
        };
        let mut inodes: HashMap<NodeId, Timeline<bool>> = HashMap::default();
        database.all::<(), ()>(&select("id, kind IS NOT NULL", "inode"), [since], |row| {
            inodes.entry(row.get(0)?).or_default().0.push((row.get(2)?, row.get(1)?));
            Ok(())
        })?;
        let (entries, extents) =
            (select("inode, kind, parent, name", "entry"), select("chunk, length, inode, slot", "extent"));
        Ok(Self {
            store,
            select_inode: format!("SELECT {} FROM inode_{source} WHERE version = ? AND id = ?", INODE.values),
            inodes,
            entries: load_parts(database, &entries, since, |row| rows::name(row, 3), rows::entry)?,
            extents: load_parts(database, &extents, since, |row| row.get(3), rows::chunk)?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.inodes.is_empty()
    }

    /// A change of content or of entries changes the inode too.
    pub fn has_changed(&self, id: NodeId) -> bool {
        self.inodes.contains_key(&id)
    }

    pub fn node(&self, id: NodeId, version: Version) -> Result<Option<Node>> {
        let changed = match self.inodes.get(&id).and_then(|timeline| timeline.at(version)) {
            None => return self.store.node(id),
            Some((_, false)) => return Ok(None),
            Some((changed, true)) => changed,
        };
        let database = self.store.database()?;
        let extents =
            || Ok(rewind(rows::read_extents(database, id, 0)?, self.extents.get(&id), version).into_iter().collect());
        Ok(database.first(&self.select_inode, (changed, id), |row| rows::node(row, extents))?)
    }

    /// For an inode that an entry of the same version names.
    pub fn named_node(&self, id: NodeId, version: Version) -> Result<Node> {
        self.node(id, version)?.ok_or_else(|| VolumeError::Corrupt(format!("version {version} lacks inode {id}")))
    }

    pub fn entry(&self, parent: NodeId, name: &[u8], version: Version) -> Result<Option<Entry>> {
        match self.entries.get(&parent).and_then(|names| names.get(name)?.at(version)) {
            Some((_, entry)) => Ok(entry),
            None => self.store.entry(parent, name),
        }
    }

    pub fn entries(&self, parent: NodeId, version: Version) -> Result<BTreeMap<Name, Entry>> {
        Ok(rewind(self.store.entries(parent)?.into_iter().collect(), self.entries.get(&parent), version))
    }
}

/// `sql` gives two columns of the value, the inode, the key and the version.
fn load_parts<K: Ord, T>(
    database: &Database,
    sql: &str,
    since: Version,
    key: impl Fn(&Row) -> rusqlite::Result<K>,
    value: impl Fn(&Row) -> rusqlite::Result<T>,
) -> Result<Parts<K, T>> {
    let mut parts = Parts::default();
    database.all::<(), ()>(sql, [since], |row| {
        let value = row.get::<_, Option<i64>>(0)?.map(|_| value(row)).transpose()?;
        parts.entry(row.get(2)?).or_default().entry(key(row)?).or_default().0.push((row.get(4)?, value));
        Ok(())
    })?;
    Ok(parts)
}

fn rewind<K: Ord + Clone, T: Copy>(
    mut live: BTreeMap<K, T>,
    changed: Option<&BTreeMap<K, Timeline<Option<T>>>>,
    version: Version,
) -> BTreeMap<K, T> {
    for (key, timeline) in changed.into_iter().flatten() {
        match timeline.at(version) {
            Some((_, Some(value))) => _ = live.insert(key.clone(), value),
            Some((_, None)) => _ = live.remove(key),
            None => {}
        }
    }
    live
}
