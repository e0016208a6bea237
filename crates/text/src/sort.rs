//! `sort` turns the keys of each line into one string whose byte order is the wanted order, and sorts those strings.
//! So a key is parsed once and not at each comparison, and no order can be inconsistent.

mod batches;
mod encode;
mod key;
mod merge;
mod words;

use std::cmp::Ordering;

use tenantbox_command::{Args, Budget, Context, Error, OpenOptions, Reader, Result, Status, Usage, quote};

use self::batches::Batches;
use self::key::Keys;
use self::words::Entry;
use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input;
use crate::shared::lines::Lines;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Print the lines of all the files in order.\n\
     A KEY is FIELD[.BYTE][LETTERS][,FIELD[.BYTE][LETTERS]], where LETTERS are any of bdfghiMnRrV.",
    &[
        ("-n, --numeric-sort", "compare decimal numbers"),
        ("-r, --reverse", "reverse the order"),
        ("-k, --key=KEY", "compare this part of each line; later keys break ties"),
        ("-t, --field-separator=BYTE", "what separates fields (default: where blanks begin)"),
        ("-u, --unique", "print only the first of lines with equal keys"),
        ("-s, --stable", "keep lines with equal keys in their order"),
        ("-g, --general-numeric-sort", "compare numbers that may have exponents"),
        ("-h, --human-numeric-sort", "compare sizes such as 2K and 1G"),
        ("-M, --month-sort", "compare the names of months"),
        ("-V, --version-sort", "compare version numbers within text"),
        ("-R, --random-sort", "shuffle, but keep equal keys together"),
        ("--sort=KIND", "general-numeric, human-numeric, month, numeric, random or version"),
        ("-b, --ignore-leading-blanks", "start each key after its blanks"),
        ("-d, --dictionary-order", "compare only blanks, letters and digits"),
        ("-f, --ignore-case", "compare lower case as upper case"),
        ("-i, --ignore-nonprinting", "compare only printable bytes"),
        ("-c, --check[=HOW]", "only check the order; HOW is diagnose-first or quiet"),
        ("-C", "the same as --check=quiet"),
        ("-m, --merge", "merge files that are each in order"),
        ("-o, --output=FILE", "write to FILE, which may be an input"),
        ("--files0-from=FILE", "read the names of the files from FILE, each ended by NUL"),
        ("--random-source=FILE", "seed -R with the start of FILE"),
        ZERO_TERMINATED,
        ("-S, --buffer-size=SIZE", "has no effect"),
        ("-T, --temporary-directory=DIR", "has no effect"),
        ("--parallel=N", "has no effect"),
        ("--batch-size=N", "has no effect"),
        ("--compress-program=PROGRAM", "has no effect"),
    ],
);

/// Marks an entry that `-u` leaves out.
const DROPPED: usize = usize::MAX;

struct Sort {
    keys: Keys,
    /// For whole lines, which decide when there are no keys or they are equal.
    is_reversed: bool,
    is_stable: bool,
    is_unique: bool,
    line_end: u8,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let sort = Sort {
        keys: Keys::from_args(context, &args)?,
        is_reversed: args.has("-r"),
        is_stable: args.has("-s"),
        is_unique: args.has("-u"),
        line_end: argument::line_end(&args),
    };
    let listed =
        args.value("--files0-from").map(|list| input::names_from(context, list, &args.operands)).transpose()?;
    let operands = match &listed {
        Some(names) => names.iter().map(Vec::as_slice).collect(),
        None => input::or_stdin(&args.operands).to_vec(),
    };
    if args.has("-c") || args.has("-C") {
        return merge::check(context, &sort, &args, &operands);
    }
    if args.has("-m") {
        return merge::merge(context, &sort, &args, &operands).map(|()| 0);
    }
    let mut batches = Batches::new(&sort, context.budget);
    for operand in operands {
        batches.read(&mut open(context, operand, "cannot read")?).map_err(read_failed(operand))?;
    }
    batches.write(|| redirect_output(context, &args).map(|()| &mut context.stdout))?;
    Ok(0)
}

fn open(context: &Context, operand: &[u8], complaint: &str) -> Result<Reader> {
    let failure = |errno| Error::failed(format_args!("{complaint}: {}: {errno}", quote::if_needed(operand)));
    context.open_input(operand).map_err(failure)
}

fn read_failed(operand: &[u8]) -> impl Fn(Error) -> Error {
    |error| error.about(format_args!("read failed: {}", quote::if_needed(operand)))
}

fn redirect_output(context: &mut Context, args: &Args) -> Result<()> {
    let Some(path) = args.value("-o") else { return Ok(()) };
    if args.values("-o").any(|other| other != path) {
        return Err(Error::failed("multiple output files specified"));
    }
    let failure = |errno| Error::failed(format_args!("open failed: {}: {errno}", quote::if_needed(path)));
    context.stdout = context.open_writer(path, OpenOptions::WRITE).map_err(failure)?;
    Ok(())
}

impl Sort {
    fn compares_whole_lines(&self) -> bool {
        self.keys.is_empty() || !(self.is_stable || self.is_unique)
    }

    fn compare_whole_lines(&self, one: &[u8], other: &[u8]) -> Ordering {
        match (self.compares_whole_lines(), self.is_reversed) {
            (false, _) => Ordering::Equal,
            (true, false) => one.cmp(other),
            (true, true) => other.cmp(one),
        }
    }

    fn arrange(&self, lines: &Lines, budget: &Budget) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        budget.grow(&mut entries, lines.len())?;
        entries.extend((0..lines.len()).map(Entry::new));
        if self.keys.is_empty() {
            self.arrange_whole_lines(&mut entries, lines, budget)?;
            return Ok(entries);
        }
        let mut encoded_keys = Lines::default();
        for line in lines.iter() {
            encoded_keys.push_with(budget, |encoded| self.keys.encode(line, encoded, budget))?;
        }
        words::sort(&mut entries, &encoded_keys, budget, &mut |equals| {
            if self.compares_whole_lines() {
                self.arrange_whole_lines(equals, lines, budget)
            } else if self.is_unique {
                keep_earliest(equals);
                Ok(())
            } else {
                words::sort_by_index(equals, budget)
            }
        })?;
        Ok(entries)
    }

    fn arrange_whole_lines(&self, entries: &mut [Entry], lines: &Lines, budget: &Budget) -> Result<()> {
        words::sort(entries, lines, budget, &mut |equals| {
            if self.is_unique {
                keep_earliest(equals);
            }
            Ok(())
        })?;
        if self.is_reversed {
            entries.reverse();
        }
        Ok(())
    }
}

fn keep_earliest(equals: &mut [Entry]) {
    let earliest = equals.iter().map(|entry| entry.index).min();
    equals.iter_mut().filter(|entry| Some(entry.index) != earliest).for_each(|entry| entry.index = DROPPED);
}
