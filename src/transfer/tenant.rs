//! What is done to a tenant's volume without opening a home on it.

use std::path::{Path, PathBuf};

use tenantbox_budget::Interrupt;
use tenantbox_fs::{self as fs, Volume, VolumeError};

use super::backup;
use super::job::{Job, Report, Summary};
use crate::diagnostics::contain;
use crate::error::{Code, Error, Reply, Result};
use crate::home::Location;
use crate::workers;

/// It only reads, so any process may own the volume meanwhile, and it can leave no record.
pub fn backup_tenant(location: Location, to: PathBuf, interrupt: Interrupt, report: Report, reply: Reply<Summary>) {
    let Some(volume) = location.path else {
        return reply(Err(Error::invalid("A volume in memory has no file. Use its home's backup.")));
    };
    workers::spawn(move || reply(contain(|| Job::run(interrupt, report, move |job| back_up(&volume, &to, job)))));
}

fn back_up(volume: &Path, to: &Path, job: &Job) -> Result<()> {
    let volume = volume.canonicalize().unwrap_or_else(|_| volume.into());
    let failed = |error| Error::volume(&volume, error);
    let source = fs::open_reader(&volume).map_err(failed)?;
    // A transaction sees the file as it was at its first read.
    source.execute_batch("BEGIN").map_err(|error| failed(error.into()))?;
    backup::write(&source, Some(volume.as_path()), to, job)
}

/// Says whether there was a volume to delete.
pub fn delete_tenant(location: Location, reply: Reply<bool>) {
    workers::spawn(move || reply(contain(|| location.path.as_deref().map_or(Ok(false), delete))));
}

fn delete(volume: &Path) -> Result<bool> {
    Volume::delete(volume).map_err(|error| match error {
        VolumeError::Locked => {
            let cure = "Close the tenant's homes, in this process and in any other, and delete it then.";
            Error::new(Code::VolumeLocked, format_args!("{} is open. {cure}", volume.display()))
        }
        error => Error::volume(volume, error),
    })
}
