//! The volumes that this process has open. All homes on one file share it, across worker threads too.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use rusqlite::Connection;
use tenantbox_fs::{Volume, VolumeError};

use super::Location;
use crate::error::{Error, Result};
use crate::session::{self, SharedSession};
use crate::sync::{SharedByKey, lock};
use crate::{audit, machines};

static SLOTS: LazyLock<SharedByKey<PathBuf, Slot>> = LazyLock::new(SharedByKey::default);

pub struct Tenant {
    pub id: String,
    pub volume: Volume,
    pub sessions: SharedByKey<String, SharedSession>,
    path: Option<PathBuf>,
}

impl Tenant {
    fn new(id: &str, path: Option<PathBuf>, opened: std::result::Result<Volume, VolumeError>) -> Result<Self> {
        let prepared = opened.and_then(|volume| volume.with_database(prepare_tables).map(|()| volume));
        let volume = prepared.map_err(|error| failure(path.as_deref(), error))?;
        Ok(Self { id: id.into(), volume, sessions: SharedByKey::default(), path })
    }

    /// Canonical. `None` for a volume in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// A volume wakes by itself, but a file operation that wakes it in vain can say only "Input/output error".
    pub fn wake(&self) -> Result<()> {
        self.volume.with_database(|_| Ok(())).map_err(|error| self.failed(error))
    }

    pub fn failed(&self, error: VolumeError) -> Error {
        failure(self.path(), error)
    }
}

/// Creates the host's tables, and reads from them, so that damage there shows now and not at the first call.
fn prepare_tables(database: &Connection) -> rusqlite::Result<()> {
    database.execute_batch(&format!("BEGIN; {}; {}; {}; COMMIT", audit::SCHEMA, session::SCHEMA, machines::SCHEMA))?;
    database.query_row("SELECT max(seq), (SELECT 1 FROM session) FROM audit", [], |_| Ok(()))
}

fn failure(path: Option<&Path>, error: VolumeError) -> Error {
    Error::volume(path.unwrap_or(":memory:".as_ref()), error)
}

/// A file's tenant, and how many leases are out. The lock is held while the file opens and closes, so that a home
/// that is opened as the last one closes does not find the file locked.
type Slot = Mutex<Option<(Arc<Tenant>, usize)>>;

/// One home's claim on a tenant. The volume closes when the last is released or dropped.
pub struct Lease {
    pub tenant: Arc<Tenant>,
    slot: Mutex<Option<Arc<Slot>>>,
}

impl Lease {
    /// With no path, the volume is a new one in memory.
    pub fn take(location: &Location) -> Result<Self> {
        Self::take_from(location, None)
    }

    /// On a new volume that has the files of `origin`.
    pub fn take_fork(location: &Location, origin: &Volume) -> Result<Self> {
        Self::take_from(location, Some(origin))
    }

    fn take_from(Location { tenant_id, path }: &Location, origin: Option<&Volume>) -> Result<Self> {
        let settle = |path| prepare(path).map_err(|error| Error::volume(path, error.into()));
        let path = path.as_deref().map(settle).transpose()?;
        let slot = path.clone().map_or_else(Arc::default, |path| SLOTS.get(path));
        let mut held = lock(&slot);
        let (tenant, leases) = match &mut *held {
            Some((tenant, _)) if origin.is_some() => return Err(tenant.failed(VolumeError::Exists)),
            Some(open) => open,
            empty => {
                let opened = match origin {
                    Some(origin) => origin.fork(path.as_deref()),
                    None => path.as_deref().map_or_else(Volume::in_memory, Volume::open),
                };
                empty.insert((Arc::new(Tenant::new(tenant_id, path.clone(), opened)?), 0))
            }
        };
        if tenant.id != *tenant_id {
            let (path, cure) = (path.unwrap_or_default(), "Give each tenant a volumePath of its own.");
            return Err(Error::invalid(format_args!("{} is open for another tenantId. {cure}", path.display())));
        }
        *leases += 1;
        Ok(Self { tenant: tenant.clone(), slot: Mutex::new(Some(slot.clone())) })
    }

    /// If what is pending cannot be stored, the lease stands, and releasing it can be tried again.
    pub fn release(&self) -> Result<()> {
        let mut own_slot = lock(&self.slot);
        if let Some(slot) = &*own_slot {
            match &mut *lock(slot) {
                Some((_, leases @ 2..)) => *leases -= 1,
                last => {
                    self.tenant.volume.close().map_err(|error| self.tenant.failed(error))?;
                    *last = None;
                }
            }
        }
        *own_slot = None;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        _ = self.release();
    }
}

/// Makes the file's folder, and gives the one path that all its spellings share.
fn prepare(path: &Path) -> io::Result<PathBuf> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    std::fs::create_dir_all(folder)?;
    path.canonicalize().or_else(|_| Ok(folder.canonicalize()?.join(name)))
}
