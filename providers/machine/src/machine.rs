//! One running sandbox.

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};

use crate::{Error, Fault, Result};

/// For each stream of [`run`]. What a machine prints is untrusted, and may not end.
const MOST_FINISHED_BYTES: usize = 1 << 20;

/// A script's stdin. Its end is the end of the file.
pub type Input = BoxStream<'static, Bytes>;

/// Ends after [`Event::Exit`] or an error. It reads no further ahead of its reader than a small buffer. Dropping it
/// lets go of the connection, and need not stop the script.
pub type Events = BoxStream<'static, Result<Event>>;

#[derive(Debug)]
pub enum Event {
    Stdout(Bytes),
    Stderr(Bytes),
    /// 128 and the signal's number, if one ended the script.
    Exit(i32),
}

#[async_trait]
pub trait Machine: Send + Sync {
    /// What the provider calls it.
    fn id(&self) -> &str;

    fn folders(&self) -> &Folders;

    /// Starts `sh -c script`, at most once whatever fails. Several may run at a time, and what a script leaves running
    /// with its output redirected stays. Others can read `script`, so a secret belongs in `input`.
    async fn start(&self, script: &str, input: Input) -> Result<Events>;

    /// Asked after a script has failed or was killed, to say why.
    async fn condition(&self) -> Result<Condition>;

    /// How many of its processes were killed for memory, where the host counts that and scripts cannot.
    fn oom_kills(&self) -> Option<u64> {
        None
    }

    /// Ends it and removes all that it has. One that is already gone is no error.
    async fn destroy(&self) -> Result<()>;

    /// Calls one of the provider's own MCP tools, at most once, and gives its result: `content` and `isError`.
    async fn call_tool(&self, name: &str, _arguments: serde_json::Value) -> Result<serde_json::Value> {
        Err(Error::no_tool(name))
    }
}

/// Where things are, as scripts see them. Each exists, and their user can write to it.
#[derive(Clone, Debug)]
pub struct Folders {
    /// `/workspace` wherever that can be had.
    pub workspace: String,
    pub home: String,
    /// For our own files, such as the sync's marks and process ids.
    pub state: String,
}

impl Default for Folders {
    fn default() -> Self {
        Self { workspace: "/workspace".into(), home: "/home/user".into(), state: "/tmp/.tenantbox".into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Running,
    /// It was ended for passing its memory limit.
    OutOfMemory,
    Gone,
}

pub struct Finished {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: i32,
}

pub fn input_of(bytes: impl Into<Bytes>) -> Input {
    stream::iter(Some(bytes.into()).filter(|bytes| !bytes.is_empty())).boxed()
}

/// Runs a script that prints little, to its end.
pub async fn run(machine: &dyn Machine, script: &str, input: Input) -> Result<Finished> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut events = machine.start(script, input).await?;
    while let Some(event) = events.next().await {
        match event? {
            Event::Stdout(bytes) => stdout.extend_from_slice(&bytes),
            Event::Stderr(bytes) => stderr.extend_from_slice(&bytes),
            Event::Exit(exit_code) => return Ok(Finished { stdout, stderr, exit_code }),
        }
        if stdout.len().max(stderr.len()) > MOST_FINISHED_BYTES {
            return Err(Error::new(
                Fault::ResourceLimit,
                "The sandbox answered at far too great a length. Replace it.",
            ));
        }
    }
    Err(Error::new(Fault::Unreachable, "The connection to the sandbox broke off. Try again."))
}
