mod pieces;

use std::io::Seek;

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memrchr};
use pieces::{Piece, Pieces};
use tenantbox_command::{Args, Context, Error, Reader, Result, Status, Usage, quote};
use tenantbox_format::size;

use crate::report::Explain;

const USAGE: Usage = Usage::new(
    "[OPTION]... [FILE [PREFIX]]",
    "Cut FILE into pieces of 1000 lines, named xaa, xab and so on.",
    &[
        ("-a, --suffix-length=N", "count with N letters, not 2"),
        ("--additional-suffix=SUFFIX", "end each name with SUFFIX"),
        ("-b, --bytes=SIZE", "put SIZE bytes in each piece"),
        ("-C, --line-bytes=SIZE", "put as many whole lines in each piece as fit in SIZE"),
        ("-d", "count with digits"),
        ("--numeric-suffixes[=FROM]", "the same, starting at FROM"),
        ("-x", "count with hexadecimal digits"),
        ("--hex-suffixes[=FROM]", "the same, starting at FROM"),
        ("-e, --elide-empty-files", "with -n, create no empty piece"),
        ("--filter=COMMAND", "pipe each piece to COMMAND, with its name in $FILE"),
        ("-l, --lines=NUMBER", "put NUMBER lines in each piece"),
        ("-n, --number=CHUNKS", "make N pieces; l/N keeps lines whole, r/N deals them out, K/N prints only one"),
        ("-t, --separator=BYTE", "end lines with BYTE; \\0 is NUL"),
        ("-u, --unbuffered", "has no effect"),
        ("--verbose", "name each piece"),
    ],
);

#[derive(Clone, Copy)]
enum Method {
    Lines(u64),
    Bytes(u64),
    LineBytes(u64),
    Shares(Shares),
}

/// `-n`
#[derive(Clone, Copy)]
struct Shares {
    count: u64,
    /// Counted from zero.
    only: Option<u64>,
    keeps_lines: bool,
    deals: bool,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let words = respell_line_count(context.args);
    let args = context.parse_from(&USAGE, &words)?;
    let method = Method::from_args(&args)?;
    args.limit_operands(2)?;
    let separator = separator(&args)?;
    let name = args.operands.first().copied().unwrap_or(b"-");
    let input = context.open_input(name).explain_with(|| format!("cannot open {} for reading", quote::always(name)))?;
    let metadata = input.stream().file().and_then(|file| file.metadata().ok());
    let known_count = if let Method::Shares(shares) = method { Some(shares.count) } else { None };
    let pieces = Pieces::new(&args, known_count, metadata)?;
    let mut splitter = Splitter { context, input, pieces, current: None, separator, keeps_empty: !args.has("-e") };
    let outcome = match (method, metadata) {
        (Method::Lines(count), _) => splitter.by_lines(count),
        (Method::Bytes(size), _) => splitter.by_bytes(size),
        (Method::LineBytes(size), _) => splitter.by_line_bytes(size),
        (Method::Shares(shares), _) if shares.deals => splitter.deal(shares),
        (Method::Shares(shares), Some(metadata)) => splitter.by_shares(shares, metadata.size),
        (Method::Shares(shares), None) if splitter.input.stream().is_null() => splitter.by_shares(shares, 0),
        _ => Err(Error::failed(format_args!("{}: cannot determine file size", quote::if_needed(name)))),
    };
    outcome.and_then(|()| splitter.finish_piece()).about(name)?;
    Ok(0)
}

/// `-100` is an old way to say `-l100`.
fn respell_line_count(words: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let is_value =
        |index: usize| index > 0 && matches!(words[index - 1][..], [b'-', b'a' | b'b' | b'C' | b'l' | b'n' | b'-']);
    let respell = |(index, word): (usize, &Vec<u8>)| match &word[..] {
        [b'-', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) && !is_value(index) => {
            [b"-l", digits].concat()
        }
        _ => word.clone(),
    };
    words.iter().enumerate().map(respell).collect()
}

fn separator(args: &Args) -> Result<u8> {
    match args.value("-t") {
        None => Ok(b'\n'),
        Some(b"\\0") => Ok(0),
        Some(&[byte]) => Ok(byte),
        Some([]) => Err(Error::failed("empty record separator")),
        Some(text) => Err(Error::failed(format_args!("multi-character separator {}", quote::curly(text)))),
    }
}

fn number_up_to(most: u64, text: &[u8], units: &[u8], what: &str) -> Result<u64> {
    let note = match size::parse_with_units(text, units) {
        Ok(number) if (1..=most).contains(&number) => return Ok(number),
        Ok(_) => ": Numerical result out of range",
        Err(error) => error.note(),
    };
    Err(Error::failed(format_args!("invalid {what}: {}{note}", quote::curly(text))))
}

fn positive(text: &[u8], units: &[u8], what: &str) -> Result<u64> {
    number_up_to(u64::MAX, text, units, what)
}

impl Method {
    fn from_args(args: &Args) -> Result<Self> {
        let mut given = args.options().filter(|(option, _)| ["-b", "-C", "-l", "-n"].contains(option));
        match (given.next(), given.next()) {
            (_, Some(_)) => Err(Error::usage("cannot split in more than one way")),
            (Some(("-b", Some(text))), _) => positive(text, size::COMMON_UNITS, "number of bytes").map(Self::Bytes),
            (Some(("-C", Some(text))), _) => positive(text, size::COMMON_UNITS, "number of bytes").map(Self::LineBytes),
            (Some(("-l", Some(text))), _) => positive(text, b"", "number of lines").map(Self::Lines),
            (Some((_, Some(text))), _) => Shares::parse(text).map(Self::Shares),
            _ => Ok(Self::Lines(1000)),
        }
    }
}

impl Shares {
    fn parse(text: &[u8]) -> Result<Self> {
        let (keeps_lines, deals) = (text.starts_with(b"l/"), text.starts_with(b"r/"));
        let numbers = if keeps_lines || deals { &text[2..] } else { text };
        let (only, count) = numbers.split_once_str("/").map_or((None, numbers), |(only, count)| (Some(only), count));
        let count = positive(count, b"", "number of chunks")?;
        let index = |text| number_up_to(count, text, b"", "chunk number").map(|number| number - 1);
        Ok(Self { count, only: only.map(index).transpose()?, keeps_lines, deals })
    }
}

struct Splitter<'a, 'b> {
    context: &'a mut Context<'b>,
    input: Reader,
    pieces: Pieces<'a>,
    current: Option<Piece>,
    separator: u8,
    keeps_empty: bool,
}

impl Splitter<'_, '_> {
    /// A piece is created when it gets its first byte.
    fn write(&mut self, data: &[u8]) -> Result<()> {
        match &mut self.current {
            Some(piece) => piece.write(data),
            None => self.current.insert(self.pieces.open(self.context)?).write(data),
        }
    }

    fn finish_piece(&mut self) -> Result<()> {
        self.context.budget.poll()?;
        self.current.take().map_or(Ok(()), |piece| piece.finish(self.context))
    }

    /// `find_end` says where in the data the current piece ends, if it does.
    fn cut(&mut self, mut find_end: impl FnMut(&[u8]) -> Option<usize>) -> Result<()> {
        while let Some(chunk) = self.input.chunk()? {
            let mut rest = &chunk[..];
            while !rest.is_empty() {
                let end = find_end(rest);
                let (head, tail) = rest.split_at(end.unwrap_or(rest.len()));
                self.write(head)?;
                if end.is_some() {
                    self.finish_piece()?;
                }
                rest = tail;
            }
        }
        Ok(())
    }

    fn by_lines(&mut self, count: u64) -> Result<()> {
        let (separator, mut seen) = (self.separator, 0);
        self.cut(|data| {
            let is_last = |_: &usize| {
                seen = (seen + 1) % count;
                seen == 0
            };
            memchr_iter(separator, data).find(is_last).map(|end| end + 1)
        })
    }

    fn by_bytes(&mut self, size: u64) -> Result<()> {
        let mut left = size;
        self.cut(|data| {
            let end = (left <= data.len() as u64).then_some(left as usize);
            left = if end.is_some() { size } else { left - data.len() as u64 };
            end
        })
    }

    fn by_line_bytes(&mut self, size: u64) -> Result<()> {
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        let mut room = size;
        while let Some(lines) = self.input.lines(self.separator)? {
            let mut rest = &lines[..];
            while rest.len() > room {
                // Only a line that is too long for a whole piece is cut.
                let end = memrchr(self.separator, &rest[..room]).map(|last| last + 1);
                let (head, tail) = rest.split_at(end.unwrap_or(if room == size { size } else { 0 }));
                self.write(head)?;
                self.finish_piece()?;
                (rest, room) = (tail, size);
            }
            self.write(rest)?;
            room -= rest.len();
        }
        Ok(())
    }

    /// The last share also gets what the division leaves over.
    fn by_shares(&mut self, shares: Shares, size: u64) -> Result<()> {
        let start = self.input.stream_position().unwrap_or(0);
        let size = size.saturating_sub(start);
        let share = (size / shares.count).max(1);
        let mut position = 0;
        for index in 0..shares.only.map_or(shares.count, |only| only + 1) {
            let end = if index + 1 == shares.count { size } else { ((index + 1) * share).min(size) };
            let is_wanted = shares.only.is_none_or(|only| only == index);
            if shares.only == Some(index) {
                self.current = Some(Piece::standard_output(self.context));
            } else if is_wanted && self.keeps_empty {
                self.write(b"")?;
            }
            position += self.pass_share(end.saturating_sub(position), shares.keeps_lines, is_wanted)?;
            self.finish_piece()?;
        }
        Ok(())
    }

    /// Passes `length` bytes, and the rest of their last line if it `keeps_lines`. Returns how many that was.
    fn pass_share(&mut self, length: u64, keeps_lines: bool, is_wanted: bool) -> Result<u64> {
        let mut passed = 0;
        while length > 0
            && let Some(mut chunk) = self.input.chunk()?
        {
            let last = usize::try_from((length - 1).saturating_sub(passed)).unwrap_or(usize::MAX);
            let tail = chunk.get(last..).filter(|tail| !tail.is_empty());
            let overrun = tail.and_then(|tail| if keeps_lines { memchr(self.separator, tail) } else { Some(0) });
            let head = chunk.split_to(overrun.map_or(chunk.len(), |overrun| last + overrun + 1));
            self.input.stream().unread(chunk);
            passed += head.len() as u64;
            if is_wanted {
                self.write(&head)?;
            }
            if overrun.is_some() {
                break;
            }
        }
        Ok(passed)
    }

    fn deal(&mut self, shares: Shares) -> Result<()> {
        let mut hands = Vec::new();
        let mut turn = 0;
        while let Some(line) = self.input.line(self.separator)? {
            if shares.only == Some(turn) {
                self.context.stdout.write(line)?;
            } else if shares.only.is_none() {
                if hands.len() as u64 == turn {
                    hands.push(self.pieces.open(self.context)?);
                }
                hands[turn as usize].write(line)?;
            }
            turn = (turn + 1) % shares.count;
        }
        let unused = if self.keeps_empty && shares.only.is_none() { shares.count - hands.len() as u64 } else { 0 };
        for piece in hands {
            self.current = Some(piece);
            self.finish_piece()?;
        }
        (0..unused).try_for_each(|_| self.write(b"").and_then(|()| self.finish_piece()))
    }
}
