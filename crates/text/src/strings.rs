use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Errno, Error, Reader, Result, Status, Usage, Writer};

use crate::shared::argument;
use crate::shared::input::{self, is_space};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the runs of printable characters in each file.",
    &[
        ("-n, --bytes=LENGTH", "the shortest run to print (default: 4)"),
        ("-t, --radix=BASE", "print the offset of each run; BASE is o, d or x"),
        ("-o", "the same as -t o"),
        ("-f, --print-file-name", "print the name of the file before each run"),
        ("-e, --encoding=KIND", "s (7 bits), S (8 bits), b or l (16 bits), B or L (32 bits)"),
        ("-w, --include-all-whitespace", "count newlines and returns as printable"),
        ("-s, --output-separator=TEXT", "what follows each run (default: newline)"),
        ("-a, --all", "scan the whole file (the default)"),
    ],
);

struct Scanner<'a> {
    shortest: usize,
    unit_bytes: usize,
    is_big_endian: bool,
    is_printable: [bool; 256],
    radix: Option<u8>,
    shows_name: bool,
    separator: &'a [u8],
}

pub fn main(context: &mut Context) -> Result<Status> {
    let words = argument::respell_numbers(context, &USAGE, "-n")?;
    let args = context.parse_from(&USAGE, &words)?;
    let scanner = Scanner::from_args(&args)?;
    for &operand in input::or_stdin(&args.operands) {
        let name = if operand == b"-" { b"{standard input}" } else { operand }.as_bstr();
        let opened = context.open_input(operand).map_err(Error::from);
        if let Err(error) = opened.and_then(|mut reader| scanner.scan(context, name, &mut reader)) {
            context.fail(match error.errno()? {
                Errno::NotFound => format!("'{name}': No such file"),
                Errno::IsDirectory => format!("Warning: '{name}' is a directory"),
                errno => format!("{name}: {errno}"),
            });
        }
    }
    Ok(0)
}

impl<'a> Scanner<'a> {
    fn from_args(args: &Args<'a>) -> Result<Self> {
        let length = args.value("-n").unwrap_or(b"4");
        let shortest = match argument::saturating(length) {
            Some(0) => return Err(Error::failed("invalid minimum string length 0")),
            Some(shortest) => shortest,
            None => return Err(Error::failed(format_args!("invalid integer argument {}", length.as_bstr()))),
        };
        let letter = |option, letters: &[u8], complaint| match args.value(option) {
            None => Ok(None),
            Some(&[letter]) if letters.contains(&letter) => Ok(Some(letter)),
            Some(other) => Err(Error::usage(argument::invalid(complaint, other))),
        };
        let encoding = letter("-e", b"sSblBL", "invalid encoding")?.unwrap_or(b's');
        let takes_spaces = args.has("-w");
        Ok(Self {
            shortest,
            unit_bytes: match encoding {
                b's' | b'S' => 1,
                b'b' | b'l' => 2,
                _ => 4,
            },
            is_big_endian: encoding.eq_ignore_ascii_case(&b'b'),
            is_printable: std::array::from_fn(|byte| match byte as u8 {
                b'\t' | b' '..=b'~' => true,
                128.. => encoding == b'S',
                control => takes_spaces && is_space(control),
            }),
            radix: letter("-t", b"odx", "invalid radix")?.or(args.has("-o").then_some(b'o')),
            shows_name: args.has("-f"),
            separator: args.value("-s").unwrap_or(b"\n"),
        })
    }

    fn scan(&self, context: &mut Context, name: &[u8], reader: &mut Reader) -> Result<()> {
        let (mut unscanned, mut run) = (Vec::new(), Vec::new());
        let mut offset = 0;
        while let Some(chunk) = reader.chunk()? {
            context.budget.grow(&mut unscanned, chunk.len())?;
            context.budget.grow(&mut run, chunk.len())?;
            unscanned.extend_from_slice(&chunk);
            let mut at = 0;
            while let Some(unit) = unscanned.get(at..at + self.unit_bytes) {
                if let Some(byte) = self.printable_byte(unit) {
                    run.push(byte);
                    at += self.unit_bytes;
                } else {
                    self.write_run(name, &run, offset + at, &mut context.stdout)?;
                    run.clear();
                    // A wide string may start at any byte.
                    at += 1;
                }
            }
            unscanned.drain(..at);
            offset += at;
        }
        self.write_run(name, &run, offset, &mut context.stdout)
    }

    #[inline]
    fn printable_byte(&self, unit: &[u8]) -> Option<u8> {
        let (&byte, high) = if self.is_big_endian { unit.split_last()? } else { unit.split_first()? };
        (self.is_printable[usize::from(byte)] && high.iter().all(|&byte| byte == 0)).then_some(byte)
    }

    #[inline]
    fn write_run(&self, name: &[u8], run: &[u8], end: usize, out: &mut Writer) -> Result<()> {
        if run.len() < self.shortest {
            return Ok(());
        }
        if self.shows_name {
            out.write(name)?;
            out.write(b": ")?;
        }
        let start = end - run.len() * self.unit_bytes;
        match self.radix {
            Some(b'o') => write!(out, "{start:7o} ")?,
            Some(b'x') => write!(out, "{start:7x} ")?,
            Some(_) => write!(out, "{start:7} ")?,
            None => {}
        }
        out.write(run)?;
        out.write(self.separator)
    }
}
