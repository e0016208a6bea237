//! Applying one file's hunks, and saying how each fared.

use tenantbox_command::Result;

use super::editor::Editor;
use super::header::Presence;
use super::hunk::Hunk;
use super::reader::Format;
use super::{Job, Patcher};
use crate::engine::split_lines;

#[derive(Default)]
pub struct Outcome {
    pub text: Vec<u8>,
    pub total: usize,
    pub failed: usize,
    /// Every hunk fitted just where and as it said.
    pub is_exact: bool,
    /// The failed hunks, as a patch.
    pub rejects: Vec<u8>,
}

struct Fit {
    start: usize,
    fuzz: usize,
}

impl<'a> Patcher<'a, '_> {
    pub(super) fn apply_hunks(&mut self, job: &mut Job, original: &[u8]) -> Result<Outcome> {
        let budget = self.context.budget;
        let lines = split_lines(original, budget)?;
        let mut editor = Editor::new(&lines, self.options.ignores_whitespace, budget);
        let mut outcome = Outcome { is_exact: true, ..Outcome::default() };
        let began_reversed = job.is_reversed;
        while let Some(mut hunk) = self.next_hunk(job)? {
            outcome.total += 1;
            let number = outcome.total;
            let fit = self.fit(job, &mut editor, &mut hunk, number == 1)?;
            let start = fit.as_ref().map_or(hunk.starts[0], |fit| fit.start);
            let line = (start + 1).saturating_add_signed(editor.growth);
            let would_overwrite = start == 0 && job.before().presence == Presence::Absent && !original.is_empty();
            let is_applied = fit.is_some() && !would_overwrite && self.apply(&mut editor, &hunk, start)?;
            if let Some(Fit { fuzz, .. }) = fit.filter(|_| is_applied) {
                outcome.is_exact &= fuzz == 0 && editor.offset == 0 && job.is_reversed == began_reversed;
                self.report_success(number, line, fuzz, editor.offset)?;
                continue;
            }
            self.reject(job, &hunk, editor.growth, &mut outcome);
            if job.is_skipped {
                self.narrate(format_args!("Hunk #{number} ignored at {line}.\n"))?;
            } else {
                let hint = if editor.has_other_line_endings(&hunk, start) { " (different line endings)" } else { "" };
                self.tell(format_args!("Hunk #{number} FAILED at {line}{hint}.\n"))?;
            }
        }
        outcome.text = editor.finish()?;
        Ok(outcome)
    }

    fn apply(&mut self, editor: &mut Editor, hunk: &Hunk, start: usize) -> Result<bool> {
        let is_applied = editor.apply(hunk, start)?;
        if !is_applied {
            self.say("misordered hunks! output would be garbled\n")?;
        }
        Ok(is_applied)
    }

    /// Tries ever more fuzz. If a first hunk fits better backwards, the patch may have been applied before.
    fn fit(&mut self, job: &mut Job, editor: &mut Editor, hunk: &mut Hunk, is_first: bool) -> Result<Option<Fit>> {
        let may_reverse = is_first && !self.options.is_forced && job.is_reversed == self.options.is_reversed;
        let [leading, trailing] = hunk.margins();
        for fuzz in 0..=self.options.fuzz.min(leading.max(trailing)) {
            if job.is_skipped {
                break;
            }
            if let Some(start) = editor.locate(hunk, fuzz)? {
                return Ok(Some(Fit { start, fuzz }));
            }
            if may_reverse {
                hunk.reverse();
                if let Some(start) = editor.locate(hunk, fuzz)? {
                    let doubt = if job.is_reversed { "Unreversed" } else { "Reversed (or previously applied)" };
                    self.offer_to_reverse(job, &format!("{doubt} patch detected!"))?;
                    if !job.is_skipped {
                        return Ok(Some(Fit { start, fuzz }));
                    }
                }
                hunk.reverse();
            }
        }
        Ok(None)
    }

    fn report_success(&mut self, number: usize, line: usize, fuzz: usize, offset: isize) -> Result<()> {
        let with_fuzz = if fuzz == 0 { String::new() } else { format!(" with fuzz {fuzz}") };
        let with_offset = match offset {
            0 => String::new(),
            1 => " (offset 1 line)".into(),
            _ => format!(" (offset {offset} lines)"),
        };
        let message = format!("Hunk #{number} succeeded at {line}{with_fuzz}{with_offset}.\n");
        if fuzz == 0 && offset == 0 { self.narrate(message) } else { self.tell(message) }
    }

    fn reject(&self, job: &Job, hunk: &Hunk, shift: isize, outcome: &mut Outcome) {
        let is_unified = self.options.reject_format.or(job.header.format) == Some(Format::Unified);
        if outcome.failed == 0 {
            let marks = if is_unified { [b"--- ", b"+++ "] } else { [b"*** ", b"--- "] };
            for (mark, side) in marks.into_iter().zip([job.before(), job.after()]) {
                let title = side.name.as_ref().map_or(b"/dev/null".to_vec(), |name| [name, side.stamp].concat());
                outcome.rejects.extend([&mark[..], &title, b"\n"].concat());
            }
        }
        (outcome.failed, outcome.is_exact) = (outcome.failed + 1, false);
        if is_unified {
            hunk.write_unified(&mut outcome.rejects, shift)
        } else {
            hunk.write_context(&mut outcome.rejects, shift)
        }
    }

    /// The next hunk, turned the way that the job goes.
    fn next_hunk(&mut self, job: &Job) -> Result<Option<Hunk<'a>>> {
        let Some(format) = job.header.format else { return Ok(None) };
        let (start, hunk) = (self.reader.position, self.reader.next_hunk(format));
        let has_stub = self.reader.lines.get(self.reader.position).is_some_and(|line| !line.ends_with(b"\n"));
        if has_stub && self.reader.position > start {
            self.say("patch unexpectedly ends in middle of line\n")?;
        }
        let mut hunk = hunk?;
        hunk.iter_mut().filter(|_| job.is_reversed).for_each(Hunk::reverse);
        Ok(hunk)
    }
}
