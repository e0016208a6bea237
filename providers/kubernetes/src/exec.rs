//! One script in a pod, over the `v5.channel.k8s.io` WebSocket protocol: each message is a channel's number and bytes.
//!
//! kube's own `AttachedProcess` stops reading while it waits to write, which deadlocks a script that echoes its input.

use std::time::Duration;

use futures_util::future::ready;
use futures_util::stream::{self, Stream, StreamExt};
use kube::client::Connection;
use kube::core::Status;
use tenantbox_machine::container::excerpt;
use tenantbox_machine::{Error, Event, Events, Fault, Input, Result};
use tokio::time::sleep;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_util::task::AbortOnDropHandle;

const STDIN: u8 = 0;
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const STATUS: u8 = 3;
const CLOSE: u8 = 255;

const MOST_MESSAGE_BYTES: usize = 64 << 10;
/// Load balancers end a connection that is silent for a minute.
const PING_INTERVAL: Duration = Duration::from_secs(20);

pub fn attach(connection: Connection, input: Input) -> Result<Events> {
    if !connection.supports_stream_close() {
        let message = "This cluster cannot end a command's input. Use Kubernetes 1.30 or later.";
        return Err(Error::new(Fault::Unsupported, message));
    }
    let (sink, messages) = connection.into_stream().split();
    let outgoing = stream::select(stdin_messages(input), pings()).map(Ok);
    let feeding = AbortOnDropHandle::new(tokio::spawn(outgoing.forward(sink)));

    let events = stream::unfold(Some((messages, feeding)), |state| async move {
        let (mut messages, feeding) = state?;
        let event = next_event(&mut messages).await;
        let goes_on = matches!(event, Ok(Event::Stdout(_) | Event::Stderr(_)));
        Some((event, goes_on.then_some((messages, feeding))))
    });
    Ok(events.boxed())
}

fn stdin_messages(input: Input) -> impl Stream<Item = Message> {
    let pieces = input.flat_map(|bytes| {
        stream::iter((0..bytes.len()).step_by(MOST_MESSAGE_BYTES).map(move |start| {
            let piece = bytes.slice(start..bytes.len().min(start + MOST_MESSAGE_BYTES));
            [&[STDIN], &piece[..]].concat()
        }))
    });
    pieces.chain(stream::once(ready(vec![CLOSE, STDIN]))).map(Message::binary)
}

fn pings() -> impl Stream<Item = Message> {
    stream::repeat(()).then(|()| sleep(PING_INTERVAL)).map(|()| Message::Ping(Default::default()))
}

async fn next_event(messages: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin)) -> Result<Event> {
    while let Some(Ok(message)) = messages.next().await {
        let Message::Binary(bytes) = message else { continue };
        match &bytes[..] {
            [STDOUT, _, ..] => return Ok(Event::Stdout(bytes.slice(1..))),
            [STDERR, _, ..] => return Ok(Event::Stderr(bytes.slice(1..))),
            [STATUS, json @ ..] if !json.is_empty() => return exit_code(json).map(Event::Exit),
            _ => {}
        }
    }
    Err(broke_off())
}

fn exit_code(json: &[u8]) -> Result<i32> {
    let status: Status = serde_json::from_slice(json).map_err(|_| broke_off())?;
    if status.is_success() {
        return Ok(0);
    }
    let mut causes = status.details.iter().flat_map(|details| &details.causes);
    let code = causes.find(|cause| cause.reason == "ExitCode").and_then(|cause| cause.message.parse().ok());
    code.ok_or_else(|| {
        let cause = excerpt(&status.message);
        let message = format!("The sandbox's pod could not run a shell: {cause}. Close the session to get a new one.");
        Error::new(Fault::Unreachable, message)
    })
}

fn broke_off() -> Error {
    Error::new(Fault::Unreachable, "The connection to the sandbox's pod broke off. Check the cluster's health.")
}
