//! What a call has told so far, as numbered lines of JSON, so that a client can come back for those that it missed.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;
use serde_json::json;

use super::meter::{Charge, Meter};
use super::refusal::Answer;
use super::wire::{self, Payload};
use crate::session::{Channel, Form};

/// Of lines that have been sent, and may have been lost on the way.
const MOST_RESENDABLE_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Events {
    /// A charge lasts until its line is first sent.
    lines: VecDeque<(Bytes, Option<Charge>)>,
    /// How many came before `lines`.
    dropped: usize,
    bytes: usize,
    /// Output gathers here until it is sent, so that a million small writes are not a million events.
    output: Vec<(Channel, Form, Vec<u8>)>,
}

#[derive(Serialize)]
struct Event<T> {
    event: &'static str,
    data: T,
}

impl Events {
    pub fn push(&mut self, event: &'static str, data: impl Serialize) {
        self.append(line_of(event, data), None);
    }

    /// For events that a script can make without end. Says whether `buffers` had room for it.
    pub fn push_within(&mut self, buffers: &Arc<Meter>, event: &'static str, data: impl Serialize) -> bool {
        let line = line_of(event, data);
        let Some(charge) = buffers.charge(line.len() as u64) else { return false };
        self.append(line, Some(charge));
        true
    }

    fn append(&mut self, line: Bytes, charge: Option<Charge>) {
        self.seal_output();
        self.bytes += line.len();
        self.lines.push_back((line, charge));
    }

    /// Says whether it is the first since any was sent.
    pub fn push_output(&mut self, channel: Channel, form: Form, output: &[u8]) -> bool {
        let is_first = self.output.is_empty();
        match self.output.last_mut() {
            Some((last_channel, _, bytes)) if *last_channel == channel => bytes.extend_from_slice(output),
            _ => self.output.push((channel, form, output.into())),
        }
        is_first
    }

    fn seal_output(&mut self) {
        let chunk = |(stream, form, bytes): (Channel, Form, Vec<u8>)| match form {
            Form::Text => json!({ "stream": stream, "content": String::from_utf8_lossy(&bytes) }),
            Form::Bytes => json!({ "stream": stream, "content": wire::tagged_bytes(&bytes) }),
        };
        if !self.output.is_empty() {
            let chunks = Vec::from_iter(std::mem::take(&mut self.output).into_iter().map(chunk));
            self.push("output", chunks);
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.output.iter().map(|(.., bytes)| bytes.len()).sum::<usize>()
    }

    /// Whether a client that has had `heard` lines can be given the rest.
    pub fn can_resume(&self, heard: usize) -> bool {
        (self.dropped..=self.dropped + self.lines.len()).contains(&heard)
    }

    /// The line that follows the first `heard`.
    pub fn after(&mut self, heard: usize) -> Option<Bytes> {
        while self.bytes > MOST_RESENDABLE_BYTES && self.dropped + 1 < heard {
            self.bytes -= self.lines.pop_front().map_or(0, |(line, _)| line.len());
            self.dropped += 1;
        }
        let index = heard.checked_sub(self.dropped)?;
        if index == self.lines.len() {
            self.seal_output();
        }
        let (line, charge) = self.lines.get_mut(index)?;
        *charge = None;
        Some(line.clone())
    }
}

fn line_of(event: &'static str, data: impl Serialize) -> Bytes {
    let mut line = wire::to_json(&Event { event, data });
    line.push(b'\n');
    line.into()
}

/// The line that ends a stream.
pub fn last_line(outcome: &Answer<Payload>, audit_seq: Option<i64>) -> Bytes {
    let (event, data) = match outcome {
        Ok(payload) => ("resolve", payload.bytes.clone()),
        Err(refusal) => ("reject", wire::to_json(refusal).into()),
    };
    let audit = audit_seq.map(|seq| format!(r#","auditSeq":{seq}"#)).unwrap_or_default();
    [format!(r#"{{"event":"{event}"{audit},"data":"#).as_bytes(), &data[..], b"}\n"].concat().into()
}
