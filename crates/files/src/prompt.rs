use std::fmt::Display;

use tenantbox_command::{Context, Reader, Result};

/// Asks on stderr and reads the answers from stdin, as `-i` does.
pub struct Prompt(Reader);

impl Prompt {
    pub fn new(context: &Context) -> Self {
        Self(context.stdin())
    }

    /// Asks "NAME: question? ".
    pub fn confirm(&mut self, context: &mut Context, question: impl Display) -> Result<bool> {
        self.ask(context, format!("{}: {question}? ", context.name()).as_bytes())
    }

    pub fn ask(&mut self, context: &mut Context, text: &[u8]) -> Result<bool> {
        context.write_stderr(text);
        match self.0.line(b'\n') {
            Ok(answer) => Ok(matches!(answer, Some([b'y' | b'Y', ..]))),
            Err(error) => error.errno().map(|_| false),
        }
    }
}
