//! `cmp`: where two files first differ.

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Reader, Result, Status, Usage};
use tenantbox_format::size;

use crate::usage;

const USAGE: Usage = Usage::new(
    "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]",
    "Compare two files byte by byte. The status is 0 if they are the same, 1 if they differ, and 2 for trouble.",
    &[
        ("-b, -c, --print-bytes, --print-chars", "show the bytes that differ"),
        ("-i, --ignore-initial=SKIP[:SKIP2]", "skip so many bytes at the start"),
        ("-l, --verbose", "list every difference"),
        ("-n, --bytes=LIMIT", "compare no more than LIMIT bytes"),
        ("-s, --quiet, --silent", "print nothing"),
    ],
);

struct Input<'a> {
    name: &'a [u8],
    reader: Reader,
}

/// How much of both files has been compared.
#[derive(Default)]
struct Progress {
    bytes: u64,
    newlines: usize,
    ends_in_newline: bool,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    if args.has("-l") && args.has("-s") {
        return Err(Error::usage("options -l and -s are incompatible"));
    }
    let names = match args.operands[..] {
        [] => return Err(usage::missing_operand(context)),
        [only] => [only, b"-"],
        [_, _, _, _, extra, ..] => return Err(Error::usage(format_args!("extra operand '{}'", extra.as_bstr()))),
        [first, second, ..] => [first, second],
    };
    let skips = skips(&args)?;
    let limit = args.value("-n").map_or(Ok(u64::MAX), |limit| parse_count(limit, "--bytes"))?;
    let open = |name| match context.open_input(name) {
        Ok(reader) => Ok(Input { name, reader }),
        Err(_) if args.has("-s") => Err(Error::Exit(2)),
        Err(errno) => Err(Error::from(errno).about(name.as_bstr())),
    };
    let mut inputs = [open(names[0])?, open(names[1])?];
    if names[0] == names[1] && skips[0] == skips[1] {
        return Ok(0);
    }
    inputs.iter_mut().zip(skips).try_for_each(|(input, count)| input.skip(count))?;
    compare(context, &args, inputs, limit)
}

fn skips(args: &Args) -> Result<[u64; 2]> {
    let from_option = args.value("-i").map(|value| value.split_once_str(":").unwrap_or((value, value)));
    let skip = |from_option: Option<&[u8]>, operand: usize| {
        let mut given = from_option.into_iter().chain(args.operands.get(operand).copied());
        given.try_fold(0, |most: u64, text| parse_count(text, "--ignore-initial").map(|count| most.max(count)))
    };
    Ok([skip(from_option.map(|pair| pair.0), 2)?, skip(from_option.map(|pair| pair.1), 3)?])
}

fn parse_count(text: &[u8], option: &str) -> Result<u64> {
    let count = match text {
        [b'0', b'x' | b'X', digits @ ..] => {
            digits.to_str().ok().and_then(|digits| u64::from_str_radix(digits, 16).ok())
        }
        [b'0', ..] => text.to_str().ok().and_then(|digits| u64::from_str_radix(digits, 8).ok()),
        _ => size::parse_with_units(text, b"kKMGTPEZY").ok(),
    };
    count.ok_or_else(|| Error::usage(format_args!("invalid {option} value '{}'", text.as_bstr())))
}

fn compare(context: &mut Context, args: &Args, mut inputs: [Input; 2], limit: u64) -> Result<Status> {
    let (lists_all, shows_bytes, is_silent) = (args.has("-l"), args.has("-b"), args.has("-s"));
    let names = inputs.each_ref().map(|input| input.name.as_bstr());
    let most = inputs.iter().filter_map(Input::bytes_left).fold(limit.min(i64::MAX as u64), u64::min);
    let width = most.to_string().len();
    let (mut progress, mut status) = (Progress::default(), 0);
    while progress.bytes < limit {
        let [first, second] = &mut inputs;
        let (left, right) = (first.peek()?, second.peek()?);
        let length = left.len().min(right.len()).min(usize::try_from(limit - progress.bytes).unwrap_or(usize::MAX));
        if length == 0 {
            if left.len() != right.len() && !is_silent {
                let shorter = names[usize::from(right.is_empty())];
                context.warn(format_args!("EOF on {shorter} {}", progress.describe(lists_all)));
            }
            return Ok(status | Status::from(left.len() != right.len()));
        }
        let mut used = common_prefix_length(&left[..length], &right[..length]);
        progress.pass(&left[..used]);
        if used < length {
            let (bytes, place) = ([left[used], right[used]], progress.bytes + 1);
            let [left_shown, right_shown] =
                bytes.map(|byte| if shows_bytes { format!(" {}", visible(byte)) } else { String::new() });
            let [left, right] = bytes;
            if is_silent {
                return Ok(1);
            } else if !lists_all {
                let detail = if shows_bytes {
                    format!(" is {left:3o}{left_shown} {right:3o}{right_shown}")
                } else {
                    String::new()
                };
                let unit = if shows_bytes || context.env.is_utf8() { "byte" } else { "char" };
                writeln!(
                    context.stdout,
                    "{} {} differ: {unit} {place}, line {}{detail}",
                    names[0],
                    names[1],
                    progress.newlines + 1
                )?;
                return Ok(1);
            }
            let padding = if shows_bytes { 5 } else { 0 };
            writeln!(context.stdout, "{place:width$} {left:3o}{left_shown:padding$} {right:3o}{right_shown}")?;
            (progress.bytes, used, status) = (place, used + 1, 1);
        }
        inputs.iter_mut().for_each(|input| input.reader.advance(used));
    }
    Ok(status)
}

fn common_prefix_length(left: &[u8], right: &[u8]) -> usize {
    const BLOCK: usize = 256;
    let blocks = left.chunks_exact(BLOCK).zip(right.chunks_exact(BLOCK));
    let start = BLOCK * blocks.take_while(|(left, right)| left == right).count();
    start + left[start..].iter().zip(&right[start..]).take_while(|(left, right)| left == right).count()
}

/// As `cat -v` shows it.
fn visible(byte: u8) -> String {
    match byte {
        0x80.. => format!("M-{}", visible(byte - 0x80)),
        ..b' ' | 0x7f => format!("^{}", char::from(byte ^ 0x40)),
        _ => char::from(byte).into(),
    }
}

impl Input<'_> {
    fn peek(&mut self) -> Result<&[u8]> {
        self.reader.peek().map_err(|error| error.about(self.name.as_bstr()))
    }

    fn skip(&mut self, mut count: u64) -> Result<()> {
        while let step @ 1.. = count.min(self.peek()?.len() as u64) {
            self.reader.advance(step as usize);
            count -= step;
        }
        Ok(())
    }

    fn bytes_left(&self) -> Option<u64> {
        let file = self.reader.stream().file()?;
        let unread = file.metadata().ok()?.size.saturating_sub(file.seek(std::io::SeekFrom::Current(0)).ok()?);
        Some(unread + self.reader.buffered().len() as u64)
    }
}

impl Progress {
    fn pass(&mut self, same: &[u8]) {
        self.bytes += same.len() as u64;
        self.newlines += memchr::memchr_iter(b'\n', same).count();
        self.ends_in_newline = same.last().map_or(self.ends_in_newline, |&last| last == b'\n');
    }

    fn describe(&self, omits_line: bool) -> String {
        match self.bytes {
            0 => "which is empty".into(),
            bytes if omits_line => format!("after byte {bytes}"),
            bytes if self.ends_in_newline => format!("after byte {bytes}, line {}", self.newlines),
            bytes => format!("after byte {bytes}, in line {}", self.newlines + 1),
        }
    }
}
