//! All that the service holds for one tenant.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;

use super::config::Caps;
use super::handle::{Closing, Handle, Holder};
use super::ledger::Ledger;
use super::meter::{Charge, Meter, Rate};
use super::parcel::Parcels;
use super::refusal::{Answer, Refusal};
use crate::sync::lock;

/// Smaller bodies are bounded well enough by the number of connections.
const UNCOUNTED_BYTES: u64 = 64 << 10;
/// For the answers that are kept for retries.
const TOTAL_KEPT_BYTES: u64 = 128 << 20;

/// A home counts until this is dropped.
pub type Place = [Charge; 2];

/// The sums over all tenants.
pub struct Totals {
    pub calls: Arc<Meter>,
    pub homes: Arc<Meter>,
    pub buffers: Arc<Meter>,
    pub connections: Arc<Meter>,
    kept: Arc<Meter>,
}

impl Totals {
    pub fn new(caps: &Caps) -> Self {
        let [calls, homes, buffers, connections, kept] =
            [u64::MAX, u64::MAX, caps.total_buffer_bytes, caps.connections, TOTAL_KEPT_BYTES]
                .map(|cap| Meter::new(cap, None));
        Self { calls, homes, buffers, connections, kept }
    }
}

pub struct Account {
    pub tenant_id: String,
    pub ledger: Ledger,
    pub parcels: Parcels,
    /// Held while the service opens a home for itself, and until one that it closes by itself is closed.
    pub upkeep: tokio::sync::Mutex<()>,
    /// By the id of their lease.
    handles: Mutex<HashMap<String, Arc<Handle>>>,
    caps: Caps,
    rate: Rate,
    calls: Arc<Meter>,
    homes: Arc<Meter>,
    options: Arc<Meter>,
    pub buffers: Arc<Meter>,
}

impl Account {
    pub fn new(tenant_id: &str, caps: &Caps, totals: &Totals) -> Self {
        Self {
            tenant_id: tenant_id.into(),
            ledger: Ledger::new(&totals.kept),
            parcels: Parcels::new(caps.parcels),
            upkeep: tokio::sync::Mutex::default(),
            handles: Mutex::default(),
            caps: *caps,
            rate: Rate::new(caps.requests_per_second),
            calls: Meter::new(caps.calls, Some(&totals.calls)),
            homes: Meter::new(caps.homes, Some(&totals.homes)),
            options: Meter::new(caps.option_bytes, None),
            buffers: Meter::new(caps.buffer_bytes, Some(&totals.buffers)),
        }
    }

    pub fn count_request(&self) -> Answer<()> {
        let too_fast = |wait_ms| Refusal::busy("This tenant makes too many requests", "requestsPerSecond", wait_ms);
        self.rate.take().map_err(too_fast)
    }

    pub fn count_call(&self) -> Answer<Charge> {
        self.calls
            .charge(1)
            .ok_or_else(|| Refusal::busy("This tenant has as many calls running as it may", "calls", 20))
    }

    /// `option_bytes` is what its options take.
    pub fn count_home(&self, option_bytes: u64) -> Answer<Place> {
        let too_many = || Refusal::busy("This tenant has as many homes open as it may", "homes", 1000);
        let too_large = || Refusal::busy("The options of this tenant's homes take too much", "optionBytes", 1000);
        Ok([self.homes.charge(1).ok_or_else(too_many)?, self.options.charge(option_bytes).ok_or_else(too_large)?])
    }

    /// For the body of a request or of an answer.
    pub fn count_buffer(&self, bytes: u64) -> Answer<Option<Charge>> {
        let no_room = || Refusal::busy("Too many large bodies are on their way", "bufferBytes", 100);
        (bytes > UNCOUNTED_BYTES).then(|| self.buffers.charge(bytes).ok_or_else(no_room)).transpose()
    }

    pub fn add(&self, id: String, handle: Arc<Handle>) {
        tracing::info!(tenant = self.tenant_id, "home opened");
        lock(&self.handles).insert(id, handle);
    }

    /// It counts as a renewal.
    pub fn handle(&self, id: &str) -> Option<Arc<Handle>> {
        lock(&self.handles).get(id).filter(|handle| handle.renew()).cloned()
    }

    /// The same, but never a home of the service's own.
    pub fn leased(&self, id: &str) -> Option<Arc<Handle>> {
        self.handle(id).filter(|handle| handle.holder() == Holder::Client)
    }

    /// Whether a client is about to come for what its call has left.
    pub fn has_uncollected(&self) -> bool {
        let is_awaited = |handle: &Arc<Handle>| handle.holder() == Holder::Client && handle.heard.is_awaited();
        !self.parcels.is_empty() || self.handles().iter().any(is_awaited)
    }

    fn handles(&self) -> Vec<Arc<Handle>> {
        lock(&self.handles).values().cloned().collect()
    }

    /// Closes a session of the handle's, or parks it. One handle is enough to keep it, so this one relieves any other.
    pub fn let_go(&self, handle: &Arc<Handle>, session_id: &str) -> Option<Closing> {
        if !handle.park(session_id) {
            return handle.close_session(session_id);
        }
        for other in self.handles().iter().filter(|other| !Arc::ptr_eq(other, handle) && other.has_parked(session_id)) {
            other.close_session(session_id);
        }
        None
    }

    pub async fn end_lease(&self, handle: &Arc<Handle>) {
        let sessions = Vec::from_iter(handle.give_up().iter().filter_map(|id| self.let_go(handle, id)));
        join_all(sessions).await;
        self.close_where(Handle::is_spent).await;
    }

    /// Ends the session in every handle, kept or not.
    pub async fn release(&self, session_id: &str) {
        let sessions = Vec::from_iter(self.handles().iter().filter_map(|handle| handle.close_session(session_id)));
        join_all(sessions).await;
        self.close_where(Handle::is_spent).await;
    }

    /// Closes the homes that no client holds, if a client holds none.
    pub async fn vacate(&self) {
        let is_held = self.handles().iter().any(|handle| handle.holder() == Holder::Client);
        self.close_where(|handle| !is_held && handle.holder() != Holder::Client).await;
    }

    pub async fn close_where(&self, is_due: impl Fn(&Handle) -> bool) {
        let _turn = self.upkeep.lock().await;
        let due = Vec::from_iter(lock(&self.handles).extract_if(|_, handle| is_due(handle)).map(|(_, due)| due));
        due.iter().for_each(|_| tracing::info!(tenant = self.tenant_id, "home closed"));
        join_all(Vec::from_iter(due.iter().map(|handle| handle.close()))).await;
    }

    pub fn sweep(self: &Arc<Self>) {
        self.ledger.sweep();
        self.parcels.sweep();
        let handles = lock(&self.handles);
        handles.values().for_each(|handle| handle.close_idle_sessions());
        let is_due = |handle: &&Arc<Handle>| handle.has_expired(self.caps.lease) || handle.is_spent();
        for handle in handles.values().filter(is_due) {
            // Now, while no request can be finding it.
            handle.give_up();
            let (account, handle) = (self.clone(), handle.clone());
            tokio::spawn(async move { account.end_lease(&handle).await });
        }
    }

    /// Whether a new one would be the same.
    pub fn is_blank(&self) -> bool {
        let is_unused = self.homes.used() == 0 && self.calls.used() == 0 && self.buffers.used() == 0;
        is_unused && self.rate.is_rested() && self.ledger.is_empty() && self.parcels.is_empty()
    }
}
