//! Stacks for tasks, pooled because mapping one costs more than a short task's whole run.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use corosensei::stack::{DefaultStack, Stack as _};

use crate::{Budget, MOST_CALLS, lock};

pub(crate) const STACK_BYTES: usize = 2 << 20;
/// What a task is charged for until it goes deeper. Few do, and untouched pages cost nothing.
pub(crate) const SHALLOW_BYTES: usize = 64 << 10;
/// What code may use between two calls of `Budget::nest`, libraries included.
const RED_ZONE_BYTES: usize = 768 << 10;
/// Even untouched pages count against a capped address space.
const MOST_IN_PROCESS: usize = 2048;
/// Enough for an everyday pipeline, however many its tenant's other calls have.
const UNCLAIMED_IN_CALL: usize = 4;
const MOST_IDLE: usize = 32;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static IDLE: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());

impl Budget {
    pub(crate) fn take_stack(&self) -> Option<DefaultStack> {
        let count = self.0.stacks.get();
        // Some are kept back for first tasks, so that other calls' jobs cannot keep a call from starting.
        let limit = if count == 0 { MOST_IN_PROCESS } else { MOST_IN_PROCESS - MOST_CALLS };
        let is_in_share = self.0.stack_claim.borrow_mut().try_resize((count + 1).saturating_sub(UNCLAIMED_IN_CALL));
        let stack = is_in_share.then(|| take_below(limit)).flatten()?;
        self.0.stacks.set(count + 1);
        Some(stack)
    }

    pub(crate) fn give_back(&self, stack: DefaultStack) {
        self.0.stacks.update(|count| count - 1);
        self.0.stack_claim.borrow_mut().resize(self.0.stacks.get().saturating_sub(UNCLAIMED_IN_CALL));
        IN_USE.fetch_sub(1, Ordering::Relaxed);
        let mut idle = lock(&IDLE);
        if idle.len() < MOST_IDLE {
            idle.push(stack);
        }
    }
}

fn take_below(limit: usize) -> Option<DefaultStack> {
    IN_USE.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| (count < limit).then_some(count + 1)).ok()?;
    let idle = lock(&IDLE).pop();
    let stack = idle.or_else(|| DefaultStack::new(STACK_BYTES).ok());
    if stack.is_none() {
        IN_USE.fetch_sub(1, Ordering::Relaxed);
    }
    stack
}

pub(crate) fn release_idle() {
    lock(&IDLE).clear();
}

/// The address below which `stack` counts as used up.
pub(crate) fn floor(stack: &DefaultStack) -> usize {
    stack.limit().get() + RED_ZONE_BYTES
}

/// The address below which all of `stack` is charged for.
pub(crate) fn shallow_floor(stack: &DefaultStack) -> usize {
    stack.base().get() - SHALLOW_BYTES
}

#[inline(always)]
pub(crate) fn position() -> usize {
    let marker = 0u8;
    std::ptr::addr_of!(marker) as usize
}
