//! The classes that `js/native.ts` describes. They check arguments and hand the work on, and never wait.
//!
//! A method that takes a `request` number settles it through the [`Port`], for a bad argument too.

mod port;
mod value;

use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::{Function, Unknown};
use napi::threadsafe_function::UnknownReturnValue;
use napi_derive::napi;
use serde::Serialize;
use tenantbox_budget::Interrupt;

use self::port::Port;
use crate::audit::Filter;
use crate::error::{Error, Reply, Result};
use crate::home::{Home, HomeOptions};
use crate::input::{Input, Value};
use crate::session::{Answer, BashOptions, FileRequest, Request, Script, Session};
use crate::{diagnostics, file_methods, guests, memory, programs};

fn argument(name: &'static str, value: Unknown) -> Input {
    Input::new(name, copy(value))
}

fn read_options(value: Unknown) -> Input {
    Input::options(copy(value))
}

/// Copying fails if a getter throws. That exception is still pending, and reaches the caller.
fn copy(value: Unknown) -> Value {
    value::copy(value).unwrap_or(Value::Other("unreadable"))
}

fn read_path(path: Unknown) -> Result<Vec<u8>> {
    argument("path", path).path().map(|path| file_methods::absolute(&path))
}

fn read_home_options(port: &Arc<Port>, request: u32, options: Unknown) -> Result<HomeOptions> {
    Ok(HomeOptions { progress: Some(port.startup_listener(request)), ..HomeOptions::read(read_options(options))? })
}

fn read_file_request(method: &str, path: Unknown, second: Unknown) -> Result<FileRequest> {
    FileRequest::read(method, argument("path", path), copy(second))
}

/// Starts the work if its arguments are good, and otherwise rejects the request.
fn start<A, T: Serialize + Send + 'static>(
    port: &Arc<Port>,
    request: u32,
    arguments: Result<A>,
    work: impl FnOnce(A, Reply<T>),
) {
    match arguments {
        Ok(arguments) => work(arguments, port.reply(request)),
        Err(error) => reject(port, request, error),
    }
}

fn reject(port: &Arc<Port>, request: u32, error: Error) {
    port.reply::<()>(request)(Err(error));
}

/// One for each event loop that loads the addon.
#[napi]
pub struct Engine {
    port: Arc<Port>,
}

#[napi]
impl Engine {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        env: &Env,
        dispatch: Function<(), UnknownReturnValue>,
        package_folder: String,
        machine_bytes: f64,
    ) -> napi::Result<Self> {
        memory::configure(machine_bytes as u64);
        guests::PACKAGE_FOLDER.get_or_init(|| package_folder.into());
        diagnostics::install();
        Ok(Self { port: Port::new(env, dispatch)? })
    }

    #[napi(catch_unwind)]
    pub fn command_names(&self) -> Vec<String> {
        programs::STANDARD.names().into_iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect()
    }

    #[napi(catch_unwind)]
    pub fn open_home(&self, request: u32, options: Unknown) {
        let port = self.port.clone();
        let reply: Reply<Arc<Home>> = Box::new(move |home| {
            port.settle_with_handle(request, home.map(|home| HomeHandle { port: port.clone(), home }));
        });
        match read_home_options(&self.port, request, options) {
            Ok(options) => Home::open(options, self.port.audit_listener(request), reply),
            Err(error) => reply(Err(error)),
        }
    }

    #[napi(catch_unwind)]
    pub fn abort(&self, request: u32) {
        self.port.abort(request);
    }

    #[napi(catch_unwind)]
    pub fn feed_stdin(&self, request: u32, piece: Unknown) {
        match argument("stdin", piece).bytes() {
            Ok(piece) => self.port.feed_stdin(request, piece),
            Err(_) => self.port.abort(request),
        }
    }

    #[napi(catch_unwind)]
    pub fn command_stdin(&self, request: u32, command: u32, to_end: bool) {
        self.port.send_to_command(command, Request::Stdin { to_end, reply: self.port.reply(request) });
    }

    #[napi(catch_unwind)]
    pub fn command_files(&self, request: u32, command: u32, method: String, path: Unknown, second: Unknown) {
        start(&self.port, request, read_file_request(&method, path, second), |access, reply| {
            self.port.send_to_command(command, Request::Files(access, reply));
        });
    }

    #[napi(catch_unwind)]
    pub fn command_exec(&self, request: u32, command: u32, script: Unknown, options: Unknown) {
        let fields = read_options(options).fields(["cwd", "env", "stdin"]);
        let script = fields.and_then(|[cwd, env, stdin]| Script::read(argument("command", script), cwd, env, stdin));
        start(&self.port, request, script, |script, reply| {
            self.port.send_to_command(command, Request::Exec(script, reply));
        });
    }

    #[napi(catch_unwind)]
    pub fn command_returned(&self, command: u32, result: Unknown) {
        let answer = Answer::read(argument("result", result)).map_err(|error| error.message);
        self.port.send_to_command(command, Request::Finish(answer));
    }

    #[napi(catch_unwind)]
    pub fn command_threw(&self, command: u32, message: String) {
        self.port.send_to_command(command, Request::Finish(Err(message)));
    }
}

#[napi]
pub struct HomeHandle {
    port: Arc<Port>,
    home: Arc<Home>,
}

#[napi]
impl HomeHandle {
    #[napi(catch_unwind)]
    pub fn describe(&self, env: &Env) -> napi::Result<Unknown<'static>> {
        env.to_js_value(&self.home.describe())
    }

    #[napi(catch_unwind)]
    pub fn open_session(&self, request: u32, id: Unknown) {
        let id = argument("The session's id", id).id();
        let session = id.and_then(|id| Session::open(&self.home, &id));
        self.port
            .settle_with_handle(request, session.map(|session| SessionHandle { port: self.port.clone(), session }));
    }

    #[napi(catch_unwind)]
    pub fn redact(&self, text: String) -> String {
        self.home.sandbox.redactor.text(text)
    }

    #[napi(catch_unwind)]
    pub fn list_audit(&self, request: u32, filter: Unknown) {
        start(&self.port, request, Filter::read(read_options(filter)), |filter, reply| {
            self.home.list_audit(filter, reply)
        });
    }

    #[napi(catch_unwind)]
    pub fn verify_audit(&self, request: u32, options: Unknown) {
        let head = read_options(options).fields(["includes"]).and_then(|[head]| head.optional(Input::text));
        start(&self.port, request, head, |head, reply| self.home.verify_audit(head, reply));
    }

    #[napi(catch_unwind)]
    pub fn files(&self, request: u32, method: String, path: Unknown, second: Unknown) {
        let Self { port, home } = self;
        match read_file_request(&method, path, second) {
            Ok(FileRequest::Read { path, as_text }) => home.read_file(path, as_text, port.reply(request)),
            Ok(FileRequest::Write { path, content }) => home.write_file(path, content, port.reply(request)),
            Ok(FileRequest::List(listing)) => home.list_files(listing, port.reply(request)),
            Ok(_) => reject(port, request, Error::invalid(format_args!("Only a session has {method}."))),
            Err(error) => reject(port, request, error),
        }
    }

    #[napi(catch_unwind)]
    pub fn remove(&self, request: u32, path: Unknown) {
        start(&self.port, request, read_path(path), |path, reply| self.home.remove(path, reply));
    }

    #[napi(catch_unwind)]
    pub fn usage(&self, request: u32) {
        self.home.usage(self.port.reply(request));
    }

    #[napi(catch_unwind)]
    pub fn close(&self, request: u32) {
        self.home.close(self.port.reply(request));
    }
}

#[napi]
pub struct SessionHandle {
    port: Arc<Port>,
    session: Session,
}

#[napi]
impl SessionHandle {
    #[napi(catch_unwind)]
    pub fn bash(&self, request: u32, command: Unknown, options: Unknown, is_aborted: bool, streams_input: bool) {
        let options = BashOptions::read(argument("command", command), read_options(options), streams_input);
        start(&self.port, request, options, |options, reply| {
            let interrupt = Interrupt::default();
            if is_aborted {
                interrupt.abort();
            }
            let host = self.port.host(request, &interrupt);
            self.session.bash(options, interrupt, host, reply);
        });
    }

    #[napi(catch_unwind)]
    pub fn files(&self, request: u32, method: String, path: Unknown, second: Unknown) {
        let access = read_file_request(&method, path, second);
        start(&self.port, request, access, |access, reply| self.session.access_files(access, reply));
    }

    #[napi(catch_unwind)]
    pub fn cwd(&self, request: u32) {
        self.session.cwd(self.port.reply(request));
    }

    #[napi(catch_unwind)]
    pub fn record_tool(&self, request: u32, name: String, input_json: String) {
        self.session.record_tool(format!("{name} {input_json}"), self.port.reply(request));
    }

    #[napi(catch_unwind)]
    pub fn call_provider_tool(&self, request: u32, name: String, arguments_json: String) {
        self.session.call_provider_tool(name, arguments_json, self.port.reply(request));
    }

    #[napi(catch_unwind)]
    pub fn close(&self, request: u32) {
        self.session.close(self.port.reply(request));
    }
}

// After the classes, since N-API's macro must have met a class before it meets more of its methods.
mod attachments;
mod history;
mod process;
mod remote;
mod service;
mod transfer;
