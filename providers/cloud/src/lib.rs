//! Clients of the cloud sandboxes.
//!
//! Each file in `clouds` speaks one maker's protocol, and does as little as it can: it creates, inspects and deletes a
//! sandbox, runs a short command that prints text, and uploads a file. The rest is shared. `http` retries and keeps keys
//! out of messages, `creation` never makes a sandbox twice, and `job` builds exact, resumable scripts on those commands.

mod cloud;
mod clouds;
mod config;
mod creation;
mod egress;
mod folders;
mod http;
mod job;
mod machine;
mod provider;
mod shell;

use tenantbox_machine::Kind;

use self::clouds::{agentbay, daytona, e2b, northflank, opensandbox, together, vercel};

/// In the order in which `auto` tries them.
pub const KINDS: &[Kind] =
    &[e2b::KIND, daytona::KIND, vercel::KIND, northflank::KIND, together::KIND, opensandbox::KIND, agentbay::KIND];
