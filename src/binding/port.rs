//! The one way from worker threads back to an event loop.
//!
//! JavaScript numbers each request and keeps its promise. Every event is posted under that number through a single
//! thread-safe function, so events keep their order, and a call does not pay for making one of its own.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use napi::bindgen_prelude::{FnArgs, Function, ToNapiValue};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode, UnknownReturnValue};
use napi::{Env, Status, sys};
use serde::Serialize;
use serde_json::json;
use tenantbox_budget::{Interrupt, Sender};

use crate::error::{Code, Error, Reply, Result};
use crate::file_methods::Content;
use crate::session::{Channel, Form, Host, InputTaker, Invocation, Request};
use crate::sync::lock;
use crate::{audit, machines};

/// The request's number, the kind of event, and what it carries.
pub type Event = FnArgs<(u32, &'static str, Payload)>;
/// Weak: JavaScript keeps the event loop alive while it has requests pending.
type Dispatch = ThreadsafeFunction<Event, UnknownReturnValue, Event, Status, false, true>;

/// Makes a JavaScript value once it is on the event loop.
pub struct Payload(Box<dyn FnOnce(Env) -> napi::Result<sys::napi_value> + Send>);

impl Payload {
    /// Plain data. It is made as late as possible.
    fn data<T: Serialize>(make: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Box::new(move |env| Ok(napi::JsValue::raw(&env.to_js_value(&make())?))))
    }

    fn handle(handle: impl ToNapiValue + Send + 'static) -> Self {
        Self(Box::new(move |env| Ok(napi::JsValue::raw(&handle.into_unknown(&env)?))))
    }
}

#[expect(unsafe_code, reason = "the conversion is declared unsafe")]
impl ToNapiValue for Payload {
    unsafe fn to_napi_value(env: sys::napi_env, payload: Self) -> napi::Result<sys::napi_value> {
        // Conversion fails while a worker thread is being terminated, where an error would become an uncaught one.
        // SAFETY: the caller vouches for `env`.
        payload.0(Env::from_raw(env)).or_else(|_| unsafe { <()>::to_napi_value(env, ()) })
    }
}

pub struct Port {
    dispatch: Dispatch,
    abortable: Mutex<HashMap<u32, Interrupt>>,
    /// The scripts that wait for a piece of their stdin.
    inputs: Mutex<HashMap<u32, InputTaker>>,
    commands: Mutex<HashMap<u32, Sender<Request>>>,
    commands_started: AtomicU32,
}

impl Port {
    pub fn new(env: &Env, dispatch: Function<(), UnknownReturnValue>) -> napi::Result<Arc<Self>> {
        let builder = dispatch.build_threadsafe_function::<Event>().weak::<true>();
        let port = Arc::new(Self {
            dispatch: builder.build_callback(|context| Ok(context.value))?,
            abortable: Mutex::default(),
            inputs: Mutex::default(),
            commands: Mutex::default(),
            commands_started: AtomicU32::new(0),
        });
        // When a worker thread ends, nobody is left to hear from its scripts.
        env.add_env_cleanup_hook(port.clone(), |port| lock(&port.abortable).values().for_each(Interrupt::abort))?;
        Ok(port)
    }

    fn post(&self, request: u32, kind: &'static str, payload: Payload) {
        self.dispatch.call((request, kind, payload).into(), ThreadsafeFunctionCallMode::NonBlocking);
    }

    /// Settles the request with plain data.
    pub fn reply<T: Serialize + Send + 'static>(self: &Arc<Self>, request: u32) -> Reply<T> {
        let promise = Promise { port: Some(self.clone()), request };
        Box::new(move |outcome| promise.settle(outcome.map(|value| Payload::data(|| value))))
    }

    pub fn settle_with_handle(self: &Arc<Self>, request: u32, handle: Result<impl ToNapiValue + Send + 'static>) {
        Promise { port: Some(self.clone()), request }.settle(handle.map(Payload::handle));
    }

    /// Registers a script, which can be aborted until the returned host is dropped.
    pub fn host(self: &Arc<Self>, request: u32, interrupt: &Interrupt) -> Arc<dyn Host> {
        Arc::new(ScriptHost { script: self.register(request, interrupt), unsent: Arc::default() })
    }

    /// Posts a home's records under the number of the request that opened it.
    pub fn audit_listener(self: &Arc<Self>, request: u32) -> audit::Listener {
        let port = self.clone();
        Box::new(move |records| port.post(request, "audit", Payload::data(|| records)))
    }

    /// Posts how its machines are starting, under the same number.
    pub fn startup_listener(self: &Arc<Self>, request: u32) -> machines::Progress {
        let port = self.clone();
        Arc::new(move |session_id, message| {
            let progress = json!({ "sessionId": session_id, "message": message });
            port.post(request, "startup", Payload::data(|| progress));
        })
    }

    /// Registers long work, which can be aborted until the returned function is dropped. That function tells the
    /// request how far it has come. Each report is an event, so make few.
    pub fn reporter<T: Serialize + Send + 'static>(
        self: &Arc<Self>,
        request: u32,
        interrupt: &Interrupt,
    ) -> Box<dyn Fn(T) + Send> {
        let work = self.register(request, interrupt);
        Box::new(move |progress| work.post("progress", Payload::data(|| progress)))
    }

    fn register(self: &Arc<Self>, request: u32, interrupt: &Interrupt) -> Abortable {
        lock(&self.abortable).insert(request, interrupt.clone());
        Abortable { port: self.clone(), request }
    }

    pub fn abort(&self, request: u32) {
        if let Some(interrupt) = lock(&self.abortable).get(&request) {
            interrupt.abort();
        }
    }

    /// If the script has ended, the piece is dropped.
    pub fn feed_stdin(&self, request: u32, piece: Vec<u8>) {
        let waiting = lock(&self.inputs).remove(&request);
        if let Some(script) = waiting {
            script(piece);
        }
    }

    /// If the command has ended, the request is dropped, which rejects it.
    pub fn send_to_command(&self, number: u32, request: Request) {
        let sender = lock(&self.commands).get(&number).cloned();
        if let Some(sender) = sender {
            _ = sender.send(request);
        }
    }
}

/// Settles a request exactly once, even if it is dropped unanswered.
struct Promise {
    port: Option<Arc<Port>>,
    request: u32,
}

impl Promise {
    fn settle(mut self, outcome: Result<Payload>) {
        self.post(outcome);
    }

    fn post(&mut self, outcome: Result<Payload>) {
        match (self.port.take(), outcome) {
            (Some(port), Ok(payload)) => port.post(self.request, "resolve", payload),
            (Some(port), Err(error)) => port.post(self.request, "reject", Payload::data(|| error)),
            (None, _) => {}
        }
    }
}

impl Drop for Promise {
    fn drop(&mut self) {
        if self.port.is_some() {
            self.post(Err(Error::new(Code::Closed, "The command has ended. Use ctx only until its callback returns.")));
        }
    }
}

/// A request's running work, for as long as the port knows of it.
struct Abortable {
    port: Arc<Port>,
    request: u32,
}

impl Abortable {
    fn post(&self, kind: &'static str, payload: Payload) {
        self.port.post(self.request, kind, payload);
    }
}

impl Drop for Abortable {
    fn drop(&mut self) {
        lock(&self.port.abortable).remove(&self.request);
        lock(&self.port.inputs).remove(&self.request);
    }
}

#[derive(Serialize)]
struct Chunk {
    stream: Channel,
    content: Content,
}

type Piece = (Channel, Vec<u8>);

struct ScriptHost {
    script: Abortable,
    /// Output gathers here until the event loop takes it, so that a million small writes are not a million events.
    unsent: Arc<Mutex<Vec<Piece>>>,
}

impl Host for ScriptHost {
    fn output(&self, stream: Channel, form: Form, output: &[u8]) {
        let mut unsent = lock(&self.unsent);
        let is_first = unsent.is_empty();
        match unsent.last_mut() {
            Some((last_stream, bytes)) if *last_stream == stream => bytes.extend_from_slice(output),
            _ => unsent.push((stream, output.into())),
        }
        drop(unsent);
        if is_first {
            let unsent = self.unsent.clone();
            let chunk = move |(stream, bytes)| Chunk { stream, content: Content::new(bytes, form == Form::Text) };
            let take = move || std::mem::take(&mut *lock(&unsent));
            self.script.post("output", Payload::data(move || Vec::from_iter(take().into_iter().map(chunk))));
        }
    }

    fn ask_for_input(&self, to: InputTaker) {
        let request = self.script.request;
        lock(&self.script.port.inputs).insert(request, to);
        self.script.post("input", Payload::data(move || request));
    }

    fn start_command(&self, invocation: Invocation) -> u32 {
        let number = self.script.port.commands_started.fetch_add(1, Ordering::Relaxed);
        lock(&self.script.port.commands).insert(number, invocation.requests.clone());
        self.script.post("startCommand", Payload::data(move || (number, invocation)));
        number
    }

    fn end_command(&self, number: u32, has_answered: bool) {
        lock(&self.script.port.commands).remove(&number);
        if !has_answered {
            self.script.post("stopCommand", Payload::data(move || number));
        }
    }
}
