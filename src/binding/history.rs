//! A home's methods for snapshots, diffs, undo and forks, and the audit that is read without a home.

use std::sync::Arc;

use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use serde::Serialize;

use super::port::Port;
use super::{Engine, HomeHandle, argument, read_home_options, read_options, start};
use crate::audit::{self, Filter};
use crate::error::{Reply, Result};
use crate::history::{self, CallName};
use crate::home::Home;
use crate::input::Input;

fn read_snapshot_id(id: Unknown) -> Result<String> {
    argument("The snapshot's id", id).id()
}

fn read_call(seq: Unknown, hash: Unknown) -> Result<CallName> {
    CallName::read(argument("The record's seq", seq), argument("The record's hash", hash))
}

impl HomeHandle {
    fn run_with<A: Send + 'static, T: Serialize + Send + 'static>(
        &self,
        request: u32,
        arguments: Result<A>,
        work: fn(&Home, A) -> Result<T>,
    ) {
        start(&self.port, request, arguments, |arguments, reply| {
            self.home.run(reply, move |home| work(home, arguments))
        });
    }
}

#[napi]
impl HomeHandle {
    #[napi(catch_unwind)]
    pub fn snapshot(&self, request: u32, label: Unknown) {
        self.run_with(request, argument("label", label).optional(history::read_label), Home::snapshot);
    }

    #[napi(catch_unwind)]
    pub fn list_snapshots(&self, request: u32) {
        self.home.run(self.port.reply(request), Home::list_snapshots);
    }

    #[napi(catch_unwind)]
    pub fn delete_snapshot(&self, request: u32, id: Unknown) {
        self.run_with(request, read_snapshot_id(id), |home, id| home.delete_snapshot(&id));
    }

    #[napi(catch_unwind)]
    pub fn restore(&self, request: u32, id: Unknown) {
        self.run_with(request, read_snapshot_id(id), |home, id| home.restore(&id));
    }

    #[napi(catch_unwind)]
    pub fn diff(&self, request: u32, from: Unknown, to: Unknown) {
        let to = argument("The second snapshot's id", to).optional(Input::id);
        let ids = read_snapshot_id(from).and_then(|from| Ok((from, to?)));
        self.run_with(request, ids, |home, (from, to)| home.diff(&from, to.as_deref()));
    }

    #[napi(catch_unwind)]
    pub fn diff_call(&self, request: u32, seq: Unknown, hash: Unknown) {
        self.run_with(request, read_call(seq, hash), |home, call| home.diff_call(&call));
    }

    #[napi(catch_unwind)]
    pub fn undo(&self, request: u32, seq: Unknown, hash: Unknown) {
        self.run_with(request, read_call(seq, hash), |home, call| home.undo(&call));
    }

    /// `options` are the new home's, and `place` is what the caller passed to `fork`.
    #[napi(catch_unwind)]
    pub fn fork(&self, request: u32, options: Unknown, place: Unknown) {
        let port = self.port.clone();
        let reply: Reply<Arc<Home>> = Box::new(move |home| {
            port.settle_with_handle(request, home.map(|home| HomeHandle { port: port.clone(), home }));
        });
        match read_home_options(&self.port, request, options)
            .and_then(|options| self.home.place_fork(options, read_options(place)))
        {
            Ok(options) => self.home.fork(options, self.port.audit_listener(request), reply),
            Err(error) => reply(Err(error)),
        }
    }
}

#[napi]
pub struct AuditHandle {
    port: Arc<Port>,
    reader: audit::Reader,
}

#[napi]
impl AuditHandle {
    #[napi(catch_unwind)]
    pub fn list_audit(&self, request: u32, filter: Unknown) {
        start(&self.port, request, Filter::read(read_options(filter)), |filter, reply| self.reader.list(filter, reply));
    }

    #[napi(catch_unwind)]
    pub fn verify_audit(&self, request: u32, options: Unknown) {
        let head = read_options(options).fields(["includes"]).and_then(|[head]| head.optional(Input::text));
        start(&self.port, request, head, |head, reply| self.reader.verify(head, reply));
    }
}

#[napi]
impl Engine {
    #[napi(catch_unwind)]
    pub fn open_audit(&self, request: u32, options: Unknown) {
        let port = self.port.clone();
        let reply: Reply<audit::Reader> = Box::new(move |reader| {
            port.settle_with_handle(request, reader.map(|reader| AuditHandle { port: port.clone(), reader }));
        });
        audit::Reader::open(read_options(options), reply);
    }
}
