//! Hands MCP's messages to JavaScript, where the tools and their descriptions are, and takes its answers back.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::ask::Holds;
use crate::home::Home;
use crate::sync::lock;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub tenant_id: String,
    pub session_id: String,
    /// Request ids are unique within one.
    pub conversation: String,
    /// Of the protocol, if the client has named one.
    pub revision: Option<String>,
    pub json: String,
}

/// What JavaScript is told.
#[derive(Serialize)]
pub struct Errand {
    number: u32,
    /// With none, the client of that earlier errand has gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
}

pub type Dispatch = Box<dyn Fn(Errand) + Send>;

/// What JavaScript says of an errand, as JSON. All but a notification end it.
pub enum Said {
    Notification(String),
    Response(String),
    /// The response to what the transport does not allow.
    Rejection(String),
    Nothing,
}

pub struct Exchanges {
    dispatch: Mutex<Dispatch>,
    begun: AtomicU32,
    open: Mutex<HashMap<u32, Open>>,
}

struct Open {
    home: Arc<Home>,
    listener: UnboundedSender<Said>,
    _holds: Holds,
}

impl Exchanges {
    pub fn new(dispatch: Dispatch) -> Arc<Self> {
        Arc::new(Self { dispatch: Mutex::new(dispatch), begun: AtomicU32::new(0), open: Mutex::default() })
    }

    pub(super) fn begin(self: &Arc<Self>, message: Message, home: Arc<Home>, holds: Holds) -> Exchange {
        let (number, (listener, said)) = (self.begun.fetch_add(1, Ordering::Relaxed), unbounded_channel());
        lock(&self.open).insert(number, Open { home, listener, _holds: holds });
        lock(&self.dispatch)(Errand { number, message: Some(message) });
        Exchange { all: self.clone(), number, said }
    }

    pub fn home(&self, number: u32) -> Option<Arc<Home>> {
        lock(&self.open).get(&number).map(|open| open.home.clone())
    }

    pub fn say(&self, number: u32, said: Said) {
        let mut open = lock(&self.open);
        let listener = match said {
            Said::Notification(_) => open.get(&number).map(|open| open.listener.clone()),
            _ => open.remove(&number).map(|open| open.listener),
        };
        if let Some(listener) = listener {
            _ = listener.send(said);
        }
    }
}

/// A client that waits for an errand. If it is dropped early, the errand is cancelled.
pub struct Exchange {
    all: Arc<Exchanges>,
    number: u32,
    said: UnboundedReceiver<Said>,
}

impl Exchange {
    pub async fn next(&mut self) -> Said {
        self.said.recv().await.unwrap_or(Said::Nothing)
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if lock(&self.all.open).contains_key(&self.number) {
            lock(&self.all.dispatch)(Errand { number: self.number, message: None });
        }
    }
}
