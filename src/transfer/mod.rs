//! Moves a tenant's files between its volume and the host: backup, export and import.
//!
//! Each is a [`Job`] on a worker of its own, beside the tenant's calls. What leaves is read from a frozen view of the
//! volume, and gets its name on the host only once it is whole. What arrives is gathered in a [`staging`] folder, and
//! moves into place only once all of it has been read.

mod agentfs;
mod archive;
mod backup;
mod export;
mod folder;
mod host;
mod job;
mod merge;
mod options;
mod staging;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use tenantbox_budget::Interrupt;
use tenantbox_fs::{Call, Volume, VolumeError};

use self::job::Job;
pub use self::job::{Progress, Summary};
pub use self::options::Transfer;
use self::options::{Action, Source};
pub use self::staging::STAGING_PREFIX;
use self::staging::Staging;
use crate::audit::{Change, Entry};
use crate::diagnostics::contain;
use crate::error::{Code, Error, Reply, Result};
use crate::home::{Home, Location};
use crate::workers;

impl Transfer {
    pub fn start(
        self,
        home: &Arc<Home>,
        interrupt: Interrupt,
        report: impl Fn(Progress) + Send + 'static,
        reply: Reply<Summary>,
    ) {
        let pass = match home.admit(&interrupt) {
            Ok(pass) => pass,
            Err(error) => return reply(Err(error)),
        };
        let home = home.clone();
        workers::spawn(move || {
            reply(contain(|| self.run_and_record(&home, interrupt, report)));
            drop(pass);
        });
    }

    fn run_and_record(
        self,
        home: &Arc<Home>,
        interrupt: Interrupt,
        report: impl Fn(Progress) + 'static,
    ) -> Result<Summary> {
        let (tenant, redactor) = (home.tenant(), &home.sandbox.redactor);
        let (started, call) = (Instant::now(), Call::default());
        let entry = Entry::now(&tenant.id, "", self.action.kind(), redactor.text(self.path.display().to_string()));
        let is_import = matches!(self.action, Action::Import { .. });
        let outcome = Job::run(interrupt, report, {
            let (home, call) = (home.clone(), call.clone());
            move |job| self.run(&home, &call, job)
        });
        let entry = Entry {
            duration_ms: Some(started.elapsed().as_micros() as f64 / 1000.0),
            reason: outcome.as_ref().err().map(|error| redactor.text(&*error.message)),
            ..entry
        };
        let committed = home.audit.commit(&tenant.volume, &call, &mut [entry], |_, commit, entries| {
            let changes = || commit.changes.iter().map(|change| Change::redacted(change, redactor)).collect();
            entries.iter_mut().for_each(|entry| entry.changes = is_import.then(changes));
            Ok(())
        });
        let summary = outcome?;
        committed.map_err(|error| tenant.failed(error))?;
        Ok(summary)
    }

    fn run(self, home: &Home, call: &Call, job: &Job) -> Result<()> {
        let path = &self.path;
        match self.action {
            Action::Backup => backup::write(home, path, job),
            Action::Export { selection, is_gzip } => export::write(home, path, &selection, is_gzip, job),
            Action::Import { source, selection, into } => {
                let staging = Staging::create(home, call, &into, selection.exclusions(job)?, job)?;
                let from = selection.from.as_deref();
                match source {
                    Source::Tar => archive::import(path, from, &staging),
                    Source::Folder => folder::import(path, from, home.tenant().path(), &staging),
                    Source::AgentFs => agentfs::import(path, from, &staging),
                }?;
                staging.finish()
            }
        }
    }
}

/// Says whether there was a volume to delete.
pub fn delete_tenant(location: Location, reply: Reply<bool>) {
    let delete = |path: PathBuf| {
        Volume::delete(&path).map_err(|error| match error {
            VolumeError::Locked => {
                let cure = "Close the tenant's homes, in this process and in any other, and delete it then.";
                Error::new(Code::VolumeLocked, format_args!("{} is open. {cure}", path.display()))
            }
            error => Error::volume(&path, error),
        })
    };
    workers::spawn(move || reply(contain(|| location.path.map_or(Ok(false), delete))));
}
