//! Background jobs.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use tenantbox_command::budget::Task;
use tenantbox_command::{Errno, Status, Stream};

use crate::flow::{Flow, Unwind};
use crate::name::Name;
use crate::shell::Shell;
use crate::syntax::ast::{AndOr, Command, CommandKind};
use crate::text::decimal;
use crate::variables::Value;

/// Finished jobs that nobody has waited for are forgotten past this, as bash forgets them past `CHILD_MAX`.
const MOST_REMEMBERED: usize = 4096;
/// A loop that starts jobs lets them run this often, so that short ones do not pile up.
const STARTS_PER_TURN: usize = 32;

#[derive(Clone)]
pub(crate) struct Job {
    /// The `1` of `%1`. A process substitution or a disowned job has none.
    pub number: Option<usize>,
    pub pid: u32,
    pub command: Option<Arc<AndOr>>,
    outcome: Rc<Cell<Option<Status>>>,
}

impl Job {
    /// `None` while it runs.
    pub(crate) fn status(&self) -> Option<Status> {
        self.outcome.get()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Jobs {
    all: Rc<Vec<Job>>,
    /// A subshell can list its parent's jobs, as in `kill $(jobs -p)`, but cannot wait for them.
    are_inherited: bool,
}

impl Jobs {
    pub(crate) fn enter_subshell(&mut self) {
        self.are_inherited = true;
    }

    /// Those with a number, oldest first.
    pub(crate) fn listed(&self) -> impl DoubleEndedIterator<Item = &Job> {
        self.all.iter().filter(|job| job.number.is_some())
    }

    pub(crate) fn children(&self) -> &[Job] {
        if self.are_inherited { &[] } else { &self.all }
    }

    /// Takes it off the list. `wait` still knows it by its pid.
    pub(crate) fn unlist(&mut self, pid: u32) {
        Rc::make_mut(&mut self.all).iter_mut().filter(|job| job.pid == pid).for_each(|job| job.number = None);
    }

    pub(crate) fn forget_finished(&mut self) {
        Rc::make_mut(&mut self.all).retain(|job| job.status().is_none());
    }

    fn add(&mut self, pid: u32, command: Option<Arc<AndOr>>, outcome: Rc<Cell<Option<Status>>>) {
        if std::mem::take(&mut self.are_inherited) {
            self.all = Rc::default();
        }
        let number = command.as_ref().map(|_| self.listed().next_back().and_then(|job| job.number).unwrap_or(0) + 1);
        let all = Rc::make_mut(&mut self.all);
        if all.len() >= MOST_REMEMBERED {
            all.extract_if(..MOST_REMEMBERED / 2, |job| job.status().is_some()).for_each(drop);
        }
        all.push(Job { number, pid, command, outcome });
    }
}

impl Shell {
    /// Gives a subshell a task of its own.
    pub(super) fn start_task(
        &self,
        child: Self,
        body: impl FnOnce(&mut Self) -> Flow<Status> + 'static,
    ) -> Flow<Task<Status>> {
        self.start_reporting(child, body, |status| status)
    }

    fn start_reporting<T: 'static>(
        &self,
        child: Self,
        body: impl FnOnce(&mut Self) -> Flow<Status> + 'static,
        report: impl FnOnce(Status) -> T + 'static,
    ) -> Flow<Task<T>> {
        let pid = child.pid.clone();
        let task = self.budget.spawn(move || report(child.run_to_exit(body).unwrap_or_else(|stop| stop.exit_status())));
        let task = task.map_err(|_| {
            self.report(format_args!("fork: {}", Errno::TryAgain));
            Unwind::Exit(254)
        })?;
        pid.own(task.id());
        Ok(task)
    }

    fn start_background(
        &mut self,
        child: Self,
        command: Option<Arc<AndOr>>,
        body: impl FnOnce(&mut Self) -> Flow<Status> + 'static,
    ) -> Flow<()> {
        let pid = child.pid.number;
        let outcome = Rc::new(Cell::new(None));
        let slot = outcome.clone();
        self.start_reporting(child, body, move |status| slot.set(Some(status)))?;
        self.jobs.add(pid, command, outcome);
        self.last_background = Some(pid);
        if self.jobs.all.len().is_multiple_of(STARTS_PER_TURN) {
            self.budget.yield_now()?;
        }
        Ok(())
    }

    /// `command &`
    pub(super) fn start_job(&mut self, and_or: &Arc<AndOr>) -> Flow<Status> {
        self.budget.poll()?;
        let is_simple = and_or.sole_command().is_some_and(|command| matches!(command.kind, CommandKind::Simple(_)));
        and_or.first.stages.iter().filter(|_| is_simple).try_for_each(|command| self.announce(command))?;
        let mut child = self.fork();
        child.jobs = Jobs::default();
        child.loop_depth = 0;
        child.execs_directly = is_simple;
        if !self.has_redirected_stdin {
            child.process.descriptors.set(0, Some(Stream::null()));
        }
        let job = and_or.clone();
        self.start_background(child, Some(and_or.clone()), move |shell| match job.sole_command() {
            // The job is the subshell, so that a signal to `$!` meets the traps that it sets.
            Some(Command { kind: CommandKind::Subshell(list), redirects, .. }) => {
                shell.with_redirects(redirects, |shell| shell.run_list(list)).map(|status| status.unwrap_or(1))
            }
            Some(command) => shell.run_command(command),
            None => shell.run_and_or(&job),
        })?;
        self.status = 0;
        Ok(0)
    }

    /// A job that `jobs` does not list.
    pub(crate) fn start_hidden_job(
        &mut self,
        mut child: Self,
        body: impl FnOnce(&mut Self) -> Flow<Status> + 'static,
    ) -> Flow<()> {
        child.jobs = Jobs::default();
        self.start_background(child, None, body)
    }

    pub(super) fn start_coprocess(&mut self, name: &Name, body: &Arc<Command>) -> Flow<Status> {
        let (from_child, child_stdout) = Stream::pipe(&self.budget);
        let (child_stdin, to_child) = Stream::pipe(&self.budget);
        let mut child = self.fork();
        child.process.descriptors.set(0, Some(child_stdin));
        child.process.descriptors.set(1, Some(child_stdout));
        let (pid, body) = (child.pid.number, body.clone());
        self.start_hidden_job(child, move |shell| shell.run_command(&body))?;
        let mut numbers = Vec::new();
        for stream in [from_child, to_child] {
            let number = self.free_descriptor((10..64).rev())?;
            self.process.descriptors.set(number, Some(stream));
            numbers.push(decimal(number));
        }
        self.variables.force(name, Value::list(numbers));
        self.set(&Name::new(&[name.as_bytes(), b"_PID"].concat()), &decimal(pid))?;
        Ok(0)
    }
}
