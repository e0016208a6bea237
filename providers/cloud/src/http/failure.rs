//! How a request went wrong, and what the host is told of it.

use std::time::Duration;

use tenantbox_machine::{Error, Fault};

use super::Api;

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// No connection was made, so the server cannot have acted.
    Unsent,
    /// The connection broke off or fell silent.
    Broken,
    /// The reply was not what the protocol has.
    Malformed,
    /// Protocols that refuse in other ways are put in HTTP's terms.
    Status(u16),
}

#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    /// Holds no key: a server's words come through [`Api::quote`].
    pub detail: String,
    pub retry_after: Option<Duration>,
    /// An earlier try of the same request may have been carried out.
    pub follows_doubt: bool,
}

impl Failure {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), retry_after: None, follows_doubt: false }
    }

    pub fn malformed(detail: &'static str) -> Self {
        Self::new(Cause::Malformed, detail)
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.cause, Cause::Status(404 | 410))
    }

    /// Whether it is sure that no try of the request got as far as the sandbox.
    pub fn was_turned_away(&self) -> bool {
        !self.follows_doubt && matches!(self.cause, Cause::Unsent | Cause::Status(401..=403 | 429))
    }

    /// Whether the same request may fare better later.
    pub fn may_pass(&self) -> bool {
        matches!(self.cause, Cause::Unsent | Cause::Broken | Cause::Status(408 | 429 | 500 | 502..=504 | 520..))
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        let detail = self.detail.to_lowercase();
        words.iter().any(|word| detail.contains(word))
    }

    /// `doing` completes "could not".
    pub fn explain(&self, api: &Api, doing: &str) -> Error {
        let (fault, cure) = self.diagnosis(api);
        let what = match self.cause {
            Cause::Unsent => format!("there is no connection to {}", api.base.origin().ascii_serialization()),
            Cause::Broken => "the connection broke off".into(),
            Cause::Malformed => "its reply made no sense".into(),
            Cause::Status(status @ (401 | 403)) => format!("it refused the key with {status}"),
            Cause::Status(status) => format!("it answered {status}"),
        };
        let detail = if self.detail.is_empty() { String::new() } else { format!(" ({})", self.detail) };
        Error::new(fault, format_args!("{} could not {doing}: {what}{detail}. {cure}.", api.profile.title))
    }

    fn diagnosis(&self, api: &Api) -> (Fault, String) {
        let key = format!("{} or sandbox.provider.apiKey", api.profile.key_variables.join(", "));
        let wait = self.retry_after.map_or("later".into(), |wait| format!("in {} s", wait.as_secs()));
        match self.cause {
            Cause::Status(401 | 403) if api.secrets().is_empty() => (Fault::NotConfigured, format!("Set {key}")),
            Cause::Status(401 | 403) => (Fault::Unauthorized, format!("Check {key}, and what that key may do")),
            Cause::Status(402 | 413 | 507) => (Fault::ResourceLimit, "Check the account's plan and quota".into()),
            Cause::Status(429) => (Fault::Throttled, format!("The account is at a rate limit, so try again {wait}")),
            Cause::Status(400 | 409 | 422) => (Fault::InvalidSetting, "Check the settings in sandbox.provider".into()),
            Cause::Status(408 | 500..) | Cause::Broken => (Fault::Unreachable, format!("Try again {wait}")),
            Cause::Status(_) | Cause::Malformed | Cause::Unsent => {
                let variable = api.profile.url_variable;
                (Fault::Unreachable, format!("Check the network, and sandbox.provider.serverUrl or {variable}"))
            }
        }
    }
}
