//! Command and process substitution.

use std::sync::Arc;

use bstr::ByteSlice;
use tenantbox_command::{Bytes, Reader, Status, Stream};

use crate::exec::Text;
use crate::flow::Flow;
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{CommandKind, Descriptor, List, Redirect, RedirectOperator};

/// Where bash starts, counting down.
const FIRST_SUBSTITUTION_DESCRIPTOR: i32 = 63;

impl Shell {
    pub(super) fn substitute_list(&mut self, list: &List) -> Flow<Bytes> {
        self.capture(|shell| match input_redirect_alone(list) {
            Some(redirects) => shell.with_redirects(redirects, Self::copy_input).map(|status| status.unwrap_or(1)),
            None => shell.run_list(list),
        })
    }

    pub(super) fn substitute_script(&mut self, script: &[u8]) -> Flow<Bytes> {
        if script.trim_ascii_start().starts_with(b"<")
            && let Some(Some(list)) = self.parse_whole(script, |parser| parser.next_line())?
        {
            return self.substitute_list(&list);
        }
        self.capture(|shell| shell.run_text(script, Text::Substitution))
    }

    /// Runs `body` in a subshell, inline, and returns its output without the newlines that end it.
    fn capture(&mut self, body: impl FnOnce(&mut Shell) -> Flow<Status>) -> Flow<Bytes> {
        let (reader, writer) = Stream::capture(&self.budget);
        let mut child = self.fork();
        child.process.descriptors.set(1, Some(writer));
        child.trace_depth += 1;
        if !self.options.has(Flag::INHERIT_ERR_EXIT) && !self.options.has(Flag::POSIX) {
            child.options.set(Flag::ERR_EXIT, false);
        }
        self.status = child.run_to_exit(body)?;
        self.has_substituted = true;
        // A job that the subshell started may still hold the pipe, and is waited for here.
        let mut output = Reader::new(reader, &self.budget).read_to_end().map_err(|error| self.unwind_for(error))?;
        if memchr::memchr(0, &output).is_some() {
            self.report("warning: command substitution: ignored null byte in input");
            self.budget.reserve(output.len())?;
            let mut text = Vec::from(output);
            text.retain(|&byte| byte != 0);
            output = text.into();
        }
        output.truncate(output.rfind_not_byteset("\n").map_or(0, |last| last + 1));
        Ok(output)
    }

    fn copy_input(&mut self) -> Flow<Status> {
        let mut input = Reader::new(self.process.stream(0), &self.budget);
        while let Some(chunk) = input.chunk().map_err(|error| self.unwind_for(error))? {
            self.print(&chunk)?;
        }
        Ok(0)
    }

    /// Starts `body` on a pipe, and returns the descriptor of the other end. It stays open until the command ends.
    pub(super) fn substitute_process(&mut self, is_input: bool, body: &Arc<List>) -> Flow<i32> {
        let (reader, writer) = Stream::pipe(&self.budget);
        let (ours, theirs, their_number) = if is_input { (reader, writer, 1) } else { (writer, reader, 0) };
        let mut child = self.fork();
        child.close_substitutions(0)?;
        child.process.descriptors.set(their_number, Some(theirs));
        child.trace_depth += 1;
        let body = body.clone();
        self.start_hidden_job(child, move |shell| shell.run_list(&body))?;
        let descriptor =
            self.free_descriptor((3..=FIRST_SUBSTITUTION_DESCRIPTOR).rev().chain(FIRST_SUBSTITUTION_DESCRIPTOR..))?;
        self.process.descriptors.set(descriptor, Some(ours));
        self.substitutions.push(descriptor);
        Ok(descriptor)
    }

    /// Closes the process substitutions that were opened after the first `kept`.
    #[inline]
    pub(crate) fn close_substitutions(&mut self, kept: usize) -> Flow<()> {
        if self.substitutions.len() > kept {
            for descriptor in self.substitutions.split_off(kept) {
                self.process.descriptors.set(descriptor, None);
            }
            // Bash does not wait for a `>(...)`, but scripts count on it having had its turn.
            self.budget.yield_now()?;
        }
        Ok(())
    }
}

/// `$(< file)` reads the file.
fn input_redirect_alone(list: &List) -> Option<&[Redirect]> {
    let command = list.sole_command()?;
    let is_bare = matches!(&command.kind, CommandKind::Simple(simple) if simple.words.is_empty() && simple.assignments.is_empty());
    let reads = matches!(
        command.redirects[..],
        [Redirect { descriptor: Descriptor::Default | Descriptor::Number(0), operator: RedirectOperator::Read, .. }]
    );
    (is_bare && reads).then_some(&command.redirects)
}
