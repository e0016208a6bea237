//! Sandboxes as Docker containers.
//!
//! An `Address` says where the engine is, and an `Engine` is the connection to it. The provider makes a container to
//! the `blueprint`, pulling its image if need be, and each script is one `exec` in it.

mod address;
mod blueprint;
mod engine;
mod exec;
mod machine;
mod provider;
mod pull;

use tenantbox_machine::{Capabilities, Egress, Kind};

pub const KINDS: &[Kind] = &[Kind {
    name: "docker",
    alias: Some("docker_host"),
    variables: &[],
    capabilities: Capabilities {
        image: true,
        cpu: true,
        memory: true,
        needs_memory_limit: true,
        root: true,
        egress: Egress::Proxy,
        streams_input: true,
    },
    connect: provider::connect,
}];
