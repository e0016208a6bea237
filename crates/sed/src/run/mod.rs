//! Runs a script: one cycle for each line of input.

mod idle;
mod in_place;
mod output;
mod replace;
mod scope;
mod streams;

use std::borrow::Cow;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Bytes, Context, Error, OpenOptions, Reader, Result, Status, Stream};
use tenantbox_pattern::{Captures, Regex};

use self::idle::Pause;
use self::scope::RangeState;
use self::streams::Streams;
use crate::script::{Action, Script, When};
use crate::{BAD_INPUT, Options};

pub(crate) fn run(context: &mut Context, script: &Script, options: &Options, operands: &[&[u8]]) -> Result<Status> {
    let mut editor = Editor {
        script,
        options,
        budget: context.budget,
        streams: Streams::new(context, options, operands),
        pattern: Space::default(),
        hold: Space { text: Vec::new(), is_terminated: true },
        spare: Space::default(),
        ranges: Vec::new(),
        appendices: Vec::new(),
        line_readers: Vec::new(),
        last_regex: None,
        captures: Captures::default(),
        has_replaced: false,
        pause: Pause::default(),
    };
    editor.streams.open_destinations(&script.written_files)?;
    let outcome = editor.cycles();
    let flushed = editor.streams.flush();
    let status = outcome.and_then(|status| flushed.map(|()| status))?;
    editor.streams.close_file()?;
    Ok(if editor.streams.has_bad_input { BAD_INPUT } else { status })
}

/// The pattern space or the hold space.
#[derive(Default)]
struct Space {
    text: Vec<u8>,
    /// Only a file's last line can lack its terminator.
    is_terminated: bool,
}

impl Space {
    #[inline]
    fn append(&mut self, text: &[u8], budget: &Budget) -> Result<()> {
        budget.grow(&mut self.text, text.len())?;
        self.text.extend_from_slice(text);
        Ok(())
    }

    fn append_line(&mut self, line: &Self, terminator: u8, budget: &Budget) -> Result<()> {
        self.is_terminated = line.is_terminated;
        self.append(&[terminator], budget)?;
        self.append(&line.text, budget)
    }

    fn copy_from(&mut self, other: &Self, budget: &Budget) -> Result<()> {
        self.text.clear();
        self.is_terminated = other.is_terminated;
        self.append(&other.text, budget)
    }

    /// Up to the first terminator, and whether it is terminated.
    fn first_line(&self, terminator: u8) -> (&[u8], bool) {
        self.text.find_byte(terminator).map_or((&self.text, self.is_terminated), |end| (&self.text[..end], true))
    }
}

/// What is printed once the cycle is over.
enum Appendix<'a> {
    Text(Cow<'a, [u8]>),
    File(&'a [u8]),
}

enum Flow {
    Onward,
    Jump(usize),
    EndCycle { prints: bool },
    Quit(Status),
}

struct Editor<'a, 'c> {
    script: &'a Script,
    options: &'a Options<'a>,
    budget: &'a Budget,
    streams: Streams<'a, 'c>,
    pattern: Space,
    hold: Space,
    /// Where the next pattern space is built.
    spare: Space,
    /// One for each instruction.
    ranges: Vec<RangeState>,
    appendices: Vec<Appendix<'a>>,
    /// One for each file of `R`, if it could be opened.
    line_readers: Vec<Option<Reader>>,
    last_regex: Option<&'a Regex>,
    captures: Captures,
    has_replaced: bool,
    pause: Pause,
}

impl<'a> Editor<'a, '_> {
    fn cycles(&mut self) -> Result<Status> {
        loop {
            self.pattern.text.clear();
            if !self.read_line()? {
                return Ok(0);
            }
            if self.streams.line_number == 1 {
                self.start_afresh();
            }
            match self.cycle()? {
                Flow::Quit(status) => return Ok(status),
                Flow::EndCycle { prints: false } => {}
                _ => self.print_unless_quiet()?,
            }
            self.print_appendices()?;
            self.skip_idle_lines()?;
        }
    }

    /// At the first line, and at that of each file if they are separate.
    fn start_afresh(&mut self) {
        self.hold.text.clear();
        self.ranges =
            self.script.instructions.iter().map(|instruction| RangeState::initial(&instruction.scope)).collect();
        let open = |name: &Vec<u8>| self.streams.context.open_reader(name, OpenOptions::READ).ok();
        self.line_readers = self.script.read_files.iter().map(open).collect();
    }

    #[inline]
    fn read_line(&mut self) -> Result<bool> {
        self.has_replaced = false;
        self.streams.read_line(&mut self.pattern)
    }

    #[inline]
    fn cycle(&mut self) -> Result<Flow> {
        let mut index = 0;
        while let Some(instruction) = self.script.instructions.get(index) {
            self.budget.poll()?;
            let flow = match instruction.action {
                _ if self.is_in_scope(&instruction.scope, index)? != instruction.is_negated => {
                    self.perform(&instruction.action, index)?
                }
                Action::Block(end) => Flow::Jump(end),
                _ => Flow::Onward,
            };
            index = match flow {
                Flow::Onward => index + 1,
                Flow::Jump(target) => target,
                end => return Ok(end),
            };
        }
        Ok(Flow::EndCycle { prints: true })
    }

    #[inline]
    fn perform(&mut self, action: &'a Action, index: usize) -> Result<Flow> {
        let (terminator, budget) = (self.options.terminator, self.budget);
        match action {
            Action::Block(_) => {}
            Action::Branch(when, target) => return Ok(self.branch(*when, *target)),
            Action::Substitute(substitution) => self.substitute(substitution)?,
            Action::Transliterate(transliteration) => self.transliterate(transliteration)?,
            Action::Append(text) => self.queue(Appendix::Text(text.into()))?,
            Action::Insert(text) => self.print_text(text)?,
            Action::Change(text) => {
                if !matches!(self.ranges[index], RangeState::Open(_)) {
                    self.print_text(text)?;
                }
                return Ok(Flow::EndCycle { prints: false });
            }
            Action::AppendFile(name) => self.queue(Appendix::File(name))?,
            Action::InsertFile(name) => self.print_file(name)?,
            Action::AppendLineOf(file) => self.queue_line_of(*file)?,
            Action::Write(file) => self.streams.write_to(*file, &self.pattern.text, self.pattern.is_terminated)?,
            Action::WriteFirstLine(file) => {
                let (line, is_terminated) = self.pattern.first_line(terminator);
                self.streams.write_to(*file, line, is_terminated)?;
            }
            Action::Execute(command) if command.is_empty() => self.execute_pattern_space()?,
            Action::Execute(command) => {
                let output = self.output_of(command.clone())?;
                self.streams.output().raw(&output)?;
            }
            Action::List(width) => {
                self.streams.output().list(&self.pattern.text, width.unwrap_or(self.options.list_width))?
            }
            Action::Quit { status, prints } => return self.quit(*status, *prints),
            Action::Delete => return Ok(Flow::EndCycle { prints: false }),
            Action::DeleteFirstLine => {
                let Some(end) = self.pattern.text.find_byte(terminator) else {
                    return Ok(Flow::EndCycle { prints: false });
                };
                self.pattern.text.drain(..=end);
                return Ok(Flow::Jump(0));
            }
            Action::Print => self.print()?,
            Action::PrintFirstLine => {
                let (line, is_terminated) = self.pattern.first_line(terminator);
                self.streams.output().line(line, is_terminated)?;
            }
            Action::PrintLineNumber => {
                let number = self.streams.line_number;
                self.streams.output().line(itoa::Buffer::new().format(number).as_bytes(), true)?;
            }
            Action::PrintFileName => {
                let name = self.streams.file_name;
                self.streams.output().line(name, true)?;
            }
            Action::Next => return self.next_line(false),
            Action::AppendNext => return self.next_line(true),
            Action::Get => self.pattern.copy_from(&self.hold, budget)?,
            Action::AppendHeld => self.pattern.append_line(&self.hold, terminator, budget)?,
            Action::Hold => self.hold.copy_from(&self.pattern, budget)?,
            Action::AppendToHold => self.hold.append_line(&self.pattern, terminator, budget)?,
            Action::Exchange => std::mem::swap(&mut self.pattern, &mut self.hold),
            Action::Clear => self.pattern.text.clear(),
        }
        Ok(Flow::Onward)
    }

    fn branch(&mut self, when: When, target: usize) -> Flow {
        let is_taken = match when {
            When::Always => true,
            When::Replaced => std::mem::take(&mut self.has_replaced),
            When::NotReplaced => !std::mem::take(&mut self.has_replaced),
        };
        if is_taken { Flow::Jump(target) } else { Flow::Onward }
    }

    fn quit(&mut self, status: Status, prints: bool) -> Result<Flow> {
        if prints {
            self.print_unless_quiet()?;
            self.streams.output().raw(b"")?;
            self.print_appendices()?;
        }
        Ok(Flow::Quit(status))
    }

    fn next_line(&mut self, appends: bool) -> Result<Flow> {
        if self.streams.is_at_last_line()? {
            return Ok(Flow::EndCycle { prints: !(appends && self.options.is_posix) });
        }
        if appends {
            self.pattern.append(&[self.options.terminator], self.budget)?;
        } else {
            self.print_unless_quiet()?;
            self.pattern.text.clear();
        }
        self.print_appendices()?;
        self.read_line()?;
        Ok(Flow::Onward)
    }

    #[inline]
    fn print(&mut self) -> Result<()> {
        self.streams.output().line(&self.pattern.text, self.pattern.is_terminated)
    }

    #[inline]
    fn print_unless_quiet(&mut self) -> Result<()> {
        if self.options.is_quiet { Ok(()) } else { self.print() }
    }

    fn print_text(&mut self, text: &[u8]) -> Result<()> {
        text.split_last().map_or(Ok(()), |(_, line)| self.streams.output().line(line, true))
    }

    /// A file that cannot be opened counts as empty.
    fn print_file(&mut self, name: &[u8]) -> Result<()> {
        self.streams.flush()?;
        self.streams.output().raw(b"")?;
        let Ok(mut reader) = self.streams.context.open_reader(name, OpenOptions::READ) else { return Ok(()) };
        self.streams.output().copy_from(&mut reader).map_err(|error| read_error(name, error))
    }

    fn queue(&mut self, appendix: Appendix<'a>) -> Result<()> {
        self.budget.grow(&mut self.appendices, 1)?;
        self.appendices.push(appendix);
        Ok(())
    }

    fn queue_line_of(&mut self, file: usize) -> Result<()> {
        let Some(reader) = &mut self.line_readers[file] else { return Ok(()) };
        let line =
            reader.line(self.options.terminator).map_err(|error| read_error(&self.script.read_files[file], error))?;
        line.map(<[u8]>::to_vec).map_or(Ok(()), |line| self.queue(Appendix::Text(line.into())))
    }

    #[inline]
    fn print_appendices(&mut self) -> Result<()> {
        if self.appendices.is_empty() {
            return Ok(());
        }
        std::mem::take(&mut self.appendices).into_iter().try_for_each(|appendix| match appendix {
            Appendix::Text(text) => self.streams.output().raw(&text),
            Appendix::File(name) => self.print_file(name),
        })
    }

    fn execute_pattern_space(&mut self) -> Result<()> {
        let command = std::mem::take(&mut self.pattern.text);
        let output = self.output_of(command)?;
        self.pattern.append(output.strip_suffix(&[self.options.terminator]).unwrap_or(&output), self.budget)
    }

    fn output_of(&mut self, command: Vec<u8>) -> Result<Bytes> {
        self.streams.flush()?;
        let (reading_end, writing_end) = Stream::capture(self.budget);
        let mut shell = self.streams.context.process.clone();
        shell.descriptors.set(1, Some(writing_end));
        let ran = shell.exec(vec![b"/bin/sh".to_vec(), b"-c".to_vec(), command]);
        ran.map_err(|error| error.about("error in subprocess"))?;
        drop(shell);
        Reader::new(reading_end, self.budget).read_to_end()
    }
}

fn read_error(name: &[u8], error: Error) -> Error {
    error.about(format_args!("read error on {}", name.as_bstr()))
}
