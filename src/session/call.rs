//! One call: its guarded view of the files, the records that it leaves, and the commit that stores both.

use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rusqlite::Connection;
use tenantbox_budget::Budget;
use tenantbox_command as command;
use tenantbox_fs::{self as fs, Files, Mounts};

use crate::audit::{Change, Entry};
use crate::error::Result;
use crate::guard::{Blocked, Guard, Verdict};
use crate::home::Home;
use crate::mirror::Store;
use crate::sync::lock;

/// For the requests and custom commands of one call. The audit is outside the quota, and a loop could fill the disk.
const MOST_RECORDED_BYTES: usize = 64 << 20;
/// What a record costs beside its subject.
const RECORD_BYTES: usize = 256;

/// What a call did under `/workspace`.
#[derive(Default)]
pub struct Changes {
    pub list: Vec<Change>,
    /// There were too many to list.
    pub is_truncated: bool,
}

pub struct Call {
    pub home: Arc<Home>,
    pub session_id: Arc<str>,
    mounts: Mounts,
    changes: fs::Call,
    entries: Mutex<Vec<Entry>>,
    recorded_bytes: AtomicUsize,
}

impl Call {
    pub fn new(home: Arc<Home>, session_id: Arc<str>, mounts: Mounts) -> Self {
        Self {
            home,
            session_id,
            mounts,
            changes: fs::Call::default(),
            entries: Mutex::default(),
            recorded_bytes: AtomicUsize::new(0),
        }
    }

    /// What the session's files outside `/workspace` take.
    pub fn scratch_bytes(&self) -> usize {
        usize::try_from(self.mounts.scratch_bytes()).unwrap_or(usize::MAX)
    }

    pub fn guard(&self, verdict: &Verdict, budget: Option<&Budget>) -> Rc<Guard> {
        Rc::new(Guard { sandbox: self.home.sandbox.clone(), verdict: verdict.clone(), budget: budget.cloned() })
    }

    pub fn files(&self, guard: Rc<Guard>) -> Files {
        Files::new(&self.mounts, &self.changes, Some(guard))
    }

    /// The volume, for a sync to change in this call's name.
    pub fn store(&self) -> Store {
        Store::new(&self.home.tenant().volume, &self.changes, &self.home.sandbox)
    }

    pub fn entry(&self, kind: &str, subject: &[u8]) -> Entry {
        Entry::now(&self.home.tenant().id, &self.session_id, kind, self.home.sandbox.redactor.text(subject))
    }

    pub fn record(&self, entry: Entry) {
        lock(&self.entries).push(entry);
    }

    /// For what is about to leave the process: stores `entry`, and the records before it, ahead of the call's end.
    /// The files go along as they are now. The list of changes stays for the call's own record.
    pub fn record_now(&self, entry: Entry) -> command::Result<()> {
        let bytes = entry.subject.len() + RECORD_BYTES;
        if self.recorded_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > MOST_RECORDED_BYTES {
            return Err(command::Error::failed("not run: this call has written all that it may to the audit"));
        }
        let mut entries = lock(&self.entries);
        entries.push(entry);
        entries.iter_mut().for_each(|entry| entry.changes = None);
        let tenant = self.home.tenant();
        let stored = self.home.audit.commit(&tenant.volume, &fs::Call::default(), &mut entries, |_, _, _| Ok(()));
        entries.pop();
        // The cause names a path on the host, so the script is not told it. The call's own commit will report it.
        stored.map(|_| entries.clear()).map_err(|_| command::Error::failed("not run: the audit cannot be written"))
    }

    pub fn record_block(&self, subject: &[u8], blocked: &Blocked) {
        tracing::warn!(category = ?blocked.category, reason = blocked.reason, "blocked");
        self.record(Entry { reason: Some(blocked.reason.clone()), ..self.entry("guardrail_block", subject) });
    }

    /// Stores the files, the records and whatever `also` writes, all or none. Returns what the call changed.
    ///
    /// The last record is the call's own, and takes the changes if it has a place for them. Those before it are from
    /// custom commands that it ran.
    pub fn commit(&self, also: impl Fn(&Connection) -> rusqlite::Result<()>) -> Result<Changes> {
        let mut entries = std::mem::take(&mut *lock(&self.entries));
        let Some((_, inner)) = entries.split_last_mut() else { return Ok(Changes::default()) };
        inner.iter_mut().for_each(|entry| entry.changes = None);
        let _span = tracing::debug_span!("commit").entered();
        let (tenant, redactor) = (self.home.tenant(), &self.home.sandbox.redactor);
        let committed =
            self.home.audit.commit(&tenant.volume, &self.changes, &mut entries, |database, commit, entries| {
                if let Some(changes) = entries.last_mut().and_then(|own| own.changes.as_mut()) {
                    *changes = commit.changes.iter().map(|change| Change::redacted(change, redactor)).collect();
                }
                also(database)
            });
        let commit = committed.map_err(|error| tenant.failed(error))?;
        let list = entries.pop().and_then(|own| own.changes).unwrap_or_default();
        Ok(Changes { list, is_truncated: commit.changes_truncated })
    }
}
