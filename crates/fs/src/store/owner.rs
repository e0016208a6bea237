//! The lock that lets one process at a time own a volume, and the disk space that is held with it.
#![expect(clippy::disallowed_types, clippy::disallowed_methods, reason = "the volume is a file on the host")]

use std::cell::Cell;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::disk::{self, Space};
use super::file::beside;
use super::{Result, VolumeError};

const MOST_ATTEMPTS: usize = 3;

/// Held on a file beside the volume. A lock on the volume itself would collide with SQLite's own on macOS and Windows.
/// The system releases it when the process ends, however it ends.
pub(super) struct OwnerLock {
    /// Absolute, so that SQLite cannot take it for a URI.
    pub volume: PathBuf,
    file: File,
    reserved_bytes: Cell<u64>,
}

impl OwnerLock {
    pub fn acquire(volume: &Path) -> Result<Self> {
        let volume = fs::canonicalize(volume).or_else(|_| std::path::absolute(volume))?;
        for _ in 0..MOST_ATTEMPTS {
            let file = File::options().write(true).create(true).truncate(false).open(beside(&volume, "-lock"))?;
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => VolumeError::Locked,
                TryLockError::Error(error) => error.into(),
            })?;
            if file.metadata()?.len() == 0 {
                return Ok(Self { volume, file, reserved_bytes: Cell::new(0) });
            }
        }
        Err(VolumeError::Locked)
    }

    pub fn space(&self) -> Space {
        disk::space(&self.file)
    }

    /// Holds at least this much of the disk, where the system can. Fails only if the disk has not that much.
    pub fn reserve(&self, bytes: u64) -> Result<()> {
        if bytes > self.reserved_bytes.get() {
            let allocated = disk::allocate(&self.file, bytes.min(self.space().largest_file));
            if let Err(full @ VolumeError::DiskFull) = allocated.map_err(VolumeError::from) {
                return Err(full);
            }
            self.reserved_bytes.set(bytes);
        }
        Ok(())
    }

    pub fn release_reserve(&self) {
        _ = self.file.set_len(0);
        self.reserved_bytes.set(0);
    }
}

impl Drop for OwnerLock {
    fn drop(&mut self) {
        // Another process may have opened the file just before it is removed. A length tells it to start again.
        if fs::remove_file(beside(&self.volume, "-lock")).is_ok() {
            _ = self.file.set_len(1);
        }
        // A child that the host has forked but not yet started shares the lock, so closing alone may not release it.
        _ = self.file.unlock();
    }
}
