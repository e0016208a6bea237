//! Joins a machine's egress proxy to its home's policy and audit.

use std::sync::{Arc, Weak};

use tenantbox_machine::Machine;

use crate::error::{Code, Error, Result};
use crate::home::Home;

pub struct Egress;

impl Egress {
    pub async fn open(_machine: &Arc<dyn Machine>, _home: Weak<Home>, _session_id: &str) -> Result<Self> {
        Err(Error::new(Code::Unsupported, "sandbox.allowedHosts cannot be enforced on this provider."))
    }

    pub fn variables(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    pub fn is_alive(&self) -> bool {
        false
    }
}
