//! Charges the call for a guest's memory and stacks, which are mapped and so pass the allocator by.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tenantbox_budget::{Budget, Resource, Stop, charge};

const WAIT_FOR_ROOM: Duration = Duration::from_millis(10);
const MOST_HEADROOM_BYTES: usize = 256 << 20;

static GUESTS_IN_PROCESS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static GUESTS_IN_CALL: Cell<usize> = const { Cell::new(0) };
}

/// What one instance is charged.
pub(crate) struct Footprint {
    bytes: usize,
    budget: Budget,
}

impl Footprint {
    pub(crate) fn admit(bytes: usize, budget: &Budget) -> Result<Self, Stop> {
        // A call that has a guest never waits for another: two such calls could wait for each other.
        if GUESTS_IN_CALL.get() == 0 && bytes <= budget.memory_left() {
            wait_for_room(bytes, budget)?;
        }
        GUESTS_IN_PROCESS.fetch_add(1, Ordering::Relaxed);
        GUESTS_IN_CALL.set(GUESTS_IN_CALL.get() + 1);
        let mut footprint = Self { bytes: 0, budget: budget.clone() };
        footprint.grow(bytes).map(|()| footprint)
    }

    pub(crate) fn grow(&mut self, bytes: usize) -> Result<(), Stop> {
        self.budget.reserve(bytes)?;
        self.bytes += bytes;
        charge(bytes.cast_signed());
        Ok(())
    }
}

/// Guests are large and mostly brief, so a burst of them queues where it would overrun the tenant's share. The headroom
/// is for those that are running to grow into.
fn wait_for_room(bytes: usize, budget: &Budget) -> Result<(), Stop> {
    let headroom = (Resource::Memory.limit() / 8).min(MOST_HEADROOM_BYTES);
    while GUESTS_IN_PROCESS.load(Ordering::Relaxed) > 0 && !budget.share_has(bytes + headroom) {
        budget.sleep(WAIT_FOR_ROOM)?;
    }
    Ok(())
}

impl Drop for Footprint {
    fn drop(&mut self) {
        GUESTS_IN_PROCESS.fetch_sub(1, Ordering::Relaxed);
        GUESTS_IN_CALL.set(GUESTS_IN_CALL.get().saturating_sub(1));
        charge(-self.bytes.cast_signed());
    }
}
