//! Replaces secrets with a marker in whatever leaves the sandbox: the host's own in each form that `forms` knows,
//! and anything in one of the `shapes` of a well-known key.

mod forms;
mod shapes;
mod stream;

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteVec;

use self::forms::Forms;
pub use self::stream::StreamRedactor;
use crate::error::{Error, Result};

pub const MARKER: &str = "***REDACTED***";

/// Cheap to clone. The default one hides nothing, and is for what stays inside the sandbox.
#[derive(Clone, Default)]
pub struct Redactor {
    secrets: Option<Arc<Forms>>,
    knows_shapes: bool,
}

impl Redactor {
    pub fn new(mut secrets: Vec<String>) -> Result<Self> {
        secrets.retain(|secret| !secret.is_empty());
        let forms = (!secrets.is_empty()).then(|| Forms::new(&secrets)).transpose();
        let forms = forms.map_err(|_| Error::invalid("sandbox.secrets is too large."))?;
        Ok(Self { secrets: forms.map(Arc::new), knows_shapes: true })
    }

    /// For data that must stay whole but for the secrets themselves.
    pub fn without_shapes(self) -> Self {
        Self { knows_shapes: false, ..self }
    }

    pub fn has_secrets(&self) -> bool {
        self.secrets.is_some()
    }

    /// Whether `data` has one of the host's secrets, in any form.
    pub fn contains_secret(&self, data: &[u8]) -> bool {
        self.secrets.as_ref().is_some_and(|forms| !forms.spans(data).is_empty())
    }

    pub fn would_change(&self, data: &[u8]) -> bool {
        !self.spans(data).is_empty()
    }

    pub fn bytes(&self, data: Vec<u8>) -> Vec<u8> {
        let spans = self.spans(&data);
        if spans.is_empty() {
            return data;
        }
        let mut redacted = Vec::with_capacity(data.len());
        let mut done = 0;
        for span in spans {
            redacted.extend_from_slice(&data[done..span.start]);
            redacted.extend_from_slice(MARKER.as_bytes());
            done = span.end;
        }
        redacted.extend_from_slice(&data[done..]);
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
        StreamRedactor::new(self.clone())
    }

    /// What to hide, in order. Those that overlap share a span, so that no part of either shows.
    fn spans(&self, data: &[u8]) -> Vec<Range<usize>> {
        let mut spans = self.secrets.as_ref().map_or_else(Vec::new, |forms| forms.spans(data));
        if self.knows_shapes {
            spans.extend(shapes::spans(data));
        }
        // Each finder's spans are in order, and this sort merges such runs in linear time.
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        spans
    }

    /// Where the longest tail of `data` starts that more data could make into something to hide.
    fn undecided_from(&self, data: &[u8]) -> usize {
        let secret = self.secrets.as_ref().and_then(|forms| forms.undecided_from(data));
        let shape = self.knows_shapes.then(|| shapes::undecided_from(data)).flatten();
        secret.into_iter().chain(shape).min().unwrap_or(data.len())
    }
}

/// Whether `text` is the start of one of the sorted `candidates`, and not the whole of it.
fn starts_one_of(text: &[u8], candidates: &[impl AsRef<[u8]>]) -> bool {
    let next = candidates.get(candidates.partition_point(|candidate| candidate.as_ref() <= text));
    next.is_some_and(|candidate| candidate.as_ref().starts_with(text))
}
