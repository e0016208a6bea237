//! What a home's sessions are given, and what they may do: the `sandbox` and `agent` options.

mod agent;
mod limits;

use std::sync::Arc;

use tenantbox_command::{DEFAULT_PATH, Env};
use tenantbox_fs::Quotas;

pub use self::limits::{Limits, MOST_TEXT_BYTES};
use crate::error::{Code, Error, Result};
use crate::guard::Policy;
use crate::guests::Guests;
use crate::input::{Input, Value};
use crate::network::Network;
use crate::redact::Redactor;
use crate::seed::Seed;

const DEFAULT_ENV: [(&str, &str); 8] = [
    ("HOME", "/home/user"),
    ("HOSTNAME", "sandbox"),
    ("LC_ALL", "C.UTF-8"),
    ("LOGNAME", "user"),
    ("PATH", DEFAULT_PATH),
    ("SHELL", "/bin/bash"),
    ("TZ", "UTC"),
    ("USER", "user"),
];

pub struct Sandbox {
    pub has_shell: bool,
    pub env: Env,
    pub redactor: Redactor,
    pub policy: Policy,
    pub custom_commands: Vec<String>,
    pub network: Option<Arc<Network>>,
    pub guests: Guests,
    pub limits: Limits,
    /// What is at `/agent`.
    pub agent_files: Seed,
}

impl Sandbox {
    pub fn read(mut sandbox: Input, agent: Input) -> Result<Self> {
        let has_shell = !matches!(sandbox.value, Value::Boolean(false));
        match sandbox.value {
            Value::Boolean(_) => sandbox.value = Value::Missing,
            Value::Missing | Value::Record(_) => {}
            _ => return Err(sandbox.must_be("true, false or an object")),
        }
        let [provider, env, secrets, custom_commands, limits, javascript, python, rules @ ..] = sandbox.fields([
            "provider",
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
        ])?;
        let [policy @ .., hosts, methods, credentials, private_addresses, certificates] = rules;
        if provider.optional(Input::text)?.is_some_and(|name| name != "virtual") {
            return Err(Error::new(Code::Unsupported, "sandbox.provider must be \"virtual\", the only provider."));
        }
        let secrets = secrets.list()?.into_iter().filter_map(|secret| secret.optional(Input::text).transpose());
        let default_env = DEFAULT_ENV.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let limits = Limits::read(limits)?;
        Ok(Self {
            has_shell,
            env: env.extend_env(default_env)?,
            redactor: Redactor::new(secrets.collect::<Result<_>>()?)?,
            policy: Policy::read(policy)?,
            custom_commands: read_command_names(custom_commands)?,
            network: Network::read([hosts, methods, credentials, private_addresses, certificates], &limits)?,
            guests: Guests::read(javascript, python)?,
            limits,
            agent_files: agent::read_files(agent)?,
        })
    }

    pub fn quotas(&self) -> Quotas {
        Quotas { volume_bytes: self.limits.volume_bytes, scratch_bytes: self.limits.memory_bytes }
    }

    /// Whether a session's variables and tree, made under one, will do for the other.
    pub fn starts_like(&self, other: &Self) -> bool {
        let quotas = |sandbox: &Self| (sandbox.limits.volume_bytes, sandbox.limits.memory_bytes);
        self.network.is_some() == other.network.is_some()
            && self.guests.command_names() == other.guests.command_names()
            && self.agent_files == other.agent_files
            && self.env == other.env
            && self.custom_commands == other.custom_commands
            && quotas(self) == quotas(other)
    }
}

fn read_command_names(commands: Input) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for command in commands.list()? {
        let place = command.name().to_owned();
        let [name, _, execute] = command.fields(["name", "description", "execute"])?;
        let (Value::Text(name), Value::Other("a function")) = (name.value, execute.value) else {
            return Err(Error::invalid(format_args!("{place} must come from defineCommand.")));
        };
        if names.contains(&name) {
            return Err(Error::invalid(format_args!("{place} is a second command called {name}. Remove one.")));
        }
        names.push(name);
    }
    Ok(names)
}
