//! Between CSV and other formats.

use std::fmt;

use bstr::ByteSlice;
use indexmap::IndexSet;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use tenantbox_command::{Error, Reader, Result, Writer};

use super::Subcommand;
use super::expression::Number;
use super::job::Job;
use crate::csv::Record;
use crate::json;

/// How many rows decide whether a column holds numbers.
const SAMPLE_ROWS: usize = 512;

pub const FMT: Subcommand = Subcommand {
    usage: usage!(
        "fmt [FILE]",
        "Write the table in another dialect.",
        ("-t, --out-delimiter=CHARACTER", "separate fields with CHARACTER"),
        ("--tabs", "separate fields with tabs"),
        ("--quote-always", "quote every field"),
    ),
    operands: 1,
    run: |job| {
        job.output_delimiter =
            job.delimiter("-t")?.or(job.args.has("--tabs").then_some(b'\t')).unwrap_or(job.output_delimiter);
        job.quotes_always = job.args.has("--quote-always");
        let mut input = job.input_with_same_headers(0)?;
        while input.advance()? {
            job.write(input.row.fields())?;
        }
        Ok(())
    },
};

pub const TO: Subcommand = Subcommand {
    usage: usage!(
        "to json|jsonl|ndjson|md|txt [FILE]",
        "Convert a table.",
        ("--nulls", "JSON: an empty cell is null"),
        ("--omit", "JSON: an empty cell is left out"),
        ("-s, --select=COLUMN", "txt: the column to write"),
    ),
    operands: 2,
    run: |job| match job.operand(0, "format")? {
        b"json" => to_json(job, true),
        b"jsonl" | b"ndjson" => to_json(job, false),
        b"md" => to_markdown(job),
        b"txt" => to_text(job),
        other => Err(unknown_format(other)),
    },
};

pub const FROM: Subcommand = Subcommand {
    usage: usage!(
        "from [FILE]",
        "Make a table of JSON objects.",
        ("-f, --format=FORMAT", "json, jsonl or ndjson (default: the file's extension)"),
    ),
    operands: 1,
    run: from_json,
};

fn unknown_format(name: &[u8]) -> Error {
    Error::usage(format_args!("this sandbox has no format '{}'", name.as_bstr()))
}

fn to_json(job: &mut Job, is_array: bool) -> Result<()> {
    let mut input = job.input(1)?;
    let sample = input.take_rows(SAMPLE_ROWS, job.budget)?;
    let is_numeric =
        |index| sample.iter().map(|row| row.field(index)).all(|cell| cell.is_empty() || json_number(cell).is_some());
    let mut objects = ObjectWriter {
        names: input.headers.clone(),
        is_numeric: (0..input.headers.len()).map(is_numeric).collect(),
        empty: if job.args.has("--omit") { None } else { Some(if job.args.has("--nulls") { "null" } else { "\"\"" }) },
        is_array,
        has_written: false,
    };
    let out = &mut job.context.stdout;
    sample.iter().try_for_each(|row| objects.write(out, row))?;
    while input.advance()? {
        objects.write(out, &input.row)?;
    }
    if is_array { out.write(if objects.has_written { b"\n]\n" } else { b"[]\n" }) } else { Ok(()) }
}

/// Codes such as 007, and identifiers too long for an integer, stay text.
fn json_number(cell: &[u8]) -> Option<String> {
    match Number::parse(cell)? {
        _ if matches!(cell, [b'0', b'0'..=b'9', ..] | [b'+', ..]) => None,
        Number::Integer(value) => Some(value.to_string()),
        Number::Float(value) => cell.find_byteset(".eE").map(|_| format!("{value:?}")),
    }
}

struct ObjectWriter {
    names: Record,
    is_numeric: Vec<bool>,
    /// What an empty cell becomes.
    empty: Option<&'static str>,
    /// Then it is indented too.
    is_array: bool,
    has_written: bool,
}

impl ObjectWriter {
    fn write(&mut self, out: &mut Writer, row: &Record) -> Result<()> {
        let [open, indent, colon, close] = match (self.is_array, std::mem::replace(&mut self.has_written, true)) {
            (false, _) => ["{", "", ":", "}\n"],
            (true, has_written) => [if has_written { ",\n  {" } else { "[\n  {" }, "\n    ", ": ", "\n  }"],
        };
        out.write(open.as_bytes())?;
        let cells = row.fields().enumerate().filter(|(_, cell)| !cell.is_empty() || self.empty.is_some());
        for (position, (index, cell)) in cells.enumerate() {
            write!(out, "{}{indent}", if position > 0 { "," } else { "" })?;
            json::write_string(out, self.names.field(index))?;
            out.write(colon.as_bytes())?;
            let number = if self.is_numeric[index] { json_number(cell) } else { None };
            match number.as_deref().or(self.empty.filter(|_| cell.is_empty())) {
                Some(literal) => out.write(literal.as_bytes())?,
                None => json::write_string(out, cell)?,
            }
        }
        out.write(close.as_bytes())
    }
}

fn to_markdown(job: &mut Job) -> Result<()> {
    let mut input = job.input(1)?;
    let escape =
        |row: &Record| row.fields().map(|cell| cell.replace("|", "\\|").replace("\n", "<br>")).collect::<Record>();
    let mut rows = vec![escape(&input.headers)];
    while input.advance()? {
        rows.push(escape(&input.row));
    }
    let width = |index| rows.iter().map(|row| row.field(index).chars().count()).fold(3, usize::max);
    let widths: Vec<_> = (0..input.headers.len()).map(width).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let out = &mut job.context.stdout;
    for row in &rows {
        for (cell, width) in row.fields().zip(&widths) {
            out.write(b"| ")?;
            out.write(cell)?;
            out.write_repeated(b' ', width - cell.chars().count() + 1)?;
        }
        out.write(b"|\n")?;
    }
    Ok(())
}

fn to_text(job: &mut Job) -> Result<()> {
    let mut input = job.input(1)?;
    let [column] = job.selection("-s", &input)?.0[..] else {
        return Err(Error::failed("select exactly one column with -s"));
    };
    while input.advance()? {
        job.context.stdout.write_line(input.row.field(column))?;
    }
    Ok(())
}

/// An object's members in their order, with their values as cells.
struct Members(Vec<(String, String)>);

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> std::result::Result<Self, A::Error> {
        while let Some((name, value)) = object.next_entry()? {
            let cell = match value {
                serde_json::Value::Null => String::new(),
                serde_json::Value::String(text) => text,
                other => other.to_string(),
            };
            self.0.push((name, cell));
        }
        Ok(self)
    }
}

fn from_json(job: &mut Job) -> Result<()> {
    let format = job.args.value("-f").or(job.path(0).rsplit_once_str(".").map(|(_, extension)| extension));
    let objects = match format.ok_or_else(|| Error::usage("name the format with -f"))? {
        b"json" | b"jsonl" | b"ndjson" => read_objects(job.open(0)?)?,
        other => return Err(unknown_format(other)),
    };
    let names: IndexSet<&str, foldhash::fast::RandomState> =
        objects.iter().flat_map(|object| &object.0).map(|(name, _)| &**name).collect();
    if !names.is_empty() {
        job.write(&names)?;
    }
    for object in &objects {
        let mut cells = vec![""; names.len()];
        for (index, cell) in object.0.iter().filter_map(|(name, cell)| Some((names.get_index_of(&**name)?, cell))) {
            cells[index] = cell;
        }
        job.write(cells)?;
    }
    Ok(())
}

/// One array of objects, or one object after another. The reader polls the budget at each byte.
fn read_objects(mut input: Reader) -> Result<Vec<Members>> {
    while input.peek()?.first().is_some_and(u8::is_ascii_whitespace) {
        input.advance(1);
    }
    let objects = match input.peek()? {
        [b'[', ..] => serde_json::from_reader(input),
        _ => serde_json::Deserializer::from_reader(input).into_iter().collect(),
    };
    objects.map_err(|error| if error.is_io() { std::io::Error::from(error).into() } else { Error::failed(error) })
}
