mod layout;

use std::cmp::Ordering;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Reader, Result, Status, Usage, quote};

use self::layout::{Layout, Record};
use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input::{self, next_line};
use crate::shared::order::{CHECK_ORDER, NO_CHECK_ORDER, OrderCheck};

static USAGE: Usage = Usage::new(
    "[OPTION]... FILE1 FILE2",
    "Print a line for each pair of lines with equal join fields. Both files must be sorted on that field.",
    &[
        ("-t BYTE", "what separates fields (default: blanks)"),
        ("-1 FIELD", "join on this field of FILE1 (default: 1)"),
        ("-2 FIELD", "join on this field of FILE2 (default: 1)"),
        ("-j FIELD", "join on this field of both"),
        ("-a NUMBER", "also print the lines of file NUMBER that have no partner"),
        ("-v NUMBER", "print only the lines of file NUMBER that have no partner"),
        ("-o LIST", "print these fields, each FILE.FIELD or 0; or 'auto' for those of the first lines"),
        ("-e TEXT", "print TEXT for a field that is empty or missing"),
        ("-i, --ignore-case", "compare without regard to case"),
        ("--header", "join the first lines whatever they hold"),
        CHECK_ORDER,
        NO_CHECK_ORDER,
        ZERO_TERMINATED,
    ],
);

struct Side<'a> {
    name: &'a [u8],
    reader: Reader,
    line_number: u64,
    shows_unpaired: bool,
    /// The first line that has not been dealt with. `None` at the end.
    next: Option<Record>,
    /// The lines before `next` that have the key being joined.
    run: Vec<Record>,
    /// Kept to be filled again, so that a line costs no allocation.
    spares: Vec<Record>,
}

struct Join<'a> {
    layout: Layout<'a>,
    sides: [Side<'a>; 2],
    order: OrderCheck,
    ignores_case: bool,
    shows_pairs: bool,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let layout = Layout::from_args(&args)?;
    let shows_unpaired = unpaired_sides(&args)?;
    if let Some(extra) = args.operands.get(2) {
        return Err(Error::usage(format_args!("extra operand {}", quote::always(extra))));
    }
    let names = argument::exactly_two(&args)?;
    if names == [b"-", b"-"] {
        return Err(Error::failed("both files cannot be standard input"));
    }
    let open = |file: usize| -> Result<Side> {
        let (name, shows_unpaired) = (names[file], shows_unpaired[file]);
        let reader = input::open(context, name)?;
        Ok(Side { name, reader, line_number: 0, shows_unpaired, next: None, run: Vec::new(), spares: Vec::new() })
    };
    let (sides, order) = ([open(0)?, open(1)?], OrderCheck::from_args(&args));
    let mut join = Join { layout, sides, order, ignores_case: args.has("-i"), shows_pairs: !args.has("-v") };
    join.run(context, args.has("--header")).map_err(|error| error.about("read error"))?;
    join.order.finish()
}

fn unpaired_sides(args: &Args) -> Result<[bool; 2]> {
    let mut sides = [false; 2];
    for text in args.values("-a").chain(args.values("-v")) {
        match argument::saturating(text) {
            Some(number @ (1 | 2)) => sides[number - 1] = true,
            _ => return Err(argument::invalid("invalid field number", text)),
        }
    }
    Ok(sides)
}

impl Join<'_> {
    fn run(&mut self, context: &mut Context, has_header: bool) -> Result<()> {
        self.skip_both(context)?;
        let firsts = [self.sides[0].next.as_ref(), self.sides[1].next.as_ref()];
        self.layout.fit_to(firsts);
        if has_header && firsts.iter().any(Option::is_some) {
            self.layout.write(firsts, &mut context.stdout)?;
            self.sides.iter_mut().for_each(|side| side.next = None);
            self.skip_both(context)?;
        }
        while let [Some(first), Some(second)] = [&self.sides[0].next, &self.sides[1].next] {
            match self.compare(first, second) {
                Ordering::Equal => self.join_runs(context)?,
                unequal => {
                    self.pass_unpaired(context, usize::from(unequal.is_gt()))?;
                    self.order.has_seen_unpaired = true;
                }
            }
        }
        for file in [0, 1] {
            while self.sides[file].next.is_some() && (self.sides[file].shows_unpaired || self.order.is_enabled()) {
                self.pass_unpaired(context, file)?;
            }
        }
        Ok(())
    }

    fn skip_both(&mut self, context: &mut Context) -> Result<()> {
        (0..2).try_for_each(|file| self.advance(context, file).map(drop))
    }

    fn compare(&self, one: &Record, other: &Record) -> Ordering {
        if self.ignores_case {
            one.key().iter().map(u8::to_ascii_uppercase).cmp(other.key().iter().map(u8::to_ascii_uppercase))
        } else {
            one.key().cmp(other.key())
        }
    }

    /// Reads another line into `next`, and returns the one that was there.
    fn advance(&mut self, context: &mut Context, file: usize) -> Result<Option<Record>> {
        let side = &mut self.sides[file];
        let Some(line) = next_line(&mut side.reader, self.layout.line_end)? else { return Ok(side.next.take()) };
        side.line_number += 1;
        let mut record = side.spares.pop().unwrap_or_default();
        self.layout.split(line, file, &mut record, context.budget)?;
        let side = &self.sides[file];
        if self.order.watches(file)
            && side.next.as_ref().is_some_and(|previous| self.compare(previous, &record).is_gt())
        {
            let message =
                format!("{}:{}: is not sorted: {}", side.name.as_bstr(), side.line_number, record.text.as_bstr());
            self.order.report(context, file, message)?;
        }
        Ok(self.sides[file].next.replace(record))
    }

    fn pass_unpaired(&mut self, context: &mut Context, file: usize) -> Result<()> {
        if self.sides[file].shows_unpaired {
            let mut pair = [None, None];
            pair[file] = self.sides[file].next.as_ref();
            self.layout.write(pair, &mut context.stdout)?;
        }
        let passed = self.advance(context, file)?;
        self.sides[file].spares.extend(passed);
        Ok(())
    }

    fn join_runs(&mut self, context: &mut Context) -> Result<()> {
        for file in [0, 1] {
            while let Some(record) = self.advance(context, file)? {
                let run_goes_on =
                    self.sides[file].next.as_ref().is_some_and(|next| self.compare(next, &record).is_eq());
                context.budget.grow(&mut self.sides[file].run, 1)?;
                self.sides[file].run.push(record);
                if !run_goes_on {
                    break;
                }
            }
        }
        for first in self.sides[0].run.iter().filter(|_| self.shows_pairs) {
            for second in &self.sides[1].run {
                self.layout.write([Some(first), Some(second)], &mut context.stdout)?;
            }
        }
        self.sides.iter_mut().for_each(|side| side.spares.append(&mut side.run));
        Ok(())
    }
}
