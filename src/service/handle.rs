//! An open home, and the sessions that are open in it.
//!
//! A client holds one by a lease, which ends when the client closes it or stops renewing it. A session that is to be
//! kept is then parked, and the home stays open for its sake. A request with no lease runs on a home of the service's
//! own, in which every session is parked from the start.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::account::Place;
use super::config::Caps;
use super::heard::Heard;
use super::refusal::{Answer, Refusal};
use crate::error::Reply;
use crate::home::Home;
use crate::session::Session;
use crate::sync::lock;

/// Something has begun to close, and goes on whether or not this is awaited.
pub type Closing = oneshot::Receiver<()>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Client,
    Service,
    /// Only parked sessions keep it open.
    Nobody,
}

pub struct Handle {
    pub home: Arc<Home>,
    pub heard: Arc<Heard>,
    pub longest_call_ms: u64,
    state: Mutex<State>,
    _place: Place,
}

struct State {
    holder: Holder,
    used: Instant,
    /// It holds for all of them, so also for one that is opened again after another client has released it.
    keeps_sessions: bool,
    sessions: HashMap<String, Held>,
}

struct Held {
    /// A call has a clone while it runs.
    session: Arc<Session>,
    used: Instant,
    is_parked: bool,
}

impl Handle {
    pub fn new(home: Arc<Home>, heard: Arc<Heard>, longest_call_ms: u64, holder: Holder, place: Place) -> Arc<Self> {
        let state = Mutex::new(State { holder, used: Instant::now(), keeps_sessions: false, sessions: HashMap::new() });
        Arc::new(Self { home, heard, longest_call_ms, state, _place: place })
    }

    pub fn holder(&self) -> Holder {
        lock(&self.state).holder
    }

    /// Says whether it can still be used.
    pub fn renew(&self) -> bool {
        let mut state = lock(&self.state);
        state.used = Instant::now();
        state.holder != Holder::Nobody
    }

    /// Opens it if it is not open.
    pub fn session(&self, id: &str, is_kept: bool, caps: &Caps) -> Answer<Arc<Session>> {
        let mut state = lock(&self.state);
        if state.holder == Holder::Nobody {
            return Err(Refusal::home_gone());
        }
        state.keeps_sessions |= is_kept;
        let (used, is_parked) = (Instant::now(), state.holder == Holder::Service);
        if let Some(held) = state.sessions.get_mut(id) {
            (held.used, held.is_parked) = (used, is_parked);
            return Ok(held.session.clone());
        }
        if state.sessions.len() as u64 >= caps.sessions {
            return Err(Refusal::busy("This home has as many sessions open as it may", "sessions", 1000));
        }
        let session = Arc::new(Session::open(&self.home, id)?);
        state.sessions.insert(id.into(), Held { session: session.clone(), used, is_parked });
        Ok(session)
    }

    /// Says whether the session is one to keep, and so has been parked.
    pub fn park(&self, id: &str) -> bool {
        let mut state = lock(&self.state);
        let keeps_sessions = state.keeps_sessions;
        let kept = state.sessions.get_mut(id).filter(|_| keeps_sessions);
        kept.map(|held| (held.is_parked, held.used) = (true, Instant::now())).is_some()
    }

    pub fn has_parked(&self, id: &str) -> bool {
        let state = lock(&self.state);
        state.holder != Holder::Service && state.sessions.get(id).is_some_and(|held| held.is_parked)
    }

    pub fn close_session(&self, id: &str) -> Option<Closing> {
        let held = lock(&self.state).sessions.remove(id)?;
        Some(closing(|reply| held.session.close(reply)))
    }

    /// Takes no more calls. Gives the ids of its sessions.
    pub fn give_up(&self) -> Vec<String> {
        let mut state = lock(&self.state);
        state.holder = Holder::Nobody;
        state.sessions.keys().cloned().collect()
    }

    /// A request or a call that has a clone keeps it from expiring.
    pub fn has_expired(self: &Arc<Self>, lease: Duration) -> bool {
        let mut state = lock(&self.state);
        if Arc::strong_count(self) > 1 {
            state.used = Instant::now();
        }
        let is_wanted = state.holder == Holder::Service && !state.sessions.is_empty();
        state.holder != Holder::Nobody && !is_wanted && state.used.elapsed() > lease
    }

    /// Closes the parked sessions that have gone unused for so long that their state and machine are gone anyway.
    pub fn close_idle_sessions(&self) {
        let sandbox = &self.home.sandbox;
        let machine_idle = sandbox.machines.as_ref().map(|choice| choice.idle).unwrap_or_default();
        let idle = Duration::from_millis(sandbox.limits.idle_ms).max(machine_idle);
        lock(&self.state).sessions.retain(|_, held| {
            if Arc::strong_count(&held.session) > 1 {
                held.used = Instant::now();
            }
            let stays = !held.is_parked || held.used.elapsed() <= idle;
            if !stays {
                held.session.close(Box::new(drop));
            }
            stays
        });
    }

    pub fn is_spent(&self) -> bool {
        let state = lock(&self.state);
        state.holder == Holder::Nobody && state.sessions.is_empty()
    }

    pub fn close(&self) -> Closing {
        self.give_up();
        closing(|reply| self.home.close(reply))
    }
}

fn closing(start: impl FnOnce(Reply<()>)) -> Closing {
    let (closed, closing) = oneshot::channel();
    start(Box::new(move |outcome| {
        if let Err(error) = outcome {
            tracing::error!(code = ?error.code, cause = error.message, "a home could not be closed");
        }
        _ = closed.send(());
    }));
    closing
}
