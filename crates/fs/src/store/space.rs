//! Living on a disk that may fill.
//!
//! A write is stored long after it returns, so the disk is asked beforehand whether it will fit. Deleting needs room
//! too, for its log and its record. So each volume holds a reserve, which it gives up when a commit finds no room.

use super::disk::Space;
use super::{Database, Result, Store, VolumeError, file};

const PAGE_BYTES: u64 = 4096;
/// Left for what a commit writes besides files.
const MARGIN_BYTES: u64 = 64 << 10;
/// With this much free, the details cannot matter.
const PLENTY_BYTES: u64 = 256 << 20;
/// Systems differ in the number that stands for none.
const NO_LIMIT: u64 = 1 << 62;
const LEAST_RESERVE_BYTES: u64 = 256 << 10;
const MOST_RESERVE_BYTES: u64 = 16 << 20;
const LEAST_PAGES_TO_SHRINK: i64 = 64;
const PAGES_IN_A_STEP: u64 = 32;
const MOST_STEPS: u64 = 256;

struct Sizes {
    /// Of the database, with what is still in its log.
    database: u64,
    /// What the file will grow by at the next checkpoint.
    owed: u64,
}

impl Store {
    /// Runs a transaction, and again after each thing that can be done about a full disk.
    pub(super) fn write<T>(&self, mut work: impl FnMut(&Database) -> rusqlite::Result<T>) -> Result<T> {
        let database = self.database()?;
        let mut remedies = [Self::release_reserve, Self::empty_log].into_iter();
        loop {
            let outcome = database.transaction(|| work(database)).map_err(VolumeError::from);
            match (outcome, remedies.next()) {
                (Err(VolumeError::DiskFull), Some(remedy)) => remedy(self),
                (outcome, _) => return outcome,
            }
        }
    }

    /// How many unsaved bytes the next commit has room for. It tries for `wanted`, at the price of the history.
    pub fn make_room(&mut self, wanted: u64) -> Result<u64> {
        self.empty_log();
        self.release_reserve();
        let room = self.room()?;
        if room >= wanted {
            return Ok(room);
        }
        self.release_reserve();
        let history_bytes = self.history.bytes().unsigned_abs();
        if history_bytes > 0 && room.saturating_add(history_bytes) >= wanted {
            tracing::warn!("the disk is full, so earlier calls can no longer be undone");
            self.forget_history()?;
        }
        _ = self.shrink_in_steps();
        self.empty_log();
        self.room()
    }

    /// How many unsaved bytes the next commit has room for, beside the reserve.
    pub fn room(&self) -> Result<u64> {
        let Some(owner) = &self.owner else { return Ok(u64::MAX) };
        let Space { free_bytes, largest_file } = owner.space();
        if free_bytes > PLENTY_BYTES && largest_file >= NO_LIMIT {
            _ = owner.reserve(LEAST_RESERVE_BYTES);
            return Ok(free_bytes / 3);
        }
        if matches!(self.keep_reserve(), Err(VolumeError::DiskFull)) {
            return Ok(0);
        }
        let Sizes { database, owed } = self.sizes()?;
        let unused = self.database()?.pragma("freelist_count")?.unsigned_abs() * PAGE_BYTES;
        let log = file::length(&file::beside(&owner.volume, "-wal"));
        // New bytes go to the log, and from there to the file, where they fill the unused pages first.
        let free = owner.space().free_bytes.saturating_sub(owed);
        let on_disk = free.min(free.midpoint(unused));
        let in_files = largest_file.saturating_sub(log.max(database.saturating_sub(unused)));
        let room = on_disk.min(in_files).saturating_sub(MARGIN_BYTES);
        Ok(room - room / 8)
    }

    /// Holds enough of the disk to finish a checkpoint and then delete files.
    pub fn keep_reserve(&self) -> Result<()> {
        let Some(owner) = &self.owner else { return Ok(()) };
        let Sizes { database, owed } = self.sizes()?;
        owner.reserve((LEAST_RESERVE_BYTES + database / 32 + owed).min(MOST_RESERVE_BYTES))
    }

    fn release_reserve(&self) {
        self.owner.iter().for_each(|owner| owner.release_reserve());
    }

    /// Where that fails, the write that it was for says why.
    fn empty_log(&self) {
        _ = self.connection().map(|connection| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"));
    }

    fn sizes(&self) -> Result<Sizes> {
        let database = self.database()?.pragma("page_count")?.unsigned_abs() * PAGE_BYTES;
        let stored = self.owner.as_ref().map_or(database, |owner| file::length(&owner.volume));
        Ok(Sizes { database, owed: database.saturating_sub(stored) })
    }

    /// Gives unused pages back to the disk, if they are enough to be worth moving others for.
    pub(super) fn shrink(&self) -> Result<()> {
        let database = self.database()?;
        let unused = database.pragma("freelist_count")?;
        if unused < LEAST_PAGES_TO_SHRINK || unused < database.pragma("page_count")? / 8 {
            return Ok(());
        }
        self.shrink_at_once().or_else(|_| {
            self.release_reserve();
            self.empty_log();
            let shrunk = self.shrink_at_once().or_else(|_| self.shrink_in_steps());
            self.empty_log();
            self.keep_reserve().and(shrunk)
        })
    }

    /// Needs room in the log for every page that it moves.
    fn shrink_at_once(&self) -> Result<()> {
        let database = self.database()?;
        // The commit that sets `FULL` gives back all pages in one pass. `incremental_vacuum` searches for each.
        let shrunk = database.0.execute_batch("PRAGMA auto_vacuum = FULL");
        database.0.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
        Ok(shrunk?)
    }

    /// Gives some unused pages back to the disk, in steps that need little room themselves.
    fn shrink_in_steps(&self) -> Result<()> {
        let steps = self.database()?.pragma("freelist_count")?.unsigned_abs().div_ceil(PAGES_IN_A_STEP);
        let step = format!("PRAGMA incremental_vacuum({PAGES_IN_A_STEP})");
        (0..steps.min(MOST_STEPS)).try_for_each(|_| self.write(|database| database.all(&step, (), |_| Ok(()))))
    }
}
