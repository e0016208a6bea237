//! A script's input, where the host hands it over a piece at a time.

use std::sync::Arc;

use tenantbox_budget::{Budget, Mailbox, TaskId, uncharged};
use tenantbox_command::{Descriptors, Stream, signal};

use super::bash::Host;
use super::custom::adopt;
use crate::error::{Code, Error, Result};

/// A task that fills a pipe, so that it asks for no more than the script keeps up with. It ends when this is dropped.
pub struct Feeder {
    budget: Budget,
    task: TaskId,
}

impl Feeder {
    pub fn start(host: Arc<dyn Host>, descriptors: &mut Descriptors, budget: &Budget) -> Result<Self> {
        let (reader, writer) = Stream::pipe(budget);
        descriptors.set(0, Some(reader));
        let mailbox = Mailbox::new(budget);
        let task = budget.spawn(move || {
            loop {
                let sender = mailbox.sender();
                uncharged(|| host.ask_for_input(Box::new(move |piece| _ = sender.send(piece))));
                let piece = mailbox.receive().map(adopt).unwrap_or_default();
                if piece.is_empty() || writer.write_chunk(piece.into()).is_err() {
                    return;
                }
            }
        });
        let no_room =
            |_| Error::new(Code::ResourceLimit, "There is no room to stream stdin. Try again, or pass bytes.");
        Ok(Self { budget: budget.clone(), task: task.map_err(no_room)?.id() })
    }
}

impl Drop for Feeder {
    fn drop(&mut self) {
        self.budget.kill(self.task, signal::KILL);
    }
}
