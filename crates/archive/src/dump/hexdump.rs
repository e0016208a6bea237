//! `hexdump` and `hd`, as in util-linux. Each display option is only a name for formats such as `-e` takes.

mod format;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Errno, Error, Result, Status, Usage};

use self::format::Formats;
use super::blocks::Input;
use super::parse_count;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the bytes of the FILEs in hexadecimal, or as the formats say.",
    &[
        ("-C, --canonical", "bytes in hexadecimal, and then as text"),
        ("-b, --one-byte-octal", "bytes in octal"),
        ("-c, --one-byte-char", "bytes as characters"),
        ("-d, --two-bytes-decimal", "pairs of bytes in decimal"),
        ("-o, --two-bytes-octal", "pairs of bytes in octal"),
        ("-x, --two-bytes-hex", "pairs of bytes in hexadecimal"),
        ("-e, --format=FORMAT", "units of the form COUNT/BYTES \"printf format\""),
        ("-f, --format-file=FILE", "a format on each line of FILE"),
        ("-n, --length=N", "stop after N bytes"),
        ("-s, --skip=N", "start after N bytes"),
        ("-v, --no-squeezing", "do not shorten repeated lines to *"),
    ],
);

const CANONICAL: [&str; 3] =
    [r#""%08_Ax\n""#, r#""%08_ax  " 8/1 "%02x " "  " 8/1 "%02x ""#, r#""  |" 16/1 "%_p" "|\n""#];

pub fn hexdump(context: &mut Context) -> Result<Status> {
    run(context, Vec::new())
}

pub fn hd(context: &mut Context) -> Result<Status> {
    run(context, CANONICAL.map(Vec::from).into())
}

fn run(context: &mut Context, mut sources: Vec<Vec<u8>>) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    add_sources(context, &args, &mut sources)?;
    let formats = Formats::parse(&sources, context.budget)?;
    let count = |option, what| {
        let invalid = |text: &[u8]| format!("failed to parse {what}: '{}': {}", text.as_bstr(), Errno::Invalid);
        args.value(option).map(|text| parse_count(text).map_err(|_| Error::failed(invalid(text)))).transpose()
    };
    let mut input = Input::new(&args.operands, count("-n", "length")?);
    input.skip_to(context, count("-s", "offset")?.unwrap_or(0))?;
    input.for_each_block(context, formats.block_size, !args.has("-v"), |context, offset, block, length| {
        formats.print_block(context, offset, block, length)
    })?;
    if input.offset > 0 {
        formats.print_end(context, input.offset)?;
    } else if !input.has_opened_any && input.limit > 0 && formats.block_size > 0 {
        return Err(Error::failed("all input file arguments failed"));
    }
    Ok(0)
}

fn add_sources(context: &Context, args: &Args, sources: &mut Vec<Vec<u8>>) -> Result<()> {
    let with_offsets = |unit: &str| [r#""%07_Ax\n""#.into(), format!(r#""%07_ax " {unit} "\n""#).into_bytes()];
    for (name, value) in args.options() {
        let value = value.unwrap_or_default();
        match name {
            "-C" => sources.extend(CANONICAL.map(Vec::from)),
            "-b" => sources.extend(with_offsets(r#"16/1 "%03o ""#)),
            "-c" => sources.extend(with_offsets(r#"16/1 "%3_c ""#)),
            "-d" => sources.extend(with_offsets(r#"8/2 "  %05u ""#)),
            "-o" => sources.extend(with_offsets(r#"8/2 " %06o ""#)),
            "-x" => sources.extend(with_offsets(r#"8/2 "   %04x ""#)),
            "-e" => sources.push(value.to_vec()),
            "-f" => {
                let file = context
                    .read_input(value)
                    .map_err(|error| error.about(format_args!("can't read {}", value.as_bstr())))?;
                for line in file.lines().map(<[u8]>::trim_ascii).filter(|line| !matches!(line, [] | [b'#', ..])) {
                    context.budget.poll()?;
                    sources.push(line.to_vec());
                }
            }
            _ => {}
        }
    }
    if sources.is_empty() {
        sources.extend(with_offsets(r#"8/2 "%04x ""#));
    }
    Ok(())
}
