//! Counts guests' memories and stacks, which are mapped and so pass the allocator by.
//!
//! They are charged to the call. They also count towards the system's limit on the process's data, and guests must
//! stay well below that: at the limit the host's next allocation would fail, and end the process.

use std::cell::Cell;
use std::fmt;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tenantbox_budget::{Budget, Stop, charge};

const WAIT_FOR_ROOM: Duration = Duration::from_millis(10);

static DATA_LIMIT: LazyLock<usize> = LazyLock::new(data_limit);
static IN_PROCESS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static GUESTS_IN_CALL: Cell<usize> = const { Cell::new(0) };
}

/// A call's first guest waits while guests hold more than this.
fn admission_line() -> usize {
    *DATA_LIMIT / 8 * 3
}

/// The room above the admission line is for running calls, which could wait for each other for ever.
fn ceiling() -> usize {
    *DATA_LIMIT / 8 * 5
}

#[derive(Debug)]
pub(crate) struct NoRoom;

impl fmt::Display for NoRoom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Stop::OutOfMemory.fmt(f)
    }
}

impl std::error::Error for NoRoom {}

/// What one instance has mapped. It stays on its call's thread.
pub(crate) struct Footprint {
    mapped: usize,
    charged: usize,
}

impl Footprint {
    pub(crate) fn admit(bytes: usize, budget: &Budget) -> Result<Self, Stop> {
        budget.reserve(bytes)?;
        let may_wait = GUESTS_IN_CALL.get() == 0 && bytes <= admission_line();
        GUESTS_IN_CALL.set(GUESTS_IN_CALL.get() + 1);
        let mut footprint = Self { mapped: 0, charged: 0 };
        while footprint.map(bytes, if may_wait { admission_line() } else { ceiling() }).is_err() {
            if !may_wait {
                return Err(budget.stop(Stop::OutOfMemory));
            }
            budget.sleep(WAIT_FOR_ROOM)?;
        }
        footprint.charge(bytes);
        Ok(footprint)
    }

    pub(crate) fn grow(&mut self, mapped: usize, charged: usize) -> Result<(), NoRoom> {
        self.map(mapped, ceiling()).map(|()| self.charge(charged))
    }

    fn charge(&mut self, bytes: usize) {
        self.charged += bytes;
        charge(bytes.cast_signed());
    }

    fn map(&mut self, bytes: usize, line: usize) -> Result<(), NoRoom> {
        let add = |total: usize| total.checked_add(bytes).filter(|&total| total <= line);
        IN_PROCESS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).map_err(|_| NoRoom)?;
        self.mapped += bytes;
        Ok(())
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        IN_PROCESS.fetch_sub(self.mapped, Ordering::Relaxed);
        GUESTS_IN_CALL.set(GUESTS_IN_CALL.get().saturating_sub(1));
        charge(-self.charged.cast_signed());
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library cannot read a resource limit")]
fn data_limit() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`, which a failure leaves as it is.
    unsafe { libc::getrlimit(libc::RLIMIT_DATA, &raw mut limit) };
    usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
}

/// Only Linux counts mappings as data.
#[cfg(not(target_os = "linux"))]
fn data_limit() -> usize {
    usize::MAX
}
