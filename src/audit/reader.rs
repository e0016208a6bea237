//! Reads the log of a volume that this process need not own.

use std::path::PathBuf;

use rusqlite::Connection;
use tenantbox_fs::{self as fs, VolumeError};

use super::{Filter, Record, Verification, list, verify};
use crate::diagnostics::contain;
use crate::error::{Error, Reply, Result};
use crate::home::Location;
use crate::input::Input;
use crate::workers;

/// It holds nothing between requests, so it never keeps a volume's log from being emptied or its file from going.
#[derive(Clone)]
pub struct Reader {
    path: PathBuf,
}

impl Reader {
    pub fn open(options: Input, reply: Reply<Self>) {
        match Self::read(options) {
            Ok(reader) => reader.clone().run(reply, |_| Ok(reader)),
            Err(error) => reply(Err(error)),
        }
    }

    fn read(options: Input) -> Result<Self> {
        let [tenant_id, data_dir, volume_path] = options.fields(["tenantId", "dataDir", "volumePath"])?;
        Self::at(Location::read(tenant_id, data_dir, volume_path)?)
    }

    pub fn at(Location { path, .. }: Location) -> Result<Self> {
        Ok(Self { path: path.ok_or_else(|| Error::invalid("A volume in memory has no file. Use its home's audit."))? })
    }

    pub fn list(&self, filter: Filter, reply: Reply<Vec<Record>>) {
        self.clone().run(reply, move |database| list(database, &filter));
    }

    pub fn verify(&self, earlier_head: Option<String>, reply: Reply<Verification>) {
        self.clone().run(reply, move |database| verify(database, earlier_head.as_deref()));
    }

    fn run<T: 'static>(
        self,
        reply: Reply<T>,
        work: impl FnOnce(&Connection) -> std::result::Result<T, VolumeError> + Send + 'static,
    ) {
        workers::spawn(move || {
            let outcome = || fs::open_reader(&self.path).and_then(|database| work(&database));
            reply(contain(|| outcome().map_err(|error| Error::volume(&self.path, error))));
        });
    }
}
