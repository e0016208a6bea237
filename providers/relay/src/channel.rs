//! One script or one connection, as the host sees it.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::frame::{CHUNK_BYTES, Kind, WINDOW};
use crate::link::Shared;

/// The channel or the whole link has ended.
#[derive(Debug)]
pub struct Broken;

pub enum Message {
    Data(Bytes),
    Stderr(Bytes),
    /// The last one. For a script it holds the exit code.
    End(Bytes),
}

/// It closes once both halves are dropped.
pub struct Channel {
    pub sender: Sender,
    pub receiver: Receiver,
}

pub struct Sender {
    seat: Arc<Seat>,
    window: Arc<Semaphore>,
}

pub struct Receiver {
    seat: Arc<Seat>,
    messages: mpsc::Receiver<Message>,
    owes_receipt: bool,
}

/// A channel's place in the link.
struct Seat {
    link: Arc<Shared>,
    id: u32,
    slot: Option<OwnedSemaphorePermit>,
}

/// Where the link's reader puts what comes for a channel. Dropping it breaks the channel.
pub(crate) struct Inlet {
    messages: mpsc::Sender<Message>,
    window: Arc<Semaphore>,
}

impl Channel {
    pub(crate) fn new(link: Arc<Shared>, id: u32, slot: OwnedSemaphorePermit) -> (Self, Inlet) {
        let seat = Arc::new(Seat { link, id, slot: Some(slot) });
        // The end needs no room in the window.
        let (inlet, messages) = mpsc::channel(WINDOW + 1);
        let window = Arc::new(Semaphore::new(WINDOW));
        let sender = Sender { seat: seat.clone(), window: window.clone() };
        let receiver = Receiver { seat, messages, owes_receipt: false };
        (Self { sender, receiver }, Inlet { messages: inlet, window })
    }
}

impl Sender {
    /// Waits while the other end is behind.
    pub async fn send(&self, bytes: &[u8]) -> Result<(), Broken> {
        for chunk in bytes.chunks(CHUNK_BYTES) {
            self.window.acquire().await.map_err(|_| Broken)?.forget();
            self.seat.link.send(Kind::Data, self.seat.id, chunk).await?;
        }
        Ok(())
    }

    pub async fn end(self) -> Result<(), Broken> {
        self.seat.link.send(Kind::End, self.seat.id, &[]).await
    }
}

impl Receiver {
    /// Asking for the next tells the other end that the last was dealt with.
    pub async fn receive(&mut self) -> Result<Message, Broken> {
        if self.owes_receipt {
            // What came before the link ended can still be read.
            _ = self.seat.link.send(Kind::Taken, self.seat.id, &[]).await;
            self.owes_receipt = false;
        }
        let message = self.messages.recv().await.ok_or(Broken)?;
        self.owes_receipt = !matches!(message, Message::End(_));
        Ok(message)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        if let Some(slot) = self.slot.take() {
            self.link.close(self.id, slot);
        }
    }
}

impl Inlet {
    pub(crate) fn deliver(&self, message: Message) -> Result<(), Broken> {
        match self.messages.try_send(message) {
            Err(mpsc::error::TrySendError::Full(_)) => Err(Broken),
            _ => Ok(()),
        }
    }

    pub(crate) fn widen_window(&self) -> Result<(), Broken> {
        if self.window.available_permits() >= WINDOW {
            return Err(Broken);
        }
        self.window.add_permits(1);
        Ok(())
    }
}

impl Drop for Inlet {
    fn drop(&mut self) {
        self.window.close();
    }
}
