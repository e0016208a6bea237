//! The sandboxes that have a real OS: which provider makes them, and how long each lives.
//!
//! A home's [`Fleet`] has the host's [`Choice`]. Each session has a berth for one machine, in a roster that the tenant's
//! homes share, and each machine has a record in the volume from before it is made until it is gone.

mod berth;
mod choice;
mod egress;
mod kinds;
mod record;
mod roster;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tenantbox_budget::Interrupt;
use tenantbox_machine::runtime;
use tokio::runtime::Handle;
use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

pub use self::berth::Running;
use self::berth::{Berth, Order, State};
pub use self::choice::{Choice, Description, Request};
pub use self::record::SCHEMA;
use self::roster::Roster;
use crate::clock::now_ms;
use crate::diagnostics::describe_panic;
use crate::error::{Code, Error, Result};
use crate::home::{Home, Tenant};
use crate::sync::lock;

/// A host may open a thousand homes a minute, and one look for orphans serves them all.
const REAP_INTERVAL: Duration = Duration::from_secs(60);

/// Hears how a slow start is going: the session's id, and a line.
pub type Progress = Arc<dyn Fn(&str, &str) + Send + Sync>;

/// One home's machines. What starts or ends one blocks, and is for a worker.
pub struct Fleet {
    pub choice: Arc<Choice>,
    roster: Arc<Roster>,
    shape: String,
    progress: Option<Progress>,
    runtime: Handle,
    sessions: Mutex<HashSet<String>>,
    is_closed: AtomicBool,
}

/// A session's machine, which is not ended while this is held.
pub struct InUse {
    state: OwnedMutexGuard<State>,
    roster: Arc<Roster>,
    runtime: Handle,
}

impl Fleet {
    pub fn new(tenant: &Arc<Tenant>, choice: &Arc<Choice>, progress: Option<Progress>) -> Result<Self> {
        tenant.path().map_or(Ok(()), |path| choice.provider.check_volume(path))?;
        let runtime = runtime()?;
        let roster = Roster::join(tenant, choice)?;
        runtime.spawn(prepare(choice.clone()));
        let (choice, shape) = (choice.clone(), choice.shape());
        Ok(Self { choice, roster, shape, progress, runtime, sessions: Mutex::default(), is_closed: false.into() })
    }

    /// Waits until the session has a machine. An abort ends the wait, and leaves the machine for the next call.
    pub fn acquire(&self, home: &Arc<Home>, session_id: &str, interrupt: &Interrupt) -> Result<InUse> {
        let berth = self.berth(session_id).ok_or_else(|| Error::new(Code::Closed, "This session is closed."))?;
        let (listener, redactor, id) = (self.progress.clone(), home.sandbox.redactor.clone(), session_id.to_owned());
        let order = Order {
            roster: self.roster.clone(),
            choice: self.choice.clone(),
            home: Arc::downgrade(home),
            session_id: session_id.into(),
            progress: Arc::new(move |line| listener.iter().for_each(|listener| listener(&id, &redactor.text(line)))),
        };
        let (occupying, aborted) = (self.runtime.spawn(berth.occupy(order)), CancellationToken::new());
        let on_abort = aborted.clone();
        interrupt.on_abort(move || on_abort.cancel());
        match self.runtime.block_on(aborted.run_until_cancelled(occupying)) {
            Some(Ok(state)) => Ok(self.in_use(state?)),
            Some(Err(_)) => Err(Error::new(Code::Unsupported, describe_panic())),
            None => Err(Error::new(Code::Closed, "The call was aborted while its sandbox was starting.")),
        }
    }

    pub fn runtime(&self) -> &Handle {
        &self.runtime
    }

    /// Starts none, and does not wait for one that an aborted call has left starting.
    pub fn running(&self, session_id: &str) -> Option<InUse> {
        let berth = self.berth(session_id).filter(|berth| !berth.is_starting())?;
        let mut state = self.runtime.block_on(berth.lock());
        state.running().is_some().then(|| self.in_use(state))
    }

    pub fn hold(&self, session_id: &str) {
        if lock(&self.sessions).insert(session_id.into()) {
            self.roster.hold(self.key(session_id));
        }
    }

    /// Gives the session's berth to [`vacate`](Self::vacate), unless another home has the session open.
    pub fn let_go(&self, session_id: &str) -> Option<Arc<Berth>> {
        let was_held = lock(&self.sessions).remove(session_id);
        was_held.then(|| self.roster.let_go(&self.key(session_id))).flatten()
    }

    /// The tenant's last home also ends what earlier processes left.
    pub fn close(&self) {
        if let Some(berths) = self.leave() {
            self.vacate(berths);
            self.runtime.block_on(self.choice.provider.close());
        }
    }

    /// Gives the berths that no other home has a use for, the first time.
    fn leave(&self) -> Option<Vec<Arc<Berth>>> {
        if self.is_closed.swap(true, Ordering::SeqCst) {
            return None;
        }
        let sessions = std::mem::take(&mut *lock(&self.sessions));
        let own: Vec<_> = sessions.iter().filter_map(|id| self.roster.let_go(&self.key(id))).collect();
        Some(Some(self.roster.leave()).filter(|all| !all.is_empty()).unwrap_or(own))
    }

    /// Ends their machines.
    pub fn vacate(&self, berths: impl IntoIterator<Item = Arc<Berth>>) {
        let vacate = async |berth: Arc<Berth>| berth.vacate(&self.roster).await;
        self.runtime.block_on(join_all(berths.into_iter().map(vacate)));
        self.roster.sweep();
    }

    fn key(&self, session_id: &str) -> (String, String) {
        (session_id.into(), self.shape.clone())
    }

    fn berth(&self, session_id: &str) -> Option<Arc<Berth>> {
        self.roster.berth(&self.key(session_id))
    }

    fn in_use(&self, state: OwnedMutexGuard<State>) -> InUse {
        InUse { state, roster: self.roster.clone(), runtime: self.runtime.clone() }
    }
}

/// A home that was never closed leaves its machines to go idle, or to be found by the next process.
impl Drop for Fleet {
    fn drop(&mut self) {
        self.leave();
    }
}

impl InUse {
    /// One is made only with a running machine, and `discard` takes it along.
    pub fn running(&mut self) -> &mut Running {
        self.state.running().expect("a berth in use has a machine")
    }

    /// Of the machine's lifetime.
    pub fn time_left(&self) -> Duration {
        let ends_at = self.state.occupant.as_ref().map_or(0, |occupant| occupant.record.ends_at);
        Duration::from_millis(ends_at.saturating_sub(now_ms()).try_into().unwrap_or(0))
    }

    /// Why the machine before this one ended, if no call has said so yet.
    pub fn take_notice(&mut self) -> Option<String> {
        self.state.notice.take()
    }

    /// Ends a machine that has died, or cannot be trusted. The next call gets a new one.
    pub fn discard(mut self) {
        self.runtime.block_on(self.state.end(&self.roster));
    }

    /// Has that call say why. `cause` completes "the last one".
    pub fn discard_because(mut self, cause: &str) {
        self.runtime.block_on(self.state.end_because(&self.roster, cause));
    }

    /// As `discard_because`, for one that may still work.
    pub fn retire(mut self, cause: &str) {
        self.runtime.block_on(self.state.save_work_of_jobs());
        self.discard_because(cause);
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        if let Some(occupant) = &mut self.state.occupant {
            occupant.record.used_at = now_ms();
            self.roster.note_use(&occupant.record);
        }
    }
}

/// Nobody waits for this. What is wrong with the provider, the first call will say.
async fn prepare(choice: Arc<Choice>) {
    static REAPED: LazyLock<Mutex<HashMap<String, Instant>>> = LazyLock::new(Mutex::default);
    let is_due = {
        let mut reaped = lock(&REAPED);
        reaped.retain(|_, at| at.elapsed() < REAP_INTERVAL);
        !reaped.contains_key(&choice.place()) && reaped.insert(choice.place(), Instant::now()).is_none()
    };
    let reaping = async { if is_due { choice.provider.reap().await } else { Ok(()) } };
    if let (Err(error), _) | (_, Err(error)) = tokio::join!(reaping, choice.provider.warm_up(&choice.spec)) {
        tracing::warn!(place = choice.place(), fault = ?error.fault, "the provider could not be prepared");
    }
}
