//! What `head` and `tail` share: a count of lines or bytes, and the headers between files.

use std::collections::VecDeque;

use memchr::memchr_iter;
use tenantbox_command::{Args, Budget, Bytes, Context, Error, Reader, Result, Writer, quote};
use tenantbox_format::size::{self, SizeError};

use super::argument::{self, TOO_LARGE};

pub const QUIET: (&str, &str) = ("-q, --quiet, --silent", "never print file names");
pub const VERBOSE: (&str, &str) = ("-v, --verbose", "always print file names");

#[derive(Clone, Copy)]
pub enum Unit {
    Bytes,
    Lines { end: u8 },
}

impl Unit {
    fn count_in(self, chunk: &[u8]) -> u64 {
        match self {
            Self::Bytes => chunk.len() as u64,
            Self::Lines { end } => memchr_iter(end, chunk).count() as u64,
        }
    }

    /// The length of up to `wanted` units at the start of `chunk`. Those that were there come off `wanted`.
    pub fn take(self, chunk: &[u8], wanted: &mut u64) -> usize {
        let Some(skipped) = wanted.checked_sub(1) else { return 0 };
        let length = match self {
            Self::Bytes => (*wanted <= chunk.len() as u64).then_some(*wanted as usize),
            // Counting is far faster than stopping at each line.
            Self::Lines { .. } if *wanted > 64 && self.count_in(chunk) < *wanted => None,
            Self::Lines { end } => memchr_iter(end, chunk).nth(skipped as usize).map(|at| at + 1),
        };
        *wanted = if length.is_some() { 0 } else { *wanted - self.count_in(chunk) };
        length.unwrap_or(chunk.len())
    }
}

/// What `-n` or `-c` asked for.
#[derive(Clone, Copy)]
pub struct Portion {
    pub unit: Unit,
    pub count: u64,
    /// The `+` or `-` before the count.
    pub sign: Option<u8>,
}

impl Portion {
    pub fn from_args(args: &Args) -> Result<Self> {
        let lines = Unit::Lines { end: argument::line_end(args) };
        let mut portion = Self { unit: lines, count: 10, sign: None };
        for option in args.options() {
            match option {
                ("-n", Some(text)) => portion = Self::parse(text, lines, "invalid number of lines")?,
                ("-c", Some(text)) => portion = Self::parse(text, Unit::Bytes, "invalid number of bytes")?,
                _ => {}
            }
        }
        Ok(portion)
    }

    fn parse(text: &[u8], unit: Unit, complaint: &str) -> Result<Self> {
        let sign = text.first().copied().filter(|sign| b"+-".contains(sign));
        let text = text.strip_prefix(b"-").unwrap_or(text);
        match size::parse(text) {
            Ok(count) => Ok(Self { unit, count, sign }),
            Err(SizeError::Overflow) => {
                Err(Error::failed(format_args!("{}: {TOO_LARGE}", argument::invalid(complaint, text))))
            }
            Err(_) => Err(argument::invalid(complaint, text)),
        }
    }

    /// Reads to the end, holding back only the last `count` units, and returns them. All before goes to `release`.
    pub fn hold_back(
        self,
        reader: &mut Reader,
        budget: &Budget,
        mut release: impl FnMut(Bytes) -> Result<()>,
    ) -> Result<Vec<Bytes>> {
        let mut held = VecDeque::new();
        let (mut held_units, mut held_bytes) = (0, 0usize);
        while let Some(chunk) = reader.chunk()? {
            let units = self.unit.count_in(&chunk);
            held_units += units;
            held_bytes += chunk.len();
            // A chunk may be shared with a cache, and then the allocator has not counted it.
            budget.reserve(held_bytes)?;
            held.push_back((chunk, units));
            while let Some((chunk, units)) = held.pop_front_if(|(_, units)| held_units - *units > self.count) {
                held_units -= units;
                held_bytes -= chunk.len();
                release(chunk)?;
            }
        }
        let last_byte = held.back().and_then(|(chunk, _)| chunk.last());
        let has_open_line = matches!(self.unit, Unit::Lines { end } if last_byte.is_some_and(|&byte| byte != end));
        let mut surplus = (held_units + u64::from(has_open_line)).saturating_sub(self.count);
        let mut last = Vec::new();
        for (mut chunk, _) in held {
            release(chunk.split_to(self.unit.take(&chunk, &mut surplus)))?;
            last.push(chunk);
        }
        Ok(last)
    }
}

/// Writes `==> name <==` when the output turns to another file.
pub struct Headers {
    are_wanted: bool,
    current: Option<usize>,
}

impl Headers {
    pub fn from_args(args: &Args) -> Self {
        let are_wanted = args.last_of(&["-q", "-v"]).map_or(args.operands.len() > 1, |option| option == "-v");
        Self { are_wanted, current: None }
    }

    pub fn turn_to(&mut self, index: usize, operand: &[u8], out: &mut Writer) -> Result<()> {
        let previous = self.current.replace(index);
        if !self.are_wanted || previous == Some(index) {
            return Ok(());
        }
        out.write(if previous.is_some() { b"\n==> " } else { b"==> " })?;
        out.write(display_name(operand))?;
        out.write(b" <==\n")
    }
}

pub fn display_name(operand: &[u8]) -> &[u8] {
    if operand == b"-" { b"standard input" } else { operand }
}

/// Opens an operand, or reports why not.
pub fn open(context: &mut Context, operand: &[u8]) -> Option<Reader> {
    let opened = context.open_input(operand);
    opened
        .map_err(|errno| context.fail(format_args!("cannot open {} for reading: {errno}", quote::always(operand))))
        .ok()
}

pub fn report_read_error(context: &mut Context, operand: &[u8], error: Error) -> Result<()> {
    context.fail(format_args!("error reading {}: {}", quote::always(display_name(operand)), error.errno()?));
    Ok(())
}

/// The digit that the option parser refused, as in `head file -5`.
pub fn misplaced_digit(error: &Error) -> Option<char> {
    let Error::Usage(message) = error else { return None };
    message.strip_prefix("invalid option -- '")?.chars().next().filter(char::is_ascii_digit)
}
