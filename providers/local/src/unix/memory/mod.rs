//! A machine's memory limit. A limit on address space would be simpler, but V8 and Chromium reserve terabytes of it.

mod census;
mod cgroup;

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use tenantbox_machine::{Error, Fault, Result};

use self::cgroup::Cgroup;
pub use self::cgroup::remove as remove_cgroup;
use super::os;

/// The kernel enforces it where the host may make a cgroup. Elsewhere the machine's processes are measured in turn.
pub struct Limit {
    bytes: u64,
    cgroup: Option<Cgroup>,
    census_kills: AtomicU64,
}

impl Limit {
    pub fn new(bytes: u64, folder: &Path) -> Result<Self> {
        let cgroup = Cgroup::create(bytes, folder).inspect_err(|error| tracing::debug!(%error, "no cgroup")).ok();
        if cgroup.is_none() && !census::is_possible() {
            let message = "The local provider cannot limit memory here: the host may not make a cgroup, and the \
                kernel does not list a process's children. Delegate a cgroup to the host, or use the docker provider.";
            return Err(Error::new(Fault::Unsupported, message));
        }
        Ok(Self { bytes, cgroup, census_kills: 0.into() })
    }

    pub fn impose_on(&self, command: &mut Command) {
        self.cgroup.iter().for_each(|cgroup| cgroup.admit(command));
    }

    /// Called often, with the process that `impose_on`'s command became.
    pub fn enforce(&self, root: u32) {
        if self.cgroup.as_ref().is_some_and(Cgroup::is_entered) {
            return;
        }
        for process in census::largest_over(self.bytes, root) {
            // First, since the script's end may be heard of at once.
            self.census_kills.fetch_add(1, Ordering::SeqCst);
            os::kill(process);
        }
    }

    /// How many processes have been killed for passing it.
    pub fn kills(&self) -> u64 {
        self.census_kills.load(Ordering::SeqCst) + self.cgroup.as_ref().map_or(0, Cgroup::kills)
    }
}
