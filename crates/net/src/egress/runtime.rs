//! Runs I/O on Tokio while a task of the call waits at a mailbox, so that its other tasks, timeout and abort go on.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use tenantbox_command::budget::{Mailbox, uncharged};
use tenantbox_command::{Budget, Error};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::AbortHandle;

use super::Failure;

/// These only move bytes and do TLS. Decompression and the search for secrets are on the call's own thread.
const IO_THREADS: usize = 2;
const MOST_LOOKUP_THREADS: usize = 64;

/// A value that crosses between the call's thread and Tokio's.
///
/// A call's memory is what its thread allocated less what it freed, so what one thread allocates and the other frees
/// would skew the count for good. Such a value is made and dropped outside the count.
pub struct Foreign<T>(Option<T>);

impl<T> Foreign<T> {
    /// Keeps a part of the value, and drops the rest.
    pub fn map<U>(mut self, part: impl FnOnce(T) -> Option<U>) -> Foreign<U> {
        Foreign(uncharged(|| self.take().and_then(part)))
    }

    pub fn get(&self) -> Option<&T> {
        self.0.as_ref()
    }

    pub fn take(&mut self) -> Option<T> {
        self.0.take()
    }
}

impl<T> Drop for Foreign<T> {
    fn drop(&mut self) {
        uncharged(|| self.0 = None);
    }
}

struct AbortOnDrop(AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Waits for the future that `start` makes. It is cancelled at `deadline`, or when the waiting task is stopped.
pub fn wait<T, F>(budget: &Budget, deadline: Instant, start: impl FnOnce() -> F) -> Result<Foreign<T>, Failure>
where
    T: Send + 'static,
    F: Future<Output = Result<T, Failure>> + Send + 'static,
{
    if Instant::now() >= deadline {
        return Err(Failure::TimedOut);
    }
    let mailbox = uncharged(|| Mailbox::new(budget));
    let sender = mailbox.sender();
    let running = uncharged(|| {
        let work = start();
        handle().map(|runtime| {
            let task = runtime.spawn(async move {
                let outcome = tokio::time::timeout_at(deadline.into(), work).await.unwrap_or(Err(Failure::TimedOut));
                _ = sender.send(outcome.map(|value| Foreign(Some(value))));
            });
            AbortOnDrop(task.abort_handle())
        })
    })?;
    let outcome = mailbox.receive();
    uncharged(|| drop((running, mailbox)));
    outcome?
}

/// The threads start with the first request, so a host that allows no network has none.
fn handle() -> Result<Handle, Error> {
    static RUNTIME: Mutex<Option<Runtime>> = Mutex::new(None);
    let mut slot = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
    let runtime = match &mut *slot {
        Some(runtime) => runtime,
        empty => empty.insert(
            Builder::new_multi_thread()
                .worker_threads(IO_THREADS)
                .max_blocking_threads(MOST_LOOKUP_THREADS)
                .thread_name("tenantbox-net")
                .enable_all()
                .build()?,
        ),
    };
    Ok(runtime.handle().clone())
}
