//! `tenantbox serve`, as one request: aborting it drains the service, and its progress is MCP's errands.

use std::sync::Arc;

use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use tenantbox_budget::Interrupt;

use super::port::Port;
use super::{Engine, HomeHandle, read_options, reject};
use crate::error::{Code, Error};
use crate::service::{Exchanges, Said, Server};

#[napi]
pub struct ServerHandle {
    port: Arc<Port>,
    url: String,
    exchanges: Arc<Exchanges>,
}

#[napi]
impl ServerHandle {
    #[napi(getter, catch_unwind)]
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// The home is the service's, and not for JavaScript to close.
    #[napi(catch_unwind)]
    pub fn lend_home(&self, request: u32, errand: u32) {
        let home = self.exchanges.home(errand).ok_or_else(|| Error::new(Code::Closed, "This request has ended."));
        self.port.settle_with_handle(request, home.map(|home| HomeHandle { port: self.port.clone(), home }));
    }

    #[napi(catch_unwind)]
    pub fn notify(&self, errand: u32, json: String) {
        self.exchanges.say(errand, Said::Notification(json));
    }

    #[napi(catch_unwind)]
    pub fn respond(&self, errand: u32, json: Option<String>) {
        self.exchanges.say(errand, json.map_or(Said::Nothing, Said::Response));
    }

    #[napi(catch_unwind)]
    pub fn refuse(&self, errand: u32, json: String) {
        self.exchanges.say(errand, Said::Rejection(json));
    }
}

#[napi]
impl Engine {
    /// Gives nothing if it rejects the request at once.
    #[napi(catch_unwind)]
    pub fn serve(&self, request: u32, settings: Unknown) -> Option<ServerHandle> {
        let interrupt = Interrupt::default();
        let server = Server::bind(read_options(settings), self.port.reporter(request, &interrupt));
        let server = server.map_err(|error| reject(&self.port, request, error)).ok()?;
        let handle = ServerHandle { port: self.port.clone(), url: server.url.clone(), exchanges: server.exchanges() };
        server.start(&interrupt, self.port.reply(request));
        Some(handle)
    }
}
