//! `set -x`

use tenantbox_command::Stream;

use crate::flow::Flow;
use crate::name::known;
use crate::options::Flag;
use crate::quoting;
use crate::shell::Shell;
use crate::syntax::ast::Assignment;
use crate::text::{character_length, parse_integer};

impl Shell {
    #[inline]
    pub(super) fn trace(&mut self, line: impl FnOnce() -> Vec<u8>) -> Flow<()> {
        self.trace_to(self.trace_stream().as_ref(), line)
    }

    /// Where a trace goes now, if it is on. A command's own redirections must not divert its trace.
    #[inline]
    pub(super) fn trace_stream(&self) -> Option<Stream> {
        self.options.has(Flag::XTRACE).then(|| {
            let number = self.variables.text(&known::BASH_XTRACEFD).and_then(parse_integer);
            self.process.stream(number.and_then(|number| number.try_into().ok()).unwrap_or(2))
        })
    }

    #[inline]
    pub(super) fn trace_to(&mut self, stream: Option<&Stream>, line: impl FnOnce() -> Vec<u8>) -> Flow<()> {
        match stream {
            Some(stream) => self.write_trace(stream, &line()),
            None => Ok(()),
        }
    }

    #[inline]
    pub(super) fn trace_words(&mut self, stream: Option<&Stream>, argv: &[Vec<u8>]) -> Flow<()> {
        let Some(stream) = stream else { return Ok(()) };
        let words = argv.iter().map(|word| quoting::traced(word, &self.budget)).collect::<Result<Vec<_>, _>>()?;
        self.write_trace(stream, &bstr::join(" ", words))
    }

    #[inline]
    pub(super) fn trace_assignment(
        &mut self,
        stream: Option<&Stream>,
        assignment: &Assignment,
        value: &[u8],
    ) -> Flow<()> {
        let Some(stream) = stream else { return Ok(()) };
        let subscript = assignment.subscript.as_ref().map(|subscript| [b"[", &subscript.source[..], b"]"].concat());
        let operator: &[u8] = if assignment.append { b"+=" } else { b"=" };
        let value = if value.is_empty() { Vec::new() } else { quoting::traced(value, &self.budget)? };
        self.write_trace(
            stream,
            &[assignment.name.as_bytes(), &subscript.unwrap_or_default(), operator, &value].concat(),
        )
    }

    fn write_trace(&mut self, stream: &Stream, line: &[u8]) -> Flow<()> {
        let template = self.variables.text(&known::PS4).unwrap_or_default().to_vec();
        let has_substituted = self.has_substituted;
        self.options.set(Flag::XTRACE, false);
        let prefix = self.expand_prompt(&template);
        self.options.set(Flag::XTRACE, true);
        self.has_substituted = has_substituted;
        let prefix = prefix?;
        let levels = prefix[..character_length(&prefix, true)].repeat(self.trace_depth - 1);
        self.budget.reserve(prefix.len() + line.len())?;
        _ = stream.write(&[&levels, &prefix, line, b"\n"].concat());
        Ok(())
    }
}
