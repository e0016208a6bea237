use std::cmp::Ordering;

use tenantbox_command::{Context, Error, Reader, Result, Status, Usage, quote};

use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input::{self, next_line};
use crate::shared::order::{CHECK_ORDER, NO_CHECK_ORDER, OrderCheck};

static USAGE: Usage = Usage::new(
    "[OPTION]... FILE1 FILE2",
    "Print three columns from two sorted files: lines only in the first, only in the second, and in both.",
    &[
        ("-1", "leave out the lines that are only in FILE1"),
        ("-2", "leave out the lines that are only in FILE2"),
        ("-3", "leave out the lines that are in both"),
        ("--output-delimiter=TEXT", "separate the columns with TEXT (default: tab)"),
        ("--total", "end with the count of each column"),
        CHECK_ORDER,
        NO_CHECK_ORDER,
        ZERO_TERMINATED,
    ],
);

struct Side<'a> {
    index: usize,
    name: &'a [u8],
    reader: Reader,
    line_end: u8,
    line: Vec<u8>,
    has_ended: bool,
    is_out_of_order: bool,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let delimiter = args.value("--output-delimiter").unwrap_or(b"\t");
    if args.values("--output-delimiter").any(|other| other != delimiter) {
        return Err(Error::failed("multiple output delimiters specified"));
    }
    let delimiter = if delimiter.is_empty() { b"\0" } else { delimiter };
    let names = argument::exactly_two(&args)?;
    let (line_end, mut order) = (argument::line_end(&args), OrderCheck::from_args(&args));
    let mut open = |index: usize| -> Result<Side> {
        let (name, reader) = (names[index], input::open(context, names[index])?);
        let mut side =
            Side { index, name, reader, line_end, line: Vec::new(), has_ended: false, is_out_of_order: false };
        side.advance(context, &mut order).map(|()| side)
    };
    let (mut first, mut second) = (open(0)?, open(1)?);
    let is_shown = ["-1", "-2", "-3"].map(|option| !args.has(option));
    let indents = [0, 1, 2].map(|column| delimiter.repeat(is_shown[..column].iter().filter(|&&shown| shown).count()));
    let mut totals = [0u64; 3];
    while !(first.has_ended && second.has_ended) {
        let (column, line) = match (first.has_ended, &first.line).cmp(&(second.has_ended, &second.line)) {
            Ordering::Less => (0, &first.line),
            Ordering::Greater => (1, &second.line),
            Ordering::Equal => (2, &second.line),
        };
        totals[column] += 1;
        if is_shown[column] {
            [&indents[column], line, &[line_end][..]].iter().try_for_each(|piece| context.stdout.write(piece))?;
        }
        order.has_seen_unpaired |= column != 2;
        if column != 1 {
            first.advance(context, &mut order)?;
        }
        if column != 0 {
            second.advance(context, &mut order)?;
        }
    }
    if args.has("--total") {
        for total in totals {
            write!(context.stdout, "{total}")?;
            context.stdout.write(delimiter)?;
        }
        write!(context.stdout, "total{}", char::from(line_end))?;
    }
    order.finish()
}

impl Side<'_> {
    fn advance(&mut self, context: &mut Context, order: &mut OrderCheck) -> Result<()> {
        // At the end the last two lines are judged again, as a line may have gone unpaired since.
        match next_line(&mut self.reader, self.line_end).map_err(|error| error.about(quote::if_needed(self.name)))? {
            Some(line) => {
                self.is_out_of_order = *line < *self.line;
                input::hold(&mut self.line, line, context.budget)?;
            }
            None => self.has_ended = true,
        }
        if self.is_out_of_order && order.watches(self.index) {
            order.report(context, self.index, format!("file {} is not in sorted order", self.index + 1))?;
        }
        Ok(())
    }
}
