//! `sort -m` and `sort -c`, which hold one line of each input at a time.

use std::cmp::Ordering;

use tenantbox_command::{Args, Budget, Context, Error, Reader, Result, Status, Stream, choose, quote};

use super::{Sort, open, read_failed, redirect_output};
use crate::shared::input::{hold, next_line};

#[derive(Default)]
struct Line {
    text: Vec<u8>,
    encoded_keys: Vec<u8>,
}

struct Source<'a> {
    name: &'a [u8],
    reader: Reader,
    line: Line,
}

impl Source<'_> {
    /// Says whether there was another line.
    fn advance(&mut self, sort: &Sort, budget: &Budget) -> Result<bool> {
        let Some(text) = next_line(&mut self.reader, sort.line_end).map_err(read_failed(self.name))? else {
            return Ok(false);
        };
        hold(&mut self.line.text, text, budget)?;
        self.line.encoded_keys.clear();
        sort.keys.encode(text, &mut self.line.encoded_keys, budget)?;
        Ok(true)
    }
}

fn compare(sort: &Sort, one: &Line, other: &Line) -> Ordering {
    one.encoded_keys.cmp(&other.encoded_keys).then_with(|| sort.compare_whole_lines(&one.text, &other.text))
}

pub fn merge(context: &mut Context, sort: &Sort, args: &Args, operands: &[&[u8]]) -> Result<()> {
    let budget = context.budget;
    let mut sources = Vec::new();
    for &name in operands {
        let mut reader = open(context, name, "cannot read")?;
        if args.has("-o") {
            // The output may be this very file.
            reader = Reader::new(Stream::from_bytes(reader.read_to_end().map_err(read_failed(name))?), budget);
        }
        let mut source = Source { name, reader, line: Line::default() };
        if source.advance(sort, budget)? {
            sources.push(source);
        }
    }
    redirect_output(context, args)?;
    let mut previous = None;
    while let Some(least) =
        (0..sources.len()).min_by(|&one, &other| compare(sort, &sources[one].line, &sources[other].line))
    {
        let source = &mut sources[least];
        if !(sort.is_unique && previous.as_ref().is_some_and(|previous| compare(sort, previous, &source.line).is_eq()))
        {
            sort.write(&source.line.text, &mut context.stdout)?;
            std::mem::swap(previous.get_or_insert_default(), &mut source.line);
        }
        if !source.advance(sort, budget)? {
            sources.remove(least);
        }
    }
    Ok(())
}

pub fn check(context: &mut Context, sort: &Sort, args: &Args, operands: &[&[u8]]) -> Result<Status> {
    let choices = [("quiet", true), ("silent", true), ("diagnose-first", false)];
    let is_quiet = args.value("-c").map_or(Ok(!args.has("-c")), |how| choose("--check", how, &choices))?;
    let letter = if is_quiet { 'C' } else { 'c' };
    let name = match *operands {
        _ if !is_quiet && args.has("-C") => return Err(Error::failed("options '-cC' are incompatible")),
        [_, extra, ..] => {
            return Err(Error::failed(format_args!(
                "extra operand {} not allowed with -{letter}",
                quote::always(extra)
            )));
        }
        _ if args.has("-o") => return Err(Error::failed(format_args!("options '-{letter}o' are incompatible"))),
        [name] => name,
        [] => return Ok(0),
    };
    let mut source = Source { name, reader: open(context, name, "open failed")?, line: Line::default() };
    let worst_allowed = if sort.is_unique { Ordering::Less } else { Ordering::Equal };
    let (mut previous, mut number) = (Line::default(), 0u64);
    while source.advance(sort, context.budget)? {
        number += 1;
        if number > 1 && compare(sort, &previous, &source.line) > worst_allowed {
            if !is_quiet {
                let place = format!(":{number}: disorder: ");
                context
                    .write_stderr(&[b"sort: ", name, place.as_bytes(), &source.line.text, &[sort.line_end]].concat());
            }
            return Ok(1);
        }
        std::mem::swap(&mut previous, &mut source.line);
    }
    Ok(0)
}
