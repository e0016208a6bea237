use std::ops::Range;

use memchr::memmem::FinderRev;
use memchr::memrchr;
use tenantbox_command::{Budget, Context, Error, Result, Status, Usage, quote};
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
        match context.open_input(operand).map(|mut reader| reader.read_to_end()) {
            Ok(Ok(text)) => write_reversed(context, &text, &separator, args.has("-b"))?,
            Ok(Err(error)) => {
                context.fail(format_args!("{}: read error: {}", quote::if_needed(operand), error.errno()?))
            }
            Err(errno) => context.fail(format_args!("failed to open {} for reading: {errno}", quote::always(operand))),
        }
    }
    Ok(0)
}

fn write_reversed(context: &mut Context, text: &[u8], separator: &Separator, starts_lines: bool) -> Result<()> {
    let (mut unsearched, mut unwritten) = (text.len(), text.len());
    while let Some(found) = separator.find_last(&text[..unsearched], context.budget)? {
        let start = if starts_lines { found.start } else { found.end };
        context.stdout.write(&text[start..unwritten])?;
        (unsearched, unwritten) = (found.start, start);
    }
    context.stdout.write(&text[..unwritten])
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
