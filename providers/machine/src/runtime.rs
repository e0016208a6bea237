//! What providers take from the process.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Builder, Handle, Runtime};

use crate::{Error, Fault, Result};

/// They only move bytes and do TLS.
const IO_THREADS: usize = 2;

/// Runs all providers' I/O. Its threads start with the first use, so a host of virtual sandboxes has none.
pub fn runtime() -> Result<Handle> {
    static RUNTIME: Mutex<Option<Runtime>> = Mutex::new(None);
    let mut slot = lock(&RUNTIME);
    let runtime = match &mut *slot {
        Some(runtime) => runtime,
        empty => {
            let mut builder = Builder::new_multi_thread();
            let built = builder.worker_threads(IO_THREADS).thread_name("tenantbox-machine").enable_all().build();
            empty.insert(built.map_err(|error| lacks("threads", error))?)
        }
    };
    Ok(runtime.handle().clone())
}

/// 24 hexadecimal digits that nobody can guess.
pub fn random_name() -> Result<String> {
    let mut bytes = [0; 12];
    getrandom::fill(&mut bytes).map_err(|error| lacks("random numbers", error))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// A panic fails one call, and must not fail all later ones through a poisoned lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lacks(what: &str, error: impl std::fmt::Display) -> Error {
    Error::new(Fault::ResourceLimit, format_args!("The host has no {what} to give: {error}. Check its limits."))
}
