//! A conversation's shell and its files outside `/workspace`. Its calls run in order.

mod approval;
mod bash;
mod call;
mod custom;
mod files;
mod machine;
mod notice;
mod output;
mod provider_tool;
mod state;
mod stdin;

use std::sync::{Arc, LazyLock, Mutex};

use tenantbox_budget::{Interrupt, Share};

pub use self::bash::{BashOptions, BashResult, Host, InputTaker, Script};
pub use self::call::Call;
pub use self::custom::{Answer, ExecResult, Invocation, Request};
pub use self::files::{FileRequest, FileResponse};
pub use self::machine::save_work_of_jobs;
pub use self::output::{Channel, Form};
pub use self::state::SCHEMA;
use self::state::{SessionState, Slot};
use crate::diagnostics::contain;
use crate::error::{Code, Error, Reply, Result};
use crate::gate::Gate;
use crate::home::Home;
use crate::sync::{SharedByKey, lock};
use crate::workers::{self, Lane};

/// By tenant id.
static SHARES: LazyLock<SharedByKey<String, Share>> = LazyLock::new(SharedByKey::default);

/// What all the handles on one session have in common.
#[derive(Default)]
pub struct SharedSession {
    lane: Lane,
    state: Arc<Slot>,
}

/// A handle on a session, which is closed on its own.
pub struct Session {
    home: Arc<Home>,
    id: Arc<str>,
    gate: Arc<Gate>,
    share: Arc<Share>,
}

impl Session {
    pub fn open(home: &Arc<Home>, id: &str) -> Result<Self> {
        home.hold_session(id)?;
        Ok(Self {
            home: home.clone(),
            id: id.into(),
            gate: Arc::default(),
            share: SHARES.get(home.tenant().id.clone()),
        })
    }

    pub fn bash(&self, options: BashOptions, interrupt: Interrupt, host: Arc<dyn Host>, reply: Reply<BashResult>) {
        if !self.home.sandbox.has_shell {
            let message = "This home has no shell. Leave out sandbox: false to get one.";
            return reply(Err(Error::new(Code::Unsupported, message)));
        }
        self.run(&interrupt.clone(), reply, move |call, state| bash::run(call, state, options, interrupt, host));
    }

    pub fn access_files(&self, request: FileRequest, reply: Reply<FileResponse>) {
        let interrupt = Interrupt::default();
        self.run(&interrupt.clone(), reply, move |call, state| {
            let outcome = match &call.home.fleet {
                Some(fleet) => machine::access_files(call, fleet, request, &interrupt),
                None => call.access_files(request, &call.home.sandbox.redactor),
            };
            state.count_scratch(call.scratch_bytes());
            call.commit(|_| Ok(()))?;
            outcome
        });
    }

    /// Where the next call will start. It leaves no record.
    pub fn cwd(&self, reply: Reply<String>) {
        self.run(&Interrupt::default(), reply, |call, state| Ok(call.home.sandbox.redactor.text(state.shell().cwd())));
    }

    /// Stores that one of the host's own tools is about to run.
    pub fn record_tool(&self, name_and_input: String, reply: Reply<()>) {
        self.run(&Interrupt::default(), reply, move |call, _| {
            call.record(call.entry("tool", name_and_input.as_bytes()));
            call.commit(|_| Ok(())).map(drop)
        });
    }

    pub fn close(&self, reply: Reply<()>) {
        let was_open = self.gate.shut();
        let (home, id, gate) = (self.home.clone(), self.id.clone(), self.gate.clone());
        workers::spawn(move || {
            gate.drain();
            if was_open {
                home.release_session(&id);
            }
            reply(Ok(()));
        });
    }

    /// The one path that every call takes.
    fn run<T: 'static>(
        &self,
        interrupt: &Interrupt,
        reply: Reply<T>,
        work: impl FnOnce(&Arc<Call>, &mut SessionState) -> Result<T> + Send + 'static,
    ) {
        let admit = || {
            let closed = || Error::new(Code::Closed, "This session is closed. Call openSession again.");
            let passes = (self.home.admit(interrupt)?, self.gate.enter(interrupt).ok_or_else(closed)?);
            Ok((passes, self.home.session(&self.id)?))
        };
        let (passes, session) = match admit() {
            Ok(admitted) => admitted,
            Err(error) => return reply(Err(error)),
        };
        let (home, id, share) = (self.home.clone(), self.id.clone(), self.share.clone());
        let job = Arc::new(Mutex::new(Some(move |slot: Arc<Slot>| {
            let outcome = contain(|| {
                let _span = tracing::info_span!("call", tenant = home.tenant().id, session = &*id).entered();
                SessionState::with(&slot, &home, &id, &share, |state| {
                    work(&Arc::new(Call::new(home.clone(), id.clone(), state.mounts.clone())), state)
                })
            });
            drop(slot);
            reply(outcome.map_err(|error| home.sandbox.redactor.error(error)));
            drop(passes);
        })));
        // Aborted before its turn, a call does nothing but leave its record. It needs no turn or state for that.
        let queued = Arc::downgrade(&job);
        interrupt.on_abort(move || {
            if let Some(job) = queued.upgrade().and_then(|job| lock(&job).take()) {
                workers::spawn(move || job(Arc::default()));
            }
        });
        // Not the session itself: that would outlast the call, and be found again by one who closes and reopens it.
        let slot = session.state.clone();
        session.lane.clone().push_for(&self.share, move || {
            let job = lock(&job).take();
            if let Some(job) = job {
                job(slot);
            }
        });
    }
}
