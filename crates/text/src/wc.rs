use std::io::{Seek, SeekFrom};

use memchr::memchr_iter;
use tenantbox_command::fs::Metadata;
use tenantbox_command::{Context, Reader, Result, Status, Usage, Writer, quote};

use crate::shared::input::{self, is_space};
use crate::shared::width;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Count the lines, words and bytes of each file.",
    &[
        ("-l, --lines", "count newlines"),
        ("-w, --words", "count words"),
        ("-m, --chars", "count characters"),
        ("-c, --bytes", "count bytes"),
        ("-L, --max-line-length", "measure the widest line"),
        ("--files0-from=FILE", "read the names of the files from FILE, each ended by NUL"),
    ],
);

/// One value for each thing that can be counted.
#[derive(Clone, Copy, Default)]
struct Columns<T> {
    lines: T,
    words: T,
    characters: T,
    bytes: T,
    widest_line: T,
}

impl<T> Columns<T> {
    fn in_order(self) -> impl Iterator<Item = T> {
        [self.lines, self.words, self.characters, self.bytes, self.widest_line].into_iter()
    }
}

impl Columns<u64> {
    fn add(&mut self, other: Self) {
        self.lines += other.lines;
        self.words += other.words;
        self.characters += other.characters;
        self.bytes += other.bytes;
        self.widest_line = self.widest_line.max(other.widest_line);
    }

    fn write(self, wanted: Columns<bool>, width: usize, name: Option<&[u8]>, out: &mut Writer) -> Result<()> {
        let shown = self.in_order().zip(wanted.in_order()).filter(|(_, is_wanted)| *is_wanted);
        for (index, (count, _)) in shown.enumerate() {
            write!(out, "{}{count:width$}", if index > 0 { " " } else { "" })?;
        }
        match name {
            Some(name) if name.contains(&b'\n') => writeln!(out, " {}", quote::if_needed(name)),
            Some(name) => out.write_byte(b' ').and_then(|()| out.write_line(name)),
            None => out.write_byte(b'\n'),
        }
    }
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let has_choice = args.options().any(|(name, _)| name != "--files0-from");
    let wanted = Columns {
        lines: args.has("-l") || !has_choice,
        words: args.has("-w") || !has_choice,
        characters: args.has("-m"),
        bytes: args.has("-c") || !has_choice,
        widest_line: args.has("-L"),
    };
    let list = args.value("--files0-from");
    let listed = list.map(|list| input::names_from(context, list, &args.operands)).transpose()?;
    let operands = match &listed {
        Some(names) => names.iter().map(Vec::as_slice).collect(),
        None => input::or_stdin(&args.operands).to_vec(),
    };
    let has_names = list.is_some() || !args.operands.is_empty();
    let is_one_number = operands.len() == 1 && wanted.in_order().filter(|&is_wanted| is_wanted).count() == 1;
    let is_streamed = list.is_some_and(|list| !stat(context, list).is_some_and(|list| list.is_file()));
    let width = if is_one_number || is_streamed { 1 } else { column_width(context, &operands)? };
    let mut total = Columns::default();
    for &operand in &operands {
        if let Some(counts) = count_operand(context, operand, has_names, wanted)? {
            counts.write(wanted, width, has_names.then_some(operand), &mut context.stdout)?;
            total.add(counts);
        }
    }
    if operands.len() > 1 {
        total.write(wanted, width, Some(b"total"), &mut context.stdout)?;
    }
    Ok(0)
}

fn stat(context: &Context, operand: &[u8]) -> Option<Metadata> {
    context.process.stat(if operand == b"-" { b"/dev/stdin" } else { operand }).ok()
}

/// Wide enough for the size of all the files, and at least 7 if a size is not known.
fn column_width(context: &Context, operands: &[&[u8]]) -> Result<usize> {
    let (mut total, mut least) = (0u64, 1);
    for operand in operands {
        context.budget.poll()?;
        match stat(context, operand) {
            Some(metadata) if metadata.is_file() => total = total.saturating_add(metadata.size),
            Some(_) => least = 7,
            None => {}
        }
    }
    Ok(least.max(total.max(1).ilog10() as usize + 1))
}

fn count_operand(
    context: &mut Context,
    operand: &[u8],
    is_named: bool,
    wanted: Columns<bool>,
) -> Result<Option<Columns<u64>>> {
    context.budget.poll()?;
    if operand.is_empty() {
        context.fail("invalid zero-length file name");
        return Ok(None);
    }
    let mut counter = Counter { wanted, is_utf8: context.env.is_utf8(), ..Counter::default() };
    let opened = context.open_input(operand);
    let is_open = opened.is_ok();
    if let Err(error) = opened.map_err(Into::into).and_then(|mut reader| counter.read(&mut reader)) {
        let name = quote::if_needed(if is_named { operand } else { b"standard input" });
        context.fail(format_args!("{name}: {}", error.errno()?));
    }
    Ok(is_open.then_some(counter.counts))
}

#[derive(Default)]
struct Counter {
    wanted: Columns<bool>,
    is_utf8: bool,
    counts: Columns<u64>,
    is_in_word: bool,
    column: u64,
    /// The start of a character that the last chunk cut in two.
    partial: Vec<u8>,
}

impl Counter {
    fn read(&mut self, reader: &mut Reader) -> Result<()> {
        let needs_text = self.wanted.words || self.wanted.characters || self.wanted.widest_line;
        let is_file = reader.stream().file().and_then(|file| file.metadata().ok()).is_some_and(|file| file.is_file());
        if is_file && !needs_text && !self.wanted.lines {
            let start = reader.stream_position()?;
            self.counts.bytes = reader.seek(SeekFrom::End(0))?.saturating_sub(start);
            return Ok(());
        }
        while let Some(chunk) = reader.chunk()? {
            self.counts.bytes += chunk.len() as u64;
            self.counts.lines += memchr_iter(b'\n', &chunk).count() as u64;
            if needs_text {
                self.add_text(&chunk);
            }
        }
        Ok(())
    }

    fn add_text(&mut self, chunk: &[u8]) {
        if !self.partial.is_empty() {
            let joined = [&std::mem::take(&mut self.partial), chunk].concat();
            return self.add_text(&joined);
        }
        if !self.is_utf8 || chunk.is_ascii() {
            return self.add_bytes(chunk);
        }
        let mut invalid: &[u8] = &[];
        for piece in chunk.utf8_chunks() {
            piece.valid().chars().for_each(|character| self.add_character(character));
            invalid = piece.invalid();
        }
        self.partial.extend_from_slice(invalid);
    }

    /// Text in which each byte is a character.
    fn add_bytes(&mut self, text: &[u8]) {
        // Blocks are small enough for a byte to hold their count, which lets the compiler use wide vectors.
        for block in text.chunks(240) {
            let is_plain = block.iter().fold(true, |so_far, &byte| so_far & (is_space(byte) | byte.is_ascii_graphic()));
            if !is_plain || self.wanted.widest_line {
                block.iter().for_each(|&byte| self.add_character(if byte.is_ascii() { byte.into() } else { '\0' }));
                continue;
            }
            let starts =
                block.iter().zip(&block[1..]).map(|(&before, &byte)| u8::from((before <= b' ') & (byte > b' ')));
            self.counts.words += u64::from(starts.sum::<u8>()) + u64::from(!self.is_in_word && block[0] > b' ');
            self.counts.characters += block.len() as u64;
            self.is_in_word = block[block.len() - 1] > b' ';
        }
    }

    /// A character that is neither printable nor a space does not start or end a word.
    #[inline]
    fn add_character(&mut self, character: char) {
        self.counts.characters += 1;
        let (column, is_in_word) = match character {
            '!'..='~' => (self.column + 1, true),
            '\n' | '\r' | '\x0c' => (0, false),
            '\t' => (self.column / 8 * 8 + 8, false),
            '\x0b' => (self.column, false),
            _ => match width::of_char(character) {
                Some(width) => (self.column + width as u64, !character.is_whitespace() && character != '\u{2060}'),
                None => return,
            },
        };
        self.counts.words += u64::from(is_in_word && !self.is_in_word);
        self.counts.widest_line = self.counts.widest_line.max(column);
        (self.column, self.is_in_word) = (column, is_in_word);
    }
}
