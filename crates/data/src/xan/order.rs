//! Sorting rows, and dropping those that repeat.

use std::cmp::Ordering;

use foldhash::HashSet;
use tenantbox_command::{Budget, Error, Result};

use super::Subcommand;
use super::aggregate::Groups;
use super::expression::Number;
use super::job::Job;
use super::selection::Selection;
use crate::csv::Record;

const KEY: (&str, &str) = ("-s, --select=COLUMNS", "compare only these columns");

pub const SORT: Subcommand = Subcommand {
    usage: usage!(
        "sort [FILE]",
        "Sort the rows. Equal ones keep their order.",
        KEY,
        ("-N, --numeric", "compare numbers; anything else comes first"),
        ("-R, --reverse", "from the greatest down"),
        ("-u, --uniq", "keep only the first of equal rows"),
    ),
    operands: 1,
    run: sort,
};

pub const TOP: Subcommand = Subcommand {
    usage: usage!(
        "top COLUMN [FILE]",
        "Keep the rows with the greatest numbers in COLUMN.",
        ("-l, --limit=N", "how many (default 10)"),
        ("-R, --reverse", "the least instead"),
        ("-g, --groupby=COLUMNS", "that many of each group"),
        ("-r, --rank=NAME", "add a first column with the rank"),
    ),
    operands: 2,
    run: top,
};

pub const DEDUP: Subcommand = Subcommand {
    usage: usage!("dedup [FILE]", "Keep the first of equal rows.", KEY, ("-l, --keep-last", "keep the last instead")),
    operands: 1,
    run: dedup,
};

pub const REVERSE: Subcommand = Subcommand {
    usage: usage!("reverse [FILE]", "Reverse the order of the rows."),
    operands: 1,
    run: |job| {
        let rows = job.input_with_same_headers(0)?.take_rows(usize::MAX, job.budget)?;
        job.write_all(rows.iter().rev())
    },
};

/// A stable sort that can be stopped: each pass merges runs that the one before has sorted, in linear time.
pub fn sort_by<T>(items: &mut [T], budget: &Budget, compare: impl Fn(&T, &T) -> Ordering) -> Result<()> {
    budget.reserve(size_of_val(items) / 2)?;
    let mut run_length = 4096;
    loop {
        for run in items.chunks_mut(run_length) {
            budget.poll()?;
            run.sort_by(&compare);
        }
        if run_length >= items.len() {
            return Ok(());
        }
        run_length *= 4;
    }
}

/// Integers that sort as the cell's number does.
fn numeric_key(cell: &[u8]) -> Option<(i64, i64)> {
    // Floats order as their bits do, once the negative ones are flipped. The second part tells apart the integers
    // that are too large for a float.
    let number = Number::parse(cell)?;
    let bits = (number.to_float() + 0.0).to_bits() as i64;
    Some((if bits < 0 { bits ^ i64::MAX } else { bits }, number.to_integer()))
}

fn sort(job: &mut Job) -> Result<()> {
    let mut input = job.input(0)?;
    let (selection, is_numeric, is_reversed) = (job.selection("-s", &input)?, job.args.has("-N"), job.args.has("-R"));
    let mut rows: Vec<(Vec<_>, Record)> = Vec::new();
    while input.advance()? {
        let numbers = if is_numeric { selection.of(&input.row).map(numeric_key).collect() } else { Vec::new() };
        job.budget.grow(&mut rows, 1)?;
        rows.push((numbers, input.row.clone()));
    }
    let compare = |(left_numbers, left): &(Vec<_>, Record), (right_numbers, right): &(Vec<_>, Record)| {
        let order =
            if is_numeric { left_numbers.cmp(right_numbers) } else { selection.of(left).cmp(selection.of(right)) };
        if is_reversed { order.reverse() } else { order }
    };
    sort_by(&mut rows, job.budget, compare)?;
    if job.args.has("-u") {
        rows.dedup_by(|later, earlier| compare(later, earlier).is_eq());
    }
    job.write_headers(&input, input.headers.fields())?;
    job.write_all(rows.iter().map(|(_, row)| row))
}

fn top(job: &mut Job) -> Result<()> {
    let (column, mut input) = (job.operand(0, "column")?, job.input(1)?);
    let [column] = Selection::parse(column, &input.headers, job.budget)?.0[..] else {
        return Err(Error::failed("top takes exactly one column"));
    };
    let (limit, is_reversed, budget) = (job.count("-l")?.unwrap_or(10), job.args.has("-R"), job.budget);
    let cut = |rows: &mut Vec<((i64, i64), Record)>| {
        let sorted =
            sort_by(rows, budget, |(left, _), (right, _)| if is_reversed { left.cmp(right) } else { right.cmp(left) });
        rows.truncate(limit);
        sorted
    };
    let mut groups = Groups::new(job.grouping(&input)?);
    while input.advance()? {
        let Some(key) = numeric_key(input.row.field(column)) else { continue };
        let rows = groups.of(&input.row, Vec::new);
        rows.push((key, input.row.clone()));
        if rows.len() / 2 > limit {
            cut(rows)?;
        }
    }
    let rank_name = job.args.value("-r");
    job.write_headers(&input, rank_name.into_iter().chain(input.headers.fields()))?;
    for (_, mut rows) in groups.finish() {
        cut(&mut rows)?;
        for (rank, (_, row)) in (1u64..).zip(&rows) {
            job.write(rank_name.and(Some(rank.to_string().as_bytes())).into_iter().chain(row.fields()))?;
        }
    }
    Ok(())
}

fn dedup(job: &mut Job) -> Result<()> {
    let mut input = job.input(0)?;
    let (selection, mut seen) = (job.selection("-s", &input)?, HashSet::<Record>::default());
    let mut is_new = |row: &Record| seen.insert(selection.of(row).collect());
    job.write_headers(&input, input.headers.fields())?;
    if job.args.has("-l") {
        let mut kept = Vec::new();
        for row in input.take_rows(usize::MAX, job.budget)?.into_iter().rev() {
            job.budget.poll()?;
            kept.extend(is_new(&row).then_some(row));
        }
        return job.write_all(kept.iter().rev());
    }
    while input.advance()? {
        if is_new(&input.row) {
            job.write(input.row.fields())?;
        }
    }
    Ok(())
}
