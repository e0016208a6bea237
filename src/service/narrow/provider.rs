//! The rules for `sandbox.provider`. Which provider it is, where it is and its key are the service's alone.

use super::sandbox::Options;
use super::{Grants, beyond, join, never};
use crate::error::{Code, Error, Result};
use crate::input::{Input, Value};
use crate::machines::Choice;
use crate::sandbox::Limits;

/// `choice` is what `own` comes to, and `None` for the virtual provider.
pub fn narrow(asked: Input, own: Value, choice: Option<&Choice>, grants: &Grants) -> Result<Value> {
    let mut settings = match own {
        Value::Record(settings) => Options::from_iter(settings),
        Value::Missing => Options::from([("name".into(), Value::Text("virtual".into()))]),
        name => Options::from([("name".into(), name)]),
    };
    let asked = match asked.value {
        Value::Text(_) => vec![("name".into(), asked)],
        Value::Record(_) => asked.entries()?,
        other => return Ok(other),
    };
    for (key, asked) in asked.into_iter().filter(|(_, asked)| asked.is_given()) {
        let text = if let Value::Text(text) = &asked.value { text.as_str() } else { "" };
        let is_within = match key.as_str() {
            "name" => {
                check_name(text, choice)?;
                continue;
            }
            "image" => {
                choice.is_some_and(|own| own.spec.image.as_deref() == Some(text))
                    || grants.images.any(|image| image == text)
            }
            "user" => text != "root" || choice.is_some_and(|own| own.spec.is_root),
            "env" | "cpu" | "memory" | "idleMs" | "lifetimeMs" => true,
            "onProgress" => {
                let message = "A service does not report a provider's progress. Leave out sandbox.provider.onProgress.";
                return Err(Error::new(Code::Unsupported, message));
            }
            _ => return Err(never(asked.name(), "give a provider's address, key or own settings")),
        };
        if !is_within {
            return Err(beyond(asked.name()));
        }
        let own = settings.remove(&key).unwrap_or(Value::Missing);
        settings.insert(key, join(asked.value, own));
    }
    Ok(Value::record(settings))
}

fn check_name(name: &str, choice: Option<&Choice>) -> Result<()> {
    let (own, alias) = choice.map_or(("virtual", None), |choice| (choice.kind.name, choice.kind.alias));
    match name {
        "local" => Err(never("sandbox.provider", "name the local provider")),
        _ if name == "auto" || name == own || Some(name) == alias => Ok(()),
        _ => {
            Err(never("sandbox.provider, or ask for another profile", &format!("change the provider, which is {own}")))
        }
    }
}

/// Where the config leaves a size to the provider, nothing is known to be smaller.
pub fn check(asked: &Choice, own: &Choice, limits: &Limits, grants: &Grants) -> Result<()> {
    // These two follow the limits of the same names, unless the config sets them.
    let ceiling = |name, own: u64, limit: u64| if own == limit { grants.ceiling(name, own) } else { own };
    let most_memory = own.spec.memory_bytes.map(|own| ceiling("memoryBytes", own, limits.memory_bytes));
    let most_idle_ms = ceiling("idleMs", own.idle.as_millis() as u64, limits.idle_ms);
    let excesses = [
        ("cpu", asked.spec.cpu > own.spec.cpu),
        ("memory", asked.spec.memory_bytes > most_memory),
        ("idleMs", asked.idle.as_millis() > most_idle_ms.into()),
        ("lifetimeMs", asked.spec.lifetime > own.spec.lifetime),
    ];
    match excesses.into_iter().find(|(_, exceeds)| *exceeds) {
        Some((setting, _)) => Err(beyond(format_args!("sandbox.provider.{setting}"))),
        None => Ok(()),
    }
}
