//! The input files, one after the other, and wherever the output for each goes.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, OpenOptions, Reader, Result, Writer};

use super::in_place::Rewrite;
use super::output::Output;
use super::{Space, read_error};
use crate::{Options, cannot_open};

/// Where a `w` writes.
enum Destination {
    /// It keeps its own account of a missing terminator.
    Stdout {
        owes_terminator: bool,
    },
    Stderr(Output),
    File(Output),
}

pub(super) struct Streams<'a, 'c> {
    pub(super) context: &'a mut Context<'c>,
    options: &'a Options<'a>,
    unopened: &'a [&'a [u8]],
    reader: Option<Reader>,
    /// The name of the file that `reader` has open, which may be ahead of the last line read.
    open_name: &'a [u8],
    pub(super) file_name: &'a [u8],
    pub(super) line_number: u64,
    pub(super) has_bad_input: bool,
    stdout: Output,
    rewrite: Option<(Rewrite<'c>, Output)>,
    destinations: Vec<Destination>,
}

impl<'a, 'c> Streams<'a, 'c> {
    pub(super) fn new(context: &'a mut Context<'c>, options: &'a Options, operands: &'a [&'a [u8]]) -> Self {
        Self {
            options,
            unopened: operands,
            reader: None,
            open_name: b"-",
            file_name: b"-",
            line_number: 0,
            has_bad_input: false,
            stdout: Output::new(Writer::new(context.process.stream(1), context.budget), options.terminator),
            rewrite: None,
            destinations: Vec::new(),
            context,
        }
    }

    /// Creates the files that the script writes to, whether or not it ever will.
    pub(super) fn open_destinations(&mut self, names: &[Vec<u8>]) -> Result<()> {
        for name in names {
            self.context.budget.poll()?;
            let open = || self.context.open_writer(name, OpenOptions::WRITE).map_err(|errno| cannot_open(name, errno));
            self.destinations.push(match &name[..] {
                b"/dev/stdout" => Destination::Stdout { owes_terminator: false },
                b"/dev/stderr" => Destination::Stderr(Output::new(open()?, self.options.terminator)),
                _ => Destination::File(Output::new(open()?, self.options.terminator)),
            });
        }
        Ok(())
    }

    #[inline]
    pub(super) fn output(&mut self) -> &mut Output {
        self.rewrite.as_mut().map_or(&mut self.stdout, |(_, output)| output)
    }

    pub(super) fn write_to(&mut self, destination: usize, text: &[u8], is_terminated: bool) -> Result<()> {
        match &mut self.destinations[destination] {
            Destination::Stdout { owes_terminator } => {
                std::mem::swap(owes_terminator, &mut self.stdout.owes_terminator);
                let written = self.stdout.line(text, is_terminated);
                std::mem::swap(owes_terminator, &mut self.stdout.owes_terminator);
                written
            }
            Destination::File(output) => output.line(text, is_terminated),
            Destination::Stderr(output) => {
                self.stdout.flush()?;
                output.line(text, is_terminated)?;
                output.flush()
            }
        }
    }

    /// Call it before anything that could look at what has been written.
    pub(super) fn flush(&mut self) -> Result<()> {
        for destination in &mut self.destinations {
            if let Destination::File(output) = destination {
                output.flush()?;
            }
        }
        self.stdout.flush()
    }

    /// Whether no line follows, in this file if files are separate.
    pub(super) fn is_at_last_line(&mut self) -> Result<bool> {
        Ok(!if self.options.separates_files { self.file_has_more()? } else { self.find_more()? })
    }

    #[inline]
    fn file_has_more(&mut self) -> Result<bool> {
        let Some(reader) = &mut self.reader else { return Ok(false) };
        let name = if self.open_name == b"-" { b"stdin" } else { self.open_name };
        Ok(!reader.peek().map_err(|error| read_error(name, error))?.is_empty())
    }

    /// Goes on to a file that has a line left, if there is one.
    #[inline]
    fn find_more(&mut self) -> Result<bool> {
        while !self.file_has_more()? {
            self.close_file()?;
            let Some(name) = self.unopened.split_off_first() else { return Ok(false) };
            self.open_file(name)?;
        }
        Ok(true)
    }

    /// Adds the next line to `space`, and says whether there was one.
    #[inline]
    pub(super) fn read_line(&mut self, space: &mut Space) -> Result<bool> {
        if self.options.is_unbuffered {
            self.flush()?;
        }
        if !self.find_more()? {
            return Ok(false);
        }
        let terminator = self.options.terminator;
        let Some(line) = self.reader.as_mut().map_or(Ok(None), |reader| reader.line(terminator))? else {
            return Ok(false);
        };
        let text = line.strip_suffix(&[terminator]);
        space.is_terminated = text.is_some();
        space.append(text.unwrap_or(line), self.context.budget)?;
        self.line_number += 1;
        self.file_name = self.open_name;
        Ok(true)
    }

    /// The input that is already at hand.
    pub(super) fn buffered(&self) -> &[u8] {
        self.reader.as_ref().map_or(&[], Reader::buffered)
    }

    /// Passes over `length` bytes of whole lines at hand, as a script that does nothing with them would.
    pub(super) fn pass_over(&mut self, length: usize, is_printed: bool) -> Result<()> {
        let Some(reader) = &mut self.reader else { return Ok(()) };
        let lines = &reader.buffered()[..length];
        self.line_number += memchr::memchr_iter(self.options.terminator, lines).count() as u64;
        if is_printed {
            self.rewrite.as_mut().map_or(&mut self.stdout, |(_, output)| output).raw(lines)?;
        }
        reader.advance(length);
        Ok(())
    }

    fn open_file(&mut self, name: &'a [u8]) -> Result<()> {
        let is_in_place = self.options.in_place.is_some();
        let context = &*self.context;
        let opened = if is_in_place { context.open_reader(name, OpenOptions::READ) } else { context.open_input(name) };
        let reader = match opened {
            Ok(reader) => reader,
            Err(errno) => {
                self.flush()?;
                self.context.write_stderr(&[b"sed: can't read ", name, format!(": {errno}\n").as_bytes()].concat());
                self.has_bad_input = true;
                return Ok(());
            }
        };
        if is_in_place {
            let metadata = reader.stream().file().and_then(|file| file.metadata().ok()).filter(|file| file.is_file());
            let irregular = || Error::failed(format_args!("couldn't edit {}: not a regular file", name.as_bstr()));
            let is_followed = self.options.follows_symlinks && context.files.lstat(name)?.is_symlink();
            let target = if is_followed { context.files.realpath(name)? } else { name.to_vec() };
            let (rewrite, writer) = Rewrite::start(context, target, &metadata.ok_or_else(irregular)?)?;
            self.rewrite = Some((rewrite, Output::new(writer, self.options.terminator)));
        }
        if self.options.separates_files {
            self.line_number = 0;
        }
        (self.reader, self.open_name) = (Some(reader), name);
        Ok(())
    }

    pub(super) fn close_file(&mut self) -> Result<()> {
        if let Some(mut reader) = self.reader.take()
            && self.options.is_unbuffered
        {
            reader.give_back();
        }
        let Some((rewrite, mut output)) = self.rewrite.take() else { return Ok(()) };
        output.flush()?;
        rewrite.finish(self.options.in_place.unwrap_or_default())
    }
}
