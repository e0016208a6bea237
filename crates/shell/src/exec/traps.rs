//! Traps: keeping them, and running them.

use std::collections::BTreeMap;
use std::rc::Rc;

use tenantbox_command::{Pid, Status, Stop, signal};

use super::Text;
use crate::flow::{Flow, Unwind};
use crate::options::{Flag, Options};
use crate::shell::Shell;

/// What can be trapped: these, and the signals by their numbers.
pub(super) const EXIT: u8 = 0;
pub(super) const DEBUG: u8 = 65;
pub(super) const ERR: u8 = 66;
pub(super) const RETURN: u8 = 67;
const PSEUDO_SIGNALS: [(u8, &str); 4] = [(EXIT, "EXIT"), (DEBUG, "DEBUG"), (ERR, "ERR"), (RETURN, "RETURN")];

pub(crate) fn parse_condition(text: &[u8]) -> Option<u8> {
    let pseudo = PSEUDO_SIGNALS.into_iter().find(|(_, name)| name.as_bytes().eq_ignore_ascii_case(text));
    pseudo.map(|(condition, _)| condition).or_else(|| signal::parse(text))
}

pub(crate) fn condition_name(condition: u8) -> String {
    let pseudo = PSEUDO_SIGNALS.into_iter().find(|(known, _)| *known == condition);
    pseudo.map_or_else(|| format!("SIG{}", signal::name(condition).unwrap_or_default()), |(_, name)| name.into())
}

#[derive(Clone)]
pub(super) struct Trap {
    /// Empty to ignore the signal.
    command: Rc<[u8]>,
    /// A subshell still lists its parent's traps, until it sets one of its own.
    is_active: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Traps {
    all: BTreeMap<u8, Trap>,
    /// A bit for each trap that is running, and so must not start again.
    running: u128,
    /// What `$?` was when the running trap started.
    pub status_before: Option<Status>,
}

impl Traps {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn is_running_any(&self) -> bool {
        self.running != 0
    }

    pub(crate) fn command(&self, condition: u8) -> Option<&Rc<[u8]>> {
        self.all.get(&condition).filter(|trap| trap.is_active).map(|trap| &trap.command)
    }

    pub(crate) fn listed(&self) -> impl Iterator<Item = (u8, &[u8])> {
        self.all.iter().map(|(condition, trap)| (*condition, &*trap.command))
    }

    /// `None` brings back the default.
    pub(crate) fn set(&mut self, condition: u8, command: Option<&[u8]>, pid: &Pid) {
        self.all.retain(|known, trap| trap.is_active && *known != condition);
        self.all.extend(command.map(|command| (condition, Trap { command: command.into(), is_active: true })));
        if signal::name(condition).is_some() {
            pid.set_handled(condition, command.is_some());
        }
    }

    pub(crate) fn enter_subshell(&mut self, options: Options, pid: &Pid) {
        self.status_before = None;
        self.running &= !(1 << EXIT);
        for (&condition, trap) in &mut self.all {
            let is_ignored_signal = trap.command.is_empty() && signal::name(condition).is_some();
            trap.is_active &= is_ignored_signal || is_inherited(condition, options);
            if is_ignored_signal {
                pid.set_handled(condition, true);
            }
        }
    }

    /// Takes out the traps that a function or a sourced file does not inherit.
    pub(super) fn suspend(&mut self, conditions: &[u8], options: Options) -> Vec<(u8, Trap)> {
        if self.is_empty() {
            return Vec::new();
        }
        let suspended = conditions.iter().filter(|&&condition| !is_inherited(condition, options));
        suspended.filter_map(|condition| self.all.remove_entry(condition)).collect()
    }

    /// A trap that was set in the meantime stays.
    pub(super) fn resume(&mut self, suspended: Vec<(u8, Trap)>) {
        for (condition, trap) in suspended {
            self.all.entry(condition).or_insert(trap);
        }
    }
}

fn is_inherited(condition: u8, options: Options) -> bool {
    match condition {
        ERR => options.has(Flag::ERR_TRACE),
        DEBUG | RETURN => options.has(Flag::FUNC_TRACE),
        _ => false,
    }
}

impl Shell {
    #[inline]
    pub(super) fn run_trap(&mut self, condition: u8) -> Flow<()> {
        match self.traps.command(condition) {
            Some(command) if self.traps.running & (1 << condition) == 0 => {
                self.run_trap_command(condition, &command.clone())
            }
            _ => Ok(()),
        }
    }

    /// A trap leaves `$?` and its like as it found them.
    fn run_trap_command(&mut self, condition: u8, command: &[u8]) -> Flow<()> {
        let saved = (self.status, self.pipe_statuses.clone(), self.last_argument.clone(), self.line);
        let status_before = self.traps.status_before.replace(self.status);
        self.traps.running |= 1 << condition;
        if !matches!(condition, DEBUG | ERR | RETURN) {
            self.line = 1;
        }
        self.trace_depth += usize::from(condition != EXIT);
        let outcome = self.run_text(command, Text::Trap);
        self.trace_depth -= usize::from(condition != EXIT);
        self.traps.running &= !(1 << condition);
        self.traps.status_before = status_before;
        (self.status, self.pipe_statuses, self.last_argument, self.line) = saved;
        outcome.map(drop)
    }

    /// `timeout` kills a whole task. A script that is the whole of that task, and traps the signal, lives on.
    #[cold]
    pub(super) fn catch_signal(&mut self, unwind: Unwind) -> Flow<Status> {
        let Unwind::Stopped(Stop::Killed(signal)) = unwind else { return Err(unwind) };
        if signal == signal::KILL
            || self.traps.command(signal).is_none()
            || !self.process.system.pids.is_outermost(&self.pid)
        {
            return Err(unwind);
        }
        self.budget.survive_signal();
        self.status = 128 + signal;
        self.run_trap(signal).map(|()| self.status)
    }

    /// Signals take effect between commands.
    #[inline]
    pub(crate) fn run_pending_traps(&mut self) -> Flow<()> {
        while let Some(signal) = self.pid.take_pending() {
            if self.traps.command(signal).is_none() || signal == signal::KILL {
                return Err(Unwind::Exit(128 + signal));
            }
            self.run_trap(signal)?;
        }
        Ok(())
    }
}
