use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use memchr::memmem::FinderRev;
use memchr::memrchr;
use tenantbox_command::{Budget, Context, Error, Reader, Result, Status, Usage, quote};
use tenantbox_pattern::{Regex, RegexOptions, Syntax};

use crate::shared::input;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the lines of each file from last to first.",
    &[
        ("-s, --separator=TEXT", "what ends a line (default: newline)"),
        ("-b, --before", "the separator starts a line, and does not end one"),
        ("-r, --regex", "the separator is a regular expression"),
    ],
);

const BACKWARD_STEP_BYTES: usize = 64 << 10;

enum Separator<'a> {
    Byte(u8),
    Text(FinderRev<'a>),
    Regex(Regex),
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let separator = match (args.value("-s").unwrap_or(b"\n"), args.has("-r")) {
        ([], true) => return Err(Error::failed("separator cannot be empty")),
        (pattern, true) => {
            let options = RegexOptions { syntax: Syntax::Emacs, multiline: true, ..RegexOptions::default() };
            Separator::Regex(Regex::new(pattern, options).map_err(Error::failed)?)
        }
        ([], false) => Separator::Byte(0),
        (&[byte], false) => Separator::Byte(byte),
        (text, false) => Separator::Text(FinderRev::new(text)),
    };
    for operand in input::or_stdin(&args.operands) {
        match context.open_input(operand).map(|mut reader| copy(context, &mut reader, &separator, args.has("-b"))) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => {
                context.fail(format_args!("{}: read error: {}", quote::if_needed(operand), error.errno()?))
            }
            Err(errno) => context.fail(format_args!("failed to open {} for reading: {errno}", quote::always(operand))),
        }
    }
    Ok(0)
}

fn copy(context: &mut Context, reader: &mut Reader, separator: &Separator, starts_lines: bool) -> Result<()> {
    let metadata = reader.stream().file().and_then(|file| file.metadata().ok()).filter(|metadata| metadata.is_file());
    let (Some(metadata), Separator::Byte(_)) = (metadata, separator) else {
        let text = reader.read_to_end()?;
        let unwritten = write_reversed(context, &text, text.len(), separator, starts_lines)?;
        return context.stdout.write(&text[..unwritten]);
    };
    // A file is read from its end, so only the line that the last block cut in two is held.
    let (floor, mut position, mut held) = (reader.stream_position()?, metadata.size, Vec::new());
    while position > floor {
        let length = (position - floor).min(held.len().max(BACKWARD_STEP_BYTES) as u64);
        position -= length;
        let mut text = Vec::new();
        context.budget.grow(&mut text, length as usize + held.len())?;
        reader.seek(SeekFrom::Start(position))?;
        let unsearched = reader.take(length).read_to_end(&mut text)?;
        text.append(&mut held);
        text.truncate(write_reversed(context, &text, unsearched, separator, starts_lines)?);
        held = text;
    }
    reader.seek(SeekFrom::End(0))?;
    context.stdout.write(&held)
}

/// Writes all but the first line, and returns the length of that. Separators lie within the first `unsearched` bytes.
fn write_reversed(
    context: &mut Context,
    text: &[u8],
    mut unsearched: usize,
    separator: &Separator,
    starts_lines: bool,
) -> Result<usize> {
    let mut unwritten = text.len();
    while let Some(found) = separator.find_last(&text[..unsearched], context.budget)? {
        let start = if starts_lines { found.start } else { found.end };
        context.stdout.write(&text[start..unwritten])?;
        (unsearched, unwritten) = (found.start, start);
    }
    Ok(unwritten)
}

impl Separator<'_> {
    /// The match that starts last, and before the end of `text`.
    #[inline]
    fn find_last(&self, text: &[u8], budget: &Budget) -> Result<Option<Range<usize>>> {
        Ok(match self {
            Self::Byte(byte) => memrchr(*byte, text).map(|at| at..at + 1),
            Self::Text(finder) => finder.rfind(text).map(|at| at..at + finder.needle().len()),
            Self::Regex(regex) => last_match(regex, text, budget)?,
        })
    }
}

/// A regex only searches forwards, so this tries ever longer ends of `text`.
fn last_match(regex: &Regex, text: &[u8], budget: &Budget) -> Result<Option<Range<usize>>> {
    let (mut last, mut reach) = (None, 1);
    while last.is_none() && reach / 2 < text.len() {
        let mut from = text.len().saturating_sub(reach);
        while let Some(found) = regex.find_at(text, from, budget)?.filter(|found| found.start < text.len()) {
            from = found.start + 1;
            last = Some(found);
        }
        reach *= 2;
    }
    Ok(last)
}
