//! Joins a machine's egress proxy to its home's policy and audit.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use tenantbox_budget::Interrupt;
use tenantbox_egress::{Proxy, Warden};
use tenantbox_fs as fs;
use tenantbox_machine::Machine;
use tenantbox_net::Scrubber;

use crate::audit::Entry;
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::network::Network;
use crate::sandbox::Sandbox;

/// For one proxy. The audit is outside the quota, and a loop could fill the disk.
const MOST_RECORDED_BYTES: usize = 64 << 20;
/// What a record costs beside its texts.
const RECORD_BYTES: usize = 256;
const CLOSED: &str = "its home is closed";

pub struct Egress(Proxy);

impl Egress {
    pub async fn open(machine: &Arc<dyn Machine>, home: Weak<Home>, session_id: &str) -> Result<Self> {
        let closed = || Error::new(Code::Closed, "This home is closed. Call createTenantHome again.");
        let sandbox = home.upgrade().ok_or_else(closed)?.sandbox.clone();
        let network = sandbox.network.clone().ok_or_else(|| Error::invalid("A proxy needs sandbox.allowedHosts."))?;
        let policy = network.policy().clone();
        let auditor = Auditor { home, sandbox, network, session_id: session_id.into(), recorded_bytes: 0.into() };
        Ok(Self(Proxy::open(&**machine, policy, Arc::new(auditor)).await?))
    }

    pub fn variables(&self) -> Vec<(String, String)> {
        self.0.variables().to_vec()
    }

    pub fn is_alive(&self) -> bool {
        self.0.is_alive()
    }
}

/// A connection may outlive its call, or come between two, so each record is stored by itself.
struct Auditor {
    home: Weak<Home>,
    sandbox: Arc<Sandbox>,
    network: Arc<Network>,
    session_id: String,
    recorded_bytes: AtomicUsize,
}

impl Auditor {
    fn store(
        &self,
        kind: &str,
        method: &str,
        target: &str,
        reason: Option<&str>,
    ) -> std::result::Result<(), &'static str> {
        let bytes = RECORD_BYTES + method.len() + target.len() + reason.map_or(0, str::len);
        if self.recorded_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > MOST_RECORDED_BYTES {
            return Err("this sandbox has written all that it may to the audit");
        }
        let home = self.home.upgrade().ok_or(CLOSED)?;
        let _admitted = home.admit(&Interrupt::default()).map_err(|_| CLOSED)?;
        let (tenant, redactor) = (home.tenant(), &self.sandbox.redactor);
        let entry = Entry {
            method: Some(redactor.text(method)),
            reason: reason.map(|reason| redactor.text(reason)),
            ..Entry::now(&tenant.id, &self.session_id, kind, redactor.text(target))
        };
        let stored = home.audit.commit(&tenant.volume, &fs::Call::default(), &mut [entry], |_, _, _| Ok(()));
        // The cause names a path on the host, so the script is not told it.
        stored.map(drop).map_err(|_| "the audit cannot be written")
    }
}

impl Warden for Auditor {
    fn contains_secret(&self, data: &[u8]) -> bool {
        self.sandbox.redactor.contains_secret(data)
    }

    fn record(&self, method: &str, target: &str) -> std::result::Result<(), &'static str> {
        self.store("network", method, target, None)
    }

    fn record_refusal(&self, method: &str, target: &str, reason: &str) {
        tracing::warn!(reason = self.sandbox.redactor.text(reason), "blocked");
        // It is refused all the same.
        _ = self.store("guardrail_block", method, target, Some(reason));
    }

    fn credential_scrubber(&self) -> Box<dyn Scrubber> {
        Box::new(self.network.credential_scrubber())
    }
}
