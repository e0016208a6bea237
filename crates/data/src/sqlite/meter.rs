//! Binds SQLite to the call's budget.
//!
//! SQLite's callbacks must be `Send` and a budget is not, so they find it through the thread. It is there only while
//! SQLite runs for this task: another task may use the volume, whose SQLite must not be limited.

use std::cell::Cell;

use rusqlite::ErrorCode;
use tenantbox_command::fs::sqlite_heap;
use tenantbox_command::{Budget, Stop};

thread_local! {
    static RUNNING: Cell<Option<Budget>> = const { Cell::new(None) };
}

/// Runs one call into SQLite within the budget's time and memory.
pub fn metered<T>(budget: &Budget, work: impl FnOnce() -> rusqlite::Result<T>) -> Result<rusqlite::Result<T>, Stop> {
    budget.poll()?;
    let outcome = budget.nest(|| {
        let _until_return = Metering::start(budget.clone());
        Ok::<_, Stop>(work())
    })?;
    if outcome.as_ref().is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::OutOfMemory)) {
        budget.stop(Stop::OutOfMemory);
    }
    budget.check().map(|()| outcome)
}

/// The budget, for a callback. Metering is off meanwhile, since a poll lets other tasks run.
pub fn with_budget<T>(work: impl FnOnce(&Budget) -> T) -> Option<T> {
    let budget = switch_off()?;
    let value = work(&budget);
    switch_on(budget);
    Some(value)
}

pub fn must_stop() -> bool {
    with_budget(|budget| budget.poll().is_err()).unwrap_or(false)
}

/// SQLite reports progress only where its program jumps. In between, the way to stop it is to refuse it memory.
fn may_go_on() -> bool {
    let budget = RUNNING.take();
    let may_go_on = budget.as_ref().is_none_or(|budget| budget.poll_in_place().is_ok());
    RUNNING.set(budget);
    may_go_on
}

fn switch_on(budget: Budget) {
    sqlite_heap::set_limit(Some(sqlite_heap::Limit { allowance: budget.memory_left(), may_go_on }));
    RUNNING.set(Some(budget));
}

fn switch_off() -> Option<Budget> {
    sqlite_heap::set_limit(None);
    RUNNING.take()
}

/// Ends the metering even if there is a panic.
struct Metering;

impl Metering {
    fn start(budget: Budget) -> Self {
        switch_on(budget);
        Self
    }
}

impl Drop for Metering {
    fn drop(&mut self) {
        switch_off();
    }
}
