//! Logging, and panics. The host's stderr is the host's, so nothing goes there unless `TENANTBOX_LOG` asks.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use tracing::Level;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::error::{Code, Error, Result};

thread_local! {
    static LAST_PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// The addon has its own copy of the standard library, so the panic hook affects no other code in the process.
pub fn install() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        panic::set_hook(Box::new(|panic| {
            // Only the place is kept: a panic's message may quote a script's data.
            let place = panic.location().map(ToString::to_string);
            tracing::error!(place, "panicked");
            _ = LAST_PANIC.try_with(|last| last.set(place));
        }));
        if let Some(level) = std::env::var("TENANTBOX_LOG").ok().filter(|level| !level.is_empty()) {
            _ = tracing_subscriber::fmt()
                .with_max_level(level.parse().unwrap_or(Level::DEBUG))
                .with_span_events(FmtSpan::CLOSE)
                .with_writer(std::io::stderr)
                .try_init();
        }
    });
}

/// Describes the panic that this thread has just caught.
pub fn describe_panic() -> String {
    let place = LAST_PANIC.take().map(|place| format!(" at {place}")).unwrap_or_default();
    format!("internal error{place}. This is a bug in tenantbox: please report it")
}

/// Turns a panic into an error.
pub fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::new(Code::Unsupported, describe_panic())))
}
