//! What the host allows. Nothing here does any I/O.

use std::net::IpAddr;
use std::time::Duration;

use bstr::ByteSlice;
use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

use super::hosts::{Endpoint, HostPattern, Name};
use super::{Connections, Request, Trust, address};

/// Many servers take the method from one of these if it is there.
const METHOD_OVERRIDES: [&str; 3] = ["X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"];

pub struct Policy {
    pub hosts: Vec<HostPattern>,
    /// In upper case.
    pub methods: Vec<String>,
    pub credentials: Vec<Credential>,
    pub allows_private_addresses: bool,
    pub trust: Trust,
    pub limits: Limits,
    pub connections: Connections,
}

/// For one request, and for each hop of a redirect anew.
#[derive(Clone, Copy)]
pub struct Limits {
    pub timeout: Duration,
    pub request_bytes: u64,
    /// Both as sent and as decompressed.
    pub response_bytes: u64,
}

/// A header that is added outside the sandbox.
pub struct Credential {
    host: HostPattern,
    pub(super) name: HeaderName,
    pub(super) value: HeaderValue,
}

impl Credential {
    /// `None` if they do not make a valid header.
    pub fn new(host: HostPattern, name: &str, value: &str) -> Option<Self> {
        let mut value: HeaderValue = value.trim().parse().ok()?;
        value.set_sensitive(true);
        Some(Self { host, name: name.parse().ok()?, value })
    }

    /// What a script must never see. Of `Bearer TOKEN` that is the token, which a server may quote alone.
    pub fn secret(&self) -> String {
        let value = self.value.as_bytes();
        let is_scheme = |word: &[u8]| word.iter().all(u8::is_ascii_alphabetic);
        let token = value.split_once_str(" ").filter(|(first, _)| is_scheme(first)).map_or(value, |(_, rest)| rest);
        token.trim_ascii().to_str_lossy().into_owned()
    }
}

/// Why a request is blocked. A reason is for a model, and says what to do instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    Network(String),
    Credential(String),
}

impl Policy {
    pub(super) fn check(&self, request: &Request, endpoint: &Endpoint) -> Result<(), Refusal> {
        self.check_host(endpoint, request.is_redirected)?;
        let overrides = METHOD_OVERRIDES.iter().flat_map(|name| request.headers.all(name));
        overrides.chain([request.method.as_bytes()]).try_for_each(|method| self.check_method(method))?;
        request.headers.all("Host").try_for_each(|host| check_host_header(host, &request.url, endpoint))
    }

    pub fn check_host(&self, endpoint: &Endpoint, is_redirected: bool) -> Result<(), Refusal> {
        if self.hosts.is_empty() {
            let cure = "Work with local files, or ask the user to allow the host.";
            return Err(Refusal::Network(format!("{endpoint} cannot be reached: this sandbox has no network. {cure}")));
        }
        if !self.lists(&endpoint.name, endpoint.port) {
            let hosts = self.hosts.iter().map(HostPattern::to_string).collect::<Vec<_>>().join(", ");
            let subject = if is_redirected { "A redirect leads to " } else { "" };
            let verb = if is_redirected { ", which is" } else { " is" };
            return Err(Refusal::Network(format!(
                "{subject}{endpoint}{verb} not an allowed host. Use one of {hosts}, or ask the user to allow it."
            )));
        }
        Ok(())
    }

    fn check_method(&self, method: &[u8]) -> Result<(), Refusal> {
        if self.methods.iter().any(|allowed| allowed.as_bytes() == method) {
            return Ok(());
        }
        let (method, methods) = (method.as_bstr(), self.methods.join(", "));
        Err(Refusal::Network(format!(
            "The method {method} is not allowed. Use one of {methods}, or ask the user to allow it."
        )))
    }

    /// One special address among the answers refuses them all.
    pub fn check_addresses(&self, endpoint: &Endpoint, addresses: &[IpAddr]) -> Result<(), Refusal> {
        let is_allowed = |&address: &IpAddr| {
            address::is_public(address)
                || self.allows_private_addresses
                || endpoint.name.is_localhost() && address.is_loopback()
                || self.lists(&Name::Address(address.to_canonical()), endpoint.port)
        };
        if addresses.iter().all(is_allowed) {
            return Ok(());
        }
        // The address stays unsaid, so that a script cannot map the host's network.
        Err(Refusal::Network(format!(
            "{endpoint} resolves to a private or special address. Use a public host, or ask the user to allow private addresses."
        )))
    }

    /// Otherwise a script could have a key sent in the clear just by writing `http:`.
    pub fn credentials_for(&self, endpoint: &Endpoint) -> impl Iterator<Item = &Credential> {
        self.credentials.iter().filter(|Credential { host, .. }| {
            host.matches(&endpoint.name, endpoint.port) && (endpoint.is_encrypted || host.expects_plain_http())
        })
    }

    fn lists(&self, name: &Name, port: u16) -> bool {
        self.hosts.iter().any(|host| host.matches(name, port))
    }
}

/// A server that hosts many sites picks one by this header, so another name in it would reach another site.
fn check_host_header(host: &[u8], url: &Url, endpoint: &Endpoint) -> Result<(), Refusal> {
    let named = Url::parse(&format!("{}://{}", url.scheme(), host.as_bstr())).ok();
    if named.as_ref().and_then(Endpoint::of).is_some_and(|named| named.name == endpoint.name) {
        return Ok(());
    }
    Err(Refusal::Network(format!("The Host header names another host than {endpoint}. Leave the header out.")))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn policy(hosts: &[&str]) -> Policy {
        Policy {
            hosts: hosts.iter().map(|host| HostPattern::parse(host).unwrap()).collect(),
            methods: vec!["GET".into()],
            credentials: Vec::new(),
            allows_private_addresses: false,
            trust: Trust::default(),
            connections: Connections::default(),
            limits: Limits { timeout: Duration::from_secs(10), request_bytes: 1000, response_bytes: 1000 },
        }
    }

    fn endpoint(url: &str) -> Endpoint {
        Endpoint::of(&url.parse().unwrap()).unwrap()
    }

    fn admits(policy: &Policy, url: &str, answers: &str) -> bool {
        let addresses: Vec<_> = answers.split(' ').map(|address| address.parse().unwrap()).collect();
        policy.check_addresses(&endpoint(url), &addresses).is_ok()
    }

    #[test]
    fn a_special_address_needs_its_own_entry_or_the_opt_in() {
        let mut policy = policy(&["a.test", "localhost", "10.0.0.1", "10.0.0.2:81"]);
        assert!(admits(&policy, "http://a.test", "11.0.0.1 2a00::1"));
        assert!(!admits(&policy, "http://a.test", "11.0.0.1 127.0.0.1"));
        assert!(admits(&policy, "http://a.test", "10.0.0.1") && !admits(&policy, "http://a.test", "10.0.0.2"));
        assert!(admits(&policy, "http://localhost", "::1") && !admits(&policy, "http://localhost", "10.0.0.3"));
        policy.allows_private_addresses = true;
        assert!(admits(&policy, "http://a.test", "10.0.0.3"));
    }

    #[test]
    fn credentials_go_in_the_clear_only_where_the_host_expects_it() {
        let is_sent = |key: &str, url: &str| {
            let credential = Credential::new(HostPattern::parse(key).unwrap(), "X-Key", "made-up").unwrap();
            Policy { credentials: vec![credential], ..policy(&[]) }.credentials_for(&endpoint(url)).count() == 1
        };
        assert!(is_sent("a.test", "https://a.test") && !is_sent("a.test", "https://b.a.test"));
        assert!(!is_sent("a.test", "http://a.test") && !is_sent("a.test:443", "http://a.test:443"));
        assert!(is_sent("a.test:80", "http://a.test") && is_sent("localhost", "http://localhost"));
    }
}
