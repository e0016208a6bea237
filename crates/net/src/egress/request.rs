use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use url::Url;

use super::{Failure, Headers};

#[derive(Clone)]
pub struct Request {
    pub method: String,
    /// Without a user or a password.
    pub url: Url,
    pub headers: Headers,
    /// Held whole, since all of it is searched for secrets before any is sent.
    pub body: Option<Bytes>,
    /// Whether to undo the response's gzip or deflate encoding.
    pub decompresses: bool,
    pub deadline: Option<Instant>,
    pub connect_timeout: Option<Duration>,
    /// The longest that the server may stay silent.
    pub idle_timeout: Option<Duration>,
    pub(super) is_redirected: bool,
}

impl Request {
    /// A GET. A user and password in `url` become its authorization.
    pub fn new(url: Url) -> Self {
        let mut request = Self {
            method: "GET".into(),
            url,
            headers: Headers::default(),
            body: None,
            decompresses: false,
            deadline: None,
            connect_timeout: None,
            idle_timeout: None,
            is_redirected: false,
        };
        request.move_login_to_header();
        request
    }

    /// `login` is `user:password`.
    pub fn authorize(&mut self, login: &[u8]) {
        self.headers.set("Authorization", format!("Basic {}", BASE64_STANDARD.encode(login)));
    }

    /// Points the request at a redirect's target. What identifies the sender does not go on to another origin.
    pub fn redirect(&mut self, location: &[u8]) -> Result<(), Failure> {
        let target = self.url.join(&location.to_str_lossy()).map_err(|_| Failure::MalformedUrl)?;
        if target.origin() != self.url.origin() {
            ["Authorization", "Cookie", "Host"].iter().for_each(|name| self.headers.remove(name));
        }
        self.url = target;
        self.is_redirected = true;
        self.move_login_to_header();
        Ok(())
    }

    /// Whether a redirect with this status is followed with a GET and no body.
    pub fn becomes_get_after(&self, status: u16) -> bool {
        status == 303 && self.method != "HEAD" || matches!(status, 301 | 302) && self.method == "POST"
    }

    pub fn drop_body(&mut self) {
        self.body = None;
        self.headers.remove("Content-Type");
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    pub fn port(&self) -> u16 {
        self.url.port_or_known_default().unwrap_or_default()
    }

    fn move_login_to_header(&mut self) {
        if self.url.username().is_empty() && self.url.password().is_none() {
            return;
        }
        let login = format!("{}:{}", self.url.username(), self.url.password().unwrap_or_default());
        self.authorize(&percent_decode_str(&login).collect::<Vec<_>>());
        _ = self.url.set_username("");
        _ = self.url.set_password(None);
    }
}
