//! One session's machine through its life: made at the first call, found again after a restart, and ended when it is
//! idle, old, dead or closed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tenantbox_machine::{Machine, Provider, random_name};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, Notify, OwnedMutexGuard};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::choice::Choice;
use super::egress::Egress;
use super::record::{Record, milliseconds};
use super::roster::Roster;
use crate::clock::now_ms;
use crate::diagnostics::contain;
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::mirror::Mirror;
use crate::session::save_work_of_jobs;

/// Long enough to pull a large image.
const START_TIMEOUT: Duration = Duration::from_secs(15 * 60);
/// A machine that does not answer must not keep a home from closing.
const LAST_SYNC_TIMEOUT: Duration = Duration::from_secs(20);
const LOST: &str = "/workspace is as it was after the last call. Processes and all other files are gone";

/// A call holds the lock while it uses the machine, so none is ended under a call.
#[derive(Default)]
pub struct Berth {
    state: Arc<Mutex<State>>,
    closing: Notify,
    is_starting: AtomicBool,
}

#[derive(Default)]
pub struct State {
    pub occupant: Option<Occupant>,
    /// Why the last machine ended, until a call has said so.
    pub notice: Option<String>,
}

pub struct Occupant {
    pub record: Record,
    /// `None` until a call asks for a machine that an earlier process left.
    pub running: Option<Running>,
    provider: Arc<dyn Provider>,
    /// That of the last call.
    progress: Arc<dyn Fn(&str) + Send + Sync>,
    _watch: DropGuard,
}

pub struct Running {
    pub machine: Arc<dyn Machine>,
    pub mirror: Mirror,
    /// For each script: where the proxy is.
    pub variables: Vec<(String, String)>,
    /// That of the last call, whose rules its last sync follows.
    home: Weak<Home>,
    /// With the home whose policy it applies.
    egress: Option<(Weak<Home>, Egress)>,
}

/// A call's request for its session's machine.
pub struct Order {
    pub roster: Arc<Roster>,
    pub choice: Arc<Choice>,
    pub home: Weak<Home>,
    pub session_id: String,
    pub progress: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Berth {
    pub fn adopting(roster: &Arc<Roster>, record: Record, choice: &Choice, runtime: &Handle) -> Arc<Self> {
        let _entered = runtime.enter();
        let berth = Arc::<Self>::default();
        // The lock is taken before the watch can look.
        if let Ok(mut state) = berth.state.try_lock() {
            state.occupant = Some(berth.admit(roster, record, choice, None));
        }
        berth
    }

    pub fn is_vacant(&self) -> bool {
        self.state.try_lock().is_ok_and(|state| state.occupant.is_none())
    }

    pub fn is_starting(&self) -> bool {
        self.is_starting.load(Ordering::Relaxed)
    }

    pub async fn lock(&self) -> OwnedMutexGuard<State> {
        self.state.clone().lock_owned().await
    }

    /// The state that it gives has a running machine.
    pub async fn occupy(self: Arc<Self>, order: Order) -> Result<OwnedMutexGuard<State>> {
        let mut state = self.lock().await;
        if let Some(occupant) = &mut state.occupant {
            let cause = match occupant.cause_to_end(order.choice.idle) {
                None if !occupant.find(&order.choice).await? => Some("did not outlast the host's restart"),
                None => occupant.serve(&order).await.err().map(|_| "no longer worked"),
                due => due,
            };
            if let Some(cause) = cause {
                state.save_work_of_jobs().await;
                state.end_because(&order.roster, cause).await;
            }
        }
        if state.occupant.is_none() {
            self.is_starting.store(true, Ordering::Relaxed);
            let created = self.create(&order).await;
            self.is_starting.store(false, Ordering::Relaxed);
            if let Err(error) = state.occupant.insert(created?).serve(&order).await {
                state.end(&order.roster).await;
                return Err(error);
            }
        }
        Ok(state)
    }

    async fn create(self: &Arc<Self>, order: &Order) -> Result<Occupant> {
        let Choice { provider, spec, kind, .. } = &*order.choice;
        let (name, now) = (format!("tenantbox-{}", random_name()?), now_ms());
        let mut record = Record {
            name: name.clone(),
            place: order.choice.place(),
            shape: order.choice.shape(),
            session_id: order.session_id.clone(),
            id: None,
            used_at: now,
            ends_at: now + milliseconds(spec.lifetime),
        };
        // First, so that a host that dies in the next step leaves nothing unknown.
        order.roster.store(&record).await?;
        let created = async {
            let machine = tokio::select! {
                created = provider.create(&name, spec, &*order.progress) => created?,
                () = self.closing.notified() => return Err(Error::new(Code::Closed, "The session was closed.")),
                () = tokio::time::sleep(START_TIMEOUT) => return Err(too_slow(kind.name)),
            };
            (record.id, record.used_at) = (Some(machine.id().into()), now_ms());
            order.roster.store(&record).await.map(|()| machine)
        };
        match created.await {
            Ok(machine) => {
                Ok(self.admit(&order.roster, record, &order.choice, Some(Running::new(machine, Mirror::default()))))
            }
            Err(error) => {
                let removal = provider.remove(&name, record.id.as_deref());
                order.roster.remove(&**provider, record.clone(), removal, &*order.progress).await;
                Err(error)
            }
        }
    }

    fn admit(
        self: &Arc<Self>,
        roster: &Arc<Roster>,
        record: Record,
        choice: &Choice,
        running: Option<Running>,
    ) -> Occupant {
        let ended = CancellationToken::new();
        tokio::spawn(self.clone().watch(roster.clone(), choice.idle, ended.clone()));
        let provider = choice.provider.clone();
        Occupant { record, running, provider, progress: Arc::new(|_: &str| {}), _watch: ended.drop_guard() }
    }

    /// Ends the machine when it is due, unless something else has.
    async fn watch(self: Arc<Self>, roster: Arc<Roster>, idle: Duration, ended: CancellationToken) {
        loop {
            let mut state = self.lock().await;
            let Some(occupant) = state.occupant.as_ref().filter(|_| !ended.is_cancelled()) else { return };
            if let Some(cause) = occupant.cause_to_end(idle) {
                state.save_work_of_jobs().await;
                state.end_because(&roster, cause).await;
                drop(state);
                return roster.sweep();
            }
            let wait = Duration::from_millis(occupant.due(idle).saturating_sub(now_ms()).max(1).unsigned_abs());
            drop(state);
            if ended.run_until_cancelled(tokio::time::sleep(wait)).await.is_none() {
                return;
            }
        }
    }

    /// Also gives up a start that is under way.
    pub async fn vacate(&self, roster: &Arc<Roster>) {
        self.closing.notify_waiters();
        let mut state = self.lock().await;
        state.save_work_of_jobs().await;
        state.end(roster).await;
        state.notice = None;
    }
}

impl State {
    pub fn running(&mut self) -> Option<&mut Running> {
        self.occupant.as_mut()?.running.as_mut()
    }

    /// The last sync of a machine that is about to be ended. It costs nothing if no job was left running.
    pub async fn save_work_of_jobs(&mut self) {
        let Some(occupant) = &mut self.occupant else { return };
        let Some(home) = occupant.running.as_ref().and_then(|running| running.home.upgrade()) else { return };
        let Some(mut running) = occupant.running.take_if(|running| running.mirror.may_be_ahead()) else { return };
        let (session_id, abort) = (occupant.record.session_id.clone(), CancellationToken::new());
        let mut saving = tokio::task::spawn_blocking({
            let abort = abort.clone();
            move || {
                if let Err(error) = contain(|| save_work_of_jobs(&home, &session_id, &mut running, abort)) {
                    tracing::warn!(code = ?error.code, "the last sync of a sandbox was not stored");
                }
                running
            }
        });
        occupant.running = match tokio::time::timeout(LAST_SYNC_TIMEOUT, &mut saving).await {
            Ok(saved) => saved.ok(),
            Err(_) => {
                abort.cancel();
                saving.await.ok()
            }
        };
    }

    pub async fn end_because(&mut self, roster: &Arc<Roster>, cause: &str) {
        self.end(roster).await;
        self.notice = Some(format!("this is a new sandbox, since the last one {cause}. {LOST}"));
    }

    pub async fn end(&mut self, roster: &Arc<Roster>) {
        let Some(Occupant { record, running, provider, progress, .. }) = self.occupant.take() else { return };
        let machine = running.map(|running| running.machine);
        let removal = async {
            match &machine {
                Some(machine) => machine.destroy().await,
                None => provider.remove(&record.name, record.id.as_deref()).await,
            }
        };
        roster.remove(&*provider, record.clone(), removal, &*progress).await;
    }
}

impl Occupant {
    fn due(&self, idle: Duration) -> i64 {
        self.record.ends_at.min(self.record.used_at.saturating_add(milliseconds(idle)))
    }

    fn cause_to_end(&self, idle: Duration) -> Option<&'static str> {
        let now = now_ms();
        let cause = if now >= self.record.ends_at { "reached its lifetime" } else { "was idle for too long" };
        (now >= self.due(idle)).then_some(cause)
    }

    /// Says whether it has a machine.
    async fn find(&mut self, choice: &Choice) -> Result<bool> {
        if let (None, Some(id)) = (&self.running, &self.record.id) {
            let found = choice.provider.find(&self.record.name, id, &choice.spec).await?;
            self.running = found.map(|machine| Running::new(machine, Mirror::of_found_machine()));
        }
        Ok(self.running.is_some())
    }

    /// Turns its progress and its proxy to the home that calls.
    async fn serve(&mut self, order: &Order) -> Result<()> {
        self.progress = order.progress.clone();
        let Some(running) = &mut self.running else { return Ok(()) };
        running.home = order.home.clone();
        if order.choice.has_proxy { running.open_egress(order).await } else { Ok(()) }
    }
}

impl Running {
    fn new(machine: Arc<dyn Machine>, mirror: Mirror) -> Self {
        Self { machine, mirror, variables: Vec::new(), home: Weak::new(), egress: None }
    }

    /// Each of a tenant's homes has a policy of its own, so the proxy is always that of the home that calls.
    async fn open_egress(&mut self, order: &Order) -> Result<()> {
        self.egress.take_if(|(home, egress)| !home.ptr_eq(&order.home) || !egress.is_alive());
        if self.egress.is_none() {
            let egress = Egress::open(&self.machine, order.home.clone(), &order.session_id).await?;
            self.variables = egress.variables();
            self.egress = Some((order.home.clone(), egress));
        }
        Ok(())
    }
}

fn too_slow(provider: &str) -> Error {
    let minutes = START_TIMEOUT.as_secs() / 60;
    let cure = "Check the provider's status, or use a smaller image.";
    Error::new(Code::Timeout, format_args!("The {provider} sandbox did not start in {minutes} minutes. {cure}"))
}
