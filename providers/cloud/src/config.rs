//! Reads the settings that the clouds have in common, and says what is wrong with them.

use std::fmt::Display;
use std::time::Duration;

use tenantbox_machine::{Error, Fault, Result, Settings, Spec};
use url::Url;

use crate::cloud::Profile;

/// Gathers all that is missing, so that one error names it all.
pub struct Config {
    profile: &'static Profile,
    settings: Settings,
    missing: Vec<String>,
}

impl Config {
    pub fn new(profile: &'static Profile, settings: Settings) -> Self {
        Self { profile, settings, missing: Vec::new() }
    }

    pub fn optional(&mut self, name: &'static str, variables: &[&str]) -> Result<Option<String>> {
        let text = self.settings.text_or_variable(name, variables)?;
        Ok(text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    pub fn switch(&mut self, name: &'static str) -> Result<bool> {
        Ok(self.settings.take(name, "true or false")?.unwrap_or(false))
    }

    /// Empty if it is missing, in which case [`finish`](Self::finish) fails.
    pub fn required(&mut self, name: &'static str, variables: &[&str]) -> Result<String> {
        let value = self.optional(name, variables)?;
        Ok(self.or_missing(value, name, variables))
    }

    pub fn or_missing(&mut self, value: Option<String>, name: &str, variables: &[&str]) -> String {
        if value.is_none() {
            self.missing.push(format!("{} (or sandbox.provider.{name})", variables.join(" or ")));
        }
        value.unwrap_or_default()
    }

    pub fn key(&mut self) -> Result<String> {
        let key = self.optional_key()?;
        Ok(self.or_missing(key, "apiKey", self.profile.key_variables))
    }

    pub fn optional_key(&mut self) -> Result<Option<String>> {
        let key = self.optional("apiKey", self.profile.key_variables)?;
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            let title = self.profile.title;
            return Err(invalid(format_args!(
                "The {title} key has a space or a character that no key has. Copy it again."
            )));
        }
        Ok(key)
    }

    /// An address with no path gets the default's, such as `/v1`.
    pub fn server(&mut self, default: &str) -> Result<Url> {
        let given = self.optional("serverUrl", &[self.profile.url_variable])?;
        let mut url = address(given.as_deref().unwrap_or(default), "https", "serverUrl", self.profile.url_variable)?;
        if let ("/", Some((_, path))) = (url.path(), default.split_once('/')) {
            url.set_path(path);
        }
        Ok(url)
    }

    pub fn finish(self) -> Result<()> {
        self.settings.finish()?;
        if self.missing.is_empty() {
            return Ok(());
        }
        let (name, missing) = (self.profile.name, self.missing.join(", and "));
        Err(Error::new(Fault::NotConfigured, format_args!("The {name} provider is not configured. Set {missing}.")))
    }
}

/// `scheme` is for a bare host, which is what some makers' variables hold. The text is not quoted, as it may hold a key.
pub fn address(text: &str, scheme: &str, name: &str, variable: &str) -> Result<Url> {
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("{scheme}://{text}")) };
    let is_plain = |url: &Url| {
        let has_more = !url.username().is_empty() || url.password().or(url.query()).or(url.fragment()).is_some();
        matches!(url.scheme(), "http" | "https") && !has_more
    };
    url.ok().filter(is_plain).ok_or_else(|| {
        invalid(format_args!(
            "sandbox.provider.{name} or {variable} must be an http or https URL, with no user or query."
        ))
    })
}

/// For a setting that becomes part of the host that the key is sent to.
pub fn check_host_part(text: &str, name: &str) -> Result<()> {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte)) {
        return Ok(());
    }
    Err(invalid(format_args!("sandbox.provider.{name} must have only letters, digits, dots and hyphens.")))
}

pub fn check_whole_cores(profile: &Profile, spec: &Spec) -> Result<()> {
    if spec.cpu.is_some_and(|cpu| cpu.fract() != 0.0) {
        return Err(unsupported(profile, "has only whole cores. Round sandbox.provider.cpu"));
    }
    Ok(())
}

pub fn whole_cores(spec: &Spec) -> Option<u32> {
    spec.cpu.map(|cpu| cpu as u32)
}

/// Rounded up, so that a sandbox does not end before its time, and never 0, which some take for "never".
pub fn lifetime_in(unit: Duration, spec: &Spec) -> u64 {
    u64::try_from(spec.lifetime.as_millis().div_ceil(unit.as_millis())).unwrap_or(u64::MAX).max(1)
}

pub fn unsupported(profile: &Profile, complaint: impl Display) -> Error {
    Error::new(Fault::Unsupported, format_args!("The {} provider {complaint}.", profile.name))
}

pub fn invalid(message: impl Display) -> Error {
    Error::new(Fault::InvalidSetting, message)
}
