//! What the proxy says by itself.

use std::fmt::Display;
use std::io;

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::ext::ReasonPhrase;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Response, StatusCode};
use tenantbox_net::Failure;

const LONGEST_PHRASE: usize = 400;

pub type Answer = Response<UnsyncBoxBody<Bytes, io::Error>>;

pub fn with_text(text: String) -> Answer {
    Response::new(Full::from(text).map_err(io::Error::other).boxed_unsync())
}

/// Why a request or a tunnel came to nothing.
pub struct Problem {
    status: StatusCode,
    reason: String,
}

impl Problem {
    pub fn refused(reason: String) -> Self {
        Self { status: StatusCode::FORBIDDEN, reason }
    }

    pub fn malformed(cure: &str) -> Self {
        Self {
            status: StatusCode::BAD_REQUEST,
            reason: format!("The sandbox's proxy cannot read this request. {cure}"),
        }
    }

    pub fn unavailable(cause: impl Display) -> Self {
        Self { status: StatusCode::SERVICE_UNAVAILABLE, reason: format!("The sandbox's proxy gave up: {cause}.") }
    }

    /// The reason is in the status line too, which is all that most programs show of a failed `CONNECT`.
    pub fn into_answer(self) -> Answer {
        let mut answer = with_text(format!("{}\n", self.reason));
        *answer.status_mut() = self.status;
        answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
        // By this, from RFC 9209, a client can tell the proxy's answers from a server's.
        let verdict =
            if self.status == StatusCode::FORBIDDEN { "tenantbox; error=http_request_denied" } else { "tenantbox" };
        answer.headers_mut().insert("proxy-status", HeaderValue::from_static(verdict));
        set_phrase(&mut answer, self.reason.chars().take(LONGEST_PHRASE).collect());
        answer
    }
}

/// One that a status line cannot hold leaves the usual phrase.
pub fn set_phrase(answer: &mut Answer, phrase: String) {
    if let Ok(phrase) = ReasonPhrase::try_from(phrase) {
        answer.extensions_mut().insert(phrase);
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        let status = match failure {
            Failure::Command(cause) => return Self::unavailable(cause),
            Failure::MalformedUrl | Failure::UnsupportedScheme(_) | Failure::MalformedHeader(_) => {
                StatusCode::BAD_REQUEST
            }
            Failure::RequestTooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Failure::TimedOut => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::BAD_GATEWAY,
        };
        Self { status, reason: format!("The request failed at the sandbox's proxy: {failure}.") }
    }
}
