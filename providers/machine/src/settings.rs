//! The part of `sandbox.provider` that says where and how to connect.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Fault, Result};

/// A provider takes out the settings that it knows, and then calls [`finish`](Self::finish).
pub struct Settings {
    provider: &'static str,
    given: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Settings {
    /// What the contract names for any provider, so that one without it is unsupported and not a slip.
    const COMMON: [&str; 3] = ["serverUrl", "apiKey", "workerId"];

    pub fn new(provider: &'static str, given: Map<String, Value>) -> Self {
        Self { provider, given, known: Vec::new() }
    }

    /// `expected` completes "must be". The value is never quoted, as it may be a key.
    pub fn take<T: DeserializeOwned>(&mut self, name: &'static str, expected: &str) -> Result<Option<T>> {
        self.known.push(name);
        let invalid =
            |_| Error::new(Fault::InvalidSetting, format_args!("sandbox.provider.{name} must be {expected}."));
        self.given.remove(name).map(serde_json::from_value).transpose().map_err(invalid)
    }

    /// An empty string counts as none, as it does in the environment.
    pub fn text(&mut self, name: &'static str) -> Result<Option<String>> {
        Ok(self.take::<String>(name, "a string")?.filter(|text| !text.is_empty()))
    }

    /// The setting, or else the first of `variables` that is set.
    pub fn text_or_variable(&mut self, name: &'static str, variables: &[&str]) -> Result<Option<String>> {
        Ok(self.text(name)?.or_else(|| variables.iter().find_map(|variable| Self::variable(variable))))
    }

    pub fn variable(name: &str) -> Option<String> {
        std::env::var(name).ok().filter(|value| !value.is_empty())
    }

    /// Refuses what was not taken.
    pub fn finish(self) -> Result<()> {
        let Self { provider, given, known } = self;
        let Some(name) = given.keys().next() else { return Ok(()) };
        if Self::COMMON.contains(&name.as_str()) {
            let message = format!("The {provider} provider has no use for sandbox.provider.{name}. Remove it.");
            return Err(Error::new(Fault::Unsupported, message));
        }
        let known = known.join(", ");
        let message = format!("Unknown option sandbox.provider.{name}. The {provider} provider's own are: {known}.");
        Err(Error::new(Fault::InvalidSetting, message))
    }
}
