//! Sandboxes as Kubernetes pods.
//!
//! `Access` says which cluster and as whom, and a `Cluster` makes requests in one namespace of it. A pod is launched to
//! the `blueprint`, behind a network policy of its own, and belongs to nobody until it is assigned to a sandbox. That
//! follows at once, or later for a pod that waits in the `pool`. Each script is one `exec` in it.

mod access;
mod blueprint;
mod cluster;
mod exec;
mod machine;
mod pod;
mod pods;
mod pool;
mod provider;
mod startup;

use tenantbox_machine::{Capabilities, Egress, Kind};

pub const KINDS: &[Kind] = &[Kind {
    name: "kubernetes",
    alias: None,
    variables: &[],
    capabilities: Capabilities {
        image: true,
        cpu: true,
        memory: true,
        needs_memory_limit: true,
        root: true,
        egress: Egress::Switch,
        streams_input: true,
    },
    connect: provider::connect,
}];
