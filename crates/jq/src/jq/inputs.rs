//! The values that jq reads. Its files are one stream, as if they had gone through `cat`.

use std::cell::RefCell;
use std::slice;

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter};
use tenantbox_command::{Bytes, OpenOptions, Process, Reader};

use super::options::{InputFormat, Options};
use crate::exception::Result;
use crate::json::{Chunks, Cursor, Events, Parser, Tree};
use crate::run::Inputs;
use crate::value::{Text, Value};

/// Finding the line number takes a look at the rest of a chunk, so a chunk must not be vast.
const MOST_CHUNK_BYTES: usize = 64 << 10;

struct Files<'a> {
    process: &'a Process,
    unopened: slice::Iter<'a, &'a [u8]>,
    name: Option<&'a [u8]>,
    reader: Option<Reader>,
    unsent: Bytes,
    /// In the chunks of the current file that have been sent.
    newlines: usize,
    has_failed: bool,
}

impl Files<'_> {
    /// Says whether there was another file to try.
    fn open_next(&mut self) -> Result<bool> {
        let Some(&name) = self.unopened.next() else { return Ok(false) };
        let stream = if name == b"-" { Ok(self.process.stream(0)) } else { self.process.open(name, OpenOptions::READ) };
        (self.name, self.newlines) = (Some(if name == b"-" { b"<stdin>" } else { name }), 0);
        match stream {
            Ok(stream) => self.reader = Some(Reader::new(stream, self.process.budget())),
            Err(errno) => self.report(&format!("Could not open file {}: {errno}", name.as_bstr()))?,
        }
        Ok(true)
    }

    fn report(&mut self, message: &str) -> Result<()> {
        self.process.budget().check()?;
        self.has_failed = true;
        _ = self.process.stream(2).write(format!("jq: error: {message}\n").as_bytes());
        Ok(())
    }
}

impl Chunks for Files<'_> {
    fn next_chunk(&mut self) -> Result<Option<Bytes>> {
        while self.unsent.is_empty() {
            match self.reader.as_mut().map(Reader::chunk) {
                Some(Ok(Some(chunk))) => self.unsent = chunk,
                Some(Ok(None)) => self.reader = None,
                Some(Err(error)) => {
                    self.reader = None;
                    self.report(&error.errno()?.to_string())?;
                }
                None if self.open_next()? => {}
                None => return Ok(None),
            }
        }
        self.process.budget().poll()?;
        let chunk = self.unsent.split_to(self.unsent.len().min(MOST_CHUNK_BYTES));
        self.newlines += memchr_iter(b'\n', &chunk).count();
        Ok(Some(chunk))
    }
}

enum Decoder {
    Json(Parser<Tree>),
    Events { parser: Parser<Events>, reports_errors: bool },
    Lines { line: Vec<u8> },
}

pub struct InputFiles<'a> {
    cursor: Cursor<Files<'a>>,
    decoder: Decoder,
    is_slurping: bool,
    has_slurped: bool,
}

impl<'a> InputFiles<'a> {
    pub fn new(process: &'a Process, options: &'a Options) -> Self {
        const STDIN_ONLY: &[&[u8]] = &[b"-"];
        let unopened = if options.files.is_empty() { STDIN_ONLY } else { &options.files }.iter();
        let files =
            Files { process, unopened, name: None, reader: None, unsent: Bytes::new(), newlines: 0, has_failed: false };
        let decoder = match options.input_format {
            InputFormat::Json => Decoder::Json(Parser::new(options.is_sequence)),
            InputFormat::Events { reports_errors } => {
                Decoder::Events { parser: Parser::new(options.is_sequence), reports_errors }
            }
            InputFormat::Lines => Decoder::Lines { line: Vec::new() },
        };
        Self {
            cursor: Cursor::new(files, process.budget()),
            decoder,
            is_slurping: options.is_slurping,
            has_slurped: false,
        }
    }

    pub fn has_unreadable_file(&self) -> bool {
        self.cursor.chunks.has_failed
    }

    /// As in `input.json:3`.
    pub fn position(&self) -> String {
        self.cursor.chunks.name.map_or("<unknown>".into(), |name| format!("{}:{}", name.as_bstr(), self.line_number()))
    }

    fn next_value(&mut self) -> Result<Option<Value>> {
        let cursor = &mut self.cursor;
        match &mut self.decoder {
            Decoder::Json(parser) => parser.next(cursor),
            Decoder::Events { parser, reports_errors } => match parser.next(cursor) {
                Err(exception) if *reports_errors => Ok(Some(vec![exception.caught()?, parser.builder.path()].into())),
                outcome => outcome,
            },
            Decoder::Lines { line } => {
                line.clear();
                let has_newline = cursor.gather(line, |chunk| memchr(b'\n', chunk))?.is_some();
                cursor.advance(has_newline.into());
                Ok(if has_newline || !line.is_empty() {
                    Some(Text::decode(line, &cursor.budget)?.into())
                } else {
                    None
                })
            }
        }
    }

    fn slurp(&mut self) -> Result<Value> {
        if let Decoder::Lines { line } = &mut self.decoder {
            self.cursor.gather(line, |_| None)?;
            return Ok(Text::decode(&std::mem::take(line), &self.cursor.budget)?.into());
        }
        let mut values = Vec::new();
        while let Some(value) = self.next_value()? {
            self.cursor.budget.poll()?;
            self.cursor.budget.grow(&mut values, 1)?;
            values.push(value);
        }
        Ok(values.into())
    }

    fn next(&mut self) -> Result<Option<Value>> {
        match self.is_slurping {
            false => self.next_value(),
            true if std::mem::replace(&mut self.has_slurped, true) => Ok(None),
            true => self.slurp().map(Some),
        }
    }

    /// jq reads whole lines, so it has counted the newline at the end of this one.
    fn line_number(&self) -> usize {
        let unread = memchr_iter(b'\n', self.cursor.rest()).count();
        let is_within_line = !matches!(self.decoder, Decoder::Lines { .. });
        self.cursor.chunks.newlines.saturating_sub(unread.saturating_sub(is_within_line.into()))
    }
}

impl Inputs for RefCell<InputFiles<'_>> {
    fn next(&self) -> Result<Option<Value>> {
        self.borrow_mut().next()
    }

    fn file_name(&self) -> Value {
        self.borrow().cursor.chunks.name.map_or(Value::Null, |name| Text::lossy(name).into())
    }

    fn line_number(&self) -> usize {
        self.borrow().line_number()
    }
}
