//! A running local sandbox: scripts as channels of its relay.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tenantbox_machine::{Condition, Error, Event, Events, Fault, Folders, Input, Machine, Result, Spec, async_trait};
use tenantbox_relay::{Broken, Channel, Link, MOST_SCRIPT_BYTES, Message, Sender};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio_util::task::AbortOnDropHandle;

use super::keeper::{Ending, Keeper, Started};
use super::launch::Confinement;
use super::memory::Limit;
use super::{folder, os};

const START_TIMEOUT: Duration = Duration::from_secs(60);

pub struct LocalMachine {
    name: String,
    folders: Folders,
    limit: Option<Arc<Limit>>,
    link: Link,
    writer: AbortOnDropHandle<()>,
    keeper: Keeper,
}

impl LocalMachine {
    pub async fn start(name: &str, spec: &Spec, confinement: &Confinement) -> Result<Self> {
        let (keeper, Started { stdin, stdout, folders, limit }) =
            Keeper::start(folder::path_of(name)?, spec.clone(), confinement.clone()).await?;
        let pipes = ChildStdin::from_std(stdin).and_then(|stdin| Ok((stdin, ChildStdout::from_std(stdout)?)));
        let (stdin, stdout) = pipes.map_err(|error| os::failure("connect to the local sandbox", &error))?;
        let (link, frames) = Link::new();
        let writer = AbortOnDropHandle::new(tokio::spawn(write_frames(frames, stdin)));
        let machine = Self { name: name.into(), folders, limit, link, writer, keeper };
        if let Ok(Ok(_)) = tokio::time::timeout(START_TIMEOUT, machine.link.attach(stdout, drop)).await {
            return Ok(machine);
        }
        let ending = machine.end().await;
        if ending.is_out_of_memory {
            let message = "The local sandbox ran out of memory as it started. Raise sandbox.provider.memory.";
            return Err(Error::new(Fault::ResourceLimit, message));
        }
        Err(confinement.failure(&ending.complaint))
    }

    async fn end(&self) -> Ending {
        self.link.end();
        // A relay that is not reading would keep the writer, and so its stdin, from ending.
        self.writer.abort();
        self.keeper.end().await
    }
}

#[async_trait]
impl Machine for LocalMachine {
    fn id(&self) -> &str {
        &self.name
    }

    fn folders(&self) -> &Folders {
        &self.folders
    }

    async fn start(&self, script: &str, input: Input) -> Result<Events> {
        if script.len() > MOST_SCRIPT_BYTES {
            let message = format!("A script has at most {MOST_SCRIPT_BYTES} bytes. Give the rest as its input.");
            return Err(Error::new(Fault::ResourceLimit, message));
        }
        let Channel { sender, receiver } = self.link.open(script.as_bytes()).await.map_err(gone)?;
        let feeder = AbortOnDropHandle::new(tokio::spawn(feed(input, sender)));
        let events = stream::unfold(Some((receiver, feeder)), async |state| {
            let (mut receiver, feeder) = state?;
            let event = receiver.receive().await.and_then(event_of).map_err(gone);
            let has_more = matches!(event, Ok(Event::Stdout(_) | Event::Stderr(_)));
            Some((event, has_more.then_some((receiver, feeder))))
        });
        Ok(events.boxed())
    }

    async fn condition(&self) -> Result<Condition> {
        if self.link.is_alive() {
            return Ok(Condition::Running);
        }
        Ok(if self.end().await.is_out_of_memory { Condition::OutOfMemory } else { Condition::Gone })
    }

    fn oom_kills(&self) -> Option<u64> {
        self.limit.as_deref().map(Limit::kills)
    }

    async fn destroy(&self) -> Result<()> {
        self.end().await;
        Ok(())
    }
}

async fn write_frames(mut frames: Input, mut stdin: ChildStdin) {
    while let Some(frame) = frames.next().await
        && stdin.write_all(&frame).await.is_ok()
    {}
}

async fn feed(mut input: Input, sender: Sender) -> std::result::Result<(), Broken> {
    while let Some(bytes) = input.next().await {
        sender.send(&bytes).await?;
    }
    sender.end().await
}

fn event_of(message: Message) -> std::result::Result<Event, Broken> {
    match message {
        Message::Data(bytes) => Ok(Event::Stdout(bytes)),
        Message::Stderr(bytes) => Ok(Event::Stderr(bytes)),
        Message::End(code) => code.first().map(|&code| Event::Exit(code.into())).ok_or(Broken),
    }
}

fn gone(_: Broken) -> Error {
    Error::new(Fault::Gone, "The local sandbox has ended. The next call gets a new one.")
}
