//! A counter that ticks while any call runs, so that a poll is one load and not a reading of the clock.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(4);
/// Ticking on after the last call spares a busy host a wake-up for each call.
const IDLE_TICKS: u32 = 250;

static TICKS: AtomicU64 = AtomicU64::new(0);
static RUNNING_CALLS: AtomicUsize = AtomicUsize::new(0);
static ASLEEP: AtomicBool = AtomicBool::new(false);
static TICKER: OnceLock<Thread> = OnceLock::new();

#[inline]
pub(crate) fn ticks() -> u64 {
    TICKS.load(Ordering::Relaxed)
}

/// Keeps the counter ticking while it lives.
pub(crate) struct Ticking(());

impl Ticking {
    /// Fails if the system has no thread to tick on, in which case no deadline could be kept.
    pub(crate) fn start() -> Option<Self> {
        if TICKER.get().is_none() {
            // Two first calls may race to here. The spare thread ticks for a while, then sleeps for good.
            let spawned =
                thread::Builder::new().name("tenantbox-clock".into()).stack_size(64 << 10).spawn(tick).ok()?;
            TICKER.get_or_init(|| spawned.thread().clone());
        }
        RUNNING_CALLS.fetch_add(1, Ordering::SeqCst);
        if ASLEEP.swap(false, Ordering::SeqCst) {
            TICKER.get()?.unpark();
        }
        Some(Self(()))
    }
}

impl Drop for Ticking {
    fn drop(&mut self) {
        RUNNING_CALLS.fetch_sub(1, Ordering::SeqCst);
    }
}

fn tick() {
    let is_idle = || RUNNING_CALLS.load(Ordering::SeqCst) == 0;
    let mut idle_ticks = 0;
    loop {
        thread::park_timeout(TICK);
        TICKS.fetch_add(1, Ordering::Relaxed);
        idle_ticks = if is_idle() { idle_ticks + 1 } else { 0 };
        if idle_ticks > IDLE_TICKS {
            crate::stack::release_idle();
            ASLEEP.store(true, Ordering::SeqCst);
            if is_idle() {
                thread::park();
            }
            idle_ticks = 0;
        }
    }
}
