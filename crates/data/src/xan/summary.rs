//! Subcommands that sum a table up.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use foldhash::HashMap;
use tenantbox_command::Result;

use super::Subcommand;
use super::aggregate::{self, Groups, Need, Tally};
use super::expression::{self, AggregateClause, Scope, Value};
use super::job::{Input, Job};
use super::order::sort_by;
use super::selection::Selection;
use crate::csv::Record;

const COLUMNS: (&str, &str) = ("-s, --select=COLUMNS", "only these columns");
const GROUPS: (&str, &str) = ("-g, --groupby=COLUMNS", "for each group of rows");

pub const AGG: Subcommand = Subcommand {
    usage: usage!("agg AGGREGATIONS [FILE]", "Reduce the rows to one: 'count() as n, sum(price * count) as total'."),
    operands: 2,
    run: |job| aggregate(job, job.operand(0, "aggregations")?, job.input(1)?, Selection::default()),
};

pub const GROUPBY: Subcommand = Subcommand {
    usage: usage!("groupby COLUMNS AGGREGATIONS [FILE]", "Reduce each group of rows to one, as agg does."),
    operands: 3,
    run: |job| {
        let (text, input) = (job.operand(1, "aggregations")?, job.input(2)?);
        let key_columns = Selection::parse(job.path(0), &input.headers, job.budget)?;
        aggregate(job, text, input, key_columns)
    },
};

pub const FREQUENCY: Subcommand = Subcommand {
    usage: usage!(
        "frequency [FILE]",
        "Count each column's most common values.",
        COLUMNS,
        GROUPS,
        ("-l, --limit=N", "how many values (default 10, and 0 is all)"),
        ("-A, --all", "all values"),
        ("-N, --no-extra", "without <empty> and <rest>"),
        ("--sep=TEXT", "a cell holds several values, with TEXT between them"),
    ),
    operands: 1,
    run: frequency,
};

pub const STATS: Subcommand = Subcommand {
    usage: usage!(
        "stats [FILE]",
        "Describe each column.",
        COLUMNS,
        GROUPS,
        ("-q, --quartiles", "with quartiles"),
        ("-c, --cardinality", "with the number of distinct values, and the mode"),
        ("-A, --all", "with both"),
    ),
    operands: 1,
    run: stats,
};

const STATISTICS: [&str; 20] = [
    "count",
    "count_empty",
    "type",
    "types",
    "sum",
    "mean",
    "q1",
    "median",
    "q3",
    "variance",
    "stddev",
    "min",
    "max",
    "cardinality",
    "mode",
    "tied_for_mode",
    "lex_first",
    "lex_last",
    "min_length",
    "max_length",
];

fn aggregate(job: &mut Job, text: &[u8], mut input: Input, key_columns: Selection) -> Result<()> {
    let clauses = expression::parse_aggregations(text, &input.headers, job.budget)?;
    let headers: Record = key_columns.of(&input.headers).chain(clauses.iter().map(|clause| &clause.name[..])).collect();
    let (mut groups, fresh) = (Groups::new(key_columns), || vec![Tally::default(); clauses.len()]);
    groups.ensure_whole(fresh);
    while input.advance()? {
        let scope = Scope::new(&input, job.budget);
        for (tally, clause) in groups.of(&input.row, fresh).iter_mut().zip(&clauses) {
            add_row(tally, clause, &scope)?;
        }
    }
    job.write(headers.fields())?;
    for (mut row, tallies) in groups.finish() {
        for (mut tally, clause) in tallies.into_iter().zip(&clauses) {
            job.budget.reserve(tally.result_bytes())?;
            row.push(&(clause.aggregation.finish)(&mut tally).text());
        }
        job.write(row.fields())?;
    }
    Ok(())
}

/// A list counts as several values.
fn add_row(tally: &mut Tally, clause: &AggregateClause, scope: &Scope) -> Result<()> {
    let value = clause.arguments.first().map_or(Ok(Value::Bool(true)), |argument| scope.run(argument))?;
    tally.parameter = clause.arguments.get(1).map_or(Ok(scope.index.into()), |argument| scope.run(argument))?;
    value
        .items()
        .iter()
        .try_for_each(|item| tally.add(clause.aggregation.need, item))
        .map_err(|error| scope.locate(error))
}

/// The selected columns, and the groups to keep something for each of them in. Writes the headers.
fn start_per_column<T>(job: &mut Job, input: &Input, names: &[&str]) -> Result<(Selection, Groups<Vec<T>>)> {
    let (mut selection, key_columns) = (job.selection("-s", input)?, job.grouping(input)?);
    if !job.args.has("-s") {
        selection = key_columns.complement(&input.headers);
    }
    job.write(
        [&b"field"[..]]
            .into_iter()
            .chain(key_columns.of(&input.headers))
            .chain(names.iter().map(|name| name.as_bytes())),
    )?;
    Ok((selection, Groups::new(key_columns)))
}

fn frequency(job: &mut Job) -> Result<()> {
    let mut input = job.input(0)?;
    let limit = job.count("-l")?.or(Some(10)).filter(|&limit| limit > 0 && !job.args.has("-A")).unwrap_or(usize::MAX);
    let (selection, mut groups) = start_per_column::<HashMap<Vec<u8>, u64>>(job, &input, &["value", "count"])?;
    let (separator, has_extras) = (job.args.value("--sep"), !job.args.has("-N"));
    while input.advance()? {
        let columns = groups.of(&input.row, || vec![HashMap::default(); selection.0.len()]);
        for (counts, cell) in columns.iter_mut().zip(selection.of(&input.row)) {
            let mut count = |value: &[u8]| match counts.get_mut(value) {
                Some(count) => *count += 1,
                None if value.is_empty() && !has_extras => {}
                None => _ = counts.insert(value.into(), 1),
            };
            match separator {
                Some(separator) => cell.split_str(separator).for_each(count),
                None => count(cell),
            }
        }
    }
    for (key, columns) in groups.finish() {
        for (name, counts) in selection.of(&input.headers).zip(columns) {
            let mut counts: Vec<_> = counts.into_iter().collect();
            sort_by(&mut counts, job.budget, |left, right| right.1.cmp(&left.1).then_with(|| left.0.cmp(&right.0)))?;
            let rest: u64 = counts.drain(limit.min(counts.len())..).map(|(_, count)| count).sum();
            counts.extend((rest > 0 && has_extras).then(|| ("<rest>".into(), rest)));
            for (value, count) in &counts {
                let value = if value.is_empty() { b"<empty>" } else { &value[..] };
                job.write([name].into_iter().chain(key.fields()).chain([value, count.to_string().as_bytes()]))?;
            }
        }
    }
    Ok(())
}

fn stats(job: &mut Job) -> Result<()> {
    let mut statistics = STATISTICS.into_iter().map(aggregate::find).collect::<Result<Vec<_>>>()?;
    statistics.retain(|statistic| match statistic.need {
        Need::AllNumbers => job.args.has("-q") || job.args.has("-A"),
        Need::Counts => job.args.has("-c") || job.args.has("-A"),
        _ => true,
    });
    let needs: BTreeSet<_> = statistics.iter().map(|statistic| statistic.need).collect();
    let (mut input, names) = (job.input(0)?, statistics.iter().map(|statistic| statistic.name).collect::<Vec<_>>());
    let (selection, mut groups) = start_per_column(job, &input, &names)?;
    job.budget.reserve(selection.0.len() * size_of::<Tally>())?;
    let fresh = || vec![Tally::default(); selection.0.len()];
    groups.ensure_whole(fresh);
    while input.advance()? {
        for (tally, cell) in groups.of(&input.row, fresh).iter_mut().zip(selection.of(&input.row)) {
            let text = Value::from(cell);
            let number = Value::from(text.as_number());
            for &need in &needs {
                tally.add(need, if matches!(need, Need::Moments | Need::AllNumbers) { &number } else { &text })?;
            }
        }
    }
    for (key, tallies) in groups.finish() {
        for (name, mut tally) in selection.of(&input.headers).zip(tallies) {
            let mut row: Record = [name].into_iter().chain(key.fields()).collect();
            statistics.iter().for_each(|statistic| row.push(&(statistic.finish)(&mut tally).text()));
            job.write(row.fields())?;
        }
    }
    Ok(())
}
