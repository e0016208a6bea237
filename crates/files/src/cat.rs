use std::io::SeekFrom;

use memchr::memchr;
use tenantbox_command::{Args, Context, Reader, Result, Status, Stream, Usage, Writer, quote};

const USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Write the files, one after another, to standard output.",
    &[
        ("-A, --show-all", "the same as -vET"),
        ("-b, --number-nonblank", "number the lines that are not empty"),
        ("-e", "the same as -vE"),
        ("-E, --show-ends", "put $ at the end of each line"),
        ("-n, --number", "number all lines"),
        ("-s, --squeeze-blank", "write one empty line for a run of them"),
        ("-t", "the same as -vT"),
        ("-T, --show-tabs", "write tabs as ^I"),
        ("-u", "do not hold output back, which is always so"),
        ("-v, --show-nonprinting", "write other control bytes with ^ and high bytes with M-"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let mut marker = args.options().any(|(name, _)| name != "-u").then(|| Marker::new(&args));
    context.for_each_input(&args.operands, |context, name, input| {
        if would_read_own_output(input, context.stdout.stream()) {
            context.fail(format_args!("{}: input file is output file", quote::if_needed(name)));
            return Ok(());
        }
        while let Some(chunk) = input.chunk()? {
            match &mut marker {
                Some(marker) => marker.write(&chunk, &mut context.stdout)?,
                None => context.stdout.write_chunk(chunk)?,
            }
        }
        Ok(())
    })?;
    if marker.is_some_and(|marker| marker.holds_return) {
        context.stdout.write_byte(b'\r')?;
    }
    Ok(0)
}

fn would_read_own_output(input: &Reader, output: &Stream) -> bool {
    let (Some(input), Some(output)) = (input.stream().file(), output.file()) else { return false };
    let (Ok(source), Ok(target)) = (input.metadata(), output.metadata()) else { return false };
    source.is_same_file(&target) && input.seek(SeekFrom::Current(0)).is_ok_and(|offset| offset < source.size)
}

/// Numbers lines and shows what is invisible. A line may span chunks, and files too.
#[derive(Default)]
struct Marker {
    numbers_filled: bool,
    numbers_empty: bool,
    squeezes: bool,
    shows_ends: bool,
    shows_tabs: bool,
    shows_controls: bool,
    line_number: u64,
    is_within_line: bool,
    was_empty: bool,
    /// `-E` shows a carriage return only if a newline follows it.
    holds_return: bool,
}

impl Marker {
    fn new(args: &Args) -> Self {
        let any = |names: &[&str]| args.last_of(names).is_some();
        Self {
            numbers_filled: any(&["-n", "-b"]),
            numbers_empty: args.has("-n") && !args.has("-b"),
            squeezes: args.has("-s"),
            shows_ends: any(&["-A", "-e", "-E"]),
            shows_tabs: any(&["-A", "-t", "-T"]),
            shows_controls: any(&["-A", "-e", "-t", "-v"]),
            ..Self::default()
        }
    }

    fn write(&mut self, mut chunk: &[u8], output: &mut Writer) -> Result<()> {
        while !chunk.is_empty() {
            let newline = memchr(b'\n', chunk);
            let text = &chunk[..newline.unwrap_or(chunk.len())];
            chunk = &chunk[newline.map_or(chunk.len(), |newline| newline + 1)..];
            if !self.is_within_line && !self.start_line(text.is_empty(), output)? {
                continue;
            }
            self.write_text(text, output)?;
            self.is_within_line = newline.is_none();
            if newline.is_some() {
                self.end_line(output)?;
            }
        }
        output.flush()
    }

    /// Says whether the line is to be written.
    fn start_line(&mut self, is_empty: bool, output: &mut Writer) -> Result<bool> {
        if std::mem::replace(&mut self.was_empty, is_empty) && is_empty && self.squeezes {
            return Ok(false);
        }
        if self.numbers_empty || (self.numbers_filled && !is_empty) {
            self.line_number += 1;
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(self.line_number).as_bytes();
            output.write(b"      ".get(digits.len()..).unwrap_or_default())?;
            output.write(digits)?;
            output.write_byte(b'\t')?;
        }
        Ok(true)
    }

    fn write_text(&mut self, mut text: &[u8], output: &mut Writer) -> Result<()> {
        if self.shows_ends && !self.shows_controls && !text.is_empty() {
            if std::mem::replace(&mut self.holds_return, text.ends_with(b"\r")) {
                output.write_byte(b'\r')?;
            }
            text = text.strip_suffix(b"\r").unwrap_or(text);
        }
        let is_shown = |&byte: &u8| match byte {
            b'\t' => self.shows_tabs,
            _ => self.shows_controls && !(b' '..=b'~').contains(&byte),
        };
        while (self.shows_tabs || self.shows_controls)
            && let Some(index) = text.iter().position(is_shown)
        {
            output.write(&text[..index])?;
            write_visibly(text[index], output)?;
            text = &text[index + 1..];
        }
        output.write(text)
    }

    fn end_line(&mut self, output: &mut Writer) -> Result<()> {
        if std::mem::take(&mut self.holds_return) {
            output.write(b"^M")?;
        }
        output.write(if self.shows_ends { b"$\n" } else { b"\n" })
    }
}

fn write_visibly(byte: u8, output: &mut Writer) -> Result<()> {
    if !byte.is_ascii() {
        output.write(b"M-")?;
    }
    match byte & 0x7f {
        low if low.is_ascii_control() => output.write(&[b'^', low ^ 0x40]),
        low => output.write_byte(low),
    }
}
