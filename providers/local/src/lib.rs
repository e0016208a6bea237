//! Sandboxes as host processes, confined by bubblewrap.
//!
//! A machine is a private folder and one resident process, the relay, which starts its scripts. Under bubblewrap the
//! relay is the first process of its namespaces, so no script can signal it and none outlives it. It ends when its
//! stdin does, which is at the latest when the host's process dies.

#[cfg(unix)]
mod unix;

use tenantbox_machine::{Capabilities, Egress, Kind};

#[cfg(unix)]
use self::unix::connect;

pub const KINDS: &[Kind] = &[Kind {
    name: "local",
    alias: None,
    variables: &[],
    capabilities: Capabilities {
        image: false,
        cpu: false,
        memory: cfg!(target_os = "linux"),
        needs_memory_limit: cfg!(target_os = "linux"),
        root: false,
        egress: Egress::Proxy,
        streams_input: true,
    },
    connect,
}];

#[cfg(not(unix))]
fn connect(
    _: tenantbox_machine::Settings,
) -> tenantbox_machine::Result<std::sync::Arc<dyn tenantbox_machine::Provider>> {
    let message = "The local provider needs Linux or macOS. Use the docker provider, or run the host in WSL 2.";
    Err(tenantbox_machine::Error::new(tenantbox_machine::Fault::Unsupported, message))
}
