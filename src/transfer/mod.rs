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
mod tenant;

use std::sync::Arc;
use std::time::Instant;

use rusqlite::Connection;
use tenantbox_budget::{Interrupt, uncharged};
use tenantbox_fs::{Call, Volume};

pub use self::job::Summary;
use self::job::{Job, Report};
pub use self::options::Transfer;
use self::options::{Action, Source};
pub use self::staging::STAGING_PREFIX;
use self::staging::Staging;
pub use self::tenant::{backup_tenant, delete_tenant};
use crate::audit::{Change, Entry};
use crate::diagnostics::contain;
use crate::error::{Error, Reply, Result};
use crate::home::{Home, Tenant};
use crate::workers;

impl Transfer {
    pub fn start(self, home: &Arc<Home>, interrupt: Interrupt, report: Report, reply: Reply<Summary>) {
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

    fn run_and_record(self, home: &Arc<Home>, interrupt: Interrupt, report: Report) -> Result<Summary> {
        let (tenant, redactor) = (home.tenant(), &home.sandbox.redactor);
        let (started, call) = (Instant::now(), Call::default());
        let path = self.path.display().to_string();
        let name = self.alias.clone().unwrap_or_else(|| path.clone());
        let entry = Entry::now(&tenant.id, "", self.action.kind(), redactor.text(&*name));
        let is_import = matches!(self.action, Action::Import { .. });
        let outcome = Job::run(interrupt, report, {
            let (home, call) = (home.clone(), call.clone());
            move |job| self.run(&home, &call, job)
        });
        let outcome = outcome.map_err(|error| Error::new(error.code, error.message.replace(&path, &name)));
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
            Action::Backup => {
                let tenant = home.tenant();
                let copy = |source: &Connection| Ok(backup::write(source, tenant.path(), path, job));
                freeze(tenant)?.with_database(copy).map_err(|error| tenant.failed(error))?
            }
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

/// A copy of a volume in memory is no part of what the job may spend.
fn freeze(tenant: &Tenant) -> Result<Volume> {
    uncharged(|| tenant.volume.frozen()).map_err(|error| tenant.failed(error))
}
