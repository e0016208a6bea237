//! Archives and backups on their way between a client and a transfer. A client knows them by id, and never by path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::meter::{Charge, Meter};
use super::refusal::{Answer, Refusal};
use crate::error::{Code, Error, Result};
use crate::sync::lock;
use crate::workers;

/// For one that its client has neither used nor discarded.
const LIFETIME: Duration = Duration::from_secs(600);

pub fn folder(data_dir: &str) -> PathBuf {
    Path::new(data_dir).join("parcels")
}

/// Its file goes when this is dropped.
pub struct Parcel {
    pub id: String,
    pub path: PathBuf,
    _place: Charge,
}

impl Drop for Parcel {
    fn drop(&mut self) {
        let path = std::mem::take(&mut self.path);
        workers::in_background(move || _ = std::fs::remove_file(path));
    }
}

/// One tenant's.
pub struct Parcels {
    count: Arc<Meter>,
    ready: Mutex<HashMap<String, (Parcel, Instant)>>,
}

impl Parcels {
    pub fn new(cap: u64) -> Self {
        Self { count: Meter::new(cap, None), ready: Mutex::default() }
    }

    /// It has no file yet.
    pub fn create(&self, data_dir: &str) -> Answer<Parcel> {
        let too_many = || Refusal::busy("This tenant has as many transfers under way as it may", "parcels", 200);
        let (place, id) = (self.count.charge(1).ok_or_else(too_many)?, super::random_name()?);
        Ok(Parcel { path: folder(data_dir).join(&id), id, _place: place })
    }

    /// Gives its id.
    pub fn shelve(&self, parcel: Parcel) -> String {
        let id = parcel.id.clone();
        lock(&self.ready).insert(id.clone(), (parcel, Instant::now()));
        id
    }

    pub fn path(&self, id: &str) -> Result<PathBuf> {
        lock(&self.ready).get(id).map(|(parcel, _)| parcel.path.clone()).ok_or_else(not_found)
    }

    pub fn take(&self, id: &str) -> Result<Parcel> {
        lock(&self.ready).remove(id).map(|(parcel, _)| parcel).ok_or_else(not_found)
    }

    pub fn sweep(&self) {
        lock(&self.ready).retain(|_, (_, shelved)| shelved.elapsed() < LIFETIME);
    }

    pub fn is_empty(&self) -> bool {
        self.count.used() == 0
    }
}

fn not_found() -> Error {
    Error::new(Code::NotFound, "The service has no such parcel: it was used, or has expired. Start the transfer again.")
}
