//! Lays a client's options over the service's. What would widen them is refused, never trimmed.
//!
//! Each option is named here with its rule, so one that is added to the library is unknown to clients until it has one.
//! A value of the wrong type is passed on, for the library to refuse in its own words.

mod grants;
mod network;
mod provider;
mod sandbox;

use std::fmt::Display;

pub use self::grants::Grants;
pub use self::sandbox::Profile;
use super::config::Config;
use super::refusal::Answer;
use super::tokens::Scope;
use crate::error::{Code, Error};
use crate::home::HomeOptions;
use crate::input::{Input, Value};

const IN_MEMORY: &str = ":memory:";

/// What a client may open a home with.
pub struct Terms {
    pub options: HomeOptions,
    /// The most that one call may ask for.
    pub longest_call_ms: u64,
    /// Of the client's options that the home keeps in memory.
    pub kept_bytes: u64,
}

impl Terms {
    /// `tenant_id` stands in if the options have none.
    pub fn read(config: &Config, scope: &Scope, tenant_id: &str, asked: Value, profile: Option<&str>) -> Answer<Self> {
        let [id, data_dir, volume_path, durability, files, sandbox, agent, _model, _attachments, audit, on_audit] =
            Input::options(asked).fields([
                "tenantId",
                "dataDir",
                "volumePath",
                "durability",
                "workspaceFiles",
                "sandbox",
                "agent",
                "model",
                "attachments",
                "audit",
                "onAudit",
            ])?;
        check_place(scope, &data_dir, &volume_path)?;
        let id = id.optional(Input::id)?.unwrap_or_else(|| tenant_id.into());
        scope.require_tenant(&id)?;
        let profile = config.profile(profile)?;
        let kept_bytes = bytes_in(&sandbox.value) + bytes_in(&agent.value);
        let wants_shell = !matches!(sandbox.value, Value::Boolean(false));
        let narrowed = profile.narrow(sandbox, &config.grants)?;
        let audit = match audit.value {
            Value::Missing => config.audit.clone(),
            asked if config.grants.audit => asked,
            _ => return Err(beyond("audit").into()),
        };
        let options = [
            ("tenantId", Value::Text(id)),
            ("dataDir", Value::Text(config.data_dir.clone())),
            ("volumePath", volume_path.value),
            ("durability", durability.value),
            ("workspaceFiles", files.value),
            ("sandbox", narrowed),
            ("agent", agent.value),
            ("audit", audit),
            ("onAudit", on_audit.value),
        ];
        let mut options = HomeOptions::read(Input::options(Value::record(options)))?;
        options.sandbox.has_shell &= wants_shell;
        options.syncs_commits |= config.syncs_commits;
        profile.check(&options.sandbox, &config.grants)?;
        Ok(Self { options, longest_call_ms: profile.longest_call_ms(&config.grants), kept_bytes })
    }
}

/// A volume in memory is not a path, but it takes the service's memory.
pub fn check_place(scope: &Scope, data_dir: &Input, volume_path: &Input) -> Answer<()> {
    let is_in_memory = matches!(&volume_path.value, Value::Text(path) if path == IN_MEMORY);
    if data_dir.is_given() || (volume_path.is_given() && !is_in_memory) {
        let option = if data_dir.is_given() { data_dir.name() } else { volume_path.name() };
        return Err(never(option, "name a path on the server").into());
    }
    if is_in_memory { scope.require_service("open a volume in memory") } else { Ok(()) }
}

/// The client's items come first, so that errors number them as it does. In a record the client's come last, and win.
fn join(asked: Value, own: Value) -> Value {
    match (asked, own) {
        (Value::List(asked), Value::List(own)) => Value::List(asked.into_iter().chain(own).collect()),
        (Value::Record(asked), Value::Record(own)) => {
            Value::Record(own.into_iter().chain(asked.into_iter().filter(|(_, value)| is_given(value))).collect())
        }
        (asked, _) => asked,
    }
}

fn bytes_in(value: &Value) -> u64 {
    let content = match value {
        Value::Text(text) | Value::RegExp { source: text, .. } => text.len() as u64,
        Value::Bytes(bytes) => bytes.len() as u64,
        Value::List(items) => items.iter().map(bytes_in).sum(),
        Value::Record(entries) => entries.iter().map(|(key, value)| key.len() as u64 + bytes_in(value)).sum(),
        _ => 0,
    };
    content + size_of::<Value>() as u64
}

fn is_given(value: &Value) -> bool {
    !matches!(value, Value::Missing)
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    let items = if let Value::List(items) = list { &items[..] } else { &[] };
    items.iter().filter_map(|item| if let Value::Text(text) = item { Some(text.as_str()) } else { None })
}

pub fn beyond(option: impl Display) -> Error {
    let cure = "A client can only narrow what the service's config sets. Ask for less, or change the config.";
    Error::new(Code::PermissionDenied, format_args!("{option} asks for more than the service allows. {cure}"))
}

fn never(option: &str, what: &str) -> Error {
    Error::new(Code::PermissionDenied, format_args!("A client cannot {what}. Leave out {option}."))
}
