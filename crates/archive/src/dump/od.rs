//! `od`.

mod types;

use bstr::ByteSlice;
use tenantbox_command::{Args, Budget, Context, Error, Result, Status, Usage, Writer, choose};
use tenantbox_format::size::SizeError;

use self::types::Type;
use super::blocks::Input;
use super::{is_printable, parse_count, printable_or_dot};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the bytes of the FILEs as numbers or characters.",
    &[
        ("-t, --format=TYPE", "a, c, or one of d, o, u, x, f with a size in bytes; then z to add the text"),
        ("-A, --address-radix=RADIX", "write offsets in d, o or x, or n for none"),
        ("-j, --skip-bytes=N", "start after N bytes"),
        ("-N, --read-bytes=N", "stop after N bytes"),
        ("-w[N], --width[=N]", "N bytes to a line, instead of 16"),
        ("-v, --output-duplicates", "do not shorten repeated lines to *"),
        ("-S N", "print the strings of at least N characters that end with NUL"),
        ("--strings[=N]", "like -S, with 3 if N is absent"),
        ("--endian=ORDER", "big or little (the default)"),
        ("-a", "-t a: names of characters"),
        ("-b", "-t o1"),
        ("-c", "-t c: characters and escapes"),
        ("-d", "-t u2"),
        ("-f", "-t f4"),
        ("-i", "-t d4"),
        ("-l", "-t d8"),
        ("-o", "-t o2 (the default)"),
        ("-s", "-t d2"),
        ("-x, -h", "-t x2"),
    ],
);

#[derive(Clone, Copy)]
enum Radix {
    Decimal,
    Octal,
    Hexadecimal,
    None,
}

impl Radix {
    fn parse(text: &[u8]) -> Result<Self> {
        match text.first() {
            Some(b'd') => Ok(Self::Decimal),
            Some(b'o') => Ok(Self::Octal),
            Some(b'x') => Ok(Self::Hexadecimal),
            Some(b'n') => Ok(Self::None),
            _ => Err(Error::failed(format_args!(
                "invalid output address radix '{}'; it must be one character from [doxn]",
                text.get(..1).unwrap_or_default().as_bstr()
            ))),
        }
    }

    fn width(self) -> usize {
        match self {
            Self::Decimal | Self::Octal => 7,
            Self::Hexadecimal => 6,
            Self::None => 0,
        }
    }

    /// Writes nothing, not even `end`, if offsets are not shown.
    fn write(self, output: &mut Writer, offset: u64, end: &str) -> Result<()> {
        match self {
            Self::Decimal => write!(output, "{offset:07}{end}"),
            Self::Octal => write!(output, "{offset:07o}{end}"),
            Self::Hexadecimal => write!(output, "{offset:06x}{end}"),
            Self::None => Ok(()),
        }
    }
}

pub fn od(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let types = parse_types(&args, context.budget)?;
    let radix = Radix::parse(args.value("-A").unwrap_or(b"o"))?;
    let order = args.value("--endian").unwrap_or(b"little");
    let is_big_endian = choose("--endian", order, &[("little", false), ("big", true)])?;
    let skipped = count(&args, "-j")?.unwrap_or(0);
    let mut input = Input::new(&args.operands, count(&args, "-N")?);
    input.reader(context)?;
    if !input.has_opened_any {
        return Ok(1);
    }
    input.skip_to(context, skipped)?;
    if input.offset < skipped {
        return Err(Error::failed("cannot skip past end of combined input"));
    }
    if let Some(option) = args.last_of(&["-S", "--strings"]) {
        return print_strings(context, &mut input, radix, count(&args, option)?.unwrap_or(3));
    }
    let size = block_size(context, &args, &types)?;
    let line_width = types.iter().map(|kind| (kind.width() + 1) * (size / kind.size)).max().unwrap_or(0);
    input.for_each_block(context, size, !args.has("-v"), |context, offset, block, length| {
        radix.write(&mut context.stdout, offset, "")?;
        for (index, kind) in types.iter().enumerate() {
            context.stdout.write_repeated(b' ', if index == 0 { 0 } else { radix.width() })?;
            print_line(&mut context.stdout, kind, block, length, line_width, is_big_endian)?;
        }
        Ok(())
    })?;
    radix.write(&mut context.stdout, input.offset, "\n")?;
    Ok(0)
}

fn parse_types(args: &Args, budget: &Budget) -> Result<Vec<Type>> {
    let mut types = Vec::new();
    for (name, value) in args.options() {
        let text: &[u8] = match name {
            "-t" => value.unwrap_or_default(),
            "-a" => b"a",
            "-b" => b"o1",
            "-c" => b"c",
            "-d" => b"u2",
            "-f" => b"f4",
            "-i" => b"d4",
            "-l" => b"d8",
            "-o" => b"o2",
            "-s" => b"d2",
            "-x" => b"x2",
            _ => continue,
        };
        budget.grow(&mut types, text.len())?;
        types.extend(Type::parse_list(text)?);
    }
    if types.is_empty() { Type::parse_list(b"o2") } else { Ok(types) }
}

fn count(args: &Args, option: &str) -> Result<Option<u64>> {
    let parse = |text: &[u8]| {
        let shown = text.as_bstr();
        parse_count(text).map_err(|error| match error {
            SizeError::Overflow => Error::failed(format_args!("{option} argument '{shown}' too large")),
            SizeError::InvalidSuffix => Error::failed(format_args!("invalid suffix in {option} argument '{shown}'")),
            SizeError::Invalid => Error::failed(format_args!("invalid {option} argument '{shown}'")),
        })
    };
    args.value(option).map(parse).transpose()
}

fn block_size(context: &mut Context, args: &Args, types: &[Type]) -> Result<usize> {
    let widest = types.iter().map(|kind| kind.size).max().unwrap_or(1);
    let size = count(args, "-w")?.unwrap_or(if args.has("-w") { 32 } else { 16 }) as usize;
    if size > 0 && size.is_multiple_of(widest) {
        context.budget.reserve(size)?;
        return Ok(size);
    }
    context.warn(format_args!("warning: invalid width {size}; using {widest} instead"));
    Ok(widest)
}

/// The fields of every type are spread over the same `line_width`, so that they line up.
fn print_line(
    output: &mut Writer,
    kind: &Type,
    block: &[u8],
    length: usize,
    line_width: usize,
    is_big_endian: bool,
) -> Result<()> {
    let fields = block.len() / kind.size;
    // The columns that the last `count` fields take.
    let span = |count: usize| match line_width % fields {
        0 => line_width / fields * count,
        _ => (line_width as u128 * count as u128 / fields as u128) as usize,
    };
    let shown = length.div_ceil(kind.size);
    let mut text = Vec::new();
    for (index, field) in block.chunks(kind.size).take(shown).enumerate() {
        text.clear();
        kind.write(&mut text, field, is_big_endian);
        output.write_repeated(b' ', (span(fields - index) - span(fields - index - 1)).saturating_sub(text.len()))?;
        output.write(&text)?;
    }
    if kind.adds_text {
        output.write_repeated(b' ', span(fields - shown) + 2)?;
        output.write_byte(b'>')?;
        block[..length].iter().try_for_each(|&byte| output.write_byte(printable_or_dot(byte)))?;
        output.write_byte(b'<')?;
    }
    output.write_byte(b'\n')
}

fn print_strings(context: &mut Context, input: &mut Input, radix: Radix, least: u64) -> Result<Status> {
    let mut string = Vec::new();
    let mut byte = [0];
    while input.fill(context, &mut byte)? == 1 {
        if is_printable(byte[0]) {
            context.budget.grow(&mut string, 1)?;
            string.push(byte[0]);
            continue;
        }
        if byte[0] == 0 && string.len() as u64 >= least {
            radix.write(&mut context.stdout, input.offset - string.len() as u64 - 1, " ")?;
            context.stdout.write_line(&string)?;
        }
        string.clear();
    }
    Ok(0)
}
