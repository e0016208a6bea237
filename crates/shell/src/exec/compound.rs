//! Groups, conditionals and loops.

use std::ops::ControlFlow;

use tenantbox_command::Status;
use tenantbox_pattern::GlobOptions;

use super::traps::DEBUG;
use crate::flow::{Flow, Unwind};
use crate::name::{is_identifier, known};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{Arithmetic, ArmEnding, CaseArm, Command, CommandKind, Iteration, List, Word};
use crate::syntax::print;
use crate::text::{decimal, parse_integer};
use crate::variables::{Attributes, Value};

impl Shell {
    pub(super) fn run_compound(&mut self, command: &Command) -> Flow<Status> {
        match &command.kind {
            CommandKind::Simple(simple) => self.run_simple(simple, &[]),
            CommandKind::Group(list) => self.run_list(list),
            CommandKind::Subshell(list) => {
                let mut child = self.fork();
                child.loop_depth = 0;
                Ok(child.run_to_exit(|shell| shell.run_list(list))?)
            }
            CommandKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    if self.testing(|shell| shell.run_list(condition))? == 0 {
                        return self.run_list(body);
                    }
                }
                otherwise.as_ref().map_or(Ok(0), |body| self.run_list(body))
            }
            CommandKind::While { until, condition, body } => {
                self.run_loop(body, |shell| Ok((shell.testing(|shell| shell.run_list(condition))? == 0) != *until))
            }
            CommandKind::For(iteration) | CommandKind::Select(iteration)
                if !is_identifier(iteration.variable.as_bytes()) =>
            {
                self.invalid_identifier(iteration.variable.as_bytes());
                Ok(1)
            }
            CommandKind::For(iteration)
                if self
                    .variables
                    .get(&iteration.variable)
                    .is_some_and(|variable| variable.has(Attributes::READONLY)) =>
            {
                self.report(format_args!("{}: readonly variable", iteration.variable));
                Ok(1)
            }
            CommandKind::For(iteration) => self.run_for(command, iteration),
            CommandKind::Select(iteration) => self.run_select(iteration),
            CommandKind::CountingFor { clauses, body } => self.run_counting_for(clauses, body, command.line),
            CommandKind::Case { subject, arms } => {
                self.trace(|| print::head(command))?;
                self.run_case(subject, arms)
            }
            CommandKind::Arithmetic(expression) => {
                self.run_arithmetic(expression).map(|value| Status::from(value.unwrap_or(0) == 0))
            }
            CommandKind::Condition(condition) => self.run_condition(condition),
            CommandKind::Function(function) => self.define(function),
            CommandKind::Coprocess { name, body } => self.start_coprocess(name, body),
        }
    }

    /// Runs `body` for as long as `advance` says that there is another round.
    #[inline]
    fn run_loop(&mut self, body: &List, mut advance: impl FnMut(&mut Self) -> Flow<bool>) -> Flow<Status> {
        self.loop_depth += 1;
        let mut status = 0;
        let outcome = loop {
            // After `set -n` the body runs no command, which would poll.
            let round = self
                .budget
                .poll()
                .map_err(Unwind::from)
                .and_then(|()| advance(self))
                .and_then(|goes_on| goes_on.then(|| self.run_list(body)).transpose());
            match after_round(round, &mut status) {
                ControlFlow::Continue(()) => {}
                ControlFlow::Break(outcome) => break outcome,
            }
        };
        self.loop_depth -= 1;
        outcome.map(|()| status)
    }

    fn items(&mut self, iteration: &Iteration) -> Flow<Vec<Vec<u8>>> {
        match &iteration.words {
            Some(words) => self.expand_words(words),
            None => Ok(self.positional.iter().cloned().collect()),
        }
    }

    fn run_for(&mut self, command: &Command, iteration: &Iteration) -> Flow<Status> {
        let mut items = self.items(iteration)?.into_iter();
        let name = &iteration.variable;
        self.run_loop(&iteration.body, |shell| {
            let Some(item) = items.next() else { return Ok(false) };
            shell.line = command.line;
            shell.trace(|| print::head(command))?;
            shell.run_trap(DEBUG)?;
            // Here a nameref is pointed at each item in turn, not assigned through.
            match shell.variables.get(name) {
                Some(variable) if variable.has(Attributes::NAMEREF) => shell.variables.force(name, Value::Scalar(item)),
                _ => shell.set(name, &item)?,
            }
            Ok(true)
        })
    }

    fn run_counting_for(&mut self, [start, condition, step]: &[Arithmetic; 3], body: &List, line: u32) -> Flow<Status> {
        let is_endless = condition.source.trim_ascii().is_empty();
        let mut clause = start;
        let mut has_failed = false;
        let status = self.run_loop(body, |shell| {
            shell.line = line;
            let mut evaluate = |expression| shell.run_trap(DEBUG).and_then(|()| shell.run_arithmetic(expression));
            let value = match evaluate(std::mem::replace(&mut clause, step))? {
                Some(_) => evaluate(condition)?,
                None => None,
            };
            has_failed = value.is_none();
            Ok(value.is_some_and(|value| value != 0 || is_endless))
        })?;
        Ok(if has_failed { 1 } else { status })
    }

    /// `None` if the expression is wrong, which has been reported.
    #[inline]
    fn run_arithmetic(&mut self, expression: &Arithmetic) -> Flow<Option<i64>> {
        let outer = self.builtin_name.replace("((");
        let value =
            if self.options.has(Flag::XTRACE) { self.evaluate_traced(expression) } else { self.evaluate(expression) };
        self.builtin_name = outer;
        if value == Err(Unwind::Failed) { Ok(None) } else { value.map(Some) }
    }

    fn evaluate_traced(&mut self, expression: &Arithmetic) -> Flow<i64> {
        let text = self.expand_around_subscripts(&expression.parts)?;
        self.trace(|| [b"(( ", &text[..], b" ))"].concat())?;
        self.evaluate_text(&text)
    }

    fn run_case(&mut self, subject: &Word, arms: &[CaseArm]) -> Flow<Status> {
        let subject = self.expand_text(&subject.parts)?;
        let mut status = 0;
        let mut falls_through = false;
        let mut options = self.glob_options(Some(Flag::NO_CASE_MATCH));
        for arm in arms {
            if falls_through || self.arm_matches(arm, &subject, options)? {
                status = self.run_list(&arm.body)?;
                falls_through = arm.ending == ArmEnding::FallThrough;
                if arm.ending == ArmEnding::Stop {
                    break;
                }
                options = self.glob_options(Some(Flag::NO_CASE_MATCH));
            }
        }
        self.buffers.give_back(subject);
        Ok(status)
    }

    fn arm_matches(&mut self, arm: &CaseArm, subject: &[u8], options: GlobOptions) -> Flow<bool> {
        for (pattern, _) in &arm.patterns {
            if self.fits_pattern(subject, pattern, options)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn run_select(&mut self, iteration: &Iteration) -> Flow<Status> {
        let items = self.items(iteration)?;
        let mut menu = Vec::new();
        for (index, item) in items.iter().enumerate() {
            self.budget.poll()?;
            menu.extend([&decimal(index + 1)[..], b") ", item, b"\n"].concat());
        }
        let (mut shows_menu, mut has_input) = (true, true);
        let status = self.run_loop(&iteration.body, |shell| {
            while !items.is_empty() {
                shell.budget.poll()?;
                shell.print_error(if shows_menu { &menu } else { b"" });
                shell.print_error(shell.variables.text(&known::PS3).unwrap_or(b"#? "));
                has_input = shell.run_builtin_named(b"read", &[])? == 0;
                if !has_input {
                    return shell.print(b"\n").map(|()| false);
                }
                let reply = shell.variables.text(&known::REPLY).unwrap_or_default();
                shows_menu = reply.is_empty();
                if !shows_menu {
                    let chosen = parse_integer(reply)
                        .and_then(|number| items.get(usize::try_from(number).ok()?.checked_sub(1)?));
                    return shell.set(&iteration.variable, chosen.map_or(&[], |item| item)).map(|()| true);
                }
            }
            Ok(false)
        })?;
        Ok(if has_input { status } else { 1 })
    }
}

/// `round` is `None` when the loop has run out.
#[inline]
fn after_round(round: Flow<Option<Status>>, status: &mut Status) -> ControlFlow<Flow<()>> {
    *status = match round {
        Ok(None) => *status,
        Ok(Some(status)) => status,
        Err(_) => 0,
    };
    match round {
        Ok(Some(_)) | Err(Unwind::Continue(1)) => ControlFlow::Continue(()),
        Ok(None) | Err(Unwind::Break(1)) => ControlFlow::Break(Ok(())),
        Err(Unwind::Break(levels)) => ControlFlow::Break(Err(Unwind::Break(levels - 1))),
        Err(Unwind::Continue(levels)) => ControlFlow::Break(Err(Unwind::Continue(levels - 1))),
        Err(other) => ControlFlow::Break(Err(other)),
    }
}
