//! One request, which may be sent several times.

use std::error::Error as _;
use std::time::Duration;
use std::{io, iter};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use reqwest::multipart::Part;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::client::client_for;
use super::retry_after::retry_after;
use super::{Api, Cause, Chunks, Failure, Outcome, Repeat, retry};

/// From the first byte sent to the last one read.
const TIMEOUT: Duration = Duration::from_secs(90);
/// Enough for a screenshot.
const MOST_REPLY_BYTES: usize = 16 << 20;
const MOST_REFUSAL_BYTES: usize = 64 << 10;

/// A function, since a multipart body cannot be copied for another try.
type Fill<'a> = Box<dyn Fn(RequestBuilder) -> RequestBuilder + Send + Sync + 'a>;

pub struct Call<'a> {
    api: &'a Api,
    method: Method,
    url: Url,
    fill: Fill<'a>,
    repeat: Repeat,
    status_when_gone: Option<u16>,
}

impl<'a> Call<'a> {
    pub(super) fn new(api: &'a Api, method: Method, url: Url) -> Self {
        Self { api, method, url, fill: Box::new(|request| request), repeat: Repeat::Freely, status_when_gone: None }
    }

    pub fn with(self, fill: impl Fn(RequestBuilder) -> RequestBuilder + Send + Sync + 'a) -> Self {
        let earlier = self.fill;
        Self { fill: Box::new(move |request| fill(earlier(request))), ..self }
    }

    pub fn query(mut self, name: &str, value: &str) -> Self {
        self.url.query_pairs_mut().append_pair(name, value);
        self
    }

    /// A field that is `null` is left out.
    pub fn json(self, mut body: Value) -> Self {
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        self.with(move |request| request.json(&body))
    }

    /// For what must not happen twice.
    pub fn at_most_once(self) -> Self {
        Self { repeat: Repeat::IfUnheard, ..self }
    }

    /// For a proxy that has its own status for a sandbox that is gone.
    pub fn gone_if(self, status: u16) -> Self {
        Self { status_when_gone: Some(status), ..self }
    }

    pub async fn reply<T: DeserializeOwned>(self) -> Outcome<T> {
        retry(self.repeat, || self.try_reply()).await
    }

    pub async fn done(self) -> Outcome<()> {
        retry(self.repeat, || self.try_body()).await.map(drop)
    }

    /// The body as it comes. Only the wait for its start is tried again.
    pub async fn stream(self) -> Outcome<Chunks> {
        let response = retry(self.repeat, || self.try_send()).await?;
        Ok(response.bytes_stream().map_err(|error| io::Error::other(innermost(&error))).boxed())
    }

    /// One try, for a protocol whose refusals are inside a reply.
    pub async fn try_reply<T: DeserializeOwned>(&self) -> Outcome<T> {
        serde_json::from_slice(&self.try_body().await?).map_err(|_| Failure::malformed("it is not the expected JSON"))
    }

    /// One try.
    pub async fn try_send(&self) -> Outcome<Response> {
        let request = client_for(&self.url)?.request(self.method.clone(), self.url.clone());
        let request = (self.fill)(request.headers(self.api.headers.clone()).timeout(TIMEOUT));
        let response = request.send().await.map_err(|error| self.failure_of(&error))?;
        if response.status().is_success() || response.status() == StatusCode::SWITCHING_PROTOCOLS {
            return Ok(response);
        }
        let status = response.status().as_u16();
        let cause = Cause::Status(if self.status_when_gone == Some(status) { 410 } else { status });
        let retry_after = retry_after(&response);
        let body = self.read(response, MOST_REFUSAL_BYTES).await.unwrap_or_default();
        Err(Failure { retry_after, ..self.api.failure(cause, &words_of(&body)) })
    }

    async fn try_body(&self) -> Outcome<Vec<u8>> {
        self.read(self.try_send().await?, MOST_REPLY_BYTES).await
    }

    async fn read(&self, mut response: Response, most_bytes: usize) -> Outcome<Vec<u8>> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.failure_of(&error))? {
            if body.len() + chunk.len() > most_bytes {
                return Err(Failure::malformed("it is far too long"));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    fn failure_of(&self, error: &reqwest::Error) -> Failure {
        self.api.failure(if error.is_connect() { Cause::Unsent } else { Cause::Broken }, &innermost(error))
    }
}

/// With its length, since some servers refuse an upload that comes in chunks.
pub fn file_part(name: &'static str, content: &Bytes) -> Part {
    Part::stream_with_length(content.clone(), content.len() as u64).file_name(name)
}

/// The outer errors only say that a request failed, and give its URL.
fn innermost(error: &reqwest::Error) -> String {
    iter::successors(error.source(), |&error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}

/// What a refusal says, wherever its maker puts that.
fn words_of(body: &[u8]) -> String {
    let Ok(json) = serde_json::from_slice::<Value>(body) else { return String::from_utf8_lossy(body).into() };
    let text_at = |pointer: &str| json.pointer(pointer)?.as_str();
    let message = ["/message", "/Message", "/error/message", "/error", "/detail/message"].into_iter().find_map(text_at);
    match (text_at("/Code").or_else(|| text_at("/code")), message) {
        (Some(code), Some(message)) => format!("{code}: {message}"),
        (None, Some(message)) => message.into(),
        (_, None) => json.to_string(),
    }
}
