//! Passes over the lines that the script would do nothing with, many at a time.

use memchr::{memchr_iter, memrchr_iter};
use tenantbox_command::Result;

use super::Editor;
use super::scope::RangeState;
use crate::script::{Action, Address, Instruction, Scope};

const LONGEST_PAUSE: usize = 256;
/// When one of several regexes matches early, the search for the others was in vain. This bounds that waste.
const SHARED_WINDOW: usize = 4 << 10;

/// Looking ahead is wasted where most lines are busy, so it pauses for longer each time it finds none idle.
#[derive(Default)]
pub(super) struct Pause {
    length: usize,
    left: usize,
}

impl Editor<'_, '_> {
    #[inline]
    pub(super) fn skip_idle_lines(&mut self) -> Result<()> {
        if self.pause.left > 0 {
            self.pause.left -= 1;
            return Ok(());
        }
        let length = self.idle_length()?;
        if length == 0 {
            self.pause.length = (2 * self.pause.length + 1).min(LONGEST_PAUSE);
            self.pause.left = self.pause.length;
            return Ok(());
        }
        self.pause.length = 0;
        self.streams.pass_over(length, !self.options.is_quiet)
    }

    /// How many bytes of whole lines at hand no instruction applies to.
    fn idle_length(&self) -> Result<usize> {
        let instructions = &self.script.instructions;
        let buffered = self.streams.buffered();
        let is_shared = instructions.len() > 1;
        let window = if is_shared { &buffered[..buffered.len().min(SHARED_WINDOW)] } else { buffered };
        // The last line at hand may be `$`, or the first of a file, where ranges start afresh.
        let end = memrchr_iter(self.options.terminator, window).nth(1).filter(|_| self.streams.line_number > 0);
        let mut lines = &window[..end.map_or(0, |end| end + 1)];
        let mut index = 0;
        while let Some(instruction) = instructions.get(index).filter(|_| !lines.is_empty()) {
            lines = &lines[..self.idle_length_for(instruction, self.ranges[index], lines)?];
            index = if let Action::Block(end) = instruction.action { end } else { index + 1 };
        }
        Ok(lines.len())
    }

    fn idle_length_for(&self, instruction: &Instruction, state: RangeState, lines: &[u8]) -> Result<usize> {
        let terminator = self.options.terminator;
        let pattern = match (&instruction.scope, &instruction.action) {
            _ if instruction.is_negated || matches!(state, RangeState::Open(_)) => return Ok(0),
            (Scope::Range(Address::Line(_), _), _) if state == RangeState::Closed => return Ok(lines.len()),
            (Scope::At(Address::Line(number)), _) if *number <= self.streams.line_number => return Ok(lines.len()),
            (Scope::At(address) | Scope::Range(address, _), _) => match address {
                Address::Line(number) => {
                    let Some(last_idle) = number.checked_sub(self.streams.line_number + 2) else { return Ok(0) };
                    return Ok(memchr_iter(terminator, lines)
                        .nth(last_idle as usize)
                        .map_or(lines.len(), |end| end + 1));
                }
                Address::Last => return Ok(lines.len()),
                Address::Every { .. } => return Ok(0),
                Address::Matching(pattern) => pattern,
            },
            (Scope::Everywhere, Action::Substitute(substitution)) => &substitution.pattern,
            (Scope::Everywhere, _) => return Ok(0),
        };
        let Some(regex) = pattern.as_ref().filter(|_| !self.script.reuses_regex) else { return Ok(0) };
        Ok(regex.find_line(lines, terminator, self.budget)?.map_or(lines.len(), |line| line.start))
    }
}
