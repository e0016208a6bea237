//! Snapshots, diffs, undo and forks, as a home offers them.

mod failure;
mod patch;

use serde::Serialize;
use tenantbox_fs::{self as fs, Rewind, Version};

use crate::audit::{self, Change};
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::input::{Input, LARGEST_INTEGER, Value};

const MOST_LABEL_BYTES: usize = 1000;

#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    created_at: i64,
}

impl From<fs::Snapshot> for Snapshot {
    fn from(fs::Snapshot { id, label, created }: fs::Snapshot) -> Self {
        Self { id, label, created_at: created.0 / 1_000_000 }
    }
}

#[derive(Default, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Undone {
    changes: Vec<Change>,
}

pub fn read_label(label: Input) -> Result<String> {
    match label.value {
        Value::Text(text) if text.len() <= MOST_LABEL_BYTES => Ok(text),
        _ => Err(label.must_be(&format!("a string of up to {MOST_LABEL_BYTES} bytes"))),
    }
}

/// A call, by its audit record.
pub struct CallName {
    seq: i64,
    /// Tells the record from another tenant's with the same number.
    hash: Option<String>,
}

impl CallName {
    pub fn read(seq: Input, hash: Input) -> Result<Self> {
        Ok(Self { seq: seq.integer(1, LARGEST_INTEGER)?.cast_signed(), hash: hash.optional(Input::text)? })
    }
}

impl Home {
    pub fn snapshot(&self, label: Option<String>) -> Result<Snapshot> {
        self.tenant().volume.snapshot(label).map(Snapshot::from).map_err(|error| self.explain(error))
    }

    pub fn list_snapshots(&self) -> Result<Vec<Snapshot>> {
        let snapshots = self.tenant().volume.snapshots().map_err(|error| self.explain(error))?;
        Ok(snapshots.into_iter().map(Snapshot::from).collect())
    }

    pub fn delete_snapshot(&self, id: &str) -> Result<()> {
        self.tenant().volume.delete_snapshot(id).map_err(|error| self.explain(error))
    }

    pub fn restore(&self, id: &str) -> Result<()> {
        self.rewind(Rewind::ToSnapshot(id), "restore", id).map(drop)
    }

    pub fn undo(&self, call: &CallName) -> Result<Undone> {
        let Some(version) = self.version_of(call)? else { return Ok(Undone::default()) };
        Ok(Undone { changes: self.rewind(Rewind::Call(version), "undo", &call.seq.to_string())? })
    }

    pub fn diff(&self, from: &str, to: Option<&str>) -> Result<String> {
        let differences = self.tenant().volume.diff(from, to).map_err(|error| self.explain(error))?;
        patch::write(differences, &self.sandbox)
    }

    pub fn diff_call(&self, call: &CallName) -> Result<String> {
        let Some(version) = self.version_of(call)? else { return Ok(String::new()) };
        patch::write(self.tenant().volume.diff_call(version).map_err(|error| self.explain(error))?, &self.sandbox)
    }

    fn rewind(&self, rewind: Rewind, kind: &str, subject: &str) -> Result<Vec<Change>> {
        let quota = self.sandbox.limits.volume_bytes;
        let stored = self.record_with(kind, subject, |also| self.tenant().volume.rewind(rewind, quota, also));
        stored.map_err(|error| self.explain(error))
    }

    /// `None` if the call changed nothing.
    fn version_of(&self, CallName { seq, hash }: &CallName) -> Result<Option<Version>> {
        let record = audit::find(&self.tenant().volume, *seq).map_err(|error| self.tenant().failed(error))?;
        let record =
            record.filter(|record| hash.as_ref().is_none_or(|hash| hash == record.hash())).ok_or_else(|| {
                Error::new(
                    Code::NotFound,
                    format_args!("This tenant's audit has no such record {seq}. See audit.list()."),
                )
            })?;
        Ok(record.version_of_changes())
    }
}
