use std::time::{Duration, Instant};

use bstr::ByteSlice;
use tenantbox_command::{Budget, Status, Stream};

use super::Args;
use super::options::Options;
use crate::expand::{Ifs, Separator};
use crate::flow::Flow;
use crate::name::{Name, known};
use crate::shell::Shell;
use crate::text::parse_integer;
use crate::variables::{Element, Where};

/// As if by SIGALRM.
const TIMED_OUT: Status = 142;

/// How much to read.
struct Extent {
    delimiter: Option<u8>,
    characters: Option<usize>,
    is_raw: bool,
    until: Option<Instant>,
}

struct Line {
    text: Vec<u8>,
    /// Where a backslash kept a byte from being a separator, in order.
    escaped: Vec<usize>,
    /// 0 if it was read to its end.
    status: Status,
}

pub(super) fn read(shell: &mut Shell, args: Args) -> Flow<Status> {
    // With no terminal, `-e`, `-i`, `-p` and `-s` do nothing in bash either.
    let options = shell.parse_options(args, "ersa:d:i:n:N:p:t:u:")?;
    let input = input(shell, &options)?;
    let timeout = options.value(b't').map(|text| {
        let seconds = text.to_str().ok().and_then(|text| Duration::try_from_secs_f64(text.parse().ok()?).ok());
        seconds.ok_or_else(|| shell.fail(format_args!("{}: invalid timeout specification", text.as_bstr())))
    });
    let timeout = timeout.transpose()?;
    if timeout == Some(Duration::ZERO) {
        shell.budget.yield_now()?;
        return input
            .wait_until_readable(Instant::now())
            .map(|is_ready| Status::from(!is_ready))
            .map_err(|error| shell.unwind_for(error));
    }
    let is_exact = options.has(b'N');
    let extent = Extent {
        delimiter: (!is_exact).then(|| delimiter(&options)),
        characters: options
            .last_of(b"nN")
            .map(|letter| count(shell, &options, letter, "number"))
            .transpose()?
            .flatten(),
        is_raw: options.has(b'r'),
        until: timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
    };
    let line = read_line(shell, &input, &extent)?;

    if let Some(array) = options.value(b'a') {
        let name = Name::parse(array).ok_or_else(|| shell.invalid_identifier(array))?;
        let fields = if is_exact { vec![&line.text[..]] } else { line.split(&shell.ifs(), usize::MAX, &shell.budget)? };
        shell.budget.reserve(fields.len() * size_of::<Element>() + line.text.len())?;
        let name = shell.resolve_name(&name)?;
        shell.store_array(
            &name,
            Where::Visible,
            fields.into_iter().map(|field| Element::plain(field.to_vec())).collect(),
            false,
        )?;
    } else if options.operands.is_empty() {
        shell.set(&known::REPLY, &line.text)?;
    } else {
        let fields = if is_exact {
            vec![&line.text[..]]
        } else {
            line.split(&shell.ifs(), options.operands.len(), &shell.budget)?
        };
        for (index, target) in options.operands.iter().enumerate() {
            shell.budget.poll()?;
            let field = fields.get(index).copied().unwrap_or_default();
            match Name::parse(target) {
                Some(name) => shell.set(&name, field)?,
                None => shell.place_named(target).and_then(|place| shell.store(&place, field.to_vec(), false))?,
            }
        }
    }
    shell.buffers.give_back(line.text);
    Ok(line.status)
}

pub(super) fn input(shell: &Shell, options: &Options) -> Flow<Stream> {
    let Some(text) = options.value(b'u') else { return Ok(shell.process.stream(0)) };
    let number = parse_integer(text).and_then(|number| i32::try_from(number).ok()).filter(|&number| number >= 0);
    let number =
        number.ok_or_else(|| shell.fail(format_args!("{}: invalid file descriptor specification", text.as_bstr())))?;
    let stream = shell.process.descriptors.get(number).cloned();
    stream.ok_or_else(|| shell.fail(format_args!("{number}: invalid file descriptor: Bad file descriptor")))
}

pub(super) fn delimiter(options: &Options) -> u8 {
    options.value(b'd').map_or(b'\n', |text| text.first().copied().unwrap_or(0))
}

pub(super) fn count(shell: &Shell, options: &Options, letter: u8, what: &str) -> Flow<Option<usize>> {
    let parse = |text: &[u8]| {
        let number = parse_integer(text).and_then(|number| usize::try_from(number).ok());
        number.ok_or_else(|| shell.fail(format_args!("{}: invalid {what}", text.as_bstr())))
    };
    options.value(letter).map(parse).transpose()
}

/// Takes whole chunks and gives back what it does not use, so the next command reads on from the right place.
fn read_line(shell: &Shell, input: &Stream, extent: &Extent) -> Flow<Line> {
    let failed = |error: tenantbox_command::Error| shell.unwind_for(error.about("read error: 0"));
    let line = Line { text: shell.buffers.take(), escaped: Vec::new(), status: 0 };
    let mut scanner = Scanner { line, extent, characters: 0, continuations: 0, is_escaped: false };
    while !scanner.is_full() {
        shell.budget.poll()?;
        if let Some(until) = extent.until
            && !input.wait_until_readable(until).map_err(failed)?
        {
            return Ok(Line { status: TIMED_OUT, ..scanner.line });
        }
        let mut chunk = input.read().map_err(failed)?;
        if chunk.is_empty() {
            return Ok(Line { status: 1, ..scanner.line });
        }
        if let Some(used) = scanner.scan(&chunk, shell)? {
            input.unread(chunk.split_off(used));
            break;
        }
    }
    Ok(scanner.line)
}

struct Scanner<'a> {
    line: Line,
    extent: &'a Extent,
    characters: usize,
    /// How many more bytes the last character has.
    continuations: u32,
    is_escaped: bool,
}

impl Scanner<'_> {
    fn is_full(&self) -> bool {
        self.extent.characters == Some(self.characters) && self.continuations == 0
    }

    /// Says how much of `chunk` it used, if the line ended within it.
    fn scan(&mut self, chunk: &[u8], shell: &Shell) -> Flow<Option<usize>> {
        if self.extent.characters.is_none() && !self.is_escaped {
            let end = self.extent.delimiter.and_then(|delimiter| memchr::memchr(delimiter, chunk));
            let piece = &chunk[..end.unwrap_or(chunk.len())];
            if memchr::memchr2(0, if self.extent.is_raw { 0 } else { b'\\' }, piece).is_none() {
                shell.budget.grow(&mut self.line.text, piece.len())?;
                self.line.text.extend_from_slice(piece);
                return Ok(end.map(|end| end + 1));
            }
        }
        let is_utf8 = shell.is_utf8();
        for (index, &byte) in chunk.iter().enumerate() {
            shell.budget.poll()?;
            if self.take(byte, is_utf8) {
                return Ok(Some(index + 1));
            }
        }
        Ok(None)
    }

    /// Says whether the line is now complete.
    fn take(&mut self, byte: u8, is_utf8: bool) -> bool {
        match (std::mem::take(&mut self.is_escaped), byte) {
            (true, b'\n') => return false,
            (true, _) => self.line.escaped.push(self.line.text.len()),
            (false, b'\\') if !self.extent.is_raw => {
                self.is_escaped = true;
                return false;
            }
            _ if Some(byte) == self.extent.delimiter => return true,
            _ => {}
        }
        if byte != 0 {
            self.line.text.push(byte);
            self.characters += usize::from(self.continuations == 0);
            let announced = || if is_utf8 && (0xc2..=0xf4).contains(&byte) { byte.leading_ones() - 1 } else { 0 };
            self.continuations = self.continuations.checked_sub(1).unwrap_or_else(announced);
        }
        self.is_full()
    }
}

impl Line {
    fn field_end(&self, mut from: usize, ifs: &Ifs) -> usize {
        while let Some((offset, ..)) = ifs.find(&self.text[from..]) {
            if self.escaped.binary_search(&(from + offset)).is_err() {
                return from + offset;
            }
            from += offset + 1;
        }
        self.text.len()
    }

    /// At most `most` fields. The last takes all that is left, less the separators that only end it.
    fn split(&self, ifs: &Ifs, most: usize, budget: &Budget) -> Flow<Vec<&[u8]>> {
        let text = &self.text[..];
        let separator_at =
            |index: usize| ifs.at(&text[index..]).filter(|_| self.escaped.binary_search(&index).is_err());
        let is_blank = |index: usize| matches!(separator_at(index), Some((Separator::Blank, _)));
        let skip_blanks = |from: usize| (from..text.len()).find(|&index| !is_blank(index)).unwrap_or(text.len());

        let mut fields = Vec::with_capacity(most.min(8));
        let mut start = skip_blanks(0);
        while start < text.len() {
            budget.poll()?;
            budget.grow(&mut fields, 1)?;
            let end = self.field_end(start, ifs);
            let mut next = skip_blanks(end);
            if let Some((Separator::Other, length)) = separator_at(next) {
                next = skip_blanks(next + length);
            }
            if fields.len() + 1 == most && next < text.len() {
                fields.push(
                    &text[start..(start..text.len()).rfind(|&index| !is_blank(index)).map_or(start, |last| last + 1)],
                );
                break;
            }
            fields.push(&text[start..end]);
            start = next;
        }
        Ok(fields)
    }
}
