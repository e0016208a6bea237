use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Args, Bytes, Context, Error, OpenOptions, Result, Status, Usage, quote};
use tenantbox_format::number::{Directive, Spec};
use tenantbox_pattern::{Regex, RegexOptions};

use crate::arguments::{missing_operand_after, parse_number, require_operand};
use crate::report::Explain;

const USAGE: Usage = Usage::new(
    "[OPTION]... FILE PATTERN...",
    "Cut FILE into pieces named xx00, xx01 and so on, and print their sizes. A PATTERN is one of:\n\n  \
     N                 cut before line N\n  \
     /REGEX/[OFFSET]   cut before the next line that matches\n  \
     %REGEX%[OFFSET]   the same, and drop what comes before it\n  \
     {N}, {*}          repeat the last pattern N times, or as often as possible",
    &[
        ("-b, --suffix-format=FORMAT", "number the pieces with this format of printf, not %02d"),
        ("-f, --prefix=PREFIX", "start the names with PREFIX, not xx"),
        ("-k, --keep-files", "keep the pieces after a failure"),
        ("--suppress-matched", "drop the lines that patterns match"),
        ("-n, --digits=DIGITS", "number with so many digits"),
        ("-s, -q, --quiet, --silent", "print no sizes"),
        ("-z, --elide-empty-files", "create no empty piece"),
    ],
);

struct Pattern<'a> {
    text: &'a [u8],
    place: Place,
    /// `None` is as often as possible.
    repeats: Option<usize>,
}

enum Place {
    Line(usize),
    Match { regex: Box<Regex>, offset: isize, drops: bool },
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    require_operand(&args, "operand")?;
    let (file, words) = (args.operands[0], &args.operands[1..]);
    if words.is_empty() {
        return Err(missing_operand_after(file));
    }
    let naming = Naming::new(context, &args)?;
    let content =
        context.read_input(file).explain_with(|| format!("cannot open {} for reading", quote::always(file)))?;
    let patterns = parse_patterns(context, words)?;
    let mut line_starts = vec![0];
    for line in content.lines_with_terminator() {
        context.budget.poll()?;
        context.budget.grow(&mut line_starts, 1)?;
        line_starts.push(line_starts[line_starts.len() - 1] + line.len());
    }
    let mut cutter = Cutter { args: &args, naming, content, line_starts, written: 0, searched: 0, created: 0 };
    let outcome = cutter.cut(context, &patterns);
    if outcome.is_err() && !args.has("-k") {
        (0..cutter.created).for_each(|index| _ = context.files.unlink(&cutter.naming.name(index)));
    }
    outcome.map(|()| 0)
}

fn parse_patterns<'a>(context: &mut Context, words: &[&'a [u8]]) -> Result<Vec<Pattern<'a>>> {
    let mut patterns: Vec<Pattern> = Vec::new();
    let mut last_line = 0;
    for &text in words {
        let complaint = |what| Error::failed(format_args!("{}: {what}", quote::curly(text)));
        let place = match (text, patterns.last_mut()) {
            (b"{*}", Some(last)) => {
                last.repeats = None;
                continue;
            }
            ([b'{', count @ .., b'}'], Some(last)) => {
                last.repeats =
                    Some(parse_number(count).ok_or_else(|| complaint("integer required between '{' and '}'"))?);
                continue;
            }
            ([delimiter @ (b'/' | b'%'), rest @ ..], _) => parse_match(context, text, *delimiter, rest)?,
            _ => Place::Line(parse_number(text).ok_or_else(|| complaint("invalid pattern"))?),
        };
        if let Place::Line(line) = place {
            check_line_order(context, line, std::mem::replace(&mut last_line, line))?;
        }
        patterns.push(Pattern { text, place, repeats: Some(0) });
    }
    Ok(patterns)
}

fn check_line_order(context: &mut Context, line: usize, last: usize) -> Result<()> {
    if line == 0 {
        return Err(Error::failed("0: line number must be greater than zero"));
    } else if line < last {
        return Err(Error::failed(format_args!("line number ‘{line}’ is smaller than preceding line number, {last}")));
    } else if line == last {
        context.warn(format_args!("warning: line number ‘{line}’ is the same as preceding line number"));
    }
    Ok(())
}

fn parse_match(context: &Context, text: &[u8], delimiter: u8, rest: &[u8]) -> Result<Place> {
    let unclosed =
        || Error::failed(format_args!("{}: closing delimiter '{}' missing", text.as_bstr(), char::from(delimiter)));
    let (pattern, offset) = rest.rsplit_once_str(&[delimiter]).ok_or_else(unclosed)?;
    let complaint = |what: &str| Error::failed(format_args!("{}: {what}", quote::curly(text)));
    let regex = Regex::new(pattern, RegexOptions { utf8: context.env.is_utf8(), ..RegexOptions::default() });
    let regex = Box::new(regex.map_err(|error| complaint(&format!("invalid regular expression: {error}")))?);
    let offset = if offset.is_empty() { Some(0) } else { parse_number(offset) };
    let offset = offset.ok_or_else(|| complaint("integer expected after delimiter"))?;
    Ok(Place::Match { regex, offset, drops: delimiter == b'%' })
}

struct Naming {
    before: Vec<u8>,
    spec: Spec,
    conversion: u8,
    after: Vec<u8>,
}

impl Naming {
    fn new(context: &Context, args: &Args) -> Result<Self> {
        let digits = args.value("-n").unwrap_or(b"2");
        let invalid = || Error::failed(format_args!("invalid number: {}", quote::curly(digits)));
        let default = format!("%0{}d", parse_number::<u32>(digits).ok_or_else(invalid)?);
        let format = args.value("-b").unwrap_or(default.as_bytes());
        let (before, rest) =
            format.split_once_str("%").ok_or_else(|| Error::failed("missing % conversion specification in suffix"))?;
        let Directive { spec, conversion, length, .. } = Directive::parse(rest);
        context.budget.reserve(spec.size_bound())?;
        let conversion = match conversion {
            Some(b'd' | b'i') => b'u',
            Some(letter @ (b'u' | b'o' | b'x' | b'X')) => letter,
            Some(other) => {
                return Err(Error::failed(format_args!(
                    "invalid conversion specifier in suffix: {}",
                    char::from(other)
                )));
            }
            None => return Err(Error::failed("missing conversion specifier in suffix")),
        };
        if rest[length..].replace("%%", "").contains(&b'%') {
            return Err(Error::failed("too many % conversion specifications in suffix"));
        }
        let before = [args.value("-f").unwrap_or(b"xx"), before].concat();
        Ok(Self { before, spec, conversion, after: rest[length..].replace("%%", "%") })
    }

    fn name(&self, index: u64) -> Vec<u8> {
        let mut name = self.before.clone();
        self.spec.write_unsigned(&mut name, self.conversion, index);
        [&name[..], &self.after].concat()
    }
}

/// Lines are counted from zero.
struct Cutter<'a> {
    args: &'a Args<'a>,
    naming: Naming,
    content: Bytes,
    /// With the end of the content as its last.
    line_starts: Vec<usize>,
    /// The first line that is in no piece yet.
    written: usize,
    /// The first line that a regular expression has not passed.
    searched: usize,
    created: u64,
}

/// Why a pattern gives no place to cut.
enum Miss {
    NoMatch,
    BeforeStart,
    PastEnd,
}

impl Cutter<'_> {
    fn line_count(&self) -> usize {
        self.line_starts.len() - 1
    }

    fn cut(&mut self, context: &mut Context, patterns: &[Pattern]) -> Result<()> {
        for pattern in patterns {
            let drops = matches!(pattern.place, Place::Match { drops: true, .. });
            for repetition in 0..=pattern.repeats.unwrap_or(usize::MAX) {
                context.budget.poll()?;
                let end = match self.locate(context, &pattern.place, repetition)? {
                    Ok(end) => end,
                    Err(Miss::NoMatch) if pattern.repeats.is_none() && drops => return Ok(()),
                    Err(Miss::NoMatch) if pattern.repeats.is_none() => return self.write_rest(context),
                    Err(miss) => return self.give_up(context, pattern, &miss, repetition, drops),
                };
                if !drops {
                    self.write_piece(context, self.written..end)?;
                }
                self.written = (end + usize::from(self.args.has("--suppress-matched"))).min(self.line_count());
                self.searched = self.searched.max(self.written);
            }
        }
        self.write_rest(context)
    }

    fn locate(
        &mut self,
        context: &Context,
        place: &Place,
        repetition: usize,
    ) -> Result<std::result::Result<usize, Miss>> {
        let (regex, offset) = match place {
            Place::Line(line) => {
                let end = (line.saturating_mul(repetition + 1) - 1).max(self.written);
                return Ok(if end < self.line_count() { Ok(end) } else { Err(Miss::PastEnd) });
            }
            Place::Match { regex, offset, .. } => (regex, *offset),
        };
        for index in self.searched..self.line_count() {
            context.budget.poll()?;
            let line = &self.content[self.line_starts[index]..self.line_starts[index + 1]];
            if regex.is_match(line.strip_suffix(b"\n").unwrap_or(line), context.budget)? {
                self.searched = index.saturating_add_signed(offset.max(0)).saturating_add(1);
                return Ok(match index.checked_add_signed(offset).filter(|&end| end >= self.written) {
                    Some(end) if end <= self.line_count() => Ok(end),
                    Some(_) => Err(Miss::PastEnd),
                    None => Err(Miss::BeforeStart),
                });
            }
        }
        Ok(Err(Miss::NoMatch))
    }

    /// Reports the miss, and still writes the piece that was begun.
    fn give_up(
        &mut self,
        context: &mut Context,
        pattern: &Pattern,
        miss: &Miss,
        repetition: usize,
        drops: bool,
    ) -> Result<()> {
        let problem = if matches!(miss, Miss::NoMatch) { "match not found" } else { "line number out of range" };
        let is_counted = repetition > 0 && (matches!(miss, Miss::NoMatch) || matches!(pattern.place, Place::Line(_)));
        let when = if is_counted { format!(" on repetition {repetition}") } else { String::new() };
        context.warn(format_args!("{}: {problem}{when}", quote::curly(pattern.text)));
        if !drops {
            let end = if matches!(miss, Miss::BeforeStart) { self.written } else { self.line_count() };
            self.write_piece(context, self.written..end)?;
        }
        Err(Error::Exit(1))
    }

    fn write_rest(&mut self, context: &mut Context) -> Result<()> {
        self.write_piece(context, self.written..self.line_count())
    }

    fn write_piece(&mut self, context: &mut Context, lines: Range<usize>) -> Result<()> {
        let piece = self.content.slice(self.line_starts[lines.start]..self.line_starts[lines.end]);
        let size = piece.len();
        if size == 0 && self.args.has("-z") {
            return Ok(());
        }
        let name = self.naming.name(self.created);
        let mut writer = context.open_writer(&name, OpenOptions::WRITE).about(&name)?;
        self.created += 1;
        writer.write_chunk(piece).explain("write error for", &name)?;
        if self.args.has("-s") { Ok(()) } else { writeln!(context.stdout, "{size}") }
    }
}
