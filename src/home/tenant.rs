//! The volumes that this process has open. All homes on one file share it, across worker threads too.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use tenantbox_fs::{Volume, VolumeError};

use crate::audit;
use crate::error::{Error, Result};
use crate::session::{self, SharedSession};
use crate::sync::{SharedByKey, lock};

static SLOTS: LazyLock<SharedByKey<PathBuf, Slot>> = LazyLock::new(SharedByKey::default);

/// An id that is not plain gets a name with a dot before its hash, which no plain one has.
pub fn volume_path(data_dir: &Path, tenant_id: &str) -> PathBuf {
    let is_plain = |character: char| matches!(character, 'a'..='z' | '0'..='9' | '_' | '-');
    let name = if tenant_id.chars().all(is_plain) {
        format!("{tenant_id}.db")
    } else {
        let lowercase = tenant_id.to_ascii_lowercase();
        let hint: String = lowercase.chars().take(32).map(|one| if is_plain(one) { one } else { '_' }).collect();
        format!("_{hint}.{}.db", &blake3::hash(tenant_id.as_bytes()).to_hex()[..40])
    };
    data_dir.join("tenants").join(name)
}

pub struct Tenant {
    pub id: String,
    pub volume: Volume,
    pub sessions: SharedByKey<String, SharedSession>,
    path: PathBuf,
}

impl Tenant {
    fn open(id: &str, path: Option<&Path>) -> Result<Self> {
        let opened = path.map_or_else(Volume::in_memory, Volume::open);
        let path = path.unwrap_or(":memory:".as_ref()).to_owned();
        let volume = opened.map_err(|error| Error::volume(&path, error))?;
        let tenant = Self { id: id.into(), volume, sessions: SharedByKey::default(), path };
        let schema = format!("BEGIN; {}; {}; COMMIT", audit::SCHEMA, session::SCHEMA);
        tenant
            .volume
            .with_database(|database| database.execute_batch(&schema))
            .map_err(|error| tenant.failed(error))?;
        Ok(tenant)
    }

    pub fn failed(&self, error: VolumeError) -> Error {
        Error::volume(&self.path, error)
    }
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
    pub fn take(tenant_id: &str, path: Option<&Path>) -> Result<Self> {
        let settle = |path| prepare(path).map_err(|error| Error::volume(path, error.into()));
        let path = path.map(settle).transpose()?;
        let slot = path.clone().map_or_else(Arc::default, |path| SLOTS.get(path));
        let mut held = lock(&slot);
        let (tenant, leases) = match &mut *held {
            Some(open) => open,
            empty => empty.insert((Arc::new(Tenant::open(tenant_id, path.as_deref())?), 0)),
        };
        if tenant.id != tenant_id {
            let cure = "Give each tenant a volumePath of its own.";
            return Err(Error::invalid(format_args!("{} is open for another tenantId. {cure}", tenant.path.display())));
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
