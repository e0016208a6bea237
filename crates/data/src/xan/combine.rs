//! Putting tables together.

use bstr::ByteSlice;
use foldhash::HashMap;
use tenantbox_command::{Error, Result};

use super::Subcommand;
use super::job::{Input, Job};
use super::selection::Selection;
use crate::csv::Record;

pub const CAT: Subcommand = Subcommand {
    usage: usage!(
        "cat rows|columns [FILE]...",
        "Put tables one after another, or side by side.",
        ("-S, --source-column=NAME", "rows: add a first column with the file's name"),
        ("-p, --pad", "columns: go on until the longest table ends"),
    ),
    operands: usize::MAX,
    run: |job| match job.operand(0, "'rows' or 'columns'")? {
        b"rows" => stack(job),
        b"columns" | b"cols" => put_side_by_side(job),
        other => Err(Error::usage(format_args!("expected 'rows' or 'columns', not '{}'", other.as_bstr()))),
    },
};

pub const JOIN: Subcommand = Subcommand {
    usage: usage!(
        "join COLUMNS FILE [COLUMNS] FILE",
        "Pair the rows that have equal cells in COLUMNS.",
        ("--inner", "only those, which is the default"),
        ("--left", "and the first table's other rows"),
        ("--right", "and the second table's other rows"),
        ("--full", "and both tables' other rows"),
        ("--semi", "only the first table's rows that have a partner"),
        ("--anti", "only the first table's rows that have none"),
        ("--cross", "pair all rows, and take no COLUMNS"),
        ("-i, --ignore-case", "ignore case"),
        ("--nulls", "let empty cells match"),
        ("-L, --prefix-left=TEXT", "put TEXT before the first table's headers"),
        ("-R, --prefix-right=TEXT", "put TEXT before the second table's headers"),
    ),
    operands: 4,
    run: join,
};

fn stack(job: &mut Job) -> Result<()> {
    let (source_name, mut first_headers) = (job.args.value("-S"), None);
    for index in 1..job.args.operands.len().max(2) {
        let (mut input, path) = (job.input(index)?, job.path(index));
        match &first_headers {
            _ if input.headers.len() == 0 => {}
            None => job.write_headers(
                &input,
                source_name.into_iter().chain(first_headers.insert(input.headers.clone()).fields()),
            )?,
            Some(first) if *first == input.headers => {}
            Some(_) => {
                return Err(Error::failed(format_args!(
                    "{}: its columns differ from the first table's",
                    path.as_bstr()
                )));
            }
        }
        while input.advance()? {
            job.write(source_name.and(Some(path)).into_iter().chain(input.row.fields()))?;
        }
    }
    Ok(())
}

fn put_side_by_side(job: &mut Job) -> Result<()> {
    let mut inputs = (1..job.args.operands.len().max(2)).map(|index| job.input(index)).collect::<Result<Vec<_>>>()?;
    job.write_headers(&inputs[0], inputs.iter().flat_map(|input| input.headers.fields()))?;
    let needed = if job.args.has("-p") { 1 } else { inputs.len() };
    while inputs.iter_mut().map(|input| input.advance().map(usize::from)).sum::<Result<usize>>()? >= needed {
        job.write(inputs.iter().flat_map(|input| padded(&input.row, input.headers.len())))?;
    }
    Ok(())
}

fn padded(row: &Record, width: usize) -> impl Iterator<Item = &[u8]> {
    (0..width).map(|index| row.field(index))
}

struct Side {
    input: Input,
    key: Selection,
}

impl Side {
    /// Without a selection, every row has the same key.
    fn open(job: &Job, columns: Option<usize>, file: usize) -> Result<Self> {
        job.operand(file, "file")?;
        let input = job.input(file)?;
        let key = columns.map(|index| Selection::parse(job.path(index), &input.headers, job.budget)).transpose()?;
        Ok(Self { input, key: key.unwrap_or_default() })
    }

    /// `None` matches nothing.
    fn key_of_row(&self, job: &Job) -> Option<Record> {
        let cells = self.key.of(&self.input.row);
        let can_match = self.key.0.is_empty() || cells.clone().any(|cell| !cell.is_empty()) || job.args.has("--nulls");
        can_match
            .then(|| if job.args.has("-i") { cells.map(|cell| cell.to_lowercase()).collect() } else { cells.collect() })
    }

    fn headers(&self, prefix: Option<&[u8]>) -> impl Iterator<Item = Vec<u8>> {
        self.input.headers.fields().map(move |name| [prefix.unwrap_or_default(), name].concat())
    }
}

/// The table that is held in memory while the other streams by.
#[derive(Default)]
struct Index {
    /// Each with whether it has found a partner.
    rows: Vec<(Record, bool)>,
    positions: HashMap<Record, Vec<usize>>,
}

impl Index {
    fn build(job: &Job, side: &mut Side) -> Result<Self> {
        let mut index = Self::default();
        while side.input.advance()? {
            if let Some(key) = side.key_of_row(job) {
                index.positions.entry(key).or_default().push(index.rows.len());
            }
            job.budget.grow(&mut index.rows, 1)?;
            index.rows.push((side.input.row.clone(), false));
        }
        Ok(index)
    }
}

fn join(job: &mut Job) -> Result<()> {
    let kind = job
        .args
        .last_of(&["--inner", "--left", "--right", "--full", "--semi", "--anti", "--cross"])
        .unwrap_or("--inner");
    let (left, right) = match job.args.operands.len() {
        _ if kind == "--cross" => (Side::open(job, None, 0)?, Side::open(job, None, 1)?),
        3 => (Side::open(job, Some(0), 1)?, Side::open(job, Some(0), 2)?),
        _ => (Side::open(job, Some(0), 1)?, Side::open(job, Some(2), 3)?),
    };
    if left.key.0.len() != right.key.0.len() {
        return Err(Error::failed("both tables must be joined on the same number of columns"));
    }
    if matches!(kind, "--semi" | "--anti") {
        return filter_by_partner(job, left, right, kind == "--semi");
    }
    job.write_headers(&left.input, left.headers(job.args.value("-L")).chain(right.headers(job.args.value("-R"))))?;
    pair(job, left, right, kind)
}

fn filter_by_partner(job: &mut Job, mut left: Side, mut right: Side, wants_partner: bool) -> Result<()> {
    let index = Index::build(job, &mut right)?;
    job.write_headers(&left.input, left.headers(job.args.value("-L")))?;
    while left.input.advance()? {
        if left.key_of_row(job).is_some_and(|key| index.positions.contains_key(&key)) == wants_partner {
            job.write(left.input.row.fields())?;
        }
    }
    Ok(())
}

/// The result is in the order of the second table, unless it is a left join.
fn pair(job: &mut Job, left: Side, right: Side, kind: &str) -> Result<()> {
    let (left_width, right_width, streams_left) =
        (left.input.headers.len(), right.input.headers.len(), kind == "--left");
    let (mut held, mut streamed) = if streams_left { (right, left) } else { (left, right) };
    let write = |job: &mut Job, held: &Record, streamed: &Record| {
        let (left, right) = if streams_left { (streamed, held) } else { (held, streamed) };
        job.write(padded(left, left_width).chain(padded(right, right_width)))
    };
    let (Index { mut rows, positions }, nothing) = (Index::build(job, &mut held)?, Record::default());
    while streamed.input.advance()? {
        let partners = streamed.key_of_row(job).and_then(|key| positions.get(&key));
        if partners.is_none() && matches!(kind, "--left" | "--right" | "--full") {
            write(job, &nothing, &streamed.input.row)?;
        }
        for &position in partners.into_iter().flatten() {
            rows[position].1 = true;
            write(job, &rows[position].0, &streamed.input.row)?;
        }
    }
    rows.iter()
        .filter(|(_, is_paired)| kind == "--full" && !is_paired)
        .try_for_each(|(row, _)| write(job, row, &nothing))
}
