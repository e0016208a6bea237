//! Takes one request through every check, in an order that lets nothing leave the process unrecorded.

use std::io;
use std::net::IpAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use bytes::Bytes;
use percent_encoding::percent_decode;
use reqwest::header::{ACCEPT_ENCODING, HeaderMap, HeaderName, HeaderValue};
use tenantbox_command::{self as command, Budget, Stop};
use url::Url;

use super::hosts::Endpoint;
use super::response::{Patience, Response};
use super::runtime::{self, Foreign};
use super::{Failure, Limits, MOST_HEADERS, Policy, Refusal, Request, transport};

/// They say where a request goes and where it ends. Set by a script, they could hide a second request in a body.
const FRAMING_HEADERS: [&str; 7] =
    ["connection", "content-length", "expect", "host", "te", "transfer-encoding", "upgrade"];
/// About the most that the HTTP library takes. A longer one would only swell the audit.
const MOST_URL_BYTES: usize = 65_000;
/// Longer than any call, and short enough to add to an `Instant`.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// The session's part in a request.
pub trait Overseer {
    /// Whether `data` holds one of the host's secrets, in any form.
    fn contains_secret(&self, data: &[u8]) -> bool;

    /// Stores the audit record. The request is sent only if this succeeds.
    fn record(&self, method: &str, url: &str) -> command::Result<()>;

    /// Ends the call.
    fn block(&self, refusal: Refusal) -> Stop;

    fn credential_scrubber(&self) -> Box<dyn Scrubber>;
}

/// Takes the values of the host's credentials out of data that comes in pieces.
pub trait Scrubber {
    fn push(&mut self, data: &[u8], output: &mut Vec<u8>);

    fn finish(&mut self, output: &mut Vec<u8>);
}

type Resolver = fn(&str) -> io::Result<Vec<IpAddr>>;

/// Cheap to clone, for a request in another task.
#[derive(Clone)]
pub struct Client {
    policy: Arc<Policy>,
    overseer: Rc<dyn Overseer>,
    budget: Budget,
    resolver: Resolver,
}

impl Client {
    pub fn new(policy: Arc<Policy>, overseer: Rc<dyn Overseer>, budget: &Budget) -> Self {
        Self { policy, overseer, budget: budget.clone(), resolver: transport::look_up }
    }

    pub fn limits(&self) -> Limits {
        self.policy.limits
    }

    /// Reads a URL as it was typed. Without a scheme it is `http`.
    pub fn parse_url(&self, text: &[u8]) -> Result<Url, Failure> {
        // Parsing puts the host in lower case, after which a secret in it would not be found.
        self.screen(text)?;
        let text = text.to_str().ok().filter(|text| text.len() <= MOST_URL_BYTES).ok_or(Failure::MalformedUrl)?;
        let is_scheme = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        let has_scheme = text.split_once(":/").is_some_and(|(first, _)| is_scheme(first));
        let url = if has_scheme { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
        let url = url.map_err(|_| Failure::MalformedUrl)?;
        endpoint_of(&url).map(|_| url)
    }

    /// Blocks the call if `data` holds a secret. It is for what a command will reshape before `send` can look.
    pub fn screen(&self, data: &[u8]) -> Result<(), Stop> {
        self.budget.poll()?;
        let mut is_found = self.overseer.contains_secret(data);
        if !is_found && data.find_byteset(b"%+").is_some() {
            self.budget.reserve(data.len().saturating_mul(2))?;
            let as_form = data.replace("+", " ");
            let decodes_to_secret = |text| self.overseer.contains_secret(&percent_decode(text).collect::<Vec<_>>());
            is_found = decodes_to_secret(data) || decodes_to_secret(&as_form);
        }
        if !is_found {
            return Ok(());
        }
        let reason = "The request carries a secret, which must not leave the sandbox. Send it without the secret, \
            or ask the user to set up credentials for this host.";
        Err(self.overseer.block(Refusal::Credential(reason.into())))
    }

    /// Sends one request, and returns once the response's headers are here.
    pub fn send(&self, request: &Request) -> Result<Response, Failure> {
        let endpoint = endpoint_of(&request.url)?;
        let limits = self.policy.limits;
        if request.body.as_ref().is_some_and(|body| body.len() as u64 > limits.request_bytes) {
            return Err(Failure::RequestTooLarge(limits.request_bytes));
        }
        self.screen_request(request)?;
        self.policy.check(request, &endpoint).map_err(|refusal| self.overseer.block(refusal))?;
        let headers = self.wire_headers(request, &endpoint)?;
        // Ahead of the lookup, which already tells the name to others.
        self.overseer.record(&request.method, request.url.as_str())?;

        let latest = Instant::now() + limits.timeout.min(LONGEST_TIMEOUT);
        let deadline = request.deadline.map_or(latest, |deadline| deadline.min(latest));
        let patience = Patience { deadline, idle_timeout: request.idle_timeout };
        let addresses = self.resolve(&endpoint, patience.next_deadline())?;
        self.policy.check_addresses(&endpoint, &addresses).map_err(|refusal| self.overseer.block(refusal))?;

        let incoming = self.exchange(request, &headers, &addresses, patience.next_deadline())?;
        let has_credentials = self.policy.credentials_for(&endpoint).next().is_some();
        let new_scrubber = || has_credentials.then(|| self.overseer.credential_scrubber());
        Response::new(incoming, request, patience, limits.response_bytes, new_scrubber, &self.budget)
    }

    fn screen_request(&self, request: &Request) -> Result<(), Stop> {
        self.screen(request.method.as_bytes())?;
        self.screen(request.url.as_str().as_bytes())?;
        request.headers.lines().try_for_each(|line| self.screen(&line))?;
        let logins = request.headers.all("Authorization").filter_map(|value| value.strip_prefix(b"Basic "));
        logins.filter_map(|login| BASE64_STANDARD.decode(login).ok()).try_for_each(|login| self.screen(&login))?;
        self.screen(request.body.as_deref().unwrap_or_default())
    }

    fn wire_headers(&self, request: &Request, endpoint: &Endpoint) -> Result<HeaderMap, Failure> {
        let mut headers = HeaderMap::new();
        for (name, value) in request.headers.iter() {
            let parsed = name.parse::<HeaderName>().ok().zip(HeaderValue::from_bytes(value).ok());
            let parsed = parsed.filter(|_| headers.len() < MOST_HEADERS);
            let (name, value) = parsed.ok_or_else(|| Failure::MalformedHeader(name.into()))?;
            if !FRAMING_HEADERS.contains(&name.as_str()) {
                headers.append(name, value);
            }
        }
        if request.body.as_ref().is_some_and(Bytes::is_empty) {
            headers.insert("content-length", 0.into());
        }
        for credential in self.policy.credentials_for(endpoint) {
            headers.insert(&credential.name, credential.value.clone());
            // An echo of the credential could not be found in an encoding that the script chose.
            headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        Ok(headers)
    }

    fn resolve(&self, endpoint: &Endpoint, deadline: Instant) -> Result<Vec<IpAddr>, Failure> {
        let domain = match endpoint.name.addresses() {
            Ok(addresses) => return Ok(addresses),
            Err(domain) => domain,
        };
        let answers = runtime::wait(&self.budget, deadline, || {
            let (resolver, domain) = (self.resolver, domain.to_owned());
            async move {
                let answers = tokio::task::spawn_blocking(move || resolver(&domain)).await;
                answers.ok().and_then(Result::ok).ok_or(Failure::Unresolved)
            }
        })?;
        answers.get().filter(|answers| !answers.is_empty()).cloned().ok_or(Failure::Unresolved)
    }

    fn exchange(
        &self,
        request: &Request,
        headers: &HeaderMap,
        addresses: &[IpAddr],
        deadline: Instant,
    ) -> Result<Foreign<reqwest::Response>, Failure> {
        let method: reqwest::Method = request.method.parse().map_err(|_| Failure::MalformedUrl)?;
        // The copy that is sent is not counted, but there must be room for it.
        self.budget.reserve(request.body.as_ref().map_or(0, Bytes::len))?;
        runtime::wait(&self.budget, deadline, || {
            let mut outgoing = reqwest::Request::new(method.clone(), request.url.clone());
            *outgoing.headers_mut() = headers.clone();
            *outgoing.body_mut() = request.body.as_ref().map(|body| body.to_vec().into());
            let (tls, connections) = (self.policy.trust.config(), self.policy.connections.clone());
            transport::exchange(outgoing, addresses.to_vec(), tls, request.connect_timeout, connections)
        })
    }
}

fn endpoint_of(url: &Url) -> Result<Endpoint, Failure> {
    if url.as_str().len() > MOST_URL_BYTES {
        return Err(Failure::MalformedUrl);
    }
    Endpoint::of(url).ok_or_else(|| Failure::UnsupportedScheme(url.scheme().into()))
}

#[cfg(test)]
mod tests;
