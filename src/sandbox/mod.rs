//! What a home's sessions are given, and what they may do: the `sandbox` and `agent` options.

mod agent;
mod limits;

use std::sync::Arc;

use tenantbox_command::{DEFAULT_PATH, Env};
use tenantbox_fs::Quotas;
use tenantbox_machine::Egress;

pub use self::limits::{Limits, MOST_TEXT_BYTES};
use crate::error::{Error, Result};
use crate::guard::Policy;
use crate::guests::Guests;
use crate::input::{Input, Value};
use crate::machines;
use crate::network::Network;
use crate::redact::Redactor;
use crate::seed::Seed;

const PORTABLE_ENV: [(&str, &str); 2] = [("LC_ALL", "C.UTF-8"), ("TZ", "UTC")];
/// A real machine has its own.
const VIRTUAL_ENV: [(&str, &str); 6] = [
    ("HOME", "/home/user"),
    ("HOSTNAME", "sandbox"),
    ("LOGNAME", "user"),
    ("PATH", DEFAULT_PATH),
    ("SHELL", "/bin/bash"),
    ("USER", "user"),
];

pub struct Sandbox {
    pub has_shell: bool,
    /// `None` on the virtual provider.
    pub machines: Option<Arc<machines::Choice>>,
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
        let [
            provider,
            network,
            sync_exclude,
            _sub_agent,
            env,
            secrets,
            custom_commands,
            limits,
            javascript,
            python,
            rules @ ..,
        ] = sandbox.fields([
            "provider",
            "network",
            "syncExclude",
            "subAgent",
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
        let mut request = machines::Request::read(provider, network, sync_exclude)?;
        let [.., approve, _] = &policy;
        refuse_on_machines(&request, [&custom_commands, approve, &javascript, &python])?;
        refuse_without_proxy(&request, [&methods, &credentials, &private_addresses, &certificates])?;
        let limits = Limits::read(limits)?;
        let network = Network::read([hosts, methods, credentials, private_addresses, certificates], &limits)?;
        let defaults = PORTABLE_ENV.iter().chain(if request.kind.is_some() { &[][..] } else { &VIRTUAL_ENV });
        let defaults = defaults.map(|&(name, value)| (name.into(), value.into())).collect();
        let env = env.extend_env(request.env.take().extend_env(defaults)?)?;
        let machines = request.choose(network.as_deref().map_or_else(Vec::new, Network::hosts), &limits)?;
        let secrets = secrets.list()?.into_iter().filter_map(|secret| secret.optional(Input::text).transpose());
        let provider_keys = machines.as_ref().map_or_else(Vec::new, |choice| choice.provider.secrets());
        Ok(Self {
            has_shell,
            machines: machines.map(Arc::new),
            env,
            redactor: Redactor::new(secrets.chain(provider_keys.into_iter().map(Ok)).collect::<Result<_>>()?)?,
            policy: Policy::read(policy)?,
            custom_commands: read_command_names(custom_commands)?,
            network,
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
        self.machines.is_some() == other.machines.is_some()
            && self.network.is_some() == other.network.is_some()
            && self.guests.command_names() == other.guests.command_names()
            && self.agent_files == other.agent_files
            && self.env == other.env
            && self.custom_commands == other.custom_commands
            && quotas(self) == quotas(other)
    }
}

fn refuse_on_machines(request: &machines::Request, options: [&Input; 4]) -> Result<()> {
    let cure = "Remove it, or use the virtual provider. A machine runs the programs that it has, and no others.";
    options.iter().try_for_each(|option| request.refuse(request.kind.is_some() && is_on(option), option.name(), cure))
}

/// A provider's own egress rules know only hosts.
fn refuse_without_proxy(request: &machines::Request, options: [&Input; 4]) -> Result<()> {
    let lacks_proxy = request.kind.is_some_and(|kind| kind.capabilities.egress != Egress::Proxy);
    let cure = "Remove it, or use the virtual, local or docker provider.";
    options.iter().try_for_each(|option| request.refuse(lacks_proxy && is_on(option), option.name(), cure))
}

fn is_on(option: &Input) -> bool {
    match &option.value {
        Value::Missing | Value::Boolean(false) => false,
        Value::List(items) => !items.is_empty(),
        _ => true,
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
