mod json;
mod table;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, OpenOptions, Reader, Result, Status, Usage, Writer};

use self::table::Table;
use crate::shared::input::{is_space, next_line};
use crate::shared::lines::Lines;
use crate::shared::{argument, width};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Arrange lines in columns, or with -t their fields in a table.\n\
     COLUMNS are names or numbers with commas between; 0 means all, and - those with no name.",
    &[
        ("-t, --table", "make a table"),
        ("-s, --separator=CHARACTERS", "each of these ends a field (default: runs of blanks)"),
        ("-o, --output-separator=TEXT", "what stands between columns (default: two spaces)"),
        ("-N, --table-columns=NAMES", "name the columns, and print the names first"),
        ("-d, --table-noheadings", "do not print the names"),
        ("-R, --table-right=COLUMNS", "align these to the right"),
        ("-H, --table-hide=COLUMNS", "leave these out"),
        ("-O, --table-order=COLUMNS", "put these first"),
        ("-T, --table-truncate=COLUMNS", "cut these short if the table is too wide"),
        ("-W, --table-wrap=COLUMNS", "wrap these if the table is too wide"),
        ("-l, --table-columns-limit=N", "leave the rest of a line in column N"),
        ("-J, --json", "print the table as JSON"),
        ("-n, --table-name=NAME", "the key of the table in JSON"),
        ("-L, --keep-empty-lines, --table-empty-lines", "do not drop empty lines"),
        ("-c, --output-width=WIDTH", "the width to fill (default: $COLUMNS, or 80)"),
        ("-x, --fillrows", "fill rows before columns"),
        ("-e, --table-header-repeat", "has no effect, as there is no terminal"),
    ],
);

const TAB_WIDTH: usize = 8;

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let is_table = args.has("-t") || args.has("-J");
    check_options(&args, is_table)?;
    let default_width = context.env.get("COLUMNS").and_then(argument::saturating).filter(|&width| width > 0);
    let width = number(&args, "-c", "columns")?.or(default_width).unwrap_or(80);
    let mut lines = Lines::default();
    if args.operands.is_empty() {
        read(context, context.stdin(), args.has("-L"), &mut lines)?;
    }
    for operand in &args.operands {
        match context.open_reader(operand, OpenOptions::READ) {
            Ok(reader) => read(context, reader, args.has("-L"), &mut lines)?,
            Err(errno) => context.fail(format_args!("{}: {errno}", operand.as_bstr())),
        }
    }
    match (lines.len(), is_table) {
        (0, _) => {}
        (_, true) if args.has("-J") => {
            json::write(&Table::new(&lines, &args, context.budget)?, &args, &mut context.stdout)?
        }
        (_, true) => Table::new(&lines, &args, context.budget)?.write(context, &args, width)?,
        (_, false) => write_list(&lines, width, args.has("-x"), &mut context.stdout)?,
    }
    Ok(0)
}

fn check_options(args: &Args, is_table: bool) -> Result<()> {
    Err(Error::failed(if is_table && args.has("-x") {
        "mutually exclusive arguments: --table --fillrows"
    } else if !is_table && args.last_of(&["-N", "-R", "-H", "-O", "-T", "-W", "-n"]).is_some() {
        "option --table required for all --table-*"
    } else if args.has("-J") && !args.has("-N") {
        "option --table-columns required for --json"
    } else if number(args, "-l", "columns limit")? == Some(0) {
        "columns limit must be greater than zero"
    } else {
        return Ok(());
    }))
}

fn number(args: &Args, option: &str, what: &str) -> Result<Option<usize>> {
    let invalid = |text: &[u8]| Error::failed(format_args!("invalid {what} argument: '{}'", text.as_bstr()));
    args.value(option).map(|text| argument::saturating(text).ok_or_else(|| invalid(text))).transpose()
}

/// Bytes that are not UTF-8 become `\xNN`.
fn read(context: &Context, mut reader: Reader, keeps_empty: bool, lines: &mut Lines) -> Result<()> {
    while let Some(line) = next_line(&mut reader, b'\n').map_err(|error| error.about("read failed"))? {
        if line.iter().all(|&byte| is_space(byte)) {
            if keeps_empty {
                lines.push(b"", context.budget)?;
            }
        } else if line.is_utf8() {
            lines.push(line, context.budget)?;
        } else {
            context.budget.reserve(line.len().saturating_mul(8))?;
            let escape = |piece: std::str::Utf8Chunk| format!("{}{}", piece.valid(), piece.invalid().escape_ascii());
            lines.push(<[u8]>::utf8_chunks(line).map(escape).collect::<String>().as_bytes(), context.budget)?;
        }
    }
    Ok(())
}

fn write_list(items: &Lines, total_width: usize, fills_rows: bool, out: &mut Writer) -> Result<()> {
    let tabs_per_column = items.iter().map(width::of_text).max().unwrap_or(0) / TAB_WIDTH + 1;
    let columns = (total_width / (tabs_per_column * TAB_WIDTH)).clamp(1, items.len());
    let rows = items.len().div_ceil(columns);
    for row in 0..rows {
        let indexes =
            if fills_rows { (row * columns..items.len()).step_by(1) } else { (row..items.len()).step_by(rows) };
        let mut owed_tabs = 0;
        for item in indexes.take(columns).map(|index| items.get(index)) {
            out.write_repeated(b'\t', owed_tabs)?;
            out.write(item)?;
            owed_tabs = tabs_per_column - width::of_text(item) / TAB_WIDTH;
        }
        out.write_byte(b'\n')?;
    }
    Ok(())
}
