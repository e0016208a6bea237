//! Audit records of what the host does itself, outside any session.

use tenantbox_fs::{self as fs, VolumeError};

use super::Home;
use crate::audit::{Also, Change, Entry};

/// No session can have this id.
const NO_SESSION: &str = "";

impl Home {
    /// Adds a record to what `commit` stores, by which that can be undone. Returns the changes.
    pub fn record_with<E: From<VolumeError>>(
        &self,
        kind: &str,
        subject: &str,
        commit: impl FnOnce(Also) -> Result<fs::Commit, E>,
    ) -> Result<Vec<Change>, E> {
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
