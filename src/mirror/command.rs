//! Runs one script between a push and a report, and stops it if it must.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use bstr::ByteSlice;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tenantbox_command::Env;
use tenantbox_fs::Errno;
use tenantbox_machine::Input;
use tokio_util::sync::CancellationToken;

use super::History;
use super::link::{Break, DRAINED, EXITED, Link};
use super::mark::Mark;
use super::order::Order;
use super::push::PIECE_BYTES;
use super::visit::{Failure, Result, Visit, expect, new_nonce, next_mark};
use crate::error::Error;

/// The exit code after SIGKILL, which is also how the kernel ends what takes too much memory.
pub const KILLED: u8 = 137;
const MOST_CARRIED_BYTES: usize = 8 << 20;
/// For the last words of a script that has been killed.
const LAST_WORDS: Duration = Duration::from_secs(3);
/// How long a call waits for the output of jobs that its script has left running.
const LINGERING: Duration = Duration::from_secs(1);
/// A machine that cannot kill a script in this time is replaced.
const LONGEST_STOP: Duration = Duration::from_secs(30);

pub type Sink = Rc<dyn Fn(&[u8])>;

pub struct Command {
    /// Sets the variables, and puts the script in `tenantbox_script`.
    pub job: Vec<u8>,
    /// As the machine names it.
    pub cwd: Vec<u8>,
    /// If not, a directory that is gone gives way to the workspace.
    pub needs_cwd: bool,
    pub stdin: Stdin,
    pub timeout: Duration,
    pub stdout: Sink,
    pub stderr: Sink,
}

pub enum Stdin {
    Bytes(Bytes),
    /// `None` once it has been asked for anything.
    Stream(Option<Input>),
}

impl Stdin {
    fn take(&mut self) -> Input {
        match self {
            Self::Stream(input) => input.take().unwrap_or_else(|| stream::empty().boxed()),
            Self::Bytes(bytes) => {
                let (bytes, starts) = (bytes.clone(), (0..bytes.len()).step_by(PIECE_BYTES));
                stream::iter(starts.map(move |start| bytes.slice(start..bytes.len().min(start + PIECE_BYTES)))).boxed()
            }
        }
    }
}

/// What a script leaves for the next.
pub struct Carried {
    pub cwd: Vec<u8>,
    pub variables: Env,
}

/// How a script has ended.
#[derive(Default)]
pub struct Ending {
    /// If not, the link broke off before it could say, so the script may have run all the same.
    pub has_started: bool,
    /// `None` if it was cut off.
    pub exit_code: Option<u8>,
    /// Whether the kernel killed something for memory, where the machine can tell.
    pub was_out_of_memory: Option<bool>,
    pub carried: Option<Carried>,
    pub cut_off_by: Option<Break>,
    /// The machine's changes could not be had, and the script may still be running.
    pub failure: Option<Failure>,
}

/// An order with a command in it.
struct Run {
    link: Link,
    nonce: String,
    /// The process that leads it, once the command has started.
    leader: Option<u32>,
}

impl Visit<'_> {
    /// What the machine's image gives every process. Empty until it has been asked.
    pub fn own_variables(&self) -> Env {
        self.mirror.setup.as_ref().map(|setup| setup.variables.clone()).unwrap_or_default()
    }

    /// It fails only if the command has not started.
    pub fn run(&mut self, command: &mut Command) -> Result<Ending> {
        let (mut run, cut_off_by) = self.with_library(|visit| visit.start(command))?;
        let mut ending = Ending { cut_off_by, ..Ending::default() };
        if ending.cut_off_by.is_none() {
            match self.follow(&mut run, command, &mut ending) {
                Ok(()) => {
                    run.link.release();
                    return Ok(ending);
                }
                Err(Failure::Link(cause)) if ending.exit_code.is_none() => ending.cut_off_by = Some(cause),
                Err(_) => {}
            }
        }
        let unabortable = CancellationToken::new();
        let Self { machine, choice, store, runtime, .. } = *self;
        let mut visit =
            Visit { machine, mirror: self.mirror, choice, store, remarks: self.remarks, runtime, abort: &unabortable };
        ending.failure = match ending.exit_code {
            Some(_) => visit.refresh(),
            None => visit.with_library(|visit| visit.stop(&mut run, command)),
        }
        .err();
        Ok(ending)
    }

    /// With a [`Break`] if it is not known whether the command has started.
    fn start(&mut self, command: &mut Command) -> Result<(Run, Option<Break>)> {
        let has_stdin = !matches!(&command.stdin, Stdin::Bytes(bytes) if bytes.is_empty());
        let mut delivery = self.plan_delivery()?;
        if has_stdin && delivery.push.has_archive() {
            self.deliver(delivery)?;
            delivery = self.nothing_to_deliver();
        }
        let mut order = self.order_delivery(&delivery);
        order.call(if command.needs_cwd { "enter" } else { "resume" }, &[&command.cwd]).call("run", &[&command.job]);
        self.order_report(&mut order);

        let nonce = new_nonce()?;
        let mut link = self.give(&nonce, &order)?;
        self.mirror.is_quiet = false;
        if delivery.push.has_archive() {
            delivery.push.send(self.store, &mut link, &nonce)?;
        }
        // A stream cannot be read twice, so it is left alone for as long as another machine may have to be tried.
        if !matches!(command.stdin, Stdin::Stream(_)) {
            link.feed(command.stdin.take());
        } else if !self.choice.kind.capabilities.streams_input {
            link.feed(command.stdin.take());
            link.allow(command.timeout);
        }
        match next_mark(&mut link) {
            Ok(mark) if mark.name() == "started" => {
                self.settle(delivery);
                Ok((Run { link, nonce, leader: mark.word(1).parse().ok().filter(|&id| id > 1) }, None))
            }
            Ok(mark) if mark.name() == "unentered" => {
                self.settle(delivery);
                Err(Error::file(&[b"cwd ", &command.cwd[..]].concat(), Errno::NotFound).into())
            }
            Ok(_) => Err(Break::Garbled.into()),
            Err(Failure::Link(cause @ (Break::Aborted | Break::Late | Break::Broken(_) | Break::Garbled))) => {
                Ok((Run { link, nonce, leader: None }, Some(cause)))
            }
            Err(failure) => Err(failure),
        }
    }

    fn follow(&mut self, run: &mut Run, command: &mut Command, ending: &mut Ending) -> Result<()> {
        let (link, stderr) = (&mut run.link, command.stderr.clone());
        ending.has_started = true;
        link.listen(Box::new(move |bytes| stderr(bytes)));
        link.feed(command.stdin.take());
        link.allow(command.timeout);
        let exited = link.pour(&*command.stdout)?;
        self.read_exit(&exited, ending)?;
        self.drain(link, command)?;
        let (carried, first) = link.collect(MOST_CARRIED_BYTES)?;
        ending.carried = Carried::read(&carried);
        self.take_report(link, first, false)
    }

    /// Takes the last output of a script that has exited. Jobs that still hold it open run on, unheard.
    fn drain(&self, link: &mut Link, command: &Command) -> Result<()> {
        link.be_patient();
        link.hear_stderr_until(EXITED);
        link.allow(LINGERING);
        let mut end = link.pour(&*command.stdout);
        if matches!(end, Err(Break::Late)) {
            self.end_relays()?;
            link.allow(LONGEST_STOP);
            end = link.pour(&*command.stdout);
        }
        if end?.name() != "drained" {
            return Err(Break::Garbled.into());
        }
        link.be_patient();
        link.hear_stderr_until(DRAINED);
        Ok(())
    }

    /// It is no order, since the one that runs is still to make its report.
    fn end_relays(&self) -> Result<()> {
        let script = r#"while read -r id; do kill -s KILL "$id"; done <"$state/relays"; mark end"#;
        let mut link = self.open(&new_nonce()?, script);
        link.be_patient();
        link.end_input();
        expect(&mut link, "end")?;
        link.release();
        Ok(())
    }

    fn read_exit(&mut self, mark: &Mark, ending: &mut Ending) -> Result<()> {
        ending.exit_code = Some(mark.word(1).parse().ok().filter(|_| mark.name() == "exited").ok_or(Break::Garbled)?);
        if ending.exit_code == Some(KILLED)
            && let Some(count) = self.machine.oom_kills().or(mark.word(2).parse().ok())
        {
            ending.was_out_of_memory = Some(count > std::mem::replace(&mut self.mirror.oom_kills, count));
        }
        Ok(())
    }

    /// Kills the command, and takes in what it had changed.
    fn stop(&mut self, run: &mut Run, command: &Command) -> Result<()> {
        let mut order = Order::default();
        order.call(&format!("stop {} {}", run.nonce, run.leader.map(|id| id.to_string()).unwrap_or_default()), &[]);
        // Without the mark of a start, the push may be half done, and that half is not the script's work.
        if run.leader.is_some() {
            self.order_report(&mut order);
        }
        let mut link = self.give(&new_nonce()?, &order)?;
        link.end_input();
        link.allow(LONGEST_STOP);
        expect(&mut link, "stopped")?;
        if run.leader.is_some() {
            run.link.be_patient();
            run.link.allow(LAST_WORDS);
            _ = run.link.pour(&*command.stdout);
            link.be_patient();
            let first = next_mark(&mut link)?;
            self.take_report(&mut link, first, false)?;
        } else {
            self.mirror.history = History::Known;
        }
        link.release();
        Ok(())
    }
}

impl Carried {
    fn read(text: &[u8]) -> Option<Self> {
        let (cwd, variables) = text.split_once_str("\n\0")?;
        let is_whole = variables == b"\0" || variables.ends_with(b"\0\0");
        (is_whole && cwd.starts_with(b"/")).then(|| Self { cwd: cwd.into(), variables: read_variables(variables) })
    }
}

/// As `env -0` prints them.
pub fn read_variables(text: &[u8]) -> Env {
    let mut names = HashSet::new();
    let pairs = text.split_str("\0").filter_map(|pair| pair.split_once_str("="));
    pairs.filter(|(name, _)| names.insert(*name)).map(|(name, value)| (name.into(), value.into())).collect()
}
