//! Counting rows, and taking them by position.

use std::collections::{BTreeSet, VecDeque};

use bstr::ByteSlice;
use tenantbox_command::Result;

use super::Subcommand;
use super::job::{Job, parse_count};

const LIMIT: (&str, &str) = ("-l, --limit=N", "how many rows (default 10)");

pub const COUNT: Subcommand = Subcommand {
    usage: usage!("count [FILE]", "Count the rows."),
    operands: 1,
    run: |job| {
        let mut input = job.input(0)?;
        while input.advance()? {}
        writeln!(job.context.stdout, "{}", input.rows_read)
    },
};

pub const HEAD: Subcommand = Subcommand {
    usage: usage!("head [FILE]", "Keep the first rows.", LIMIT),
    operands: 1,
    run: |job| keep(job, job.count("-l")?.unwrap_or(10), |_| true),
};

pub const TAIL: Subcommand = Subcommand {
    usage: usage!("tail [FILE]", "Keep the last rows.", LIMIT),
    operands: 1,
    run: |job| keep_last(job, job.count("-l")?.unwrap_or(10)),
};

pub const SLICE: Subcommand = Subcommand {
    usage: usage!(
        "slice [FILE]",
        "Keep a range of rows, counted from 0.",
        ("-s, --start=N, --skip=N", "the first row"),
        ("-e, --end=N", "the row to stop before"),
        ("-l, --len=N", "how many rows"),
        ("-i, -I, --index=N,..., --indices=N,...", "just these rows"),
        ("-L, --last=N", "the last N rows"),
    ),
    operands: 1,
    run: slice,
};

pub const BEHEAD: Subcommand = Subcommand {
    usage: usage!("behead [FILE]", "Drop the headers."),
    operands: 1,
    run: |job| {
        let mut input = job.input(0)?;
        while input.advance()? {
            job.write(input.row.fields())?;
        }
        Ok(())
    },
};

pub const ENUM: Subcommand = Subcommand {
    usage: usage!(
        "enum [FILE]",
        "Number the rows in a new first column.",
        ("-c, --column-name=NAME", "its name (default index)"),
        ("-S, --start=N", "the first number (default 0)"),
    ),
    operands: 1,
    run: |job| {
        let (mut input, mut number) = (job.input(0)?, job.count("-S")?.unwrap_or(0) as u128);
        job.write_headers(
            &input,
            [job.args.value("-c").unwrap_or(b"index")].into_iter().chain(input.headers.fields()),
        )?;
        while input.advance()? {
            job.write([number.to_string().as_bytes()].into_iter().chain(input.row.fields()))?;
            number += 1;
        }
        Ok(())
    },
};

fn slice(job: &mut Job) -> Result<()> {
    if let Some(count) = job.count("-L")? {
        return keep_last(job, count);
    }
    if let Some(list) = job.args.value("-i") {
        let wanted = list.split_str(",").map(parse_count).collect::<Result<BTreeSet<_>>>()?;
        return keep(job, wanted.last().map_or(0, |last| last.saturating_add(1)), |index| wanted.contains(&index));
    }
    let start = job.count("-s")?.unwrap_or(0);
    let ends = [job.count("-e")?, job.count("-l")?.map(|length| start.saturating_add(length))];
    keep(job, ends.into_iter().flatten().min().unwrap_or(usize::MAX), |index| index >= start)
}

/// Reads no further than `end`.
fn keep(job: &mut Job, end: usize, is_wanted: impl Fn(usize) -> bool) -> Result<()> {
    let mut input = job.input_with_same_headers(0)?;
    while input.rows_read < end && input.advance()? {
        if is_wanted(input.rows_read - 1) {
            job.write(input.row.fields())?;
        }
    }
    Ok(())
}

fn keep_last(job: &mut Job, count: usize) -> Result<()> {
    let (mut input, mut last) = (job.input_with_same_headers(0)?, VecDeque::new());
    while input.advance()? {
        last.push_back(std::mem::take(&mut input.row));
        if last.len() > count {
            input.row = last.pop_front().unwrap_or_default();
        }
    }
    job.write_all(&last)
}
