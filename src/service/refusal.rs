//! An error as the service answers it.

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::wire::Payload;
use crate::diagnostics::describe_panic;
use crate::error::{Code, Error};

pub type Answer<T = Response> = Result<T, Refusal>;

#[derive(Clone, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    /// That of the `SandboxError`.
    #[schema(value_type = String, example = "INVALID_ARGUMENT")]
    code: Code,
    /// The cause and the cure.
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_ms: Option<u64>,
    /// With `home-gone`: no earlier attempt under this key has run either.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_key_unused: bool,
}

/// Nothing has run, and the request may be sent again: later, or after `home-gone` with a new lease.
#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Busy,
    Draining,
    HomeGone,
}

impl Refusal {
    pub fn new(status: StatusCode, code: Code, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), reason: None, retry_after_ms: None, is_key_unused: false }
    }

    pub fn unauthenticated(message: &str) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, Code::Unauthorized, message)
    }

    /// For a token that is good, but not for this.
    pub fn out_of_scope(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, Code::Unauthorized, message)
    }

    pub fn conflict(code: Code, message: &str) -> Self {
        Self::new(StatusCode::CONFLICT, code, message)
    }

    /// `cap` is the name in the config file of the one that was reached.
    pub fn busy(cause: &str, cap: &str, retry_after_ms: u64) -> Self {
        let message = format!("{cause}. Try again, or raise caps.{cap} in the service's config.");
        let refusal = Self::new(StatusCode::TOO_MANY_REQUESTS, Code::ResourceLimit, message);
        Self { reason: Some(Reason::Busy), retry_after_ms: Some(retry_after_ms), ..refusal }
    }

    pub fn draining() -> Self {
        let message = "The service is stopping. Try again when it is back.";
        let refusal = Self::new(StatusCode::SERVICE_UNAVAILABLE, Code::ProviderUnreachable, message);
        Self { reason: Some(Reason::Draining), retry_after_ms: Some(100), ..refusal }
    }

    pub fn home_gone() -> Self {
        let message = "This home is closed, or its lease has expired. Open the home again.";
        Self { reason: Some(Reason::HomeGone), ..Self::new(StatusCode::GONE, Code::Closed, message) }
    }

    pub fn with_unused_key(self, is_key_unused: bool) -> Self {
        Self { is_key_unused, ..self }
    }

    pub fn already_run() -> Self {
        Self::conflict(
            Code::Closed,
            "This request has already run, and its answer is no longer kept. Look in the audit.",
        )
    }

    /// Where the service keeps its files is no business of a client's.
    pub fn hiding(mut self, folder: &str) -> Self {
        self.message = self.message.replace(folder, "<data>");
        self
    }
}

/// What the log says of a response that is a refusal. The message is left out, since it may quote a tenant's data.
#[derive(Clone, Copy)]
pub struct Refused(pub Code);

impl From<Error> for Refusal {
    fn from(Error { code, message }: Error) -> Self {
        let status = match code {
            Code::InvalidArgument => StatusCode::BAD_REQUEST,
            Code::Blocked | Code::PermissionDenied => StatusCode::FORBIDDEN,
            Code::NotFound | Code::ImageNotFound | Code::SandboxNotFound => StatusCode::NOT_FOUND,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::QuotaExceeded | Code::Closed | Code::VolumeLocked => StatusCode::CONFLICT,
            Code::Unsupported if is_panic(&message) => StatusCode::INTERNAL_SERVER_ERROR,
            Code::Unsupported => StatusCode::UNPROCESSABLE_ENTITY,
            Code::ResourceLimit => StatusCode::TOO_MANY_REQUESTS,
            Code::VolumeCorrupt | Code::VolumeTooNew => StatusCode::INTERNAL_SERVER_ERROR,
            // A provider has refused the service's key. A 401 would blame the client's token.
            Code::Unauthorized | Code::ProviderNotConfigured | Code::ProviderUnreachable => StatusCode::BAD_GATEWAY,
            Code::Timeout => StatusCode::GATEWAY_TIMEOUT,
        };
        Self::new(status, code, message)
    }
}

/// All descriptions of a panic end alike.
fn is_panic(message: &str) -> bool {
    describe_panic().rsplit_once(". ").is_some_and(|(_, ending)| message.ends_with(ending))
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.status, Payload::json(&self)).into_response();
        if let Some(milliseconds) = self.retry_after_ms {
            response.headers_mut().insert(RETRY_AFTER, milliseconds.div_ceil(1000).into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(Refused(self.code));
        response
    }
}
