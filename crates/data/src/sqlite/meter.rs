//! Binds SQLite to the call's budget.
//!
//! SQLite's callbacks must be `Send` and a budget is not, so they find it through the thread. It is there only while
//! SQLite runs for this task: another task may use the volume, whose SQLite must not be limited.

use std::cell::Cell;

use rusqlite::ErrorCode;
use tenantbox_command::fs::sqlite_heap;
use tenantbox_command::{Budget, Stop};

/// More than any page, so undoing a transaction never needs a block of this size.
const LARGE_BLOCK: usize = 128 << 10;

thread_local! {
    static RUNNING: Cell<Option<Running>> = const { Cell::new(None) };
}

struct Running {
    budget: Budget,
    may_have_written: bool,
}

/// Runs one call into SQLite within the budget's time and memory.
pub fn metered<T>(budget: &Budget, work: impl FnOnce() -> rusqlite::Result<T>) -> Result<rusqlite::Result<T>, Stop> {
    metered_knowing(budget, true, work)
}

/// Work that has nothing to undo can be stopped sooner.
pub fn metered_knowing<T>(
    budget: &Budget,
    may_have_written: bool,
    work: impl FnOnce() -> rusqlite::Result<T>,
) -> Result<rusqlite::Result<T>, Stop> {
    budget.poll()?;
    let outcome = budget.nest(|| {
        let _until_return = Metering::start(Running { budget: budget.clone(), may_have_written });
        Ok::<_, Stop>(work())
    })?;
    if outcome.as_ref().is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::OutOfMemory)) {
        budget.stop(Stop::OutOfMemory);
    }
    budget.check().map(|()| outcome)
}

/// The budget, for a callback. Metering is off meanwhile, since a poll lets other tasks run.
pub fn with_budget<T>(work: impl FnOnce(&Budget) -> T) -> Option<T> {
    let running = switch_off()?;
    let value = work(&running.budget);
    switch_on(running);
    Some(value)
}

pub fn must_stop() -> bool {
    with_budget(|budget| budget.poll().is_err()).unwrap_or(false)
}

/// SQLite reports progress only where its program jumps. In between, the way to stop it is to refuse it memory.
fn may_take(bytes: usize) -> bool {
    let Some(running) = RUNNING.take() else { return true };
    let is_granted = running.may_have_written && bytes < LARGE_BLOCK || running.budget.poll_in_place().is_ok();
    RUNNING.set(Some(running));
    is_granted
}

fn switch_on(running: Running) {
    sqlite_heap::set_limit(Some(sqlite_heap::Limit { allowance: running.budget.memory_left(), may_take }));
    RUNNING.set(Some(running));
}

fn switch_off() -> Option<Running> {
    sqlite_heap::set_limit(None);
    RUNNING.take()
}

/// Ends the metering even if there is a panic.
struct Metering;

impl Metering {
    fn start(running: Running) -> Self {
        switch_on(running);
        Self
    }
}

impl Drop for Metering {
    fn drop(&mut self) {
        switch_off();
    }
}
