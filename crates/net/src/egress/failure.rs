use std::io;

use tenantbox_command::{Error, Stop};

/// Why a request came to nothing. Each command words it in its own way.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Not the network's doing: the call was stopped or blocked, or the audit could not be written.
    #[error(transparent)]
    Command(#[from] Error),
    #[error("the URL is malformed")]
    MalformedUrl,
    #[error("the scheme {0} is not supported")]
    UnsupportedScheme(String),
    #[error("the header {0:?} is malformed")]
    MalformedHeader(String),
    #[error("the host's name does not resolve")]
    Unresolved,
    #[error("no connection could be made")]
    Unreachable,
    #[error("{0}")]
    Certificate(String),
    #[error("{0}")]
    Handshake(String),
    #[error("timed out")]
    TimedOut,
    #[error("the server sent no reply")]
    EmptyReply,
    #[error("the reply is not HTTP")]
    MalformedReply,
    #[error("the connection was reset")]
    Reset,
    #[error("the connection closed before the end of the body")]
    CutShort,
    #[error("the body's content encoding cannot be decoded")]
    Undecodable,
    #[error("the response is over the sandbox's limit of {0} bytes")]
    ResponseTooLarge(u64),
    #[error("the request's body is over the sandbox's limit of {0} bytes")]
    RequestTooLarge(u64),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Command(stop.into())
    }
}

/// A `Failure` passes through a decoder's `Read` and comes out as itself. Any other error is the decoder's own.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or(Self::Undecodable)
    }
}
