//! Replaces the host's secrets with a marker in whatever leaves the sandbox.

use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use bstr::ByteVec;

use crate::error::{Error, Result};

pub const MARKER: &str = "***REDACTED***";

/// Cheap to clone. The default one knows no secret.
#[derive(Clone, Default)]
pub struct Redactor(Option<Arc<Secrets>>);

struct Secrets {
    texts: Vec<String>,
    finder: AhoCorasick,
}

impl Redactor {
    pub fn new(mut texts: Vec<String>) -> Result<Self> {
        texts.retain(|text| !text.is_empty());
        if texts.is_empty() {
            return Ok(Self(None));
        }
        let finder = AhoCorasick::new(&texts).map_err(|_| Error::invalid("sandbox.secrets is too large."))?;
        Ok(Self(Some(Arc::new(Secrets { texts, finder }))))
    }

    pub fn has_secrets(&self) -> bool {
        self.0.is_some()
    }

    pub fn finds_secret(&self, data: &[u8]) -> bool {
        self.0.as_ref().is_some_and(|secrets| secrets.finder.is_match(data))
    }

    pub fn bytes(&self, data: Vec<u8>) -> Vec<u8> {
        if !self.finds_secret(&data) {
            return data;
        }
        let mut redacted = Vec::with_capacity(data.len());
        StreamRedactor { redactor: self.clone(), held: data, hidden: 0 }.finish(&mut redacted);
        redacted
    }

    /// Bytes that are not UTF-8 become U+FFFD.
    pub fn text(&self, data: impl Into<Vec<u8>>) -> String {
        self.bytes(data.into()).into_string_lossy()
    }

    pub fn error(&self, error: Error) -> Error {
        Error { message: self.text(error.message), ..error }
    }

    pub fn stream(&self) -> StreamRedactor {
        StreamRedactor { redactor: self.clone(), held: Vec::new(), hidden: 0 }
    }
}

impl Secrets {
    /// Where the secrets are. Those that overlap share a span, so that no part of either shows.
    fn spans(&self, data: &[u8]) -> Vec<Range<usize>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for found in self.finder.find_overlapping_iter(data) {
            let mut span = found.range();
            while let Some(earlier) = spans.pop_if(|earlier| earlier.end > span.start) {
                span.start = span.start.min(earlier.start);
            }
            spans.push(span);
        }
        spans
    }

    /// Where the longest tail of `data` starts that more data could make a secret.
    fn undecided_from(&self, data: &[u8]) -> usize {
        let start_of = |secret: &String| {
            let secret = secret.as_bytes();
            let window = data.len().saturating_sub(secret.len() - 1);
            let mut candidates = data[window..].find_iter(&secret[..1]).map(|offset| window + offset);
            candidates.find(|&start| secret.starts_with(&data[start..]))
        };
        self.texts.iter().filter_map(start_of).min().unwrap_or(data.len())
    }
}

/// Redacts data that comes in pieces, holding back only what may be the start of a secret.
pub struct StreamRedactor {
    redactor: Redactor,
    held: Vec<u8>,
    /// How much of `held` a marker that was already given out stands for.
    hidden: usize,
}

impl StreamRedactor {
    pub fn push(&mut self, data: &[u8], output: &mut Vec<u8>) {
        let Some(secrets) = &self.redactor.0 else { return output.extend_from_slice(data) };
        self.held.extend_from_slice(data);
        self.release(secrets.undecided_from(&self.held), output);
    }

    pub fn finish(&mut self, output: &mut Vec<u8>) {
        self.release(self.held.len(), output);
    }

    fn release(&mut self, end: usize, output: &mut Vec<u8>) {
        let Some(secrets) = &self.redactor.0 else { return };
        let mut done = self.hidden;
        for span in secrets.spans(&self.held).into_iter().take_while(|span| span.start < end) {
            if span.start >= done {
                output.extend_from_slice(&self.held[done..span.start]);
                output.extend_from_slice(MARKER.as_bytes());
            }
            done = done.max(span.end);
        }
        output.extend_from_slice(&self.held[done.min(end)..end]);
        self.held.drain(..end);
        self.hidden = done.saturating_sub(end);
    }
}
