//! Commands that the host defines.
//!
//! While the host's callback runs, the command's task serves its requests from a mailbox. They bypass the session's
//! queue, which the running call holds, and those that may wait get tasks of their own. So none can deadlock.
//!
//! A call's memory is what its thread allocated less what it freed. What is allocated on one thread and freed on the
//! other would skew that count for good, so it is kept out of it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use bstr::ByteSlice;
use serde::Serialize;
use tenantbox_budget::{Mailbox, Sender, Task, uncharged};
use tenantbox_command::{self as command, Context, Process, Reader, Registry, Runnable, Status, Stream, signal};
use tenantbox_shell::State;

use super::bash::{self, Host, Script};
use super::call::Call;
use super::files::{FileRequest, FileResponse};
use super::output::{Capture, Output};
use crate::audit::Entry;
use crate::error::{Code, Error, Reply, Result};
use crate::file_methods::Content;
use crate::guard::Verdict;
use crate::input::{Input, Value};
use crate::redact::Redactor;
use crate::{guests, network, programs};

/// No script can redirect or close it.
const UNNAMEABLE_DESCRIPTOR: i32 = -1;

#[derive(Serialize)]
pub struct Invocation {
    pub(super) name: String,
    pub(super) args: Vec<String>,
    pub(super) cwd: String,
    pub(super) env: BTreeMap<String, String>,
    #[serde(skip)]
    pub requests: Sender<Request>,
}

/// What a callback asks of its command. Nothing that it gets is redacted, since that has not left the sandbox.
pub enum Request {
    /// The next piece of the input, or all the rest. It is empty at the end.
    Stdin {
        to_end: bool,
        reply: Reply<Content>,
    },
    Files(FileRequest, Reply<FileResponse>),
    Exec(Script, Reply<ExecResult>),
    /// What the callback returned, or the message that it threw.
    Finish(std::result::Result<Answer, String>),
}

#[derive(Clone)]
pub struct Answer {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    status: Status,
}

impl Answer {
    pub fn read(result: Input) -> Result<Self> {
        if !matches!(result.value, Value::Missing | Value::Record(_)) {
            return Err(result.must_be("an object with stdout, stderr or exitCode"));
        }
        // Other keys are let through, so that a callback can return what `ctx.exec` gave it.
        let mut answer = Self { stdout: Vec::new(), stderr: Vec::new(), status: 0 };
        for (key, field) in result.entries()? {
            match key.as_str() {
                "stdout" => answer.stdout = field.optional(Input::bytes)?.unwrap_or_default(),
                "stderr" => answer.stderr = field.optional(Input::bytes)?.unwrap_or_default(),
                "exitCode" => answer.status = field.optional(|code| code.integer(0, 255))?.unwrap_or(0) as Status,
                _ => {}
            }
        }
        Ok(answer)
    }
}

#[derive(Clone, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExecResult {
    #[serde(flatten)]
    output: Output,
    #[schema(value_type = u8)]
    exit_code: Status,
}

/// The programs of one call.
pub fn registry(call: &Arc<Call>, verdict: &Verdict, host: &Arc<dyn Host>) -> Arc<Registry> {
    let mut registry = programs::STANDARD.clone();
    network::add_commands(&mut registry, call, verdict);
    guests::add_commands(&mut registry, call, verdict);
    for name in &call.home.sandbox.custom_commands {
        let command = Custom { name: name.clone(), call: call.clone(), verdict: verdict.clone(), host: host.clone() };
        Arc::make_mut(&mut registry).add_custom(name, Arc::new(command));
    }
    registry
}

#[derive(Clone)]
struct Custom {
    name: String,
    call: Arc<Call>,
    verdict: Verdict,
    host: Arc<dyn Host>,
}

impl Runnable for Custom {
    fn run(&self, context: &mut Context) -> command::Result<Status> {
        let _span = tracing::debug_span!("custom command", name = self.name);
        let text = |bytes: &[u8]| bytes.to_str_lossy().into_owned();
        let line = bstr::join(" ", std::iter::once(self.name.as_bytes()).chain(context.args.iter().map(Vec::as_slice)));
        self.call.record_now(self.call.entry("command", &line))?;
        let mailbox = Mailbox::new(context.budget);
        let invocation = || Invocation {
            name: self.name.clone(),
            args: context.args.iter().map(|arg| text(arg)).collect(),
            cwd: text(context.files.cwd()),
            env: context.env.iter().map(|(name, value)| (text(name), text(value))).collect(),
            requests: mailbox.sender(),
        };
        let number = uncharged(|| self.host.start_command(invocation()));
        let mut helpers = Vec::new();
        let finished = self.serve(&mailbox, context.process, &mut helpers);
        uncharged(|| self.host.end_command(number, finished.is_ok()));
        helpers.iter().for_each(|helper| context.budget.kill(helper.id(), signal::KILL));

        let redactor = &self.call.home.sandbox.redactor;
        let answer = finished?.map_err(|message| command::Error::failed(redactor.text(message)))?;
        context.stdout.write(&answer.stdout)?;
        context.write_stderr(&answer.stderr);
        Ok(answer.status)
    }
}

impl Custom {
    fn serve(
        &self,
        mailbox: &Mailbox<Request>,
        process: &Process,
        helpers: &mut Vec<Task<()>>,
    ) -> command::Result<std::result::Result<Answer, String>> {
        loop {
            let request = mailbox.receive()?;
            helpers.retain(|helper| !helper.is_finished());
            match request {
                Request::Finish(outcome) => return Ok(adopt(outcome)),
                Request::Files(request, reply) => {
                    uncharged(|| reply(self.call.access_files(request, &Redactor::default())))
                }
                Request::Stdin { to_end, reply } => {
                    helpers.extend(spawn(process, reply, move |process| read_stdin(&process, to_end)));
                }
                Request::Exec(script, reply) => {
                    let (command, script) = (self.clone(), adopt(script));
                    helpers.extend(spawn(process, reply, move |process| command.exec(script, process)));
                }
            }
        }
    }

    /// Runs a script as a child of the command: with its directory and exported variables, and none of its streams.
    fn exec(&self, mut script: Script, mut process: Process) -> Result<ExecResult> {
        let started = Instant::now();
        let entry = self.call.entry("bash", &script.text);
        let mut state = State::new(&process.env, process.files.cwd());
        script.enter_cwd(&mut process.files, &mut state)?;
        let capture = Capture::new(self.call.home.sandbox.limits.output_bytes, &Redactor::default(), None);
        process.descriptors = capture.descriptors(script.stdin.take());
        process.env = script.env;
        let budget = process.budget().clone();
        let guard = self.call.guard(&self.verdict, Some(&budget));
        // Background jobs inherit this pipe, so reading it waits for the last of them.
        let (all_ended, still_running) = Stream::pipe(&budget);
        process.descriptors.set(UNNAMEABLE_DESCRIPTOR, Some(still_running));
        let (status, _) = bash::run_guarded(&guard, &script.text, state, process);
        _ = all_ended.read();
        let exit_code = budget.check().map_or_else(|stop| stop.exit_status(), |()| status);
        let duration_ms = Some(bash::milliseconds_since(started));
        self.call.record(Entry { exit_code: Some(exit_code), duration_ms, ..entry });
        Ok(ExecResult { output: capture.finish(None), exit_code })
    }
}

/// Makes what the host's thread allocated count as the call's.
pub(super) fn adopt<T: Clone>(foreign: T) -> T {
    let own = foreign.clone();
    uncharged(|| drop(foreign));
    own
}

/// Replies with what `work` gives, from a task of its own.
fn spawn<T: Clone + 'static>(
    process: &Process,
    reply: Reply<T>,
    work: impl FnOnce(Process) -> Result<T> + 'static,
) -> Option<Task<()>> {
    // Shared, since the reply is needed here if the task cannot start.
    let unanswered = Rc::new(Cell::new(Some(reply)));
    let answer = move |outcome: Result<T>| {
        if let Some(reply) = unanswered.take() {
            uncharged(|| reply(outcome.clone()));
        }
    };
    let (answer_later, child) = (answer.clone(), process.clone());
    let too_many = || Error::new(Code::ResourceLimit, "The call has too many jobs at once. Wait for some to end.");
    process.budget().spawn(move || answer_later(work(child))).inspect_err(|_| answer(Err(too_many()))).ok()
}

fn read_stdin(process: &Process, to_end: bool) -> Result<Content> {
    let mut reader = Reader::new(process.stream(0), process.budget());
    let read = if to_end { reader.read_to_end() } else { reader.chunk().map(Option::unwrap_or_default) };
    read.map(|bytes| Content::Bytes(bytes.into())).map_err(|error| {
        let code = if matches!(error, command::Error::Stopped(_)) { Code::Closed } else { Code::InvalidArgument };
        Error::new(code, format_args!("The command's input could not be read: {error}."))
    })
}
