//! The proxy that is a machine's one way out to the allowed hosts.
//!
//! The machine has no network but its own loopback. There the relay listens, and carries each connection out over its
//! stdin and stdout, so the proxy opens no port on the host and works with a remote engine too.
//!
//! A plain request is made by the client that `curl` uses, and so passes all of its checks. `CONNECT` passes those on
//! hosts and addresses, and TLS through it must name the same host. Plain HTTP through it is a plain request again.

mod answer;
mod connection;
mod forward;
mod protocol;
mod relay;
mod route;
mod tunnel;
mod upload;
mod variables;

use std::sync::Arc;

use tenantbox_machine::{Machine, Result};
use tenantbox_net::{Policy, Scrubber};
use tenantbox_relay::Link;
use tokio_util::sync::{CancellationToken, DropGuard};

use self::route::Route;

/// The home's part in a connection. Its methods are called on threads that may wait.
pub trait Warden: Send + Sync {
    /// Whether `data` holds one of the host's secrets, in any form.
    fn contains_secret(&self, data: &[u8]) -> bool;

    /// Stores the audit record. Nothing leaves the process unless this succeeds. The error is for the script.
    fn record(&self, method: &str, target: &str) -> std::result::Result<(), &'static str>;

    fn record_refusal(&self, method: &str, target: &str, reason: &str);

    fn credential_scrubber(&self) -> Box<dyn Scrubber>;
}

/// Dropping it ends the relay and every connection.
pub struct Proxy {
    link: Link,
    variables: Vec<(String, String)>,
    _connections: DropGuard,
}

impl Proxy {
    pub async fn open(machine: &dyn Machine, policy: Arc<Policy>, warden: Arc<dyn Warden>) -> Result<Self> {
        let (route, closed) = (Arc::new(Route::new(policy.clone(), warden)), CancellationToken::new());
        let _connections = closed.clone().drop_guard();
        let accept = move |channel| {
            tokio::spawn(closed.clone().run_until_cancelled_owned(connection::serve(route.clone(), channel)));
        };
        let (link, port) = relay::start(machine, accept).await?;
        Ok(Self { link, variables: variables::for_scripts(port, &policy), _connections })
    }

    /// They lead a script's programs to the proxy.
    pub fn variables(&self) -> &[(String, String)] {
        &self.variables
    }

    /// A script can kill the relay, which only cuts it off.
    pub fn is_alive(&self) -> bool {
        self.link.is_alive()
    }
}
