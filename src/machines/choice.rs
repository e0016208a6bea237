//! The `provider`, `network` and `syncExclude` options.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tenantbox_machine::{Egress, Kind, Network, Provider, Settings, Spec};

use super::kinds::{self, VIRTUAL};
use crate::error::{Code, Error, Result};
use crate::input::{Entries, Input, Value};
use crate::mirror::Excludes;
use crate::sandbox::Limits;

const DEFAULT_LIFETIME_MS: u64 = 2 * 3600 * 1000;
/// Longer than any provider allows, and short enough to add to the present.
const LONGEST_MS: u64 = 365 * 24 * 3600 * 1000;
/// Docker's least. It also catches a number that was meant as megabytes.
const LEAST_MEMORY_BYTES: u64 = 6 << 20;
/// What a package manager or a compiler makes again, and would be slow to copy.
const DEFAULT_EXCLUDES: [&str; 12] = [
    "node_modules",
    ".npm",
    ".pnpm-store",
    ".next",
    ".turbo",
    ".venv",
    "venv",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".tox",
    ".gradle",
];

/// The provider with a real OS that a home uses, and what it asks of it.
pub struct Choice {
    pub kind: &'static Kind,
    pub provider: Arc<dyn Provider>,
    pub spec: Spec,
    pub idle: Duration,
    pub excludes: Excludes,
    /// Whether `allowedHosts` is for our proxy to enforce.
    pub has_proxy: bool,
}

/// What a model should be told about its machine.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    provider: &'static str,
    is_root: bool,
    is_network_open: bool,
    has_proxy: bool,
    excludes: Vec<String>,
}

/// The options as they were given, with the provider's name looked up.
pub struct Request {
    /// `None` is the virtual provider.
    pub kind: Option<&'static Kind>,
    pub env: Input,
    is_network_open: bool,
    excludes: Option<Vec<String>>,
    machine: [Input; 6],
    own: Entries,
}

impl Request {
    pub fn read(provider: Input, network: Input, excludes: Input) -> Result<Self> {
        let known = ["name", "env", "onProgress", "image", "cpu", "memory", "user", "idleMs", "lifetimeMs"];
        let given = match provider.value {
            Value::Missing => Value::Record(vec![("name".into(), Value::Text(VIRTUAL.into()))]),
            name @ Value::Text(_) => Value::Record(vec![("name".into(), name)]),
            settings @ Value::Record(_) => settings,
            _ => return Err(provider.must_be("a provider's name, or an object with one")),
        };
        let ([name, env, on_progress, machine @ ..], own) = Input::new("sandbox.provider", given).split(known)?;
        on_progress.is_callback()?;
        let texts = own.iter().filter_map(|(name, setting)| match &setting.value {
            Value::Text(text) => Some((name.clone(), serde_json::Value::from(text.as_str()))),
            _ => None,
        });
        Ok(Self {
            kind: kinds::find(&name.text()?, &texts.collect())?,
            env,
            is_network_open: match &network.value {
                Value::Missing => false,
                Value::Text(text) if text == "none" || text == "open" => text == "open",
                _ => return Err(network.must_be("\"none\" or \"open\"")),
            },
            excludes: excludes.optional(|globs| globs.list()?.into_iter().map(Input::path).collect())?,
            machine,
            own,
        })
    }

    /// Fails if the host has asked for what this provider lacks.
    pub fn refuse(&self, is_asked: bool, option: &str, cure: &str) -> Result<()> {
        let name = self.kind.map_or(VIRTUAL, |kind| kind.name);
        let unsupported = || format!("The {name} provider cannot honour {option}. {cure}");
        if is_asked { Err(Error::new(Code::Unsupported, unsupported())) } else { Ok(()) }
    }

    /// `hosts` are the entries of `allowedHosts`.
    pub fn choose(mut self, hosts: Vec<String>, limits: &Limits) -> Result<Option<Choice>> {
        let Some(kind) = self.kind else { return self.check_virtual().map(|()| None) };
        let has_proxy = kind.capabilities.egress == Egress::Proxy && !hosts.is_empty();
        let network = self.network(kind, hosts)?;
        let [image, cpu, memory, user, idle, lifetime] = self.machine.each_mut().map(Input::take);
        let milliseconds = |given: Input, default: u64| {
            given.optional(Input::positive).map(|given| Duration::from_millis(given.unwrap_or(default).min(LONGEST_MS)))
        };
        let mut spec = Spec {
            image: image.optional(Input::path)?,
            cpu: cpu.optional(read_cores)?,
            memory_bytes: memory.optional(read_memory)?,
            is_root: user.optional(read_is_root)?.unwrap_or(false),
            network,
            lifetime: milliseconds(lifetime, DEFAULT_LIFETIME_MS)?,
        };
        self.check_capabilities(kind, &spec, limits)?;
        if kind.capabilities.needs_memory_limit {
            spec.memory_bytes.get_or_insert(limits.memory_bytes);
        }
        let own = self.own.into_iter().map(|(name, value)| Ok((name, value.json()?))).collect::<Result<_>>()?;
        let provider = (kind.connect)(Settings::new(kind.name, own))?;
        provider.check(&spec)?;
        let excludes = Excludes::new(self.excludes.unwrap_or_else(|| DEFAULT_EXCLUDES.map(String::from).into()))?;
        Ok(Some(Choice { kind, provider, spec, idle: milliseconds(idle, limits.idle_ms)?, excludes, has_proxy }))
    }

    fn check_virtual(&self) -> Result<()> {
        let cure = "Remove it, or choose a provider with a real OS, such as docker.";
        for setting in self.machine.iter().chain(self.own.iter().map(|(_, setting)| setting)) {
            self.refuse(setting.is_given(), setting.name(), cure)?;
        }
        self.refuse(self.excludes.is_some(), "sandbox.syncExclude", cure)?;
        self.refuse(self.is_network_open, "network: \"open\"", "List the hosts in sandbox.allowedHosts.")
    }

    fn check_capabilities(&self, kind: &Kind, spec: &Spec, limits: &Limits) -> Result<()> {
        let (can, cure) = (kind.capabilities, "Remove it, or choose another provider.");
        self.refuse(spec.image.is_some() && !can.image, "sandbox.provider.image", cure)?;
        self.refuse(spec.cpu.is_some() && !can.cpu, "sandbox.provider.cpu", cure)?;
        self.refuse(spec.memory_bytes.is_some() && !can.memory, "sandbox.provider.memory", cure)?;
        self.refuse(spec.is_root && !can.root, "user: \"root\"", cure)?;
        let cure = if can.memory { "Give sandbox.provider.memory in its place." } else { cure };
        self.refuse(limits.has_own_memory() && !can.needs_memory_limit, "sandbox.limits.memoryBytes", cure)
    }

    fn network(&self, kind: &Kind, hosts: Vec<String>) -> Result<Network> {
        if self.is_network_open {
            let both =
                || Error::invalid("sandbox.network is \"open\", so allowedHosts would bind nothing. Remove one.");
            return if hosts.is_empty() { Ok(Network::Open) } else { Err(both()) };
        }
        let egress = kind.capabilities.egress;
        let cure = "Set sandbox.network to \"open\" if scripts may reach any host, or choose another provider.";
        let lacks_rules = matches!(egress, Egress::Open | Egress::Switch);
        self.refuse(lacks_rules && !hosts.is_empty(), "sandbox.allowedHosts", cure)?;
        self.refuse(egress == Egress::Open, "the default of no network", cure)?;
        Ok(if egress == Egress::Rules && !hosts.is_empty() { Network::Hosts(hosts) } else { Network::None })
    }
}

impl Choice {
    /// Where its machines are. It is stored.
    pub fn place(&self) -> String {
        format!("{} {}", self.kind.name, self.provider.place())
    }

    /// The same for two choices whose machines would do for each other. It is stored.
    pub fn shape(&self) -> String {
        let Spec { image, cpu, memory_bytes, is_root, network, lifetime: _ } = &self.spec;
        let hosts = if let Network::Hosts(hosts) = network { &hosts[..] } else { &[] };
        let (is_open, own) = (*network == Network::Open, self.provider.shape());
        serde_json::json!([image, cpu, memory_bytes, is_root, is_open, hosts, own]).to_string()
    }

    pub fn describe(&self) -> Description {
        Description {
            provider: self.kind.name,
            is_root: self.spec.is_root,
            is_network_open: self.spec.network == Network::Open,
            has_proxy: self.has_proxy,
            excludes: self.excludes.given.clone(),
        }
    }
}

fn read_cores(cpu: Input) -> Result<f64> {
    match cpu.value {
        Value::Number(cores) if (0.01..=1024.0).contains(&cores) => Ok(cores),
        _ => Err(cpu.must_be("a number of cores from 0.01 to 1024")),
    }
}

fn read_memory(memory: Input) -> Result<u64> {
    let bytes = match &memory.value {
        Value::Number(bytes) => Some(*bytes),
        Value::Text(size) => parse_size(size),
        _ => None,
    };
    let bytes = bytes.filter(|bytes| (LEAST_MEMORY_BYTES as f64..=2f64.powi(50)).contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or_else(|| memory.must_be("bytes or a size such as \"512m\", of at least 6 MiB"))
}

/// Every unit is a power of 1024, as Docker has them.
fn parse_size(size: &str) -> Option<f64> {
    let size = size.to_ascii_lowercase();
    let (number, unit) = size.split_at(size.find(char::is_alphabetic).unwrap_or(size.len()));
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == unit.strip_suffix('i').unwrap_or(unit))?;
    Some(number.trim().parse::<f64>().ok()? * 1024f64.powi(power as i32))
}

fn read_is_root(user: Input) -> Result<bool> {
    match &user.value {
        Value::Text(name) if name == "root" || name == "user" => Ok(name == "root"),
        _ => Err(user.must_be("\"user\" or \"root\"")),
    }
}
