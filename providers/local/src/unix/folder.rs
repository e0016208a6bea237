//! A machine's private folder on the host. It is locked while its host lives, which tells a reaper what is abandoned.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{env, process};

use tenantbox_machine::{Error, Fault, Result};

use super::{memory, os};

const SUFFIX: &str = ".local-sandbox";
const RELAY: &str = "relay";
/// What scripts can write to, parents first. Nothing beside these is within their reach.
pub const WRITABLE: [&str; 6] = ["workspace", "agent", "home", "shm", "tmp", STATE];
pub const STATE: &str = "tmp/.tenantbox";

/// Dropping it removes it.
pub struct Folder {
    path: PathBuf,
    lock: File,
}

pub fn path_of(name: &str) -> Result<PathBuf> {
    // Names are stored in volumes, which can be imported.
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return Err(Error::new(Fault::InvalidSetting, format_args!("{name:?} is not the name of a local sandbox.")));
    }
    Ok(env::temp_dir().join(format!("{name}{SUFFIX}")))
}

impl Folder {
    pub fn create(path: &Path, relay: &[u8]) -> io::Result<Self> {
        DirBuilder::new().mode(0o700).create(path)?;
        let folder = Self { lock: open(path)?, path: path.canonicalize()? };
        folder.lock.lock()?;
        folder.write_relay(relay)?;
        WRITABLE.iter().try_for_each(|name| fs::create_dir(folder.path.join(name)))?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn relay(&self) -> PathBuf {
        self.path.join(RELAY)
    }

    /// A child that another thread has just forked may have the file open for writing, and then it cannot be run. Such
    /// a child also shares the lock, so taking that again waits for it to let go.
    fn write_relay(&self, relay: &[u8]) -> io::Result<()> {
        let mut file = File::create_new(self.relay())?;
        file.lock()?;
        file.write_all(relay)?;
        file.set_permissions(Permissions::from_mode(0o555))?;
        drop(file);
        File::open(self.relay())?.lock()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if let Err(error) = remove(&self.path) {
            tracing::warn!(%error, path = %self.path.display(), "a local sandbox's folder is left for the reaper");
        }
    }
}

pub fn remove_all_abandoned() -> io::Result<()> {
    let entries = fs::read_dir(env::temp_dir())?.flatten();
    let named = entries.filter(|entry| entry.file_name().to_str().is_some_and(|name| name.ends_with(SUFFIX)));
    // One that has no relay yet may be about to be locked.
    let folders = named.map(|entry| entry.path()).filter(|path| path.join(RELAY).exists());
    let outcomes: Vec<_> = folders.map(|path| remove_if_abandoned(&path)).collect();
    outcomes.into_iter().collect()
}

/// Leaves alone what is not this user's, or is not a folder.
pub fn remove_if_abandoned(path: &Path) -> io::Result<()> {
    let Ok(folder) = open(path) else { return Ok(()) };
    match folder.try_lock() {
        Ok(()) if folder.metadata()?.uid() == os::own_user() && path.exists() => remove(path),
        Ok(()) | Err(TryLockError::WouldBlock) => Ok(()),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn open(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(libc::O_DIRECTORY | libc::O_NOFOLLOW).open(path)
}

/// A script chose the tree's depth, modes and links. So each folder is first moved to the top, where no script can swap
/// it for a link, and is emptied there. That takes no recursion and no long path.
fn remove(top: &Path) -> io::Result<()> {
    memory::remove_cgroup(top)?;
    let mut unused_names = (0_u64..).map(|count| top.join(format!("{}-{count}", process::id())));
    let listed = fs::read_dir(top)?.map(|entry| Ok(entry?.path()));
    let mut doomed = listed.collect::<io::Result<Vec<_>>>()?;
    // It goes last, since a reaper knows a folder by it.
    doomed.sort_by_key(|path| !path.ends_with(RELAY));
    while let Some(path) = doomed.pop() {
        if !path.symlink_metadata()?.is_dir() {
            fs::remove_file(path)?;
            continue;
        }
        unlock(&path)?;
        for entry in fs::read_dir(&path)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                let moved = unused_names.find(|name| name.symlink_metadata().is_err()).ok_or(ErrorKind::Other)?;
                // A move rewrites the folder's `..`, which only root may do whatever its mode.
                fs::rename(entry.path(), &moved).or_else(|error| match os::own_user() {
                    0 => Err(error),
                    _ => unlock(&entry.path()).and_then(|()| fs::rename(entry.path(), &moved)),
                })?;
                doomed.push(moved);
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        fs::remove_dir(path)?;
    }
    fs::remove_dir(top)
}

fn unlock(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}
