//! Northflank runs each command over a WebSocket of its own. It has no variables and no files, only stdin.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures_util::{SinkExt, StreamExt, stream};
use reqwest::Upgraded;
use serde_json::{Value, json};
use tenantbox_machine::async_trait;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use crate::http::{Api, Cause, Chunks, Failure, Outcome, Repeat, retry};
use crate::shell::{COMMAND_TIMEOUT, Command, INPUT_VARIABLE, Limits, Shell};

const MOST_MESSAGE_BYTES: usize = 8 << 20;
const PAYLOAD_BYTES: usize = 64 << 10;

pub struct Exec {
    pub api: Api,
    pub key: String,
    pub is_root: bool,
}

#[async_trait]
impl Shell for Exec {
    fn limits(&self) -> Limits {
        Limits::STREAMED
    }

    async fn run(&self, command: &Command) -> Outcome<Chunks> {
        let script = format!("export {INPUT_VARIABLE}=\"$(cat)\"; exec \"$@\"");
        let words = [Command::new(script, &[]).words, command.words.clone()].concat();
        let process = retry(Repeat::Freely, || in_time(self.start(&words, &command.input))).await?;
        let next = |mut process: Process| async {
            match process.next().await.map_err(|failure| io::Error::other(failure.detail))? {
                Step::Output(text) => Ok(Some((text, process))),
                Step::Exit { .. } => Ok(None),
            }
        };
        Ok(stream::try_unfold(process, next).boxed())
    }

    async fn upload(&self, path: &str, content: Bytes) -> Outcome<()> {
        let command = Command::new(r#"cat >"$1.base64""#.into(), &[path]);
        let text = BASE64_STANDARD.encode(content);
        let attempt = || async {
            let mut process = self.start(&command.words, &text).await?;
            loop {
                match process.next().await? {
                    Step::Output(_) => {}
                    Step::Exit { is_success: true } => return Ok(()),
                    Step::Exit { .. } => return Err(Failure::new(Cause::Status(507), "the file was not written")),
                }
            }
        };
        retry(Repeat::Freely, || in_time(attempt())).await
    }
}

impl Exec {
    async fn start(&self, words: &[String], stdin: &str) -> Outcome<Process> {
        let mut process = self.connect().await?;
        let mut context = json!({ "command": words, "shell": "none" });
        if self.is_root {
            context["user"] = "root".into();
        }
        let auth = json!({ "type": "apiToken", "apiToken": self.key });
        process.send(json!({ "type": "init", "data": { "auth": auth, "context": context } })).await?;
        let greeting = process.receive().await?;
        if greeting["data"]["auth"] != "successful" {
            return Err(process.refusal(&greeting));
        }
        for part in stdin.as_bytes().chunks(PAYLOAD_BYTES) {
            process.send(json!({ "type": "payload", "data": String::from_utf8_lossy(part) })).await?;
        }
        process.send(json!({ "type": "stdInEnd" })).await?;
        Ok(process)
    }

    /// The handshake is a request like any other, with the same proxy, trust and refusals.
    async fn connect(&self) -> Outcome<Process> {
        let call = self.api.get(&[]).with(|request| {
            request
                .header("connection", "Upgrade")
                .header("upgrade", "websocket")
                .header("sec-websocket-version", "13")
                .header("sec-websocket-key", generate_key())
        });
        let upgraded = call.try_send().await?.upgrade().await.map_err(|_| Failure::malformed("it is no WebSocket"))?;
        let most = Some(MOST_MESSAGE_BYTES);
        let config = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
        let socket = WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(config)).await;
        Ok(Process { api: self.api.clone(), socket })
    }
}

struct Process {
    api: Api,
    socket: WebSocketStream<Upgraded>,
}

enum Step {
    Output(Bytes),
    Exit { is_success: bool },
}

impl Process {
    async fn next(&mut self) -> Outcome<Step> {
        loop {
            let message = self.receive().await?;
            match message["type"].as_str() {
                Some("stdOut") => return Ok(Step::Output(message["data"].as_str().unwrap_or("").to_owned().into())),
                Some("completion") => {
                    self.socket.close(None).await.ok();
                    return Ok(Step::Exit { is_success: message["data"]["exitCode"] == 0 });
                }
                Some("error") => return Err(self.refusal(&message)),
                _ => {}
            }
        }
    }

    async fn send(&mut self, message: Value) -> Outcome<()> {
        let sent = self.socket.send(Message::text(message.to_string())).await;
        sent.map_err(|error| self.api.failure(Cause::Broken, &error.to_string()))
    }

    async fn receive(&mut self) -> Outcome<Value> {
        while let Some(message) = self.socket.next().await {
            let message = message.map_err(|error| self.api.failure(Cause::Broken, &error.to_string()))?;
            if message.is_text() || message.is_binary() {
                return serde_json::from_slice(&message.into_data()).map_err(|_| Failure::malformed("it is not JSON"));
            }
        }
        Err(Failure::new(Cause::Broken, "the WebSocket was closed"))
    }

    /// A refusal has only words. An `init` that fails for no other evident reason is a refused key.
    fn refusal(&self, message: &Value) -> Failure {
        let status = if message["type"] == "init" { 401 } else { 502 };
        let failure = self.api.failure(Cause::Status(status), message["data"]["message"].as_str().unwrap_or_default());
        if failure.mentions(&["not found", "could not find"]) {
            Failure { cause: Cause::Status(404), ..failure }
        } else {
            failure
        }
    }
}

async fn in_time<T>(work: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    timeout(COMMAND_TIMEOUT, work).await.unwrap_or_else(|_| Err(Failure::new(Cause::Broken, "it fell silent")))
}
