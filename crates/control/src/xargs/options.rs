use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Result, Usage};

use crate::{launch, parse_integer};

static USAGE: Usage = Usage::new(
    "[OPTION]... [COMMAND [ARG]...]",
    "Run COMMAND, or echo, with the items of standard input as further arguments.",
    &[
        ("-0, --null", "items end with NUL, and quotes mean nothing"),
        ("-d, --delimiter=CHARACTER", "items end with CHARACTER, and quotes mean nothing"),
        ("-a, --arg-file=FILE", "read items from FILE"),
        ("-n, --max-args=N", "at most N items for each command"),
        ("-L N", "at most N lines for each command"),
        ("-l[N], --max-lines[=N]", "like -L, with 1 if N is absent"),
        ("-I MARKER", "one command for each line, which takes the place of MARKER"),
        ("-i[MARKER], --replace[=MARKER]", "like -I, with {} if MARKER is absent"),
        ("-P, --max-procs=N", "run up to N commands together; 0 is as many as possible"),
        ("-r, --no-run-if-empty", "run nothing if there are no items"),
        ("-s, --max-chars=N", "at most N bytes in a command line"),
        ("-x, --exit", "fail if the items that -n asks for do not fit"),
        ("-E END", "stop at the item END"),
        ("-e[END], --eof[=END]", "like -E"),
        ("-t, --verbose", "print each command on standard error first"),
        ("--process-slot-var=NAME", "set NAME to a number that no other running command has"),
    ],
)
.stopping_at_operand();

const USUAL_BYTES: usize = 128 << 10;
const MOST_BYTES: usize = 2 << 20;
/// Leaves most of the call's tasks for the commands' own pipelines.
const MOST_PARALLEL: usize = 100;

/// What, besides its size, ends a command line.
#[derive(Clone, Copy, PartialEq)]
pub enum Grouping<'a> {
    Nothing,
    Items(usize),
    Lines(usize),
    Replace(&'a [u8]),
}

pub struct Options<'a> {
    /// Never empty.
    pub command: Vec<Vec<u8>>,
    pub input: &'a [u8],
    pub delimiter: Option<u8>,
    pub end_marker: Option<&'a [u8]>,
    pub grouping: Grouping<'a>,
    pub most_bytes: usize,
    pub most_parallel: usize,
    pub needs_full_batches: bool,
    pub runs_if_empty: bool,
    pub is_verbose: bool,
    pub slot_variable: Option<&'a [u8]>,
}

impl<'a> Options<'a> {
    pub fn parse(context: &mut Context<'a>) -> Result<Self> {
        let args = context.parse(&USAGE)?;
        let grouping = parse_grouping(context, &args)?;
        let delimiter = match args.last_of(&["-0", "-d"]) {
            Some("-0") => Some(0),
            _ => args.value("-d").map(parse_delimiter).transpose()?,
        };
        let end_marker = args.last_of(&["-E", "-e"]).and_then(|name| args.value(name)).filter(|end| !end.is_empty());
        if delimiter.is_some() && end_marker.is_some() {
            context.warn("warning: the -E option has no effect if -0 or -d is used.\n");
        }
        Ok(Self {
            command: launch::owned(if args.operands.is_empty() { &[b"echo"] } else { &args.operands }),
            input: args.value("-a").unwrap_or(b"-"),
            delimiter,
            end_marker,
            grouping,
            most_bytes: args.value("-s").map_or(Ok(USUAL_BYTES), |size| parse_count("-s", size, 1))?.min(MOST_BYTES),
            most_parallel: match args.value("-P").map_or(Ok(1), |count| parse_count("-P", count, 0))? {
                count @ 1..MOST_PARALLEL => count,
                _ => MOST_PARALLEL,
            },
            needs_full_batches: matches!(grouping, Grouping::Lines(_))
                || (args.has("-x") && grouping != Grouping::Nothing),
            runs_if_empty: !args.has("-r"),
            is_verbose: args.has("-t"),
            slot_variable: args.value("--process-slot-var"),
        })
    }
}

fn parse_grouping<'a>(context: &mut Context, args: &Args<'a>) -> Result<Grouping<'a>> {
    let mut grouping = Grouping::Nothing;
    for (name, value) in args.options() {
        let count = || parse_count(name, value.unwrap_or(b"1"), 1);
        let (next, spelling) = match name {
            "-n" => (Grouping::Items(count()?), "--max-args/-n"),
            "-L" => (Grouping::Lines(count()?), "-L"),
            "-l" => (Grouping::Lines(count()?), "--max-lines/-l"),
            "-I" | "-i" if value == Some(b"") => return Err(Error::failed("command too long")),
            "-I" | "-i" => (Grouping::Replace(value.unwrap_or(b"{}")), "--replace/-I/-i"),
            _ => continue,
        };
        let overridden = match (grouping, next) {
            (Grouping::Replace(_), Grouping::Items(1)) => continue,
            (Grouping::Items(_), Grouping::Lines(_) | Grouping::Replace(_)) => Some("--max-args"),
            (Grouping::Lines(_), Grouping::Items(_) | Grouping::Replace(_)) => Some("--max-lines"),
            (Grouping::Replace(_), Grouping::Items(_) | Grouping::Lines(_)) => Some("--replace"),
            _ => None,
        };
        if let Some(old) = overridden {
            context.warn(format_args!(
                "warning: options {old} and {spelling} are mutually exclusive, ignoring previous {old} value"
            ));
        }
        grouping = next;
    }
    Ok(grouping)
}

fn parse_count(option: &str, text: &[u8], least: i64) -> Result<usize> {
    match parse_integer::<i64>(text) {
        None => Err(Error::usage(format_args!("invalid number \"{}\" for {option} option", text.as_bstr()))),
        Some(count) if count < least => {
            Err(Error::usage(format_args!("value {count} for {option} option should be >= {least}")))
        }
        Some(count) => Ok(count as usize),
    }
}

fn parse_delimiter(text: &[u8]) -> Result<u8> {
    let code = |digits: &[u8], radix| u8::from_str_radix(digits.to_str().ok()?, radix).ok();
    let escaped = match text {
        [byte] => return Ok(*byte),
        br"\\" => Some(b'\\'),
        [b'\\', b'x', digits @ ..] => code(digits, 16),
        [b'\\', b'0'..=b'9', ..] => code(&text[1..], 8),
        [b'\\', letter, ..] => b"abtnvfr".find_byte(*letter).map(|index| 7 + index as u8),
        _ => {
            return Err(Error::failed(format_args!(
                "Invalid input delimiter specification {}: the delimiter must be either a single character or an \
                 escape sequence starting with \\.",
                text.as_bstr()
            )));
        }
    };
    escaped.ok_or_else(|| {
        Error::failed(format_args!("Invalid escape sequence {} in input delimiter specification.", text.as_bstr()))
    })
}
