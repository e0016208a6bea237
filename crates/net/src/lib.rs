//! The sandbox's one way out to the network, and the commands that use it.
//!
//! A [`Policy`] says where a home's scripts may connect. A [`Client`] applies it to one [`Request`] at a time, and
//! never follows a redirect by itself, so every hop passes the same checks. What it must ask or tell the session
//! (secrets, the audit, a refusal) goes through an [`Overseer`]. The commands reach the network only through a client.

mod cookies;
mod curl;
mod download;
mod egress;
mod markdown;
mod wget;

use tenantbox_command::{Context, Result, Status};

pub use self::egress::{
    Client, Connections, Credential, Endpoint, Failure, Headers, HostPattern, Limits, Name, Overseer, Policy, Refusal,
    Request, Response, Scrubber, Trust,
};

/// A command that exists only in a sandbox with a network.
pub struct NetworkCommand {
    pub name: &'static str,
    pub main: fn(&mut Context, &Client) -> Result<Status>,
    pub failure_status: Status,
}

pub const COMMANDS: &[NetworkCommand] = &[
    NetworkCommand { name: "curl", main: curl::main, failure_status: 2 },
    NetworkCommand { name: "html-to-markdown", main: |context, _| markdown::main(context), failure_status: 1 },
    NetworkCommand { name: "wget", main: wget::main, failure_status: 2 },
];
