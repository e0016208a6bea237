mod follow;

use std::borrow::Cow;
use std::io::{Read, Seek, SeekFrom};

use memchr::memrchr_iter;
use tenantbox_command::{Context, Error, Reader, Result, Status, Usage, Writer};

use self::follow::Follower;
use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input;
use crate::shared::portion::{self, Headers, Portion, QUIET, Unit, VERBOSE};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the last 10 lines of each file. NUM may end in a unit such as K or MB.",
    &[
        ("-n, --lines=[+]NUM", "print NUM lines, or with '+' all from line NUM on"),
        ("-c, --bytes=[+]NUM", "print NUM bytes, or with '+' all from byte NUM on"),
        ("-f, --follow[=HOW]", "go on printing what is appended; HOW is descriptor or name"),
        ("-F", "the same as --follow=name --retry"),
        ("--retry", "wait for a file that cannot be opened"),
        ("--pid=PID", "stop following when process PID ends"),
        ("-s, --sleep-interval=SECONDS", "look for news at least this often"),
        QUIET,
        VERBOSE,
        ZERO_TERMINATED,
    ],
);

const BACKWARD_STEP_BYTES: u64 = 16 << 10;

pub fn main(context: &mut Context) -> Result<Status> {
    let words = respell_count(context.args).map_or(Cow::Borrowed(context.args), Cow::Owned);
    let args = context.parse_from(&USAGE, &words).map_err(|error| match portion::misplaced_digit(&error) {
        Some(digit) => Error::failed(format_args!("option used in invalid context -- {digit}")),
        None => error,
    })?;
    let portion = Portion::from_args(&args)?;
    let mut follower = Follower::from_args(context, &args)?;
    if portion.count == 0 && portion.sign != Some(b'+') && follower.is_none() {
        return Ok(0);
    }
    let mut headers = Headers::from_args(&args);
    for (index, operand) in input::or_stdin(&args.operands).iter().enumerate() {
        let mut reader = portion::open(context, operand);
        if let Some(reader) = &mut reader {
            headers.turn_to(index, operand, &mut context.stdout)?;
            copy_end(context, reader, portion).or_else(|error| portion::report_read_error(context, operand, error))?;
        }
        if let Some(follower) = &mut follower {
            follower.add(context, index, operand, reader);
        }
    }
    follower.map_or(Ok(0), |follower| follower.run(context, headers))
}

/// Turns a first argument such as `-5`, `+2` or `-20f` into ordinary options. At most one file may follow it.
fn respell_count(words: &[Vec<u8>]) -> Option<Vec<Vec<u8>>> {
    let (first, others) = words.split_first()?;
    let has_one_file = match others {
        [] => true,
        [dashes] | [dashes, _] if dashes == b"--" => true,
        [file] => !matches!(file[..], [b'-', _, ..]),
        _ => false,
    };
    let (sign @ (b"+" | b"-"), rest) = first.split_at_checked(1)? else { return None };
    if !has_one_file || first == b"-" || first == b"-c" {
        return None;
    }
    let (digits, letters) = argument::split_digits(rest);
    let (option, unit): (&[u8], &[u8]) = match letters.strip_suffix(b"f").unwrap_or(letters) {
        b"" | b"l" => (b"-n", b""),
        b"c" => (b"-c", b""),
        b"b" => (b"-c", b"b"),
        _ => return None,
    };
    let count = [option, sign, if digits.is_empty() { b"10" } else { digits }, unit].concat();
    let follow = letters.ends_with(b"f").then(|| b"-f".to_vec());
    Some([count].into_iter().chain(follow).chain(others.iter().cloned()).collect())
}

fn copy_end(context: &mut Context, reader: &mut Reader, portion: Portion) -> Result<()> {
    let out = &mut context.stdout;
    let metadata = reader.stream().file().and_then(|file| file.metadata().ok());
    let size = metadata.filter(|metadata| metadata.is_file()).map(|metadata| metadata.size);
    match (portion.sign, size) {
        (Some(b'+'), _) => skip(reader, portion.unit, portion.count.saturating_sub(1), size)?,
        (_, Some(size)) => {
            let floor = reader.stream_position()?;
            let start = match portion.unit {
                Unit::Lines { end } if portion.count > 0 => {
                    start_of_last_lines(reader, floor, size, portion.count, end)?
                }
                _ => size.saturating_sub(portion.count),
            };
            reader.seek(SeekFrom::Start(start.max(floor)))?;
        }
        (_, None) => {
            let last = portion.hold_back(reader, context.budget, |_| Ok(()))?;
            return last.iter().try_for_each(|chunk| out.write(chunk));
        }
    }
    copy_rest(reader, out)
}

fn skip(reader: &mut Reader, unit: Unit, mut count: u64, file_size: Option<u64>) -> Result<()> {
    if let (Unit::Bytes, Some(size)) = (unit, file_size) {
        let here = reader.stream_position()?;
        return reader.seek(SeekFrom::Start(here.saturating_add(count).min(size))).map(drop);
    }
    while count > 0 {
        match unit.take(reader.peek()?, &mut count) {
            0 => break,
            length => reader.advance(length),
        }
    }
    Ok(())
}

/// Reads backwards from `size`, but not below `floor`. The last byte belongs to the last line, whatever it is.
fn start_of_last_lines(reader: &mut Reader, floor: u64, size: u64, mut count: u64, line_end: u8) -> Result<u64> {
    let mut block = Vec::new();
    let mut position = size.saturating_sub(1);
    while position > floor {
        let length = BACKWARD_STEP_BYTES.min(position - floor);
        position -= length;
        reader.seek(SeekFrom::Start(position))?;
        block.clear();
        block.reserve(length as usize);
        reader.take(length).read_to_end(&mut block)?;
        for at in memrchr_iter(line_end, &block) {
            count -= 1;
            if count == 0 {
                return Ok(position + at as u64 + 1);
            }
        }
    }
    Ok(floor)
}

fn copy_rest(reader: &mut Reader, out: &mut Writer) -> Result<()> {
    while let Some(chunk) = reader.chunk()? {
        out.write_chunk(chunk)?;
    }
    Ok(())
}
