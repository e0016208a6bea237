//! Merging and `sort -c`, which hold one line of each input at a time.

use std::cmp::Ordering;

use tenantbox_command::{Args, Budget, Context, Error, Reader, Result, Status, Stream, Writer, choose, quote};

use super::{Sort, open, read_failed, redirect_output};
use crate::shared::input::{hold, next_line};

#[derive(Default)]
struct Line {
    text: Vec<u8>,
    encoded_keys: Vec<u8>,
}

pub struct Source<'a> {
    name: &'a [u8],
    reader: Reader,
    line: Line,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a [u8], reader: Reader) -> Self {
        Self { name, reader, line: Line::default() }
    }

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
    if sort.keys.is_empty() {
        return sort.compare_whole_lines(&one.text, &other.text);
    }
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
        // An input that cannot be read is noticed before the output is emptied.
        reader.peek().map_err(read_failed(name))?;
        sources.push(Source::new(name, reader));
    }
    redirect_output(context, args)?;
    write_merged(sources, sort, &mut context.stdout, budget)
}

/// Of equal lines, that of the earlier source comes first.
pub fn write_merged(mut sources: Vec<Source>, sort: &Sort, out: &mut Writer, budget: &Budget) -> Result<()> {
    // The sources that have a line, the one with the least last.
    let mut queue = Vec::new();
    let enqueue = |index: usize, queue: &mut Vec<usize>, sources: &mut [Source]| {
        if sources[index].advance(sort, budget)? {
            let is_later = |&other: &usize| {
                compare(sort, &sources[other].line, &sources[index].line).then(other.cmp(&index)).is_gt()
            };
            // A source often keeps the lead, as when lines repeat or the input was nearly in order.
            let place = if queue.last().is_none_or(is_later) { queue.len() } else { queue.partition_point(is_later) };
            queue.insert(place, index);
        }
        Result::Ok(())
    };
    (0..sources.len()).try_for_each(|index| enqueue(index, &mut queue, &mut sources))?;
    let mut previous = None;
    while let Some(least) = queue.pop() {
        let line = &mut sources[least].line;
        if !previous.as_ref().is_some_and(|previous| compare(sort, previous, line).is_eq()) {
            out.write(&line.text)?;
            out.write_byte(sort.line_end)?;
            if sort.is_unique {
                std::mem::swap(previous.get_or_insert_default(), line);
            }
        }
        enqueue(least, &mut queue, &mut sources)?;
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
    let mut source = Source::new(name, open(context, name, "open failed")?);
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
