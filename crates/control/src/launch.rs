//! Running another command, and saying why it would not start.

use std::fmt::Display;

use tenantbox_command::budget::Task;
use tenantbox_command::{Context, Errno, Process, Result, Status};

pub type Child = Task<Result<Status>>;

/// Starts `argv` as a task of its own, which can be killed and waited for.
pub fn spawn(process: &Process, argv: Vec<Vec<u8>>) -> Result<Child> {
    let (budget, child) = (process.budget(), process.clone());
    let pid = process.system.pids.issue(budget);
    let held = pid.clone();
    let task = budget.spawn(move || {
        // If the command is a shell, this becomes its `$$`.
        held.vacate();
        child.exec(argv)
    })?;
    pid.own(task.id());
    Ok(task)
}

pub fn owned(words: &[&[u8]]) -> Vec<Vec<u8>> {
    words.iter().map(|word| word.to_vec()).collect()
}

/// The command's status. If it could not start, says "NAME: subject: cause" and gives 126 or 127.
pub fn status_of(context: &mut Context, outcome: Result<Status>, subject: impl Display) -> Result<Status> {
    outcome.or_else(|error| {
        let cause = error.errno()?;
        context.warn(format_args!("{subject}: {cause}"));
        Ok(if cause == Errno::NotFound { 127 } else { 126 })
    })
}
