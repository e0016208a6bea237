//! The one way to a cloud. It bounds what is read and how long it may take, backs off, and keeps keys out of messages.

mod call;
mod client;
mod failure;
mod records;
mod retry;
mod retry_after;

use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::{Url, form_urlencoded};

pub use self::call::{Call, file_part};
pub use self::failure::{Cause, Failure, Outcome};
pub use self::records::{Chunks, envelopes, json_lines, lines};
pub use self::retry::{Backoff, Repeat, retry};
use crate::cloud::Profile;

const MOST_QUOTED_CHARACTERS: usize = 300;

/// A server, and the credentials that go to it.
#[derive(Clone)]
pub struct Api {
    pub profile: &'static Profile,
    pub base: Url,
    headers: HeaderMap,
    secrets: Vec<String>,
}

impl Api {
    pub fn new(profile: &'static Profile, base: Url) -> Self {
        Self { profile, base, headers: HeaderMap::new(), secrets: Vec::new() }
    }

    /// A server that this one named, such as a sandbox's daemon. It gets none of this one's headers.
    pub fn beside(&self, address: &str) -> Outcome<Self> {
        let is_as_safe = |url: &Url| url.scheme() == "https" || url.scheme() == self.base.scheme();
        let base = Url::parse(address).ok().filter(is_as_safe);
        let base = base.ok_or_else(|| Failure::malformed("the sandbox's address is not a URL, or lacks TLS"))?;
        Ok(Self { base, headers: HeaderMap::new(), ..self.clone() })
    }

    /// Puts more of a path after the base.
    pub fn under(mut self, path: &[&str]) -> Self {
        self.base = self.url(path);
        self
    }

    /// What no header can hold is left out, so the server's refusal is the error.
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        if let (Ok(name), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            value.set_sensitive(true);
            self.headers.insert(name, value);
        }
        self
    }

    pub fn with_secret(mut self, secret: &str) -> Self {
        if !secret.is_empty() {
            self.secrets.push(secret.into());
        }
        self
    }

    pub fn with_key(self, header: &str, key: &str) -> Self {
        self.with_header(header, key).with_secret(key)
    }

    pub fn with_bearer(self, key: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {key}")).with_secret(key)
    }

    pub fn secrets(&self) -> &[String] {
        &self.secrets
    }

    pub fn get(&self, path: &[&str]) -> Call<'_> {
        Call::new(self, Method::GET, self.url(path))
    }

    pub fn post(&self, path: &[&str]) -> Call<'_> {
        Call::new(self, Method::POST, self.url(path))
    }

    pub fn delete(&self, path: &[&str]) -> Call<'_> {
        Call::new(self, Method::DELETE, self.url(path))
    }

    /// Makes a server's words fit for a message: one short line, with no key even if the server echoed it.
    pub fn quote(&self, text: &str) -> String {
        let spellings =
            |secret: &String| [secret.clone(), form_urlencoded::byte_serialize(secret.as_bytes()).collect()];
        let hide = |text: String, secret: String| text.replace(&secret, "***REDACTED***");
        let hidden = self.secrets.iter().flat_map(spellings).fold(text.to_owned(), hide);
        let visible = hidden.trim().chars().map(|character| if character.is_control() { ' ' } else { character });
        visible.take(MOST_QUOTED_CHARACTERS).collect::<String>().trim_end_matches('.').into()
    }

    pub fn failure(&self, cause: Cause, words: &str) -> Failure {
        Failure::new(cause, self.quote(words))
    }

    /// Each part stays one segment, whatever it holds.
    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url
    }
}
