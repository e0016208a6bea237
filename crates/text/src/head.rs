use std::borrow::Cow;

use tenantbox_command::{Context, Error, Reader, Result, Status, Usage, Writer};

use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input;
use crate::shared::portion::{self, Headers, Portion, QUIET, Unit, VERBOSE};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the first 10 lines of each file. NUM may end in a unit such as K or MB.",
    &[
        ("-n, --lines=[-]NUM", "print NUM lines, or with '-' all but the last NUM"),
        ("-c, --bytes=[-]NUM", "print NUM bytes, or with '-' all but the last NUM"),
        QUIET,
        VERBOSE,
        ZERO_TERMINATED,
    ],
);

/// GNU looks for lines in blocks of this size, so `{ head -1; tail -1; }` shares a long pipe.
const BLOCK_BYTES: usize = 8192;

pub fn main(context: &mut Context) -> Result<Status> {
    let words = respell_count(context.args)?;
    let args = context
        .parse_from(&USAGE, &words)
        .map_err(|error| portion::misplaced_digit(&error).map_or(error, trailing_option))?;
    let portion = Portion::from_args(&args)?;
    let mut headers = Headers::from_args(&args);
    for (index, operand) in input::or_stdin(&args.operands).iter().enumerate() {
        let Some(mut reader) = portion::open(context, operand) else { continue };
        let out = &mut context.stdout;
        headers.turn_to(index, operand, out)?;
        let outcome = match portion.sign {
            Some(b'-') => portion.hold_back(&mut reader, context.budget, |chunk| out.write(&chunk)).map(drop),
            _ => copy_start(&mut reader, portion, out),
        };
        outcome.or_else(|error| portion::report_read_error(context, operand, error))?;
    }
    Ok(0)
}

/// Turns a first argument such as `-5` or `-5c` into ordinary options.
fn respell_count(words: &[Vec<u8>]) -> Result<Cow<'_, [Vec<u8>]>> {
    let Some((first, others)) = words.split_first().filter(|(first, _)| matches!(first[..], [b'-', b'0'..=b'9', ..]))
    else {
        return Ok(Cow::Borrowed(words));
    };
    let (digits, letters) = argument::split_digits(&first[1..]);
    let (mut option, mut unit): (&[u8], &[u8]) = (b"-n", b"");
    let mut respelled = Vec::new();
    for letter in letters {
        match letter {
            b'c' => (option, unit) = (b"-c", b""),
            b'b' | b'k' | b'm' => (option, unit) = (b"-c", std::slice::from_ref(letter)),
            b'l' => option = b"-n",
            b'q' | b'v' | b'z' => respelled.push(vec![b'-', *letter]),
            _ => return Err(trailing_option(char::from(*letter))),
        }
    }
    respelled.push([option, digits, unit].concat());
    respelled.extend_from_slice(others);
    Ok(Cow::Owned(respelled))
}

fn trailing_option(letter: char) -> Error {
    Error::usage(format_args!("invalid trailing option -- {letter}"))
}

/// Leaves the rest of the input for the next command, as far as GNU does.
fn copy_start(reader: &mut Reader, portion: Portion, out: &mut Writer) -> Result<()> {
    let mut wanted = portion.count;
    while wanted > 0
        && let Some(chunk) = reader.chunk()?
    {
        let length = portion.unit.take(&chunk, &mut wanted);
        let used = match portion.unit {
            Unit::Lines { .. } if reader.stream().is_pipe() => length.next_multiple_of(BLOCK_BYTES).min(chunk.len()),
            _ => length,
        };
        reader.stream().unread(chunk.slice(used..));
        out.write(&chunk[..length])?;
    }
    Ok(())
}
