mod quantity;

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Result, Status, Usage, choose, quote};
use tenantbox_format::number::Spec;
use tenantbox_format::size;

use self::quantity::{Quantity, Rounding, Scale};
use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input::{field_length, skip_blanks, skip_field};
use crate::shared::ranges::{self, Counted};

static USAGE: Usage = Usage::new(
    "[OPTION]... [NUMBER]...",
    "Convert numbers to or from sizes such as 1.5G, in the operands or on standard input.\n\
     A SCALE is none, si (1K is 1000), iec (1K is 1024), iec-i (1Ki is 1024) or, to read, auto.",
    &[
        ("--to=SCALE", "write with units"),
        ("--from=SCALE", "read with units"),
        ("--to-unit=N", "count the output in units of N"),
        ("--from-unit=N", "the input counts units of N"),
        ("--suffix=TEXT", "add TEXT to each number, and accept it in the input"),
        ("--format=FORMAT", "write with a printf format that has one %f"),
        ("--padding=N", "pad to N columns; on the right if N is negative"),
        ("--round=METHOD", "up, down, from-zero (the default), towards-zero or nearest"),
        ("--field=LIST", "convert these fields (default: 1)"),
        ("-d, --delimiter=BYTE", "what separates fields (default: blanks)"),
        ("--header[=N]", "copy the first N lines (default: 1) as they are"),
        ("--invalid=MODE", "on a bad number: abort (the default), fail, warn or ignore"),
        ("--grouping", "has no effect, as the locale has no separator for thousands"),
        ZERO_TERMINATED,
    ],
);

const BAD_NUMBER_STATUS: Status = 2;

#[derive(Clone, Copy, PartialEq)]
enum OnInvalid {
    Abort,
    Fail,
    Warn,
    Ignore,
}

/// What `--format` and `--padding` ask for.
#[derive(Default)]
struct Format<'a> {
    before: &'a [u8],
    after: &'a [u8],
    padding: Spec,
    zero_padded_width: usize,
    precision: Option<usize>,
}

struct Converter<'a> {
    from: Scale,
    to: Scale,
    from_unit: u64,
    to_unit: u64,
    rounding: Rounding,
    suffix: &'a [u8],
    format: Format<'a>,
    fields: Vec<Range<usize>>,
    delimiter: Option<u8>,
    on_invalid: OnInvalid,
    status: Status,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let mut converter = Converter::from_args(&args)?;
    let Format { padding, zero_padded_width, precision, .. } = converter.format;
    context.budget.reserve(padding.width.saturating_add(zero_padded_width).saturating_add(precision.unwrap_or(0)))?;
    let line_end = argument::line_end(&args);
    let header = args.value("--header").unwrap_or(b"1");
    let header_lines = argument::saturating(header).filter(|&count| count > 0);
    let header_lines = header_lines.ok_or_else(|| invalid_value("header", header))?;
    for operand in &args.operands {
        converter.convert_line(context, operand)?;
        context.stdout.write_byte(line_end)?;
    }
    if args.operands.is_empty() {
        let mut stdin = context.stdin();
        let read_failed = |error: Error| error.about("error reading input");
        for _ in 0..if args.has("--header") { header_lines } else { 0 } {
            let Some(line) = stdin.line(line_end).map_err(read_failed)? else { break };
            context.stdout.write(line)?;
        }
        while let Some(line) = stdin.line(line_end).map_err(read_failed)? {
            let text = line.strip_suffix(&[line_end]).unwrap_or(line);
            converter.convert_line(context, text)?;
            context.stdout.write(&line[text.len()..])?;
        }
    }
    Ok(converter.status)
}

fn invalid_value(what: &str, text: &[u8]) -> Error {
    Error::failed(format_args!("invalid {what} value {}", quote::curly(text)))
}

fn unit_size(text: Option<&[u8]>) -> Result<u64> {
    let Some(text) = text else { return Ok(1) };
    // Here K is 1000 and Ki is 1024, which elsewhere are KB and KiB.
    let spelled = if text.last().is_some_and(u8::is_ascii_digit) { text.to_vec() } else { [text, b"B"].concat() };
    let size = size::parse_with_units(&spelled, b"KMGTPEZY").ok().filter(|&size| size > 0);
    size.ok_or_else(|| argument::invalid("invalid unit size", text))
}

impl<'a> Format<'a> {
    fn from_args(args: &Args<'a>) -> Result<Self> {
        let mut format = Self::default();
        if let Some(text) = args.value("--padding") {
            let width = text.to_str_lossy().parse().ok().filter(|&width| width != 0);
            format.padding.set_width(width.ok_or_else(|| invalid_value("padding", text))?);
        }
        match args.value("--format") {
            Some(_) if args.has("--grouping") => Err(Error::failed("--grouping cannot be combined with --format")),
            Some(text) => format.parse(text),
            None => Ok(format),
        }
    }

    fn parse(mut self, text: &'a [u8]) -> Result<Self> {
        let fault = |fault| Error::failed(format_args!("format {} {fault}", quote::curly(text)));
        let percent = find_directive(text).ok_or_else(|| fault("has no % directive"))?;
        let flags = text[percent + 1..].iter().take_while(|flag| b" '0-".contains(flag)).count();
        let (flags, rest) = text[percent + 1..].split_at(flags);
        let (width, mut rest) = argument::leading_number(rest).unwrap_or((0, rest));
        if flags.contains(&b'0') && !flags.contains(&b'-') {
            self.zero_padded_width = width;
        } else if width > 0 {
            self.padding = Spec { width, left_align: flags.contains(&b'-'), ..Spec::default() };
        }
        if let Some(digits) = rest.strip_prefix(b".") {
            let (precision, after) = argument::leading_number(digits).unwrap_or((0, digits));
            (self.precision, rest) = (Some(precision), after);
        }
        match rest {
            [] => Err(fault("ends in %")),
            [b'f', after @ ..] if find_directive(after).is_some() => Err(fault("has too many % directives")),
            [b'f', after @ ..] => Ok(Self { before: &text[..percent], after, ..self }),
            _ => Err(Error::failed(format_args!(
                "invalid format {}, directive must be %[0]['][-][N][.][N]f",
                quote::curly(text)
            ))),
        }
    }
}

/// The first `%` that is not half of a `%%`.
fn find_directive(text: &[u8]) -> Option<usize> {
    text.replace("%%", "..").find_byte(b'%')
}

impl<'a> Converter<'a> {
    fn from_args(args: &Args<'a>) -> Result<Self> {
        fn choice<T: Copy + PartialEq>(args: &Args, option: &str, default: T, choices: &[(&str, T)]) -> Result<T> {
            args.value(option).map_or(Ok(default), |given| choose(option, given, choices))
        }
        let modes = [
            ("abort", OnInvalid::Abort),
            ("fail", OnInvalid::Fail),
            ("warn", OnInvalid::Warn),
            ("ignore", OnInvalid::Ignore),
        ];
        let fields = args.value("--field").unwrap_or(b"1");
        Ok(Self {
            from: choice(args, "--from", Scale::None, &Scale::TO_READ)?,
            to: choice(args, "--to", Scale::None, &Scale::TO_WRITE)?,
            from_unit: unit_size(args.value("--from-unit"))?,
            to_unit: unit_size(args.value("--to-unit"))?,
            rounding: choice(args, "--round", Rounding::FromZero, &Rounding::NAMES)?,
            suffix: args.value("--suffix").unwrap_or_default(),
            format: Format::from_args(args)?,
            fields: ranges::parse(if fields == b"-" { b"1-" } else { fields }, Counted::Fields)?,
            delimiter: match args.value("-d") {
                Some([_, _, ..]) => return Err(Error::failed("the delimiter must be a single character")),
                text => text.map(|text| text.first().copied().unwrap_or(0)),
            },
            on_invalid: choice(args, "--invalid", OnInvalid::Abort, &modes)?,
            status: 0,
        })
    }

    fn convert_line(&mut self, context: &mut Context, mut rest: &[u8]) -> Result<()> {
        for index in 0.. {
            let length = match self.delimiter {
                Some(delimiter) => field_length(rest, delimiter),
                None => rest.len() - skip_field(rest).len(),
            };
            let field = &rest[..length];
            match self.fields.iter().any(|range| range.contains(&index)).then(|| self.convert(field, index)) {
                Some(Ok(converted)) => context.stdout.write(&converted)?,
                Some(Err(fault)) => self.report(context, fault).and_then(|()| context.stdout.write(field))?,
                None => context.stdout.write(field)?,
            }
            let Some(more) = rest.get(length + 1..) else { break };
            context.stdout.write_byte(self.delimiter.unwrap_or(b' '))?;
            rest = more;
        }
        Ok(())
    }

    fn report(&mut self, context: &mut Context, fault: String) -> Result<()> {
        if self.on_invalid != OnInvalid::Ignore {
            context.warn(fault);
        }
        match self.on_invalid {
            OnInvalid::Abort => return Err(Error::Exit(BAD_NUMBER_STATUS)),
            OnInvalid::Fail => self.status = BAD_NUMBER_STATUS,
            OnInvalid::Warn | OnInvalid::Ignore => {}
        }
        Ok(())
    }

    fn convert(&self, field: &[u8], index: usize) -> std::result::Result<Vec<u8>, String> {
        let field = field.strip_suffix(self.suffix).filter(|number| !number.is_empty()).unwrap_or(field);
        let number = skip_blanks(field);
        let quantity = Quantity::parse(number, self.from)?.in_units(self.from_unit, self.to_unit)?;
        let (digits, unit) = quantity.written(self.to, self.rounding, self.format.precision)?;
        let mut text = Vec::new();
        let zero_padded = Spec { zero_pad: true, width: self.format.zero_padded_width, ..Spec::default() };
        let is_zero = digits.bytes().all(|digit| matches!(digit, b'0' | b'.'));
        zero_padded.write_digits(&mut text, quantity.is_negative() && !is_zero, digits.as_bytes());
        text.extend(unit.bytes().chain(self.suffix.iter().copied()));
        let mut padding = self.format.padding;
        // In a table that blanks line up, a field keeps its width.
        if padding.width == 0 && self.delimiter.is_none() && (index > 0 || number.len() < field.len()) {
            padding.width = field.len();
        }
        let mut converted = self.format.before.replace("%%", "%");
        padding.write_bytes(&mut converted, &text);
        converted.extend_from_slice(self.format.after);
        Ok(converted)
    }
}
