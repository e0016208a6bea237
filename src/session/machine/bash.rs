//! Runs one script on a machine: the check here, and the rest there.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tenantbox_budget::{self as budget, Budget, Stop};
use tenantbox_command::Env;
use tenantbox_fs::{Call as Changes, Files, path};
use tenantbox_machine::{Condition, Input};
use tenantbox_shell::{Source, State};
use tokio::sync::oneshot;

use super::variables::{Variables, check_names};
use super::{Setback, Trip, at_most_twice};
use crate::error::Result;
use crate::file_methods::is_in_workspace;
use crate::guard::Verdict;
use crate::machines::{Fleet, InUse};
use crate::mirror::{Break, Command, Ending, Failure, KILLED, Stdin};
use crate::session::bash::{Host, Outcome, Task, tenancy};
use crate::session::output::Channel;
use crate::session::state::SessionState;
use crate::session::{Call, notice};

const CHANGES_LOST: &str = "Its changes to files are lost. The next call gets a new sandbox, with /workspace as it was";

pub fn run(call: &Arc<Call>, fleet: &Fleet, session: &mut SessionState, mut task: Task) -> Result<Outcome> {
    // A shell skips them, and the check must see what will run.
    task.script.text.retain(|&byte| byte != 0);
    check_names(&task.script.env)?;
    check_names(&call.home.sandbox.env)?;
    let cwd = task.script.cwd.clone().unwrap_or_else(|| session.shell().cwd().to_vec());
    if let Some(stop) = check(call, session, &task, &cwd) {
        return Ok(stopped(stop, &task));
    }
    let stdin = if task.streams_input {
        Stdin::Stream(Some(streamed_input(task.host.clone())))
    } else {
        Stdin::Bytes(task.script.stdin.take().unwrap_or_default().into())
    };
    let mut command = Command {
        job: Vec::new(),
        cwd: Vec::new(),
        needs_cwd: task.script.cwd.is_some(),
        stdin,
        timeout: task.limits.timeout,
        stdout: task.capture.sink(Channel::Stdout),
        stderr: task.capture.sink(Channel::Stderr),
    };
    let mut trip = Trip::new(call, fleet);
    let mut outcome = match at_most_twice(|| trip.attempt(session, &task, &cwd, &mut command)) {
        Err(_) if task.interrupt.is_aborted() => stopped(Stop::Aborted, &task),
        outcome => outcome?,
    };
    let redactor = &call.home.sandbox.redactor;
    outcome.notices.extend(trip.remarks.into_sentences().map(|sentence| redactor.text(sentence)));
    Ok(outcome)
}

/// The check of the parsed script, which is all that the guard sees of it.
fn check(call: &Arc<Call>, session: &SessionState, task: &Task, cwd: &[u8]) -> Option<Stop> {
    let (checked, stop) = budget::run_for(tenancy(call, session), task.limits, task.interrupt.clone(), {
        let (call, verdict, script, cwd) = (call.clone(), task.verdict.clone(), task.script.text.clone(), cwd.to_vec());
        move |budget: Budget| check_in(&call, &verdict, &budget, &script, &path::normalize(&cwd))
    });
    stop.or(checked.unwrap_or(Some(Stop::Panicked)))
}

fn check_in(call: &Call, verdict: &Verdict, budget: &Budget, script: &[u8], cwd: &[u8]) -> Option<Stop> {
    let (guard, mounts, changes) = (call.guard(verdict, Some(budget)), call.home.mount(), Changes::default());
    let mut files = Files::new(&mounts, &changes, None);
    if files.chdir(cwd).is_err() {
        // Only the machine has it. An empty folder stands in, so that no path is taken to start at /workspace.
        let stand_in = if is_in_workspace(cwd) { path::join(b"/tmp", &cwd[1..]) } else { cwd.to_vec() };
        _ = files.mkdir_all(&stand_in).and_then(|()| files.chdir(&stand_in));
    }
    guard.check_script(&mut Source::from(script), &files, budget).err()
}

fn stopped(stop: Stop, task: &Task) -> Outcome {
    let notices = vec![notice::of_stop(stop, task.limits, task.verdict.get())];
    Outcome { exit_code: stop.exit_status(), stop: Some(stop), notices }
}

/// It asks the host for no more than the machine keeps up with.
fn streamed_input(host: Arc<dyn Host>) -> Input {
    let next = async |host: Arc<dyn Host>| {
        let (sender, piece) = oneshot::channel();
        host.ask_for_input(Box::new(move |piece| _ = sender.send(piece)));
        // An input that has failed must not look as if it had ended.
        let Ok(piece) = piece.await else { return std::future::pending().await };
        (!piece.is_empty()).then(|| (Bytes::from(piece), host))
    };
    stream::unfold(host, next).boxed()
}

impl Trip<'_> {
    fn attempt(
        &mut self,
        session: &mut SessionState,
        task: &Task,
        cwd: &[u8],
        command: &mut Command,
    ) -> std::result::Result<Outcome, Setback> {
        let mut in_use = self.acquire_fit(task).map_err(Setback::Final)?;
        let running = in_use.running();
        let home = [("HOME".to_owned(), running.machine.folders().home.clone())];
        let machines =
            home.iter().chain(&running.variables).map(|(name, value)| (name.clone().into(), value.clone().into()));
        let variables =
            Variables { machines: machines.collect(), sessions: session.shell().exported(), calls: &task.script.env };
        command.job = variables.job(&task.script.text);

        let ran = self.visit(in_use.running(), |visit| {
            command.cwd = visit.inside(cwd);
            let mut ending = visit.run(command)?;
            let carried = ending.carried.take().map(|carried| {
                (visit.outside(&carried.cwd), variables.after(&carried.variables, &visit.own_variables()))
            });
            Ok((ending, carried))
        });
        let (ending, carried) = match ran {
            Ok(ran) => ran,
            Err(failure) => return Err(self.set_back(in_use, failure, command)),
        };
        // With no network, a command that may have started in a machine that is now dead has left no trace.
        // Only a live stream tells of a start ahead of the script. A polled one may lose the mark with the machine.
        if let Ending { has_started: false, cut_off_by: Some(cause @ Break::Broken(_)), failure: Some(_), .. } = &ending
            && self.fleet.choice.kind.capabilities.streams_input
            && self.is_sealed()
            && self.condition(&mut in_use).is_some_and(|condition| condition != Condition::Running)
        {
            return Err(self.set_back(in_use, cause.clone().into(), command));
        }
        let earlier_end = in_use.take_notice();
        let mut outcome = self.explain(in_use, ending, task);
        outcome.notices.splice(0..0, earlier_end);
        if let Some((ended_in, exported)) = carried {
            let cwd = if command.needs_cwd { session.shell().cwd().to_vec() } else { ended_in };
            outcome.notices.extend(self.keep(session, &exported, &cwd));
        }
        Ok(outcome)
    }

    /// Replaces a machine that would not see the command through.
    fn acquire_fit(&mut self, task: &Task) -> Result<InUse> {
        let mut in_use = self.acquire(&task.interrupt)?;
        let Some(cause) = self.cause_to_replace(&mut in_use, task) else { return Ok(in_use) };
        in_use.retire(cause);
        self.acquire(&task.interrupt)
    }

    fn cause_to_replace(&self, in_use: &mut InUse, task: &Task) -> Option<&'static str> {
        let choice = &self.fleet.choice;
        if !in_use.running().mirror.has_been_used() {
            return None;
        }
        if in_use.time_left() < task.limits.timeout.min(choice.spec.lifetime / 10) {
            return Some("was about to reach its lifetime");
        }
        // Where a command's start cannot be told from its machine's death, it is better to ask than to guess after.
        let must_ask = !choice.kind.capabilities.streams_input;
        (must_ask && self.condition(in_use).is_some_and(|condition| condition != Condition::Running))
            .then_some("had ended")
    }

    fn set_back(&self, in_use: InUse, failure: Failure, command: &Command) -> Setback {
        match self.diagnose(in_use, failure) {
            Setback::Replaced(error) if matches!(command.stdin, Stdin::Stream(None)) => Setback::Final(error),
            setback => setback,
        }
    }

    fn keep(&self, session: &mut SessionState, exported: &Env, cwd: &[u8]) -> Option<String> {
        let bytes: usize = exported.iter().map(|(name, value)| name.len() + value.len()).sum();
        let refusal = session.keep(State::new(exported, cwd), bytes.cast_signed()).err()?;
        Some(notice::of_refusal(refusal, &self.call.home.sandbox.limits))
    }

    /// Ends the machine if it is not known what it has, or what runs there.
    fn explain(&self, mut in_use: InUse, ending: Ending, task: &Task) -> Outcome {
        let mut outcome = match &ending.cut_off_by {
            Some(Break::Late) => stopped(Stop::TimedOut, task),
            Some(Break::Aborted) => stopped(Stop::Aborted, task),
            _ => Outcome { exit_code: ending.exit_code.unwrap_or(KILLED), stop: None, notices: Vec::new() },
        };
        let notice = if ending.failure.is_some() {
            let cause = match self.condition(&mut in_use) {
                Some(Condition::OutOfMemory) => {
                    outcome.exit_code = outcome.stop.map_or(KILLED, Stop::exit_status);
                    format!("{}, and was ended", self.out_of_memory())
                }
                Some(Condition::Gone) if in_use.time_left().is_zero() => {
                    "the sandbox reached its lifetime, and ended during this call".into()
                }
                Some(Condition::Gone) => "the sandbox ended during this call".into(),
                Some(Condition::Running) => "the sandbox stopped answering during this call, and was ended".into(),
                None => "the sandbox could no longer be reached during this call".into(),
            };
            in_use.discard();
            // Success would be taken to mean that the files were saved.
            outcome.exit_code = if outcome.exit_code == 0 { KILLED } else { outcome.exit_code };
            Some(format!("{cause}. {CHANGES_LOST}"))
        } else {
            match (&ending.cut_off_by, ending.was_out_of_memory) {
                (Some(Break::Late | Break::Aborted), _) => None,
                (Some(Break::Broken(error)), _) => Some(format!(
                    "the connection to the sandbox broke off, so the script was stopped, and may have run in part: {}",
                    self.call.home.sandbox.redactor.text(error.message.trim_end_matches('.'))
                )),
                (Some(_), _) => Some("the sandbox's shell was killed, by a signal or for lack of memory".into()),
                (None, Some(true)) => Some(self.out_of_memory()),
                (None, None) if outcome.exit_code == KILLED => {
                    Some(format!("killed, perhaps {}", self.out_of_memory()))
                }
                (None, _) => None,
            }
        };
        outcome.notices.extend(notice);
        outcome
    }

    fn out_of_memory(&self) -> String {
        match self.fleet.choice.spec.memory_bytes {
            Some(bytes) => format!("out of memory: the sandbox may use {} MiB", bytes.div_ceil(1 << 20)),
            None => "out of memory: the sandbox used all that it has".into(),
        }
    }
}
