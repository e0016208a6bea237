//! Stacks for tasks, pooled because mapping one costs more than a short task's whole run.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use corosensei::stack::{DefaultStack, Stack as _};

pub(crate) const STACK_BYTES: usize = 2 << 20;
/// What code may use between two calls of `Budget::nest`, libraries included.
const RED_ZONE_BYTES: usize = 768 << 10;
/// Untouched pages cost nothing, but they do count against a capped address space.
const MOST_IN_PROCESS: usize = 2048;
/// Kept back for the first task of each call, so that other calls' jobs cannot keep a call from starting.
const KEPT_FOR_CALLS: usize = 512;
const MOST_IDLE: usize = 32;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static IDLE: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());

pub(crate) fn take_first() -> Option<DefaultStack> {
    take_below(MOST_IN_PROCESS)
}

pub(crate) fn take_another() -> Option<DefaultStack> {
    take_below(MOST_IN_PROCESS - KEPT_FOR_CALLS)
}

fn take_below(limit: usize) -> Option<DefaultStack> {
    IN_USE.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| (count < limit).then_some(count + 1)).ok()?;
    let idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner).pop();
    let stack = idle.or_else(|| DefaultStack::new(STACK_BYTES).ok());
    if stack.is_none() {
        IN_USE.fetch_sub(1, Ordering::Relaxed);
    }
    stack
}

pub(crate) fn give_back(stack: DefaultStack) {
    IN_USE.fetch_sub(1, Ordering::Relaxed);
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    if idle.len() < MOST_IDLE {
        idle.push(stack);
    }
}

/// The address below which `stack` counts as used up.
pub(crate) fn floor(stack: &DefaultStack) -> usize {
    stack.limit().get() + RED_ZONE_BYTES
}

#[inline(always)]
pub(crate) fn position() -> usize {
    let marker = 0u8;
    std::ptr::addr_of!(marker) as usize
}
