use std::fmt;

/// Why running code must give up. It is sticky: once reported, every later poll and wait reports it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    TimedOut,
    Aborted,
    OutOfMemory,
    /// The call is within its own limit, but its tenant has its share of the process's memory.
    OverShare,
    TooDeep,
    /// A guardrail refused something. The guard keeps the reason.
    Blocked,
    /// A bug of ours. It fails the call and spares the process.
    Panicked,
    /// This task was sent the signal. Unlike the others, it leaves the rest of the call running.
    Killed(u8),
}

impl Stop {
    pub fn exit_status(self) -> u8 {
        match self {
            Self::TimedOut => 124,
            Self::Blocked => 126,
            Self::Aborted => 130,
            Self::Panicked => 134,
            Self::OutOfMemory | Self::OverShare | Self::TooDeep => 137,
            Self::Killed(signal) => signal.wrapping_add(128),
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut => f.write_str("timed out"),
            Self::Aborted => f.write_str("aborted"),
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::OverShare => f.write_str("out of memory: the server has no more to spare for now"),
            Self::TooDeep => f.write_str("nesting or recursion is too deep"),
            Self::Blocked => f.write_str("blocked by a guardrail"),
            Self::Panicked => f.write_str("internal error"),
            Self::Killed(signal) => write!(f, "killed by signal {signal}"),
        }
    }
}

impl std::error::Error for Stop {}
