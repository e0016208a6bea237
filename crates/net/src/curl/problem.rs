//! curl's exit codes and messages.

use std::fmt::Display;

use tenantbox_command::{Error, Status};

use super::transfer::Progress;
use crate::Failure;

pub const UNSUPPORTED_PROTOCOL: Status = 1;
pub const MALFORMED_URL: Status = 3;
pub const UNRESOLVED: Status = 6;
pub const UNREACHABLE: Status = 7;
pub const HTTP_ERROR: Status = 22;
pub const WRITE_ERROR: Status = 23;
pub const READ_ERROR: Status = 26;
pub const TIMED_OUT: Status = 28;
pub const RANGE_ERROR: Status = 33;
pub const TOO_MANY_REDIRECTS: Status = 47;
pub const TOO_LARGE: Status = 63;

/// Why one transfer failed.
pub enum Problem {
    Network(Failure),
    Curl(Status, String),
}

impl Problem {
    pub fn new(status: Status, message: impl Display) -> Self {
        Self::Curl(status, message.to_string())
    }

    /// The exit code and the message, unless the whole command must end.
    pub fn explain(self, progress: &Progress) -> Result<(Status, String), Error> {
        let failure = match self {
            Self::Curl(status, message) => return Ok((status, message)),
            Self::Network(failure) => failure,
        };
        let (host, port) = progress.request.as_ref().map_or(("", 0), |request| (request.host(), request.port()));
        let (received, milliseconds) = (progress.body_bytes, progress.started.elapsed().as_millis());
        let expected = progress.response.as_ref().and_then(|response| response.content_length());
        Ok(match failure {
            Failure::Command(error) => return Err(error),
            Failure::UnsupportedScheme(scheme) => {
                (UNSUPPORTED_PROTOCOL, format!("Protocol \"{scheme}\" not supported or disabled in libcurl"))
            }
            Failure::MalformedUrl => (MALFORMED_URL, "URL using bad/illegal format or missing URL".into()),
            Failure::Unresolved => (UNRESOLVED, format!("Could not resolve host: {host}")),
            Failure::Unreachable => (
                UNREACHABLE,
                format!("Failed to connect to {host} port {port} after {milliseconds} ms: Couldn't connect to server"),
            ),
            Failure::MalformedReply => (8, "Weird server reply".into()),
            Failure::CutShort => match expected.map(|expected| expected.saturating_sub(received)) {
                Some(missing) => (18, format!("transfer closed with {missing} bytes remaining to read")),
                None => (18, "transfer closed with outstanding read data remaining".into()),
            },
            Failure::TimedOut => {
                let out_of = expected.map(|expected| format!(" out of {expected}")).unwrap_or_default();
                let bytes = format!("{received}{out_of} bytes received");
                (TIMED_OUT, format!("Operation timed out after {milliseconds} milliseconds with {bytes}"))
            }
            Failure::Handshake(cause) => (35, format!("TLS connect error: {cause}")),
            Failure::MalformedHeader(_) => (43, format!("A libcurl function was given a bad argument: {failure}")),
            Failure::EmptyReply => (52, "Empty reply from server".into()),
            Failure::RequestTooLarge(_) => (55, format!("Failed sending data to the peer: {failure}")),
            Failure::Reset => (56, "Recv failure: Connection reset by peer".into()),
            Failure::Certificate(cause) => (60, format!("SSL certificate problem: {cause}")),
            Failure::Undecodable => (61, "Unrecognized or bad HTTP Content or Transfer-Encoding".into()),
            Failure::ResponseTooLarge(_) => (TOO_LARGE, format!("Maximum file size exceeded: {failure}")),
        })
    }
}

impl<T: Into<Failure>> From<T> for Problem {
    fn from(failure: T) -> Self {
        Self::Network(failure.into())
    }
}
