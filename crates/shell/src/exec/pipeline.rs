//! Pipelines of several stages, and `time`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tenantbox_command::budget::Task;
use tenantbox_command::{Budget, Status, Stream};

use crate::flow::Flow;
use crate::name::known;
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{Command, CommandKind, Timing};

impl Shell {
    /// Each stage but the last gets a task. The last runs inline.
    pub(super) fn run_connected(&mut self, stages: &[Arc<Command>]) -> Flow<Status> {
        let mut tasks = Vec::with_capacity(stages.len());
        let last = self.run_and_start(stages, &mut tasks);
        self.pipe_statuses.clear();
        for task in tasks {
            self.pipe_statuses.push(task.join()?);
        }
        let last = last?;
        self.pipe_statuses.push(last);
        let last_failure = self.pipe_statuses.iter().rfind(|&&status| status != 0);
        Ok(last_failure.copied().filter(|_| self.options.has(Flag::PIPE_FAIL)).unwrap_or(last))
    }

    fn run_and_start(&mut self, stages: &[Arc<Command>], tasks: &mut Vec<Task<Status>>) -> Flow<Status> {
        let Some((last, earlier)) = stages.split_last() else { return Ok(0) };
        let mut input = None;
        for stage in earlier {
            self.budget.poll()?;
            let (reader, writer) = Stream::pipe(&self.budget);
            let mut child = self.fork_stage(stage, input.replace(reader))?;
            child.process.descriptors.set(1, Some(writer));
            let stage = stage.clone();
            tasks.push(self.start_task(child, move |shell| shell.run_command(&stage))?);
        }
        // Writers go first, as they nearly always do in bash: `echo x | true` must not end in a broken pipe.
        self.budget.yield_now()?;
        if !self.options.has(Flag::LAST_PIPE) {
            return Ok(self.fork_stage(last, input)?.run_to_exit(|shell| shell.run_command(last))?);
        }
        self.announce(last)?;
        let stdin = self.process.descriptors.set(0, input);
        let outcome = self.run_command(last);
        self.process.descriptors.set(0, stdin);
        outcome
    }

    fn fork_stage(&mut self, stage: &Arc<Command>, input: Option<Stream>) -> Flow<Self> {
        if matches!(stage.kind, CommandKind::Simple(_)) {
            self.announce(stage)?;
        }
        let mut child = self.fork();
        if input.is_some() {
            child.process.descriptors.set(0, input);
            child.has_redirected_stdin = true;
        }
        Ok(child)
    }

    pub(super) fn timed(&mut self, timing: Timing, run: impl FnOnce(&mut Self) -> Flow<Status>) -> Flow<Status> {
        let started = Instant::now();
        let outcome = run(self);
        let format = match timing {
            Timing::Posix => b"real %2R\nuser %2U\nsys %2S",
            Timing::Bash => self.variables.text(&known::TIMEFORMAT).unwrap_or(b"\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"),
        };
        if !format.is_empty() {
            self.print_error(&time_report(format, started.elapsed(), &self.budget)?);
        }
        outcome
    }
}

/// Processor time is not measured, and shows as zero.
fn time_report(mut format: &[u8], real: Duration, budget: &Budget) -> Flow<Vec<u8>> {
    let mut report = Vec::new();
    while let Some(byte) = format.split_off_first() {
        budget.poll()?;
        if *byte != b'%' {
            report.push(*byte);
            continue;
        }
        let mut take = |is_wanted: fn(&u8) -> bool| {
            format.first().filter(|byte| is_wanted(byte)).and_then(|_| format.split_off_first())
        };
        let places = take(u8::is_ascii_digit).map_or(3, |digit| usize::from(digit - b'0').min(3));
        let is_long = take(|byte| *byte == b'l').is_some();
        let time = match take(|byte| b"RUSP%".contains(byte)) {
            Some(b'R') => real,
            Some(b'U' | b'S') => Duration::ZERO,
            other => {
                report.extend(if other == Some(&b'P') { &b"0.00"[..] } else { b"%" });
                continue;
            }
        };
        let seconds = time.as_secs();
        let whole = if is_long { format!("{}m{}", seconds / 60, seconds % 60) } else { seconds.to_string() };
        let fraction = format!(".{:03}", time.subsec_millis());
        report.extend(
            [whole.as_str(), &fraction[..places + usize::from(places > 0)], if is_long { "s" } else { "" }]
                .concat()
                .bytes(),
        );
    }
    report.push(b'\n');
    Ok(report)
}
