//! Work that a request has started. It goes on when the connection breaks, and a retry listens to it again.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::Serialize;
use tenantbox_budget::{Interrupt, Sender, uncharged};
use tokio::sync::Notify;

use super::events::{self, Events};
use super::heard::Heard;
use super::meter::Meter;
use super::refusal::{Answer, Refusal};
use super::wire::Payload;
use crate::error::{Code, Error, Result};
use crate::session::{Channel, Form, Host, InputTaker, Invocation, Request};
use crate::sync::lock;

pub const NDJSON: &str = "application/x-ndjson";
/// Keeps a proxy from taking a quiet stream for a dead one.
const HEARTBEAT: Duration = Duration::from_secs(10);

pub struct Call {
    pub interrupt: Interrupt,
    /// Of its request, if that had an idempotency key.
    pub fingerprint: Option<blake3::Hash>,
    is_streamed: bool,
    /// How long it waits for a client that has gone.
    patience: Duration,
    heard: Option<Arc<Heard>>,
    /// Its tenant's.
    buffers: Arc<Meter>,
    changed: Notify,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    events: Events,
    outcome: Option<Answer<Payload>>,
    listeners: usize,
    visits: u64,
    /// Where the next piece of stdin goes, if the script waits for one.
    input: Option<InputTaker>,
    commands: HashMap<u32, Sender<Request>>,
    commands_started: u32,
}

impl Call {
    pub fn new(
        fingerprint: Option<blake3::Hash>,
        is_streamed: bool,
        patience: Duration,
        heard: Option<Arc<Heard>>,
        buffers: Arc<Meter>,
    ) -> Arc<Self> {
        let (interrupt, changed, state) = Default::default();
        Arc::new(Self { interrupt, fingerprint, is_streamed, patience, heard, buffers, changed, state })
    }

    /// Gives the bytes that it holds from now on.
    pub fn end(&self, outcome: Answer<Payload>) -> usize {
        let mut state = lock(&self.state);
        let bytes = state.events.bytes() + outcome.as_ref().map_or(0, |payload| payload.bytes.len());
        (state.outcome, state.input, state.commands) = (Some(outcome), None, HashMap::new());
        drop(state);
        self.changed.notify_waiters();
        bytes
    }

    /// What is stored here is freed on another thread, so it must not count as the script's memory.
    pub fn tell(&self, event: &'static str, data: impl Serialize) {
        if self.is_streamed {
            uncharged(|| {
                lock(&self.state).events.push(event, data);
                self.changed.notify_waiters();
            });
        }
    }

    /// If the script has ended, the piece is dropped.
    pub fn feed_stdin(&self, piece: Vec<u8>) {
        let waiting = lock(&self.state).input.take();
        if let Some(script) = waiting {
            script(piece);
        }
    }

    pub fn command(&self, number: u32) -> Result<Sender<Request>> {
        lock(&self.state).commands.get(&number).cloned().ok_or_else(command_ended)
    }

    /// Answers a client that has had `heard` of its events.
    pub async fn respond(self: Arc<Self>, heard: usize) -> Answer {
        let listener = Listener::new(self, heard);
        if !listener.call.is_streamed {
            let outcome = listener.outcome().await;
            return Ok(with_audit_seq(outcome, listener.call.heard.as_deref()));
        }
        if !lock(&listener.call.state).events.can_resume(heard) {
            let message = "The call's events from there on are not kept. Look in the audit for its outcome.";
            return Err(Refusal::conflict(Code::Closed, message));
        }
        let lines = futures_util::stream::unfold(Some(listener), |listener| async move {
            let mut listener = listener?;
            let (line, is_last) = listener.next_line().await;
            let goes_on = !is_last && line.is_ok();
            Some((line, goes_on.then_some(listener)))
        });
        let headers = [(CONTENT_TYPE.as_str(), NDJSON), ("x-accel-buffering", "no")];
        Ok((headers, Body::from_stream(lines)).into_response())
    }

    fn abort_if_unvisited_since(&self, visits: u64) {
        let state = lock(&self.state);
        let is_abandoned = state.visits == visits && state.outcome.is_none();
        drop(state);
        if is_abandoned {
            tracing::info!("a call is aborted, since its client has gone");
            self.interrupt.abort();
        }
    }
}

pub fn command_ended() -> Error {
    Error::new(Code::Closed, "The command has ended. Use ctx only until its callback returns.")
}

pub fn with_audit_seq(outcome: Answer<Payload>, heard: Option<&Heard>) -> Response {
    let mut response = outcome.into_response();
    if let Some(seq) = heard.and_then(Heard::last_seq) {
        response.headers_mut().insert("tenantbox-audit-seq", seq.into());
    }
    response
}

impl Host for Call {
    fn output(&self, channel: Channel, form: Form, output: &[u8]) {
        uncharged(|| {
            if self.is_streamed && lock(&self.state).events.push_output(channel, form, output) {
                self.changed.notify_waiters();
            }
        });
    }

    fn ask_for_input(&self, to: InputTaker) {
        lock(&self.state).input = Some(to);
        self.tell("input", ());
    }

    fn start_command(&self, invocation: Invocation) -> u32 {
        let mut state = lock(&self.state);
        state.commands_started += 1;
        let (number, requests) = (state.commands_started, invocation.requests.clone());
        state.commands.insert(number, requests.clone());
        let fail = |reason| _ = requests.send(Request::Finish(Err(reason)));
        if !self.is_streamed {
            fail(format!("its caller must accept {NDJSON}"));
        } else if uncharged(|| state.events.push_within(&self.buffers, "startCommand", (number, &invocation))) {
            self.changed.notify_waiters();
        } else {
            fail("its caller has yet to read more than the service's caps.bufferBytes".into());
        }
        number
    }

    fn end_command(&self, number: u32, has_answered: bool) {
        let _sender = lock(&self.state).commands.remove(&number);
        if !has_answered {
            self.tell("stopCommand", number);
        }
    }
}

/// A connection that waits for a call. A call that has had none for a while is aborted.
struct Listener {
    call: Arc<Call>,
    heard: usize,
}

impl Listener {
    fn new(call: Arc<Call>, heard: usize) -> Self {
        let mut state = lock(&call.state);
        state.listeners += 1;
        state.visits += 1;
        drop(state);
        Self { call, heard }
    }

    async fn outcome(&self) -> Answer<Payload> {
        loop {
            let changed = self.call.changed.notified();
            if let Some(outcome) = lock(&self.call.state).outcome.clone() {
                return outcome;
            }
            changed.await;
        }
    }

    /// Also says whether it is the last.
    async fn next_line(&mut self) -> (io::Result<Bytes>, bool) {
        loop {
            let changed = self.call.changed.notified();
            {
                let mut state = lock(&self.call.state);
                if !state.events.can_resume(self.heard) {
                    return (Err(io::Error::other("another connection has taken the call over")), true);
                }
                if let Some(line) = state.events.after(self.heard) {
                    self.heard += 1;
                    return (Ok(line), false);
                }
                if let Some(outcome) = &state.outcome {
                    return (
                        Ok(events::last_line(outcome, self.call.heard.as_deref().and_then(Heard::last_seq))),
                        true,
                    );
                }
            }
            if tokio::time::timeout(HEARTBEAT, changed).await.is_err() {
                return (Ok(Bytes::from_static(b"\n")), false);
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let mut state = lock(&self.call.state);
        state.listeners -= 1;
        if state.listeners > 0 || state.outcome.is_some() {
            return;
        }
        let (call, visits) = (self.call.clone(), state.visits);
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                tokio::time::sleep(call.patience).await;
                call.abort_if_unvisited_since(visits);
            });
        }
    }
}
