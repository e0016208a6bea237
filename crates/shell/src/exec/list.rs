//! Lists, single commands, and what follows from a failure.

use std::sync::Arc;

use tenantbox_command::Status;

use super::traps::{DEBUG, ERR};
use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{AndOr, Command, CommandKind, Connector, List, Pipeline, Statement};

impl Shell {
    pub(crate) fn run_list(&mut self, list: &List) -> Flow<Status> {
        let mut status = 0;
        for statement in &list.0 {
            status = match statement {
                _ if self.options.has(Flag::NO_EXEC) => 0,
                Statement::Foreground(and_or) => self.run_and_or(and_or)?,
                Statement::Background(and_or) => self.start_job(and_or)?,
            };
        }
        Ok(status)
    }

    #[inline]
    pub(super) fn run_and_or(&mut self, and_or: &AndOr) -> Flow<Status> {
        let Some(((last_connector, last), middle)) = and_or.rest.split_last() else {
            return self.run_pipeline(&and_or.first);
        };
        let goes_on = |connector: Connector, status: Status| (connector == Connector::And) == (status == 0);
        let status = self.testing(|shell| {
            middle.iter().try_fold(shell.run_pipeline(&and_or.first)?, |status, (connector, pipeline)| {
                if goes_on(*connector, status) { shell.run_pipeline(pipeline) } else { Ok(status) }
            })
        })?;
        if goes_on(*last_connector, status) { self.run_pipeline(last) } else { Ok(status) }
    }

    /// Runs something whose status the script looks at, so that its failure is no accident.
    #[inline]
    pub(crate) fn testing<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_tested, true);
        let outcome = run(self);
        self.is_tested = outer;
        outcome
    }

    #[inline]
    fn run_pipeline(&mut self, pipeline: &Pipeline) -> Flow<Status> {
        let outcome = match pipeline {
            Pipeline { timing: None, negated: false, stages } => self.run_stages(stages),
            Pipeline { timing: None, .. } => self.run_negatable(pipeline),
            Pipeline { timing: Some(timing), .. } => self.timed(*timing, |shell| shell.run_negatable(pipeline)),
        };
        self.status = outcome.or_else(|unwind| self.catch_signal(unwind))?;
        self.run_pending_traps()?;
        Ok(self.status)
    }

    fn run_negatable(&mut self, pipeline: &Pipeline) -> Flow<Status> {
        if !pipeline.negated {
            return self.run_stages(&pipeline.stages);
        }
        // As in bash, `!` shields the commands within only from a `set -e` that is already on.
        let run = |shell: &mut Self| shell.run_unchecked(&pipeline.stages);
        let status = if self.options.has(Flag::ERR_EXIT) { self.testing(run) } else { run(self) }?;
        Ok(Status::from(status == 0))
    }

    #[inline]
    fn run_stages(&mut self, stages: &[Arc<Command>]) -> Flow<Status> {
        let status = self.run_unchecked(stages)?;
        match stages {
            [.., last] if status != 0 && (stages.len() > 1 || last.kind.has_own_status()) => {
                self.check(status, last.line)
            }
            _ => Ok(status),
        }
    }

    #[inline]
    fn run_unchecked(&mut self, stages: &[Arc<Command>]) -> Flow<Status> {
        match stages {
            [command] => self.announce(command).and_then(|()| self.run_command(command)),
            _ => self.run_connected(stages),
        }
    }

    /// Makes it `$BASH_COMMAND`, and runs the DEBUG trap.
    #[inline]
    pub(super) fn announce(&mut self, command: &Arc<Command>) -> Flow<()> {
        use CommandKind::{Arithmetic, Case, Condition, For, Simple, Subshell};
        if !matches!(command.kind, Simple(_) | Arithmetic(_) | Condition(_) | Case { .. } | For(_) | Subshell(_)) {
            return Ok(());
        }
        self.line = command.line;
        if !self.traps.is_running_any() {
            self.current_command = Some(command.clone());
        }
        if matches!(command.kind, For(_) | Subshell(_)) { Ok(()) } else { self.run_trap(DEBUG) }
    }

    pub(super) fn run_command(&mut self, command: &Command) -> Flow<Status> {
        self.budget.poll()?;
        self.line = command.line;
        let substitutions = self.substitutions.len();
        let outcome = match &command.kind {
            CommandKind::Simple(simple) => self.run_simple(simple, &command.redirects),
            _ => self.deeper(|shell| shell.run_redirected(command)),
        };
        self.close_substitutions(substitutions)?;
        outcome.map(|status| if command.kind.has_own_status() { self.conclude(status) } else { status })
    }

    fn run_redirected(&mut self, command: &Command) -> Flow<Status> {
        match self.with_redirects(&command.redirects, |shell| shell.run_compound(command))? {
            Some(status) => Ok(status),
            None if command.kind.has_own_status() => Ok(1),
            None => {
                self.conclude(1);
                self.check(1, command.line)
            }
        }
    }

    /// Records the status of a command that was no pipeline.
    #[inline]
    pub(super) fn conclude(&mut self, status: Status) -> Status {
        self.status = status;
        self.pipe_statuses.clear();
        self.pipe_statuses.push(status);
        status
    }

    /// The ERR trap and `set -e`.
    #[inline]
    fn check(&mut self, status: Status, line: u32) -> Flow<Status> {
        if status != 0 && !self.is_tested {
            (self.status, self.line) = (status, line);
            self.run_trap(ERR)?;
            if self.options.has(Flag::ERR_EXIT) {
                return Err(Unwind::Exit(status));
            }
        }
        Ok(status)
    }

    pub(crate) fn failure_is_fatal(&self) -> bool {
        (self.options.has(Flag::ERR_EXIT) && !self.is_tested) || self.options.has(Flag::POSIX)
    }
}

impl CommandKind {
    /// The others only pass on the status of a command within them, which has had its consequences already.
    fn has_own_status(&self) -> bool {
        matches!(self, Self::Simple(_) | Self::Subshell(_) | Self::Arithmetic(_) | Self::Condition(_))
    }
}
