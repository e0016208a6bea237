//! Other stores with the same content.

use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{OpenFlags, params_from_iter};

use super::open::{EXISTING_OR_NEW, connect, connect_in_memory, create_tables, mark_as_volume};
use super::{Database, History, OwnerLock, Result, Store, VolumeError, file};

/// The rows of the present, by the table that they go to.
const PRESENT: [(&str, &str); 5] = [
    ("inode", "SELECT * FROM inode"),
    ("entry", "SELECT * FROM entry"),
    ("extent", "SELECT * FROM extent"),
    ("chunk", "SELECT id, hash, count(*) FROM extent JOIN chunk ON id = extent.chunk GROUP BY id"),
    ("chunk_data", "SELECT * FROM chunk_data WHERE id IN (SELECT chunk FROM extent)"),
];

impl Store {
    /// A store that stays as this one is now, and is only to be read.
    pub fn frozen(&self) -> Result<Self> {
        let source = self.connection()?;
        let Some(owner) = &self.owner else {
            let mut copy = connect_in_memory()?;
            let step = Backup::new(source, &mut copy.0)?.step(-1)?;
            return if step == StepResult::Done { Self::on(copy, None) } else { Err(VolumeError::Locked) };
        };
        let frozen = Self::on(connect(&owner.volume, OpenFlags::SQLITE_OPEN_READ_ONLY)?, None)?;
        // A transaction sees the file as it was at its first read.
        frozen.connection()?.execute_batch("BEGIN")?;
        frozen.totals()?;
        Ok(frozen)
    }

    /// A new store with this one's tree, and without its past or the host's tables. With no path, it is in memory.
    pub fn fork(&self, path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Self::on(self.copy_tree(connect_in_memory()?)?, None) };
        let is_taken = || file::length(path) > 0;
        let owner = OwnerLock::acquire(path).map_err(|error| if is_taken() { VolumeError::Exists } else { error })?;
        if is_taken() {
            return Err(VolumeError::Exists);
        }
        let draft = file::beside(&owner.volume, "-fork");
        let written = self.write_draft(&draft).and_then(|()| Ok(file::install(&draft, &owner.volume)?));
        _ = file::remove(&draft);
        written.and_then(|()| Self::open_as(owner))
    }

    fn write_draft(&self, draft: &Path) -> Result<()> {
        file::remove(draft)?;
        let database = connect(draft, EXISTING_OR_NEW)?;
        database.0.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")?;
        Ok(self.copy_tree(database)?.0.pragma_update(None, "journal_mode", "WAL")?)
    }

    fn copy_tree(&self, target: Database) -> Result<Database> {
        let (source, totals) = (self.database()?, self.totals()?);
        mark_as_volume(&target)?;
        target.transaction(|| {
            create_tables(&target)?;
            PRESENT.iter().try_for_each(|(table, select)| copy_rows(source, select, &target, table))?;
            History::default().extend(&target, totals, 0, None)
        })?;
        Ok(target)
    }
}

fn copy_rows(source: &Database, select: &str, target: &Database, table: &str) -> rusqlite::Result<()> {
    let mut select = source.0.prepare(select)?;
    let columns = select.column_count();
    let mut insert = target.0.prepare(&format!("INSERT INTO {table} VALUES ({})", vec!["?"; columns].join(", ")))?;
    let mut rows = select.query(())?;
    while let Some(row) = rows.next()? {
        let values = (0..columns).map(|column| row.get_ref(column));
        insert.execute(params_from_iter(values.collect::<rusqlite::Result<Vec<_>>>()?))?;
    }
    Ok(())
}
