//! Runs a script exactly, and exactly once, over a transport that may mangle text, merge streams or break off.
//!
//! The script is not the command that the cloud runs. That command starts a supervisor, which outlives it and stores the
//! script's output in numbered files, and then prints those files in base64 for a while. If there is more to come, or the
//! connection breaks, another command goes on from the first file that has not arrived. A job starts only one supervisor
//! however often it is asked to, so any of these commands can be sent again. A short script takes one round trip.

mod commands;
mod frames;
mod input;

use std::sync::Arc;

use futures_util::stream::{self, StreamExt};
use tenantbox_machine::{Event, Events, Fault, Input, Result, random_name};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use self::commands::{Commands, Position};
pub use self::frames::{Frame, Frames};
use crate::http::{Backoff, Cause, Chunks, Failure, Outcome};
use crate::machine::Connection;
use crate::shell::Command;

const EVENTS_AHEAD: usize = 4;

pub async fn start(connection: Arc<Connection>, script: &str, input: Input) -> Result<Events> {
    let name = random_name()?;
    let path = format!("{}/jobs/{name}", connection.folders.state);
    let commands = Commands { job: path, limits: connection.shell.limits() };
    let (sender, receiver) = mpsc::channel(EVENTS_AHEAD);
    let mut job = Job { connection, name, commands, position: Position::default(), launch: None, sender };
    let reply = job.launch(script, input).await?;
    let task = AbortOnDropHandle::new(tokio::spawn(job.run(reply)));
    let next =
        |(mut receiver, task): (mpsc::Receiver<_>, _)| async { Some((receiver.recv().await?, (receiver, task))) };
    Ok(stream::unfold((receiver, task), next).boxed())
}

struct Job {
    connection: Arc<Connection>,
    name: String,
    commands: Commands,
    position: Position,
    /// Until the sandbox is known to have had it.
    launch: Option<Command>,
    sender: mpsc::Sender<Result<Event>>,
}

/// How one command ended.
enum Round {
    Exit(i32),
    More,
    Lost,
    /// The request failed, as often as it was tried.
    Refused(Failure),
    BrokeOff(Failure),
}

impl Job {
    /// It fails only if the script has surely not started. Any other failure is in the reply, for `follow` to look into.
    async fn launch(&mut self, script: &str, input: Input) -> Result<Outcome<Chunks>> {
        let connection = &self.connection;
        let input = match input::deliver(&*connection.shell, &self.commands.job, input).await {
            Ok(input) => input,
            Err(failure) => return Err(connection.explain(&failure, "take a command's input").await),
        };
        self.launch = Some(self.commands.launch(script, input, &connection.take_finished()));
        match self.ask().await {
            Err(failure) if failure.was_turned_away() => Err(connection.explain(&failure, "run a command").await),
            reply => Ok(reply),
        }
    }

    async fn ask(&self) -> Outcome<Chunks> {
        match &self.launch {
            Some(launch) => self.connection.shell.run(launch).await,
            None => self.connection.shell.run(&self.commands.follow(self.position)).await,
        }
    }

    async fn run(mut self, reply: Outcome<Chunks>) {
        let exit = self.follow(reply).await.map(Event::Exit);
        self.emit(exit).await;
    }

    async fn follow(&mut self, first: Outcome<Chunks>) -> Result<i32> {
        let (mut first, mut backoff) = (Some(first), Backoff::default());
        loop {
            let reply = match first.take() {
                Some(reply) => reply,
                None => self.ask().await,
            };
            let before = self.position.stdout + self.position.stderr;
            let round = self.round(reply).await;
            if matches!(round, Round::More) || self.position.stdout + self.position.stderr > before {
                backoff = Backoff::default();
            }
            let (may_pass, failure) = match round {
                Round::Exit(code) => return Ok(code),
                Round::More => continue,
                Round::Lost => return Err(self.connection.declare_lost()),
                // A proxy may also say that of a sandbox which it cannot reach for a moment.
                Round::Refused(failure) if failure.is_missing() => (true, failure),
                // To give up on a script that runs is to lose its work, so that gets more tries than one request has.
                Round::Refused(failure) => (self.launch.is_none() && failure.may_pass(), failure),
                Round::BrokeOff(failure) => (true, failure),
            };
            let error = self.connection.explain(&failure, "run a command").await;
            if error.fault == Fault::Gone || !may_pass || !backoff.wait(failure.retry_after).await {
                return Err(error);
            }
        }
    }

    async fn round(&mut self, reply: Outcome<Chunks>) -> Round {
        let mut frames = match reply {
            Ok(output) => Frames::of(output),
            Err(failure) => return Round::Refused(failure),
        };
        let round = loop {
            let frame = match frames.next().await {
                Ok(frame) => frame,
                Err(words) => return Round::BrokeOff(self.connection.api().failure(Cause::Broken, &words)),
            };
            self.launch = None;
            match frame {
                Frame::Stdout(number, bytes) if number == self.position.stdout => {
                    self.position.stdout += 1;
                    self.emit(Ok(Event::Stdout(bytes))).await;
                }
                Frame::Stderr(number, bytes) if number == self.position.stderr => {
                    self.position.stderr += 1;
                    self.emit(Ok(Event::Stderr(bytes))).await;
                }
                Frame::Exit(code, sent) if sent == self.position.stdout + self.position.stderr => {
                    break Round::Exit(code);
                }
                Frame::More => break Round::More,
                Frame::Lost => break Round::Lost,
                _ => return Round::BrokeOff(Failure::malformed("some output is missing")),
            }
        };
        frames.finish();
        round
    }

    async fn emit(&self, event: Result<Event>) {
        // This task is aborted when the receiver is dropped.
        self.sender.send(event).await.ok();
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.connection.add_finished(std::mem::take(&mut self.name));
    }
}
