//! Choosing, naming and computing columns.

use bstr::ByteSlice;
use tenantbox_command::{Error, Reader, Result, Stream};

use super::Subcommand;
use super::expression::{self, Clause, Scope, Value};
use super::job::{Input, Job};
use super::selection::Selection;
use crate::csv::{CsvReader, Dialect, Record};

pub const HEADERS: Subcommand = Subcommand {
    usage: usage!("headers [FILE]", "List the columns.", ("-j, --just-names", "without their indices")),
    operands: 1,
    run: |job| {
        let input = job.input(0)?;
        let width = input.headers.len().saturating_sub(1).to_string().len();
        for (index, name) in input.row.fields().enumerate() {
            if !job.args.has("-j") {
                write!(job.context.stdout, "{index:<width$} ")?;
            }
            job.context.stdout.write_line(name)?;
        }
        Ok(())
    },
};

pub const SELECT: Subcommand = Subcommand {
    usage: usage!(
        "select COLUMNS [FILE]",
        "Keep some columns: name, 0, -1, first:last, name[1], prefix*, *suffix, !excluded.",
        ("-e, --evaluate", "compute them instead: 'name, price * count as total'"),
    ),
    operands: 2,
    run: |job| if job.args.has("-e") { compute(job, false) } else { project(job, false) },
};

pub const DROP: Subcommand = Subcommand {
    usage: usage!("drop COLUMNS [FILE]", "Drop some columns."),
    operands: 2,
    run: |job| project(job, true),
};

pub const MAP: Subcommand = Subcommand {
    usage: usage!(
        "map EXPRESSIONS [FILE]",
        "Add computed columns: 'price * count as total, upper(name) as label'.",
        ("-O, --overwrite", "replace a column that has the same name"),
    ),
    operands: 2,
    run: |job| compute(job, true),
};

pub const TRANSFORM: Subcommand = Subcommand {
    usage: usage!(
        "transform COLUMNS EXPRESSION [FILE]",
        "Replace each cell of some columns, which the expression calls _.",
        ("-r, --rename=NAMES", "rename them too"),
    ),
    operands: 3,
    run: transform,
};

pub const RENAME: Subcommand = Subcommand {
    usage: usage!(
        "rename NAMES [FILE]",
        "Rename columns, or with -n add headers.",
        ("-s, --select=COLUMNS", "which columns (default all)"),
        ("-p, --prefix=TEXT", "put TEXT before their names, and take no NAMES"),
    ),
    operands: 2,
    run: rename,
};

pub const EXPLODE: Subcommand = Subcommand {
    usage: usage!(
        "explode COLUMN [FILE]",
        "Make a row of each of a cell's values.",
        ("--sep=TEXT", "what separates them (default |)"),
        ("-r, --rename=NAME", "rename the column too"),
    ),
    operands: 2,
    run: explode,
};

/// The input is the last of `operands`, and the first selects from it.
fn input_and_selection(job: &Job, operands: usize) -> Result<(Input, Selection)> {
    let (columns, input) = (job.operand(0, "columns")?, job.input(operands - 1)?);
    let selection = Selection::parse(columns, &input.headers, job.budget)?;
    Ok((input, selection))
}

fn project(job: &mut Job, is_inverted: bool) -> Result<()> {
    let (mut input, selection) = input_and_selection(job, 2)?;
    let selection = if is_inverted { selection.complement(&input.headers) } else { selection };
    job.write_headers(&input, selection.of(&input.headers))?;
    while input.advance()? {
        job.write(selection.of(&input.row))?;
    }
    Ok(())
}

fn compute(job: &mut Job, keeps_columns: bool) -> Result<()> {
    let (text, mut input) = (job.operand(0, "expression")?, job.input(1)?);
    let clauses = expression::parse_clauses(text, &input.headers, job.budget)?;
    // Indices into the row with the computed cells after it.
    let width = input.headers.len();
    let mut layout = Selection(if keeps_columns { (0..width).collect() } else { Vec::new() });
    for (index, clause) in (width..).zip(&clauses) {
        match input.headers.fields().position(|name| name == clause.name) {
            Some(same) if keeps_columns && job.args.has("-O") => layout.0[same] = index,
            _ => layout.0.push(index),
        }
    }
    let names = input.headers.fields().chain(clauses.iter().map(|clause| &clause.name[..])).collect();
    job.write_headers(&input, layout.of(&names))?;
    while input.advance()? {
        for Clause { expression, .. } in &clauses {
            let value = Scope::new(&input, job.budget).run(expression)?;
            input.row.push(&value.text());
        }
        job.write(layout.of(&input.row))?;
    }
    Ok(())
}

fn transform(job: &mut Job) -> Result<()> {
    let text = job.operand(1, "expression")?;
    let (mut input, selection) = input_and_selection(job, 3)?;
    let expression = expression::parse_transformation(text, &input.headers, job.budget)?;
    job.write_headers(&input, renamed(job, &input, &selection, job.args.value("-r"))?.fields())?;
    while input.advance()? {
        let mut cells = Record::default();
        for cell in selection.of(&input.row) {
            let scope = Scope { subject: Value::from(cell), ..Scope::new(&input, job.budget) };
            cells.push(&scope.run(&expression)?.text());
        }
        job.write(selection.replace(&input.row, &cells).fields())?;
    }
    Ok(())
}

fn rename(job: &mut Job) -> Result<()> {
    let prefix = job.args.value("-p");
    let names = if prefix.is_none() { Some(job.operand(0, "names")?) } else { None };
    let mut input = job.input(names.is_some().into())?;
    let selection = job.selection("-s", &input)?;
    let headers = match prefix {
        Some(prefix) => selection
            .replace(&input.headers, &selection.of(&input.headers).map(|name| [prefix, name].concat()).collect()),
        None => renamed(job, &input, &selection, names)?,
    };
    job.write(headers.fields())?;
    while input.advance()? {
        job.write(input.row.fields())?;
    }
    Ok(())
}

/// `names` is one row of CSV.
fn renamed(job: &Job, input: &Input, selection: &Selection, names: Option<&[u8]>) -> Result<Record> {
    let Some(names) = names else { return Ok(input.headers.clone()) };
    let (reader, mut parsed) = (Reader::new(Stream::from_bytes(names.to_vec()), job.budget), Record::default());
    CsvReader::new(reader, Dialect::with_delimiter(b','), job.budget).read(&mut parsed)?;
    if parsed.len() != selection.0.len() {
        return Err(Error::failed(format_args!("expected {} names but got {}", selection.0.len(), parsed.len())));
    }
    Ok(selection.replace(&input.headers, &parsed))
}

fn explode(job: &mut Job) -> Result<()> {
    let (mut input, selection) = input_and_selection(job, 2)?;
    let [column] = selection.0[..] else { return Err(Error::failed("explode takes exactly one column")) };
    let separator = job.args.value("--sep").unwrap_or(b"|");
    job.write_headers(&input, renamed(job, &input, &selection, job.args.value("-r"))?.fields())?;
    while input.advance()? {
        for value in input.row.field(column).split_str(separator) {
            job.write(
                input.row.fields().enumerate().map(|(index, field)| if index == column { value } else { field }),
            )?;
        }
    }
    Ok(())
}
