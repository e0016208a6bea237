//! Runs one script: guard, shell, redaction, commit.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use tenantbox_budget::{self as budget, Budget, Interrupt, Stop, Tenancy};
use tenantbox_command::{Env, Process, Status, System};
use tenantbox_fs::Files;
use tenantbox_shell::{Source, State};

use super::approval::Approving;
use super::call::{Call, Changes};
use super::custom::{self, Invocation};
use super::output::{Capture, Channel, Form, Output};
use super::state::SessionState;
use super::stdin::Feeder;
use super::{machine, notice};
use crate::audit::{Change, Entry};
use crate::error::{Error, Result};
use crate::guard::{Blocked, Guard, Verdict};
use crate::input::Input;
use crate::{file_methods, memory};

pub type InputTaker = Box<dyn FnOnce(Vec<u8>) + Send>;

/// The side that made the call. Its methods must not wait.
pub trait Host: Send + Sync {
    /// All of one script's output has the same form.
    fn output(&self, channel: Channel, form: Form, output: &[u8]);

    /// Has the next piece of a streamed stdin sent, or an empty one at its end.
    fn ask_for_input(&self, to: InputTaker);

    /// Starts a custom command, and returns a number for it.
    fn start_command(&self, invocation: Invocation) -> u32;

    /// Follows each start. The command may not have answered, if its script was stopped.
    fn end_command(&self, number: u32, has_answered: bool);
}

/// A script, and what holds for its run alone.
#[derive(Clone)]
pub struct Script {
    pub text: Vec<u8>,
    pub cwd: Option<Vec<u8>>,
    pub env: Env,
    pub stdin: Option<Vec<u8>>,
}

impl Script {
    pub fn read(command: Input, cwd: Input, env: Input, stdin: Input) -> Result<Self> {
        Ok(Self {
            text: command.text()?.into_bytes(),
            cwd: cwd.optional(Input::path)?.as_deref().map(file_methods::absolute),
            env: env.extend_env(Env::default())?,
            stdin: stdin.optional(Input::bytes)?,
        })
    }

    /// Moves `files` and `state` to the directory that was asked for.
    pub fn enter_cwd(&self, files: &mut Files, state: &mut State) -> Result<()> {
        if let Some(cwd) = &self.cwd {
            files.chdir(cwd).map_err(|errno| Error::file(&[b"cwd ", &cwd[..]].concat(), errno))?;
            state.set_cwd(files.cwd());
        }
        Ok(())
    }
}

pub struct BashOptions {
    script: Script,
    pub timeout_ms: Option<u64>,
    streams_input: bool,
    streamed_output: Option<Form>,
}

impl BashOptions {
    pub fn read(command: Input, options: Input, streams_input: bool) -> Result<Self> {
        let [cwd, env, stdin, timeout, _, on_text, on_bytes] =
            options.fields(["cwd", "env", "stdin", "timeoutMs", "signal", "onOutput", "onOutputBytes"])?;
        let streamed_output = match (on_text.is_callback()?, on_bytes.is_callback()?) {
            (true, true) => return Err(Error::invalid("Give onOutput or onOutputBytes, not both.")),
            (text, bytes) => text.then_some(Form::Text).or(bytes.then_some(Form::Bytes)),
        };
        Ok(Self {
            script: Script::read(command, cwd, env, stdin)?,
            timeout_ms: timeout.optional(Input::positive)?,
            streams_input,
            streamed_output,
        })
    }
}

#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BashResult {
    stdout: String,
    stderr: String,
    #[schema(value_type = u8)]
    exit_code: Status,
    duration_ms: f64,
    truncated: bool,
    timed_out: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked: Option<Blocked>,
    changes: Vec<Change>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    changes_truncated: bool,
}

/// A script on its way to a shell.
pub(super) struct Task<'a> {
    pub script: Script,
    pub streams_input: bool,
    pub limits: budget::Limits,
    pub capture: &'a Capture,
    pub verdict: &'a Verdict,
    pub interrupt: Interrupt,
    pub host: Arc<dyn Host>,
}

pub(super) struct Outcome {
    pub exit_code: Status,
    pub stop: Option<Stop>,
    /// For the end of stderr.
    pub notices: Vec<String>,
}

pub fn run(
    call: &Arc<Call>,
    session: &mut SessionState,
    options: BashOptions,
    interrupt: Interrupt,
    host: Arc<dyn Host>,
) -> Result<BashResult> {
    let started = Instant::now();
    let BashOptions { script, timeout_ms, streams_input, streamed_output } = options;
    let sandbox = &call.home.sandbox;
    let entry = call.entry("bash", &script.text);
    let limits = budget::Limits {
        timeout: Duration::from_millis(timeout_ms.unwrap_or(sandbox.limits.timeout_ms)),
        memory_bytes: usize::try_from(sandbox.limits.memory_bytes).unwrap_or(usize::MAX),
    };
    let capture =
        Capture::new(sandbox.limits.output_bytes, &sandbox.redactor, streamed_output.map(|form| (&host, form)));
    let verdict = Verdict::default();
    let task = Task { script, streams_input, limits, capture: &capture, verdict: &verdict, interrupt, host };
    let Outcome { exit_code, stop, notices } = match &call.home.fleet {
        Some(fleet) => machine::run(call, fleet, session, task)?,
        None => run_virtual(call, session, task)?,
    };
    let blocked = verdict.get().filter(|_| stop == Some(Stop::Blocked)).cloned();
    let Output { stdout, stderr, truncated } =
        capture.finish(notices.into_iter().reduce(|both, more| both + "; " + &more));

    let duration_ms = milliseconds_since(started);
    tracing::debug!(exit_code, ?stop, "script ended");
    if let Some(blocked) = &blocked {
        call.record_block(entry.subject.as_bytes(), blocked);
    }
    call.record(Entry {
        exit_code: Some(exit_code),
        duration_ms: Some(duration_ms),
        changes: Some(Vec::new()),
        ..entry
    });
    let Changes { list: changes, is_truncated: changes_truncated } = commit(call, session)?;
    if stop.is_some_and(|stop| stop != Stop::Blocked) {
        memory::return_to_system();
    }
    let timed_out = stop == Some(Stop::TimedOut);
    Ok(BashResult { stdout, stderr, exit_code, duration_ms, truncated, timed_out, blocked, changes, changes_truncated })
}

fn run_virtual(call: &Arc<Call>, session: &mut SessionState, task: Task) -> Result<Outcome> {
    let Task { mut script, streams_input, limits, capture, verdict, interrupt, host } = task;
    let mut descriptors = capture.descriptors(script.stdin.take());
    let registry = custom::registry(call, verdict, &host);
    let has_own_cwd = script.cwd.is_some();

    let allocated_before = budget::allocated();
    let (ended, stop) = budget::run_for(tenancy(call, session), limits, interrupt, {
        let (call, verdict, mut state) = (call.clone(), verdict.clone(), session.shell().clone());
        move |budget: Budget| {
            let guard = call.guard(&verdict, Some(&budget));
            let mut files = call.files(guard.clone());
            // If it is gone, the shell starts in /workspace.
            _ = files.chdir(state.cwd());
            script.enter_cwd(&mut files, &mut state)?;
            let _feeder = streams_input.then(|| Feeder::start(host.clone(), &mut descriptors, &budget)).transpose()?;
            let approving = Approving { guard: guard.clone(), call, host, budget: budget.clone() };
            let system = System::new(budget, registry, Rc::new(approving));
            Ok::<_, Error>(run_guarded(
                &guard,
                &script.text,
                state,
                Process { system, files, env: script.env, descriptors },
            ))
        }
    });
    let turnover = budget::allocated().wrapping_sub(allocated_before);
    session.count_scratch(call.scratch_bytes());
    let (status, state) = ended.transpose()?.unzip();
    // What filled the memory must not stay to fill it for the next call.
    let state = state.filter(|_| !matches!(stop, Some(Stop::OutOfMemory | Stop::OverShare)));
    let refusal = state.and_then(|mut state| {
        if has_own_cwd {
            state.set_cwd(session.shell().cwd());
        }
        session.keep(state, turnover).err()
    });
    let notices = [
        stop.map(|stop| notice::of_stop(stop, limits, verdict.get())),
        refusal.map(|refusal| notice::of_refusal(refusal, &call.home.sandbox.limits)),
    ];
    let stop = stop.or(refusal);
    let exit_code = stop.map(Stop::exit_status).or(status).unwrap_or(Stop::Panicked.exit_status());
    Ok(Outcome { exit_code, stop, notices: notices.into_iter().flatten().collect() })
}

pub(super) fn tenancy(call: &Arc<Call>, session: &SessionState) -> Tenancy {
    let (call, before) = (call.clone(), call.scratch_bytes());
    Tenancy { share: session.share.clone(), left_behind: Box::new(move || call.scratch_bytes().saturating_sub(before)) }
}

pub fn run_guarded(guard: &Guard, script: &[u8], state: State, process: Process) -> (Status, State) {
    let mut source = Source::from(script);
    match guard.check_script(&mut source, &process.files, process.budget()) {
        Ok(()) => tenantbox_shell::run(source, state, process),
        Err(stop) => (stop.exit_status(), state),
    }
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_micros() as f64 / 1000.0
}

fn commit(call: &Call, session: &mut SessionState) -> Result<Changes> {
    let durable = session.durable();
    let is_stored = durable == session.stored;
    let changes = call.commit(|database| if is_stored { Ok(()) } else { durable.store(database, &call.session_id) })?;
    session.stored = durable;
    Ok(changes)
}
