//! A conversation's shell and its files outside `/workspace`. Its calls run in order.

mod approval;
mod bash;
mod call;
mod custom;
mod output;
mod state;

use std::sync::{Arc, Mutex};

use tenantbox_budget::Interrupt;

pub use self::bash::{BashOptions, BashResult, Host, Script};
pub use self::call::{Call, FileRequest, FileResponse};
pub use self::custom::{Answer, Invocation, Request};
pub use self::output::Channel;
pub use self::state::SCHEMA;
use self::state::SessionState;
use crate::diagnostics::contain;
use crate::error::{Code, Error, Reply, Result};
use crate::gate::Gate;
use crate::home::Home;
use crate::sync::lock;
use crate::workers::{self, Lane};

/// What all the handles on one session have in common.
#[derive(Default)]
pub struct SharedSession {
    lane: Lane,
    /// Loaded by the first call.
    state: Mutex<Option<SessionState>>,
}

/// A handle on a session, which is closed on its own.
pub struct Session {
    home: Arc<Home>,
    id: Arc<str>,
    gate: Arc<Gate>,
}

impl Session {
    pub fn open(home: &Arc<Home>, id: &str) -> Result<Self> {
        home.hold_session(id)?;
        Ok(Self { home: home.clone(), id: id.into(), gate: Arc::default() })
    }

    pub fn bash(&self, options: BashOptions, interrupt: Interrupt, host: Arc<dyn Host>, reply: Reply<BashResult>) {
        if !self.home.sandbox.has_shell {
            let message = "This home has no shell. Leave out sandbox: false to get one.";
            return reply(Err(Error::new(Code::Unsupported, message)));
        }
        self.run(&interrupt.clone(), reply, move |call, state| bash::run(call, state, options, interrupt, host));
    }

    pub fn access_files(&self, request: FileRequest, reply: Reply<FileResponse>) {
        self.run(&Interrupt::default(), reply, move |call, _| {
            let outcome = call.access_files(request, &call.home.sandbox.redactor);
            call.commit(|_| Ok(()))?;
            outcome
        });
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
        let (home, id, shared) = (self.home.clone(), self.id.clone(), session.clone());
        session.lane.push(move || {
            let outcome = contain(|| {
                let _span = tracing::info_span!("call", tenant = home.tenant().id, session = &*id).entered();
                let mut state = lock(&shared.state);
                let state = SessionState::load_into(&mut state, &home, &id)?;
                work(&Arc::new(Call::new(home.clone(), id, state.mounts.clone())), state)
            });
            drop(shared);
            reply(outcome.map_err(|error| home.sandbox.redactor.error(error)));
            drop(passes);
        });
    }
}
