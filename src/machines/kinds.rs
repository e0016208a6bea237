//! The providers by name, and the one that `auto` stands for.

use serde_json::{Map, Value};
use tenantbox_machine::{Fault, Kind, Settings};

use crate::error::{Code, Error, Result};

pub const VIRTUAL: &str = "virtual";
const AUTO: &str = "auto";
const CHOICE_VARIABLE: &str = "TENANTBOX_PROVIDER";

fn all() -> impl Iterator<Item = &'static Kind> {
    [tenantbox_local::KINDS, tenantbox_docker::KINDS, tenantbox_kubernetes::KINDS, tenantbox_cloud::KINDS]
        .into_iter()
        .flatten()
}

/// `None` is the virtual one. Only `auto` looks at the environment, and at the settings that are `given`.
pub fn find(name: &str, given: &Map<String, Value>) -> Result<Option<&'static Kind>> {
    if name != AUTO {
        return named(name).ok_or_else(|| Error::invalid(unknown("sandbox.provider", name, &format!(", {AUTO}"))));
    }
    match Settings::variable(CHOICE_VARIABLE).filter(|name| name != AUTO) {
        Some(name) => {
            named(&name).ok_or_else(|| Error::new(Code::ProviderNotConfigured, unknown(CHOICE_VARIABLE, &name, "")))
        }
        None => first_configured(given).map(Some),
    }
}

fn named(name: &str) -> Option<Option<&'static Kind>> {
    if name == VIRTUAL {
        Some(None)
    } else {
        all().find(|kind| kind.name == name || kind.alias == Some(name)).map(Some)
    }
}

fn unknown(place: &str, name: &str, more: &str) -> String {
    // What is too long for a name may be a key.
    let name = if name.len() <= 20 { format!(": {name:?}") } else { String::new() };
    let names: Vec<_> = all().map(|kind| kind.name).collect();
    format!("{place} names no provider{name}. Use one of: {VIRTUAL}, {}{more}.", names.join(", "))
}

/// One that is only half configured is the last resort, so that its own error names what is missing.
fn first_configured(given: &Map<String, Value>) -> Result<&'static Kind> {
    let is_set = |variable: &&str| Settings::variable(variable).is_some();
    let candidates: Vec<_> = all().filter(|kind| kind.variables.iter().any(is_set)).collect();
    let fault = |kind: &Kind, given| (kind.connect)(Settings::new(kind.name, given)).err().map(|error| error.fault);
    let is_complete = |kind: &&&Kind| match fault(kind, given.clone()) {
        None => true,
        Some(Fault::NotConfigured) => false,
        // A mistake must not move the tenant on, but a setting of a later cloud's hides what this one lacks.
        Some(_) => fault(kind, Map::new()) != Some(Fault::NotConfigured),
    };
    candidates.iter().find(is_complete).or(candidates.first()).copied().ok_or_else(|| {
        let clouds = all().filter(|kind| !kind.variables.is_empty());
        let ways: Vec<_> = clouds.map(|kind| format!("{} ({})", kind.name, kind.variables.join(", "))).collect();
        let cure = format!("Set {CHOICE_VARIABLE}, or the variables of one of: {}.", ways.join("; "));
        Error::new(
            Code::ProviderNotConfigured,
            format_args!("sandbox.provider is \"auto\", but none is set up. {cure}"),
        )
    })
}
