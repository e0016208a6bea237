use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Reader, Result, Status, Usage, quote};

use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input::{self, next_line};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the files side by side, a line of each at a time.",
    &[
        ("-d, --delimiters=LIST", "separate with the bytes of LIST in turn (default: tab); \\0 is nothing"),
        ("-s, --serial", "join the lines of each file into one line"),
        ZERO_TERMINATED,
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let delimiters = parse_delimiters(args.value("-d").unwrap_or(b"\t"))?;
    let line_end = argument::line_end(&args);
    if !args.has("-s") {
        return side_by_side(context, input::or_stdin(&args.operands), &delimiters, line_end).map(|()| 0);
    }
    context.for_each_input(&args.operands, |context, _, reader| {
        let mut gaps = [None].iter().chain(delimiters.iter().cycle());
        while let Some(line) = next_line(reader, line_end)? {
            context.stdout.write(gaps.next().map_or(&[], Option::as_slice))?;
            context.stdout.write(line)?;
        }
        context.stdout.write_byte(line_end)
    })?;
    Ok(0)
}

fn parse_delimiters(list: &[u8]) -> Result<Vec<Option<u8>>> {
    let mut delimiters = Vec::new();
    let mut bytes = list.iter().copied();
    while let Some(byte) = bytes.next() {
        delimiters.push(match (byte == b'\\').then(|| bytes.next()) {
            None => Some(byte),
            Some(Some(b'0')) => None,
            Some(Some(letter)) => Some(b"btnvfr".find_byte(letter).map_or(letter, |index| 8 + index as u8)),
            Some(None) => {
                let list = list.as_bstr();
                return Err(Error::failed(format_args!("delimiter list ends with an unescaped backslash: {list}")));
            }
        });
    }
    Ok(if delimiters.is_empty() { vec![None] } else { delimiters })
}

fn side_by_side(context: &mut Context, operands: &[&[u8]], delimiters: &[Option<u8>], line_end: u8) -> Result<()> {
    // Every `-` reads from the first reader, so that they take lines in turn.
    let mut readers: Vec<Option<Reader>> = vec![Some(context.stdin())];
    let mut columns = Vec::new();
    for &operand in operands {
        columns.push((operand, if operand == b"-" { 0 } else { readers.len() }));
        if operand != b"-" {
            readers.push(Some(input::open(context, operand)?));
        }
    }
    // Delimiters wait here until a line shows that the row exists.
    let mut owed = Vec::new();
    loop {
        let mut has_row = false;
        let mut gaps = [None].iter().chain(delimiters.iter().cycle());
        for &(name, source) in &columns {
            owed.extend(gaps.next().and_then(|gap| *gap));
            let Some(reader) = &mut readers[source] else { continue };
            match next_line(reader, line_end) {
                Ok(Some(line)) => {
                    has_row = true;
                    context.stdout.write(&owed)?;
                    context.stdout.write(line)?;
                    owed.clear();
                    continue;
                }
                Ok(None) => {}
                Err(error) => context.fail(format_args!("{}: {}", quote::if_needed(name), error.errno()?)),
            }
            readers[source] = None;
        }
        if !has_row {
            return Ok(());
        }
        owed.push(line_end);
        context.stdout.write(&owed)?;
        owed.clear();
    }
}
