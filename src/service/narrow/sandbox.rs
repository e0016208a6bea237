//! The rules for the `sandbox` option.

use std::collections::BTreeMap;

use super::grants::Allowed;
use super::network::Leeway;
use super::{Grants, beyond, is_given, join, network, provider, texts};
use crate::error::Result;
use crate::input::{Input, Value};
use crate::sandbox::{Limits, Sandbox};

const OPTIONS: [&str; 20] = [
    "provider",
    "network",
    "syncExclude",
    "env",
    "secrets",
    "customCommands",
    "limits",
    "javascript",
    "python",
    "blockedCommands",
    "blockedPatterns",
    "protectedPaths",
    "unprotectedPaths",
    "approve",
    "approveCommands",
    "allowedHosts",
    "allowedMethods",
    "credentials",
    "allowPrivateAddresses",
    "trustedCertificates",
];

pub type Options = BTreeMap<String, Value>;

/// A `sandbox` of the service's config.
pub struct Profile {
    options: Options,
    /// What they come to.
    sandbox: Sandbox,
}

impl Profile {
    pub fn read(given: Input) -> Result<Self> {
        let copy = Input::new(given.name().to_owned(), given.value.clone());
        let sandbox = Sandbox::read(copy, Input::new("agent", Value::Missing))?;
        let options = if let Value::Record(options) = given.value { options } else { Vec::new() };
        Ok(Self { options: options.into_iter().filter(|(_, value)| is_given(value)).collect(), sandbox })
    }

    /// The `sandbox` for a client that has `asked` for one. Its numbers are for [`check`](Self::check).
    pub(super) fn narrow(&self, asked: Input, grants: &Grants) -> Result<Value> {
        match asked.value {
            Value::Boolean(true) | Value::Record(_) if !self.sandbox.has_shell => return Err(beyond("sandbox")),
            Value::Missing if !self.sandbox.has_shell => return Ok(Value::Boolean(false)),
            // A home with no shell still has files, and the service's limits and guardrails on them.
            Value::Missing | Value::Boolean(_) => return Ok(Value::record(self.options.clone())),
            Value::Record(_) => {}
            other => return Ok(other),
        }
        let mut options = self.options.clone();
        for (name, asked) in OPTIONS.into_iter().zip(asked.fields(OPTIONS)?).filter(|(_, asked)| asked.is_given()) {
            let own = options.remove(name).unwrap_or(Value::Missing);
            options.insert(name.into(), self.narrow_option(name, asked, own, grants)?);
            if name == "allowedHosts" {
                network::fit_to_hosts(&mut options);
            }
        }
        Ok(Value::record(options))
    }

    fn narrow_option(&self, name: &str, asked: Input, own: Value, grants: &Grants) -> Result<Value> {
        let is_open = self.is_open();
        let is_within = match name {
            "provider" => return provider::narrow(asked, own, self.sandbox.machines.as_deref(), grants),
            "javascript" | "python" => return narrow_guest(asked, own),
            "env" | "limits" | "secrets" | "blockedCommands" | "blockedPatterns" | "protectedPaths" => {
                return Ok(join(asked.value, own));
            }
            "credentials" if !network::share_a_host(&asked.value, &own) => return Ok(join(asked.value, own)),
            "customCommands" | "approve" | "approveCommands" | "syncExclude" => true,
            "network" => is_open || !matches!(&asked.value, Value::Text(network) if network == "open"),
            "allowedHosts" => network::has_hosts(&asked.value, &own, &grants.hosts, self.leeway(grants)),
            "allowedMethods" => is_open || network::has_methods(&asked.value, &own, &grants.methods),
            "allowPrivateAddresses" => !is_true(&asked.value) || is_true(&own) || grants.private_addresses,
            "trustedCertificates" => grants.certificates || matches!(&asked.value, Value::List(all) if all.is_empty()),
            "unprotectedPaths" => texts(&asked.value).all(|path| {
                texts(&own).any(|own| own == path) || grants.unprotected_paths.any(|granted| granted == path)
            }),
            _ => false,
        };
        if is_within { Ok(asked.value) } else { Err(beyond(asked.name())) }
    }

    fn is_open(&self) -> bool {
        matches!(self.options.get("network"), Some(Value::Text(network)) if network == "open")
    }

    fn leeway(&self, grants: &Grants) -> Leeway {
        let has_any_host = self.is_open() || matches!(grants.hosts, Allowed::Any);
        let has_any_address =
            grants.private_addresses || self.options.get("allowPrivateAddresses").is_some_and(is_true);
        match (has_any_host, has_any_address) {
            (false, _) => Leeway::None,
            (true, false) => Leeway::Names,
            (true, true) => Leeway::Any,
        }
    }

    /// Numbers are compared once they have been read, since they have defaults and units.
    pub(super) fn check(&self, narrowed: &Sandbox, grants: &Grants) -> Result<()> {
        let own = by_name(&self.sandbox.limits);
        for (name, asked) in by_name(&narrowed.limits) {
            let most = grants.ceiling(&name, own.get(&name).copied().unwrap_or(0));
            if asked > most {
                return Err(beyond(format_args!("sandbox.limits.{name}, which may be {most} at most,")));
            }
        }
        let machines = narrowed.machines.as_deref().zip(self.sandbox.machines.as_deref());
        machines.map_or(Ok(()), |(asked, own)| provider::check(asked, own, &self.sandbox.limits, grants))
    }

    pub(super) fn longest_call_ms(&self, grants: &Grants) -> u64 {
        let Limits { timeout_ms, max_timeout_ms, sub_agent_timeout_ms, .. } = self.sandbox.limits;
        let script = grants.ceiling("timeoutMs", timeout_ms).max(grants.ceiling("maxTimeoutMs", max_timeout_ms));
        // A sub-agent is a script on a machine.
        let sub_agent =
            self.sandbox.machines.as_ref().map(|_| grants.ceiling("subAgentTimeoutMs", sub_agent_timeout_ms));
        script.max(sub_agent.unwrap_or(0))
    }
}

/// A guest reaches nothing that the shell does not, so a client may have one unless the config says `false`.
fn narrow_guest(asked: Input, own: Value) -> Result<Value> {
    match (&asked.value, &own) {
        (Value::Boolean(true) | Value::Record(_), Value::Boolean(false)) | (Value::Record(_), Value::Record(_)) => {
            Err(beyond(asked.name()))
        }
        (Value::Boolean(true), Value::Record(_)) => Ok(own),
        _ => Ok(asked.value),
    }
}

fn is_true(value: &Value) -> bool {
    matches!(value, Value::Boolean(true))
}

fn by_name(limits: &Limits) -> BTreeMap<String, u64> {
    serde_json::to_value(limits).and_then(serde_json::from_value).expect("every limit is a whole number")
}
