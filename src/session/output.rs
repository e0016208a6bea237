//! Collects what a script prints. Bytes are redacted first, then decoded, then cut at the limit, so that neither a
//! split between two writes nor the cut can show part of a secret.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;
use tenantbox_command::{Descriptors, Sink, Stream};

use super::Host;
use crate::mirror;
use crate::redact::{Redactor, StreamRedactor};

/// A huge write is taken in pieces, so that no work is spent on what the limit then cuts.
const PIECE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Stdout,
    Stderr,
}

/// How a listener wants the output. Either is redacted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    Bytes,
}

#[derive(Clone, Serialize, utoipa::ToSchema)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub truncated: bool,
}

pub struct Capture {
    stdout: Rc<Collector>,
    stderr: Rc<Collector>,
}

impl Capture {
    /// `listener` gets the same output as it comes.
    pub fn new(most_bytes: u64, redactor: &Redactor, listener: Option<(&Arc<dyn Host>, Form)>) -> Self {
        let collector = |channel| {
            Rc::new(Collector(RefCell::new(Collected {
                channel,
                listener: listener.map(|(host, form)| (host.clone(), form)),
                redactor: redactor.stream(),
                undecoded: Vec::new(),
                text: String::new(),
                most_bytes: usize::try_from(most_bytes).unwrap_or(usize::MAX),
                is_truncated: false,
            })))
        };
        Self { stdout: collector(Channel::Stdout), stderr: collector(Channel::Stderr) }
    }

    pub fn descriptors(&self, stdin: Option<Vec<u8>>) -> Descriptors {
        let stdin = stdin.map_or_else(Stream::null, Stream::from_bytes);
        Descriptors::standard(stdin, Stream::from_sink(self.stdout.clone()), Stream::from_sink(self.stderr.clone()))
    }

    /// For output that is made elsewhere.
    pub fn sink(&self, channel: Channel) -> mirror::Sink {
        let collector = if channel == Channel::Stdout { &self.stdout } else { &self.stderr }.clone();
        Rc::new(move |bytes| _ = collector.write(bytes))
    }

    /// `notice` says why the script was stopped. It goes on a line of its own, even past the limit.
    pub fn finish(self, notice: Option<String>) -> Output {
        let (mut stdout, mut stderr) = (self.stdout.0.borrow_mut(), self.stderr.0.borrow_mut());
        stdout.finish();
        stderr.finish();
        if let Some(notice) = notice {
            let start = stderr.text.len();
            let line_break = if stderr.text.is_empty() || stderr.text.ends_with('\n') { "" } else { "\n" };
            stderr.text.extend([line_break, "tenantbox: ", &notice, "\n"]);
            stderr.announce(&stderr.text[start..], &stderr.text.as_bytes()[start..]);
        }
        let truncated = stdout.is_truncated || stderr.is_truncated;
        Output { stdout: std::mem::take(&mut stdout.text), stderr: std::mem::take(&mut stderr.text), truncated }
    }
}

struct Collector(RefCell<Collected>);

impl Sink for Collector {
    fn write(&self, data: &[u8]) -> tenantbox_command::Result<()> {
        let collected = &mut *self.0.borrow_mut();
        for piece in data.chunks(PIECE_BYTES) {
            if collected.is_truncated {
                break;
            }
            collected.redactor.push(piece, &mut collected.undecoded);
            collected.decode(collected.undecoded.len() - unfinished_character(&collected.undecoded));
        }
        Ok(())
    }
}

struct Collected {
    channel: Channel,
    listener: Option<(Arc<dyn Host>, Form)>,
    redactor: StreamRedactor,
    /// Redacted bytes. Between writes, only the start of a character.
    undecoded: Vec<u8>,
    text: String,
    most_bytes: usize,
    is_truncated: bool,
}

impl Collected {
    fn finish(&mut self) {
        if !self.is_truncated {
            self.redactor.finish(&mut self.undecoded);
            self.decode(self.undecoded.len());
        }
    }

    fn decode(&mut self, count: usize) {
        let start = self.text.len();
        match str::from_utf8(&self.undecoded[..count]) {
            Ok(text) => self.text.push_str(text),
            Err(_) => self.text.push_str(&String::from_utf8_lossy(&self.undecoded[..count])),
        }
        if self.text.len() > self.most_bytes {
            self.text.truncate(self.text.floor_char_boundary(self.most_bytes));
            self.is_truncated = true;
        }
        // Decoding never shortens, so this drops bytes only where the text was cut.
        let text = &self.text[start..];
        self.announce(text, &self.undecoded[..count.min(text.len())]);
        self.undecoded.drain(..count);
    }

    fn announce(&self, text: &str, bytes: &[u8]) {
        if let Some((listener, form)) = self.listener.as_ref().filter(|_| !text.is_empty()) {
            listener.output(self.channel, *form, if *form == Form::Text { text.as_bytes() } else { bytes });
        }
    }
}

/// How many of the last bytes begin a character that they do not finish.
fn unfinished_character(bytes: &[u8]) -> usize {
    let is_unfinished = |count: &usize| {
        str::from_utf8(&bytes[bytes.len() - count..])
            .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    if bytes.last().is_none_or(u8::is_ascii) { 0 } else { (1..=bytes.len().min(3)).find(is_unfinished).unwrap_or(0) }
}
