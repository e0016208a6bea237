//! The lock that lets one process at a time own a volume.
#![expect(clippy::disallowed_types, clippy::disallowed_methods, reason = "the volume is a file on the host")]

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::{Result, VolumeError};

const MOST_ATTEMPTS: usize = 3;

/// Held on a file beside the volume. A lock on the volume itself would collide with SQLite's own on macOS and Windows.
/// The system releases it when the process ends, however it ends.
pub(super) struct OwnerLock {
    file: File,
    path: PathBuf,
}

impl OwnerLock {
    pub fn acquire(volume: &Path) -> Result<Self> {
        let mut path = fs::canonicalize(volume).or_else(|_| std::path::absolute(volume))?.into_os_string();
        path.push("-lock");
        for _ in 0..MOST_ATTEMPTS {
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.try_lock().map_err(|error| match error {
                TryLockError::WouldBlock => VolumeError::Locked,
                TryLockError::Error(error) => error.into(),
            })?;
            if file.metadata()?.len() == 0 {
                return Ok(Self { file, path: path.into() });
            }
        }
        Err(VolumeError::Locked)
    }
}

impl Drop for OwnerLock {
    fn drop(&mut self) {
        // Another process may have opened the file just before it is removed. A length tells it to start again.
        if fs::remove_file(&self.path).is_ok() {
            _ = self.file.set_len(1);
        }
        // A child that the host has forked but not yet started shares the lock, so closing alone may not release it.
        _ = self.file.unlock();
    }
}
