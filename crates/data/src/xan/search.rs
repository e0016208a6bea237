//! Keeping the rows that pass a test.

use tenantbox_command::{Budget, Error, Result};
use tenantbox_pattern::{Extent, Regex, RegexOptions, Syntax};

use super::Subcommand;
use super::expression::{self, Scope};
use super::job::{Input, Job};

const INVERT: (&str, &str) = ("-v, --invert-match", "keep the other rows");
const LIMIT: (&str, &str) = ("-l, --limit=N", "keep at most N rows");

pub const FILTER: Subcommand = Subcommand {
    usage: usage!(
        "filter EXPRESSION [FILE]",
        "Keep the rows for which EXPRESSION is true: 'age > 30 && city eq \"Oslo\"'.",
        INVERT,
        LIMIT,
    ),
    operands: 2,
    run: |job| {
        let (text, input, budget) = (job.operand(0, "expression")?, job.input(1)?, job.budget);
        let test = expression::parse(text, &input.headers, budget)?;
        keep(job, input, |input| Ok(Scope::new(input, budget).run(&test)?.is_true()))
    },
};

pub const SEARCH: Subcommand = Subcommand {
    usage: usage!(
        "search PATTERN [FILE]",
        "Keep the rows that have PATTERN in a cell.",
        ("-s, --select=COLUMNS", "look only in these columns"),
        ("-e, --exact", "the cell must be PATTERN"),
        ("-r, --regex", "PATTERN is a regular expression"),
        ("-E, --empty", "look for an empty cell, and take no PATTERN"),
        ("-N, --non-empty", "look for a cell that is not empty, and take no PATTERN"),
        ("-P, --add-pattern=PATTERN", "look for this too"),
        ("-i, --ignore-case", "ignore case"),
        ("-A, --all", "every selected cell must match"),
        INVERT,
        LIMIT,
    ),
    operands: 2,
    run: search,
};

enum CellTest {
    IsEmpty(bool),
    Matches(Regex),
}

impl CellTest {
    fn from_options(job: &Job) -> Result<Self> {
        if let Some(option) = job.args.last_of(&["-E", "-N"]) {
            return Ok(Self::IsEmpty(option == "-E"));
        }
        let patterns: Vec<_> = [job.operand(0, "pattern")?].into_iter().chain(job.args.values("-P")).collect();
        let options = RegexOptions {
            syntax: if job.args.has("-r") { Syntax::Rust } else { Syntax::Fixed },
            extent: if job.args.has("-e") { Extent::Whole } else { Extent::Anywhere },
            ignore_case: job.args.has("-i"),
            utf8: true,
            ..RegexOptions::default()
        };
        Regex::any_of(&patterns, options, job.budget).map(Self::Matches).map_err(Error::failed)
    }

    fn passes(&self, cell: &[u8], budget: &Budget) -> Result<bool> {
        match self {
            Self::IsEmpty(wanted) => Ok(cell.is_empty() == *wanted),
            Self::Matches(regex) => Ok(regex.is_match(cell, budget)?),
        }
    }
}

fn search(job: &mut Job) -> Result<()> {
    let test = CellTest::from_options(job)?;
    let input = job.input(matches!(test, CellTest::Matches(_)).into())?;
    let (selection, needs_all, budget) = (job.selection("-s", &input)?, job.args.has("-A"), job.budget);
    keep(job, input, |input| {
        for cell in selection.of(&input.row) {
            if test.passes(cell, budget)? != needs_all {
                return Ok(!needs_all);
            }
        }
        Ok(needs_all)
    })
}

fn keep(job: &mut Job, mut input: Input, passes: impl Fn(&Input) -> Result<bool>) -> Result<()> {
    let (is_inverted, mut left) = (job.args.has("-v"), job.count("-l")?.unwrap_or(usize::MAX));
    job.write_headers(&input, input.headers.fields())?;
    while left > 0 && input.advance()? {
        if passes(&input)? != is_inverted {
            job.write(input.row.fields())?;
            left -= 1;
        }
    }
    Ok(())
}
