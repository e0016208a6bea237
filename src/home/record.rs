//! Audit records of what the host does itself, outside any session.

use tenantbox_fs::{self as fs, VolumeError};

use super::Home;
use crate::audit::{Also, Change, Entry};
use crate::error::Result;

/// No session can have this id.
const NO_SESSION: &str = "";

impl Home {
    /// Stores what `call` changed together with a record of it, by which it can be undone. Returns the changes.
    pub fn record(&self, call: &fs::Call, kind: &str, subject: &str) -> Result<Vec<Change>> {
        let tenant = self.tenant();
        self.record_with(kind, subject, |also| Ok(tenant.volume.commit(call, also)?.0))
            .map_err(|error| tenant.failed(error))
    }

    /// The same, where `commit` stores the files.
    pub fn record_with<E: From<VolumeError>>(
        &self,
        kind: &str,
        subject: &str,
        commit: impl FnOnce(Also) -> std::result::Result<fs::Commit, E>,
    ) -> std::result::Result<Vec<Change>, E> {
        let redactor = &self.sandbox.redactor;
        let mut entries = [Entry::now(&self.tenant().id, NO_SESSION, kind, redactor.text(subject))];
        let list_changes = |_: &_, commit: &fs::Commit, entries: &mut [Entry]| {
            entries[0].changes = Some(commit.changes.iter().map(|change| Change::redacted(change, redactor)).collect());
            Ok(())
        };
        self.audit.commit_with(&mut entries, list_changes, commit)?;
        Ok(entries[0].changes.take().unwrap_or_default())
    }
}
