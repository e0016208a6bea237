//! The audit records of a home that has `onAudit`, until its client has fetched them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::wire::{self, Payload};
use crate::audit;
use crate::sync::lock;

/// Past this the oldest are dropped. The audit itself has them all.
const MOST_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Heard(Mutex<Backlog>);

#[derive(Default)]
struct Backlog {
    /// Each one's seq and JSON.
    records: VecDeque<(i64, Vec<u8>)>,
    bytes: usize,
    last_seq: Option<i64>,
    is_awaited: bool,
}

impl Heard {
    pub fn listener(self: &Arc<Self>) -> audit::Listener {
        let heard = self.clone();
        Box::new(move |records| records.iter().for_each(|record| lock(&heard.0).push(record)))
    }

    pub fn last_seq(&self) -> Option<i64> {
        lock(&self.0).last_seq
    }

    /// Whether there are records that have not been fetched.
    pub fn is_awaited(&self) -> bool {
        lock(&self.0).is_awaited
    }

    /// The client has the records up to `seq`. The others are kept until it says the same of them.
    pub fn after(&self, seq: i64) -> Payload {
        let mut backlog = lock(&self.0);
        while backlog.records.front().is_some_and(|(oldest, _)| *oldest <= seq) {
            backlog.drop_oldest();
        }
        backlog.is_awaited = false;
        let list = bstr::join(",", backlog.records.iter().map(|(_, json)| json));
        Payload::encoded([b"[", &list[..], b"]"].concat())
    }
}

impl Backlog {
    fn push(&mut self, record: &audit::Record) {
        while self.bytes > MOST_BYTES {
            self.drop_oldest();
        }
        let json = wire::to_json(record);
        self.bytes += json.len();
        self.records.push_back((record.seq(), json));
        (self.last_seq, self.is_awaited) = (Some(record.seq()), true);
    }

    fn drop_oldest(&mut self) {
        self.bytes -= self.records.pop_front().map_or(0, |(_, json)| json.len());
    }
}
