use super::{MARKER, Redactor};

/// Redacts data that comes in pieces, holding back only what may be the start of a secret.
pub struct StreamRedactor {
    redactor: Redactor,
    held: Vec<u8>,
    /// How much of `held` a marker that was already given out stands for.
    hidden: usize,
}

impl StreamRedactor {
    pub(super) fn new(redactor: Redactor) -> Self {
        Self { redactor, held: Vec::new(), hidden: 0 }
    }

    pub fn push(&mut self, data: &[u8], output: &mut Vec<u8>) {
        self.held.extend_from_slice(data);
        self.release(self.redactor.undecided_from(&self.held), output);
    }

    pub fn finish(&mut self, output: &mut Vec<u8>) {
        self.release(self.held.len(), output);
    }

    fn release(&mut self, end: usize, output: &mut Vec<u8>) {
        let mut done = self.hidden;
        for span in self.redactor.spans(&self.held).into_iter().take_while(|span| span.start < end) {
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
