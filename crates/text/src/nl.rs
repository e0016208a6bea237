use tenantbox_command::{Args, Context, Error, Result, Status, Usage, Writer};
use tenantbox_format::number::Spec;
use tenantbox_pattern::{Regex, RegexOptions, Syntax};

use crate::shared::argument;
use crate::shared::input::for_each_line;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the files with line numbers.\n\
     A STYLE is a (all lines), t (those that are not empty), n (none) or pREGEX (those that match).",
    &[
        ("-b, --body-numbering=STYLE", "which lines to number (default: t)"),
        ("-w, --number-width=N", "the width of a number (default: 6)"),
        ("-s, --number-separator=TEXT", "what follows a number (default: tab)"),
        ("-n, --number-format=FORMAT", "ln (left), rn (right) or rz (right, with zeros)"),
        ("-v, --starting-line-number=N", "the first number of each section"),
        ("-i, --line-increment=N", "the step between numbers"),
        ("-l, --join-blank-lines=N", "number only every Nth of a run of empty lines"),
        ("-h, --header-numbering=STYLE", "which lines of a header to number (default: n)"),
        ("-f, --footer-numbering=STYLE", "which lines of a footer to number (default: n)"),
        ("-d, --section-delimiter=TEXT", "a line of 3, 2 or 1 of TEXT starts a header, body or footer (default: \\:)"),
        ("-p, --no-renumber", "go on counting in a new section"),
    ],
);

const BODY: usize = 1;

enum Style {
    All,
    NonEmpty,
    None,
    Matching(Regex),
}

struct Numberer<'a> {
    /// For the footer, the body and the header.
    styles: [Style; 3],
    section: usize,
    delimiter: Vec<u8>,
    restarts: bool,
    first_number: i64,
    /// `None` once it has overflowed.
    next_number: Option<i64>,
    increment: i64,
    empty_lines_per_number: i64,
    empty_lines: i64,
    spec: Spec,
    separator: &'a [u8],
    digits: Vec<u8>,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let mut numberer = Numberer::from_args(context, &args)?;
    context.for_each_input(&args.operands, |context, _, reader| {
        for_each_line(reader, b'\n', context.budget, |line| numberer.write(context, line))
    })?;
    Ok(0)
}

impl<'a> Numberer<'a> {
    fn from_args(context: &Context, args: &Args<'a>) -> Result<Self> {
        let style = |option, section, default| match args.value(option).unwrap_or(default) {
            [b'a', ..] => Ok(Style::All),
            [b't', ..] => Ok(Style::NonEmpty),
            [b'n', ..] => Ok(Style::None),
            [b'p', pattern @ ..] => {
                let options =
                    RegexOptions { syntax: Syntax::Basic, utf8: context.env.is_utf8(), ..RegexOptions::default() };
                Regex::new(pattern, options).map(Style::Matching).map_err(Error::failed)
            }
            other => Err(Error::usage(argument::invalid(&format!("invalid {section} numbering style"), other))),
        };
        let number = |option, default, range, what| {
            args.value(option).map_or(Ok(default), |text| argument::within(text, range, &format!("invalid {what}")))
        };
        let width = number("-w", 6, 1..=i32::MAX.into(), "line number field width")? as usize;
        context.budget.reserve(width)?;
        let (left_align, zero_pad) = match args.value("-n").unwrap_or(b"rn") {
            format @ (b"ln" | b"rn" | b"rz") => (format == b"ln", format == b"rz"),
            other => return Err(Error::usage(argument::invalid("invalid line numbering format", other))),
        };
        let first_number = number("-v", 1, i64::MIN..=i64::MAX, "starting line number")?;
        Ok(Self {
            styles: [style("-f", "footer", b"n")?, style("-b", "body", b"t")?, style("-h", "header", b"n")?],
            section: BODY,
            delimiter: match args.value("-d").unwrap_or(b"\\:") {
                &[only] => vec![only, b':'],
                text => text.to_vec(),
            },
            restarts: !args.has("-p"),
            first_number,
            next_number: Some(first_number),
            increment: number("-i", 1, i64::MIN..=i64::MAX, "line number increment")?,
            empty_lines_per_number: number("-l", 1, 1..=i64::MAX, "line number of blank lines")?,
            empty_lines: 0,
            spec: Spec { width, left_align, zero_pad, ..Spec::default() },
            separator: args.value("-s").unwrap_or(b"\t"),
            digits: Vec::new(),
        })
    }

    fn section_started_by(&self, line: &[u8]) -> Option<usize> {
        let length = self.delimiter.len();
        let section = (0..3).find(|section| length > 0 && line.len() == (section + 1) * length)?;
        line.chunks(length).all(|piece| piece == self.delimiter).then_some(section)
    }

    fn write(&mut self, context: &mut Context, line: &[u8]) -> Result<()> {
        if let Some(section) = self.section_started_by(line) {
            self.section = section;
            if self.restarts {
                self.next_number = Some(self.first_number);
            }
            return context.stdout.write_byte(b'\n');
        }
        let is_numbered = match &self.styles[self.section] {
            Style::All => {
                self.empty_lines =
                    if line.is_empty() { (self.empty_lines + 1) % self.empty_lines_per_number } else { 0 };
                self.empty_lines == 0
            }
            Style::NonEmpty => !line.is_empty(),
            Style::None => false,
            Style::Matching(regex) => regex.is_match(line, context.budget)?,
        };
        if is_numbered {
            self.write_number(&mut context.stdout)?;
        } else {
            context.stdout.write_repeated(b' ', self.spec.width + self.separator.len())?;
        }
        context.stdout.write_line(line)
    }

    fn write_number(&mut self, out: &mut Writer) -> Result<()> {
        let number = self.next_number.ok_or_else(|| Error::failed("line number overflow"))?;
        self.next_number = number.checked_add(self.increment);
        self.digits.clear();
        self.spec.write_signed(&mut self.digits, number);
        out.write(&self.digits)?;
        out.write(self.separator)
    }
}
