//! `date`.

use tenantbox_command::{Args, Context, Errno, Error, Result, Status, Usage, choose, quote};
use tenantbox_format::time::{self, WideTime, ZonedDateTime};

static USAGE: Usage = Usage::new(
    "[OPTION]... [+FORMAT]",
    "Print a time in the zone that TZ names. FORMAT is that of strftime, with GNU's flags and %N.",
    &[
        ("-d, --date=TEXT", "the time that TEXT describes, such as '2024-01-31 +1 day' or @0"),
        ("-f, --file=FILE", "like -d, for each line of FILE"),
        ("-r, --reference=FILE", "the time when FILE was last changed"),
        ("-u, --utc, --universal", "use UTC"),
        ("-I[UNIT], --iso-8601[=UNIT]", "ISO 8601, to the date, hours, minutes, seconds or ns"),
        ("-R, --rfc-email, --rfc-2822, --rfc-822", "as in an email header"),
        ("--rfc-3339=UNIT", "RFC 3339, to the date, seconds or ns"),
        ("-s, --set=TEXT", "set the clock, which is not permitted"),
    ],
);

const ISO_8601: &[(&str, &str)] = &[
    ("hours", "%Y-%m-%dT%H%:z"),
    ("minutes", "%Y-%m-%dT%H:%M%:z"),
    ("date", "%Y-%m-%d"),
    ("seconds", "%Y-%m-%dT%H:%M:%S%:z"),
    ("ns", "%Y-%m-%dT%H:%M:%S,%N%:z"),
];
const RFC_3339: &[(&str, &str)] =
    &[("date", "%Y-%m-%d"), ("seconds", "%Y-%m-%d %H:%M:%S%:z"), ("ns", "%Y-%m-%d %H:%M:%S.%N%:z")];

pub fn date(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let sources = ["-d", "-f", "-r"].iter().filter(|source| args.has(source)).count();
    if sources > 1 {
        return Err(Error::usage("the options to specify dates for printing are mutually exclusive"));
    }
    args.limit_operands(1)?;
    let format = choose_format(&args)?;
    let zone = time::zone(if args.has("-u") { None } else { context.env.get("TZ") });
    let now = time::now(&zone);
    let time = if let Some(stamp) = args.operands.first().filter(|operand| !operand.starts_with(b"+")) {
        if sources > 0 || args.has("-s") {
            return Err(Error::usage(format_args!(
                "the argument {} lacks a leading '+';\nwhen using an option to specify date(s), any non-option\n\
                 argument must be a format string beginning with '+'",
                quote::curly(stamp)
            )));
        }
        refuse_to_set(context, time::parse_stamp(stamp, &now).ok_or_else(|| invalid_date(stamp))?)
    } else if let Some(text) = args.value("-s") {
        refuse_to_set(context, time::parse(text, &now).ok_or_else(|| invalid_date(text))?)
    } else if let Some(text) = args.value("-d") {
        time::parse_wide(text, &now).ok_or_else(|| invalid_date(text))?
    } else if let Some(path) = args.value("-r") {
        let metadata = context.process.stat(path).map_err(|errno| Error::from(errno).about(quote::if_needed(path)))?;
        time::at_nanoseconds(metadata.modified.0, &zone).into()
    } else if let Some(path) = args.value("-f") {
        return print_each_line(context, path, format, &now);
    } else {
        now.into()
    };
    context.stdout.write_line(&time.strftime(format))?;
    Ok(0)
}

fn choose_format<'a>(args: &Args<'a>) -> Result<&'a [u8]> {
    let mut formats = Vec::new();
    for (name, unit) in args.options() {
        match name {
            "-I" => formats.push(choose("--iso-8601", unit.unwrap_or(b"date"), ISO_8601)?.as_bytes()),
            "--rfc-3339" => formats.push(choose(name, unit.unwrap_or_default(), RFC_3339)?.as_bytes()),
            "-R" => formats.push(b"%a, %d %b %Y %H:%M:%S %z"),
            _ => {}
        }
    }
    formats.extend(args.operands.first().and_then(|operand| operand.strip_prefix(b"+")));
    match formats[..] {
        [] => Ok(b"%a %b %e %H:%M:%S %Z %Y"),
        [format] => Ok(format),
        _ => Err(Error::failed("multiple output formats specified")),
    }
}

fn print_each_line(context: &mut Context, path: &[u8], format: &[u8], now: &ZonedDateTime) -> Result<Status> {
    context.for_each_input(&[path], |context, _, reader| {
        while let Some(line) = reader.line(b'\n')? {
            match time::parse_wide(line, now) {
                Some(time) => context.stdout.write_line(&time.strftime(format))?,
                None => context.fail(invalid_date(line.strip_suffix(b"\n").unwrap_or(line))),
            }
        }
        Ok(())
    })?;
    Ok(0)
}

/// GNU goes on to print the time that it failed to set.
fn refuse_to_set(context: &mut Context, time: ZonedDateTime) -> WideTime {
    context.fail(format_args!("cannot set date: {}", Errno::NotPermitted));
    time.into()
}

fn invalid_date(text: &[u8]) -> Error {
    Error::failed(format_args!("invalid date {}", quote::curly(text)))
}
