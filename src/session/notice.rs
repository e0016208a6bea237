//! The last line on stderr, when a script did not end as it meant to.

use tenantbox_budget::{self as budget, Stop};

use crate::diagnostics::describe_panic;
use crate::guard::Blocked;
use crate::sandbox::Limits;

pub fn of_stop(stop: Stop, limits: budget::Limits, blocked: Option<&Blocked>) -> String {
    match (stop, blocked) {
        (Stop::Blocked, Some(blocked)) => format!("blocked: {}", blocked.reason),
        (Stop::TimedOut, _) => format!("timed out after {} s", limits.timeout.as_secs_f64()),
        (Stop::OutOfMemory, _) => {
            format!("out of memory: a call may use {} MiB", limits.memory_bytes.div_ceil(1 << 20))
        }
        (Stop::Panicked, _) => describe_panic(),
        _ => stop.to_string(),
    }
}

/// For a shell's state that the session could not keep.
pub fn of_refusal(refusal: Stop, limits: &Limits) -> String {
    let cause = match refusal {
        Stop::OutOfMemory => {
            format!("out of memory: a session may keep {} MiB", limits.session_bytes().div_ceil(1 << 20))
        }
        _ => refusal.to_string(),
    };
    format!("{cause}. This call's variables, functions and directory were not kept. Put large data in files")
}
