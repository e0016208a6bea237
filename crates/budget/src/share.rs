//! Divides what the process has among its tenants.
//!
//! One rule serves for every resource: a tenant may hold as much as is left free. So one tenant alone gets half, a
//! second as greedy gets a quarter, and there is something left for a newcomer, with no need to know how many will come.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

#[derive(Clone, Copy)]
pub enum Resource {
    /// Bytes that running calls use, and that sessions keep.
    Memory,
    /// Calls that have a thread.
    Calls,
    /// Stacks beyond the few that any call may have.
    Stacks,
}

/// A call holds its thread while it sleeps or waits, so there are far more than cores.
pub const MOST_CALLS: usize = 512;

static LIMITS: [AtomicUsize; 3] = [AtomicUsize::new(usize::MAX), AtomicUsize::new(MOST_CALLS), AtomicUsize::new(1024)];
static HELD: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

impl Resource {
    pub fn limit(self) -> usize {
        LIMITS[self as usize].load(Relaxed)
    }

    /// What is already held stays held.
    pub fn set_limit(self, limit: usize) {
        LIMITS[self as usize].store(limit, Relaxed);
    }

    /// By all tenants together.
    pub fn held(self) -> usize {
        HELD[self as usize].load(Relaxed)
    }
}

/// One tenant's part of the process.
#[derive(Default)]
pub struct Share {
    held: [AtomicUsize; 3],
    /// How many turns on a core its calls have had, on the scale that `turns` keeps.
    pub(crate) turns: AtomicU64,
}

/// An amount of a resource that a tenant holds until this is dropped.
pub struct Claim {
    share: Arc<Share>,
    resource: Resource,
    amount: usize,
}

impl Claim {
    pub fn empty(share: &Arc<Share>, resource: Resource) -> Self {
        Self { share: share.clone(), resource, amount: 0 }
    }

    /// Shrinking always succeeds. Threads that grow at the same moment may overshoot by one step each.
    #[must_use]
    pub fn try_resize(&mut self, amount: usize) -> bool {
        let growth = amount.saturating_sub(self.amount);
        let fits = growth == 0 || {
            let own = self.share.held[self.resource as usize].load(Relaxed).saturating_add(growth);
            let free = self.resource.limit().saturating_sub(self.resource.held());
            // The very last unit may be taken, or a limit of one would admit nothing.
            own <= free.saturating_sub(growth - 1)
        };
        if fits {
            self.resize(amount);
        }
        fits
    }

    /// For what is in use already, and cannot be refused.
    pub fn resize(&mut self, amount: usize) {
        let change = amount.wrapping_sub(std::mem::replace(&mut self.amount, amount));
        if change != 0 {
            self.share.held[self.resource as usize].fetch_add(change, Relaxed);
            HELD[self.resource as usize].fetch_add(change, Relaxed);
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.resize(0);
    }
}
