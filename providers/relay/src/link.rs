//! The host's end of the program's stdin and stdout.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::io::{AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use crate::channel::{Broken, Channel, Inlet, Message};
use crate::frame::{self, CHUNK_BYTES, HEADER_BYTES, Header, Kind, MOST_CHANNELS};

/// Frames that wait for the program to read them.
const MOST_QUEUED: usize = 32;

/// Dropping it ends the program's stdin, and with that the program.
pub struct Link(Arc<Shared>);

pub(crate) struct Shared {
    /// Each frame holds a permit until it is written, which bounds the queue.
    queue: mpsc::UnboundedSender<(Bytes, OwnedSemaphorePermit)>,
    room: Arc<Semaphore>,
    slots: Arc<Semaphore>,
    inlets: Mutex<HashMap<u32, Inlet>>,
    next_channel: AtomicU32,
    ended: CancellationToken,
}

impl Link {
    /// Also gives what to write to the program's stdin.
    pub fn new() -> (Self, BoxStream<'static, Bytes>) {
        let (queue, mut queued) = mpsc::unbounded_channel();
        let ended = CancellationToken::new();
        let frames = stream::poll_fn(move |context| queued.poll_recv(context)).map(|(frame, _permit)| frame);
        let stdin = frames.take_until(ended.clone().cancelled_owned()).boxed();
        let shared = Shared {
            queue,
            room: Arc::new(Semaphore::new(MOST_QUEUED)),
            slots: Arc::new(Semaphore::new(MOST_CHANNELS)),
            inlets: Mutex::default(),
            next_channel: AtomicU32::new(0),
            ended,
        };
        (Self(Arc::new(shared)), stdin)
    }

    /// Waits for the program's greeting and returns it. From then on a task reads `stdout`, and gives each channel
    /// that the program opens to `accept`. A frame that breaks the rules ends the link.
    pub async fn attach(
        &self,
        stdout: impl AsyncRead + Send + Unpin + 'static,
        mut accept: impl FnMut(Channel) + Send + 'static,
    ) -> Result<Bytes, Broken> {
        let mut stdout = BufReader::new(stdout);
        let (Header { kind: Kind::Ready, .. }, greeting) = read_frame(&mut stdout).await? else { return Err(Broken) };
        let shared = self.0.clone();
        tokio::spawn(async move {
            let reading = async {
                while let Ok((header, payload)) = read_frame(&mut stdout).await
                    && shared.dispatch(&header, payload, &mut accept).is_ok()
                {
                    // A flood of frames that are already buffered would never give way to other machines.
                    tokio::task::consume_budget().await;
                }
            };
            shared.ended.run_until_cancelled(reading).await;
            shared.end();
        });
        Ok(greeting)
    }

    /// Waits while too many are open.
    pub async fn open(&self, script: &[u8]) -> Result<Channel, Broken> {
        let slot = self.0.slots.clone().acquire_owned().await.map_err(|_| Broken)?;
        let id = self.0.next_channel.fetch_add(1, Ordering::Relaxed);
        let channel = self.0.add_channel(id, slot)?;
        self.0.send(Kind::Open, id, script).await?;
        Ok(channel)
    }

    pub fn is_alive(&self) -> bool {
        !self.0.ended.is_cancelled()
    }

    pub fn end(&self) {
        self.0.end();
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.end();
    }
}

impl Shared {
    pub(crate) async fn send(&self, kind: Kind, channel: u32, payload: &[u8]) -> Result<(), Broken> {
        let permit = self.room.clone().acquire_owned().await.map_err(|_| Broken)?;
        self.queue.send((frame::encode(kind, channel, payload).into(), permit)).map_err(|_| Broken)
    }

    /// The slot is free once the frame is written, which is before the program can learn of it.
    pub(crate) fn close(&self, channel: u32, slot: OwnedSemaphorePermit) {
        self.inlets().remove(&channel);
        _ = self.queue.send((frame::encode(Kind::Close, channel, &[]).into(), slot));
    }

    fn dispatch(
        self: &Arc<Self>,
        header: &Header,
        payload: Bytes,
        accept: &mut impl FnMut(Channel),
    ) -> Result<(), Broken> {
        // Frames of a channel that the host has just closed may still be on their way.
        let with_inlet =
            |act: &dyn Fn(&Inlet) -> Result<(), Broken>| self.inlets().get(&header.channel).map_or(Ok(()), act);
        match header.kind {
            Kind::Ready => Err(Broken),
            Kind::Open => {
                let slot = self.slots.clone().try_acquire_owned().map_err(|_| Broken)?;
                self.add_channel(header.channel, slot).map(accept)
            }
            Kind::Data => with_inlet(&|inlet| inlet.deliver(Message::Data(payload.clone()))),
            Kind::Stderr => with_inlet(&|inlet| inlet.deliver(Message::Stderr(payload.clone()))),
            Kind::End => with_inlet(&|inlet| inlet.deliver(Message::End(payload.clone()))),
            Kind::Taken => with_inlet(&Inlet::widen_window),
            Kind::Close => {
                self.inlets().remove(&header.channel);
                Ok(())
            }
        }
    }

    fn add_channel(self: &Arc<Self>, id: u32, slot: OwnedSemaphorePermit) -> Result<Channel, Broken> {
        let mut inlets = self.inlets();
        if self.ended.is_cancelled() || inlets.contains_key(&id) {
            return Err(Broken);
        }
        let (channel, inlet) = Channel::new(self.clone(), id, slot);
        inlets.insert(id, inlet);
        Ok(channel)
    }

    fn end(&self) {
        self.ended.cancel();
        self.room.close();
        self.slots.close();
        self.inlets().clear();
    }

    fn inlets(&self) -> MutexGuard<'_, HashMap<u32, Inlet>> {
        self.inlets.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn read_frame(stdout: &mut (impl AsyncRead + Unpin)) -> Result<(Header, Bytes), Broken> {
    let mut header = [0; HEADER_BYTES];
    stdout.read_exact(&mut header).await.map_err(|_| Broken)?;
    let header = Header::decode(header).filter(|header| header.length <= CHUNK_BYTES).ok_or(Broken)?;
    let mut payload = vec![0; header.length];
    stdout.read_exact(&mut payload).await.map_err(|_| Broken)?;
    Ok((header, payload.into()))
}
