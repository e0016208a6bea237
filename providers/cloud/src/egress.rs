//! `allowedHosts`, as the clouds' rules can hold it.

use std::net::IpAddr;

use tenantbox_machine::{Network, Result};

use crate::cloud::Profile;
use crate::config::unsupported;

#[derive(Default)]
pub struct Allowed {
    /// Names, and `*.name`.
    pub domains: Vec<String>,
    /// Single addresses, in CIDR notation.
    pub ranges: Vec<String>,
}

impl Allowed {
    pub fn of(network: &Network) -> Self {
        let mut allowed = Self::default();
        let Network::Hosts(hosts) = network else { return allowed };
        for host in hosts {
            match host.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(host).parse() {
                Ok(IpAddr::V4(address)) => allowed.ranges.push(format!("{address}/32")),
                Ok(IpAddr::V6(address)) => allowed.ranges.push(format!("{address}/128")),
                Err(_) => allowed.domains.push(host.clone()),
            }
        }
        allowed
    }

    /// No cloud's rules know of ports, and to drop one would allow more than was asked.
    pub fn check_has_no_port(&self, profile: &Profile) -> Result<()> {
        self.domains.iter().find(|domain| domain.contains(':')).map_or(Ok(()), |entry| {
            let complaint =
                format!("allows whole hosts, not ports. Remove the port from {entry} in sandbox.allowedHosts");
            Err(unsupported(profile, complaint))
        })
    }
}
