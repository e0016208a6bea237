//! `fetch`, through the egress policy.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use tenantbox_command::{Bytes, Errno};
use tenantbox_net::{self as net, Client, Request, Response};

use crate::reply::{Answer, Failure, Reply, json};

/// As the Fetch standard has it.
const MOST_REDIRECTS: usize = 20;

#[derive(Deserialize)]
pub struct Fetch {
    url: String,
    method: String,
    headers: Vec<(String, String)>,
    follows: bool,
}

pub struct Http {
    client: Client,
    /// Responses whose bodies have not been read to the end, by number.
    unread: RefCell<BTreeMap<u64, Response>>,
    last_number: Cell<u64>,
}

impl Http {
    pub fn new(client: &Client) -> Self {
        Self { client: client.clone(), unread: RefCell::default(), last_number: Cell::new(0) }
    }

    pub fn fetch(&self, fetch: Fetch, body: Bytes) -> Answer {
        let mut request = Request::new(self.client.parse_url(fetch.url.as_bytes())?);
        request.body = Some(body).filter(|body| !body.is_empty() || matches!(&*fetch.method, "POST" | "PUT" | "PATCH"));
        request.method = fetch.method;
        request.decompresses = true;
        fetch.headers.into_iter().for_each(|(name, value)| request.headers.add(name, value));
        for redirects in 0..=MOST_REDIRECTS {
            let response = self.client.send(&request)?;
            let Some(location) = response.location().filter(|_| fetch.follows) else {
                return self.describe(&request, response, redirects > 0);
            };
            if request.becomes_get_after(response.status) {
                request.method = "GET".into();
                request.drop_body();
            }
            request.redirect(location)?;
        }
        Err(Failure::thrown("redirect count exceeded"))
    }

    fn describe(&self, request: &Request, response: Response, is_redirected: bool) -> Answer {
        self.last_number.update(|number| number + 1);
        let headers = response.headers.iter().map(|(name, value)| (name, String::from_utf8_lossy(value)));
        let head = json!({
            "body": self.last_number.get(),
            "status": response.status,
            "reason": response.reason,
            "url": request.url[..url::Position::AfterQuery],
            "redirected": is_redirected,
            "headers": headers.collect::<Vec<_>>(),
        });
        self.unread.borrow_mut().insert(self.last_number.get(), response);
        json(head)
    }

    /// The next piece, which is empty at the end.
    pub fn read_body(&self, number: u64) -> Answer {
        let mut response = self.unread.borrow_mut().remove(&number).ok_or(Errno::BadDescriptor)?;
        while let Some(chunk) = response.chunk()? {
            if !chunk.is_empty() {
                self.unread.borrow_mut().insert(number, response);
                return Ok(Reply::Bytes(chunk));
            }
        }
        Ok(Reply::Bytes(Bytes::new()))
    }

    pub fn drop_body(&self, number: u64) -> Answer {
        self.unread.borrow_mut().remove(&number);
        Ok(Reply::Nothing)
    }
}

impl From<net::Failure> for Failure {
    fn from(failure: net::Failure) -> Self {
        match failure {
            net::Failure::Command(error) => Self::Fatal(error),
            net::Failure::Unresolved => Self::code("ENOTFOUND"),
            net::Failure::Unreachable => Self::code("ECONNREFUSED"),
            other => Self::thrown(other),
        }
    }
}
