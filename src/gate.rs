//! Keeps track of the calls made through a handle, so that it can be closed.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use tenantbox_budget::Interrupt;

use crate::sync::lock;

/// How long calls already made may go on after `close`, before they are aborted.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Gate {
    state: Mutex<GateState>,
    emptied: Condvar,
}

#[derive(Default)]
struct GateState {
    is_shut: bool,
    passes_issued: u64,
    inside: HashMap<u64, Interrupt>,
}

/// Held from when a call is made until it has replied.
pub struct Pass {
    gate: Arc<Gate>,
    number: u64,
}

impl Gate {
    pub fn enter(self: &Arc<Self>, interrupt: &Interrupt) -> Option<Pass> {
        let mut state = lock(&self.state);
        if state.is_shut {
            return None;
        }
        state.passes_issued += 1;
        let number = state.passes_issued;
        state.inside.insert(number, interrupt.clone());
        Some(Pass { gate: self.clone(), number })
    }

    /// Lets no more calls in. Says whether it was open.
    pub fn shut(&self) -> bool {
        !std::mem::replace(&mut lock(&self.state).is_shut, true)
    }

    /// Waits until the calls inside have ended.
    pub fn drain(&self) {
        let is_occupied = |state: &mut GateState| !state.inside.is_empty();
        let waited = self.emptied.wait_timeout_while(lock(&self.state), GRACE, is_occupied);
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.inside.values().for_each(Interrupt::abort);
        drop(self.emptied.wait_while(state, is_occupied));
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let mut state = lock(&self.gate.state);
        state.inside.remove(&self.number);
        if state.is_shut && state.inside.is_empty() {
            self.gate.emptied.notify_all();
        }
    }
}
