//! The process's one engine, and the clock that interrupts its guests.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::{Config, Engine};

/// A guest's native stack. Host code never runs on it.
pub(crate) const FIBER_BYTES: usize = 8 << 20;
/// The part of a fiber that is left to wasmtime's own frames.
const RUNTIME_STACK_BYTES: usize = 256 << 10;
/// Up to this size, a snapshot's memory is mapped copy-on-write however sparse it is.
const DENSE_IMAGE_BYTES: u64 = 128 << 20;
const TICK: Duration = Duration::from_millis(4);
/// Ticking on after the last guest spares a busy host a wake-up for each one.
const IDLE_TICKS: u32 = 250;

static RUNTIME: OnceLock<Runtime> = OnceLock::new();
static RUNNING_GUESTS: AtomicUsize = AtomicUsize::new(0);

struct Runtime {
    engine: Engine,
    ticker: Thread,
}

/// Starts the engine on first use. Until then there is no thread and no signal handler.
pub(crate) fn get() -> wasmtime::Result<&'static Engine> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _starting = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(runtime) = RUNTIME.get() {
        return Ok(&runtime.engine);
    }
    let engine = Engine::new(&config())?;
    let ticked = engine.clone();
    let ticker = thread::Builder::new().name("tenantbox-epoch".into()).stack_size(64 << 10);
    let ticker = ticker.spawn(move || tick(&ticked))?.thread().clone();
    Ok(&RUNTIME.get_or_init(|| Runtime { engine, ticker }).engine)
}

fn config() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .async_stack_size(FIBER_BYTES)
        .max_wasm_stack(FIBER_BYTES - RUNTIME_STACK_BYTES)
        .memory_guaranteed_dense_image_size(DENSE_IMAGE_BYTES)
        // The guests are stripped, so a backtrace would hold only numbers.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        // Mach ports do not survive a fork, and Node.js forks to start a child.
        .macos_use_mach_ports(false);
    #[cfg(unix)]
    config.with_host_stack(std::sync::Arc::new(crate::stacks::Pool));
    config
}

/// Keeps the epoch advancing while it lives.
pub(crate) struct Ticking(());

impl Ticking {
    pub(crate) fn start() -> Self {
        if RUNNING_GUESTS.fetch_add(1, Ordering::SeqCst) == 0
            && let Some(runtime) = RUNTIME.get()
        {
            runtime.ticker.unpark();
        }
        Self(())
    }
}

impl Drop for Ticking {
    fn drop(&mut self) {
        RUNNING_GUESTS.fetch_sub(1, Ordering::SeqCst);
    }
}

#[expect(clippy::disallowed_methods, reason = "this thread runs no call")]
fn tick(engine: &Engine) {
    loop {
        for _ in 0..IDLE_TICKS {
            thread::sleep(TICK);
            engine.increment_epoch();
        }
        while RUNNING_GUESTS.load(Ordering::SeqCst) == 0 {
            thread::park();
        }
    }
}
