//! The little that every cloud can do inside a sandbox.

use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, StreamExt};
use serde_json::{Value, json};
use tenantbox_machine::{Error, Result, async_trait, quote};

use crate::http::{Chunks, Outcome};

/// Every command of ours ends well before this. It is for the maker to end one that hangs.
pub const COMMAND_TIMEOUT: Duration = Duration::from_secs(80);

/// Holds [`Command::input`].
pub const INPUT_VARIABLE: &str = "TENANTBOX_INPUT";

#[async_trait]
pub trait Shell: Send + Sync {
    fn limits(&self) -> Limits;

    /// Gives the lines of ASCII that the command prints, stderr's among them or not. It may run it more than once.
    async fn run(&self, command: &Command) -> Outcome<Chunks>;

    /// Writes a file in a folder that exists. If only text can be written, it is base64, and `.base64` ends the path.
    async fn upload(&self, path: &str, content: Bytes) -> Outcome<()>;

    async fn call_tool(&self, name: &str, _arguments: Value) -> Result<Value> {
        Err(Error::no_tool(name))
    }
}

/// What a transport can carry.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The most input that goes with the command, which saves the round trip of an upload.
    pub inline_bytes: usize,
    pub upload_bytes: usize,
    /// The most output in one reply, before it is encoded.
    pub reply_bytes: usize,
    /// How long a command waits for a script's first output.
    pub wait: Duration,
    /// How long it then waits for more, or for the exit.
    pub linger: Duration,
}

impl Limits {
    /// For output that arrives as it is printed.
    pub const STREAMED: Self = Self {
        inline_bytes: 24 << 10,
        upload_bytes: 4 << 20,
        reply_bytes: 4 << 20,
        wait: Duration::from_secs(15),
        linger: Duration::from_secs(15),
    };

    /// For output that arrives only when the command has ended.
    pub const POLLED: Self = Self { reply_bytes: 2 << 20, linger: Duration::from_millis(250), ..Self::STREAMED };
}

pub struct Command {
    pub words: Vec<String>,
    /// Base64. It may hold secrets, so it goes in the environment: makers log and show command lines.
    pub input: String,
}

impl Command {
    pub fn new(script: String, arguments: &[&str]) -> Self {
        let words = ["sh", "-c", &script, "tenantbox"].into_iter().chain(arguments.iter().copied());
        Self { words: words.map(String::from).collect(), input: String::new() }
    }

    /// For a maker that takes a line for its own shell.
    pub fn line(&self) -> String {
        self.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
    }

    pub fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn variables(&self) -> Value {
        if self.input.is_empty() { json!({}) } else { json!({ INPUT_VARIABLE: self.input }) }
    }
}

/// A script as it is sent, without its comments and indentation.
pub fn compact(source: &str) -> String {
    let lines = source.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Output that came all at once.
pub fn whole(text: String) -> Chunks {
    stream::iter([Ok(text.into())]).boxed()
}
