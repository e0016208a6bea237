//! One tenant's machines at one provider. All of the tenant's homes share it, and it outlives one that was never closed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use rusqlite::Connection;
use tenantbox_machine::{Progress, Provider, runtime};

use super::berth::Berth;
use super::choice::Choice;
use super::record::Record;
use crate::clock::now_ms;
use crate::error::{Code, Error, Result};
use crate::home::Tenant;
use crate::sync::{SharedByKey, lock};
use crate::workers;

/// A provider that does not answer must not keep a home from closing.
const REMOVAL_TIMEOUT: Duration = Duration::from_secs(45);

/// By volume and place.
static ROSTERS: LazyLock<SharedByKey<(PathBuf, String), Roster>> = LazyLock::new(SharedByKey::default);

/// A session's id, and the shape of its machine.
type Key = (String, String);

#[derive(Default)]
pub struct Roster(Mutex<Members>);

#[derive(Default)]
struct Members {
    /// As it was last opened.
    tenant: Option<Arc<Tenant>>,
    homes: usize,
    /// Each with the number of homes that have its session open.
    berths: HashMap<Key, (Arc<Berth>, usize)>,
}

impl Roster {
    /// The first home takes over what earlier processes have left.
    pub fn join(tenant: &Arc<Tenant>, choice: &Choice) -> Result<Arc<Self>> {
        let place = choice.place();
        let roster = tenant.path().map_or_else(Arc::default, |path| ROSTERS.get((path.into(), place.clone())));
        let mut members = lock(&roster.0);
        if members.tenant.is_none() {
            let records = tenant.volume.with_database(|database| Record::load_all(database, &place));
            for record in records.map_err(|error| tenant.failed(error))? {
                roster.adopt(&mut members, record, choice)?;
            }
        }
        members.tenant = Some(tenant.clone());
        members.homes += 1;
        drop(members);
        Ok(roster)
    }

    fn adopt(self: &Arc<Self>, members: &mut Members, record: Record, choice: &Choice) -> Result<()> {
        // One that was never finished, or is past its time, is of use to no session. It waits under its own name.
        let is_usable = record.id.is_some() && record.ends_at > now_ms();
        let key = (record.session_id.clone(), if is_usable { &record.shape } else { &record.name }.clone());
        let record = Record { ends_at: if is_usable { record.ends_at } else { 0 }, ..record };
        members.berths.insert(key, (Berth::adopting(self, record, choice, &runtime()?), 0));
        Ok(())
    }

    /// Gives every berth to the last home, which is to empty them.
    pub fn leave(&self) -> Vec<Arc<Berth>> {
        let mut members = lock(&self.0);
        members.homes -= 1;
        if members.homes > 0 { Vec::new() } else { members.berths.values().map(|(berth, _)| berth.clone()).collect() }
    }

    pub fn hold(&self, key: Key) {
        lock(&self.0).berths.entry(key).or_default().1 += 1;
    }

    pub fn berth(&self, key: &Key) -> Option<Arc<Berth>> {
        lock(&self.0).berths.get(key).map(|(berth, _)| berth.clone())
    }

    /// Gives the berth to its last holder.
    pub fn let_go(&self, key: &Key) -> Option<Arc<Berth>> {
        let mut members = lock(&self.0);
        let (berth, holders) = members.berths.get_mut(key)?;
        *holders -= 1;
        (*holders == 0).then(|| berth.clone())
    }

    /// Drops the berths that have neither a holder nor a machine.
    pub fn sweep(&self) {
        lock(&self.0).berths.retain(|_, (berth, holders)| *holders > 0 || !berth.is_vacant());
    }

    pub async fn store(self: &Arc<Self>, record: &Record) -> Result<()> {
        self.write(record, Record::store).await
    }

    pub fn note_use(self: &Arc<Self>, record: &Record) {
        let (roster, record) = (self.clone(), record.clone());
        // Without it the machine would only be ended early, after a restart.
        workers::in_background(move || _ = roster.write_now(&record, Record::store_use));
    }

    /// If the provider fails, the record stays, marked for the next start to try again.
    pub async fn remove(
        self: &Arc<Self>,
        provider: &dyn Provider,
        record: Record,
        removal: impl Future<Output = Removal>,
        progress: Progress<'_>,
    ) {
        let record = Record { ends_at: 0, ..record };
        // A volume that cannot be written is no reason to keep paying for the machine.
        _ = self.store(&record).await;
        match tokio::time::timeout(REMOVAL_TIMEOUT, removal).await {
            Ok(Ok(())) => _ = self.write(&record, Record::delete).await,
            failed => {
                let error = failed.ok().and_then(Removal::err);
                let reason = error.as_ref().map_or("The provider did not answer.", |error| error.message.as_str());
                let sandbox = record.id.as_ref().unwrap_or(&record.name);
                progress(&format!("Could not remove the sandbox {sandbox}. {reason}"));
                let fault = error.map(|error| error.fault);
                tracing::warn!(machine = record.name, place = provider.place(), ?fault, "a sandbox was not removed");
            }
        }
    }

    async fn write(self: &Arc<Self>, record: &Record, write: Write) -> Result<()> {
        let (roster, record) = (self.clone(), record.clone());
        let written = tokio::task::spawn_blocking(move || roster.write_now(&record, write)).await;
        written.unwrap_or_else(|_| Err(Error::new(Code::Closed, "The sandbox could not be recorded. Try again.")))
    }

    fn write_now(&self, record: &Record, write: Write) -> Result<()> {
        let Some(tenant) = lock(&self.0).tenant.clone() else { return Ok(()) };
        tenant.volume.with_database(|database| write(record, database)).map(drop).map_err(|error| tenant.failed(error))
    }
}

type Write = fn(&Record, &Connection) -> rusqlite::Result<usize>;
type Removal = tenantbox_machine::Result<()>;
