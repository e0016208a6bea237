use std::fmt::Display;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    InvalidSetting,
    Unsupported,
    NotConfigured,
    /// A key was refused.
    Unauthorized,
    /// The host may not use a socket, or do something in a cluster.
    PermissionDenied,
    /// Nothing answered, the answer made no sense, or it broke off.
    Unreachable,
    ImageNotFound,
    /// The machine no longer exists, or no longer runs.
    Gone,
    TimedOut,
    ResourceLimit,
    /// The provider asks for fewer requests, which says nothing against the machine.
    Throttled,
}

/// The message names the cause and the cure, and never holds a key.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub fault: Fault,
    pub message: String,
}

impl Error {
    pub fn new(fault: Fault, message: impl Display) -> Self {
        Self { fault, message: message.to_string() }
    }

    pub fn no_tool(name: &str) -> Self {
        Self::new(
            Fault::Unsupported,
            format_args!("This provider has no tool named {name}. Use the agentbay provider."),
        )
    }
}
