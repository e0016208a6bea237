use tenantbox_command::{
    Args, Budget, Context, Error, OpenOptions, Reader, Result, Status, Usage, Writer, choose, quote,
};

use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input::{self, for_each_line};

static USAGE: Usage = Usage::new(
    "[OPTION]... [INPUT [OUTPUT]]",
    "Print one line for each run of equal lines.",
    &[
        ("-c, --count", "put the length of its run before each line"),
        ("-d, --repeated", "print only runs of several lines"),
        ("-u, --unique", "print only runs of one line"),
        ("-D, --all-repeated[=GAPS]", "print all of each run of several; GAPS is none, prepend or separate"),
        ("--group[=GAPS]", "print all lines; GAPS is separate, prepend, append or both"),
        ("-i, --ignore-case", "compare without regard to case"),
        ("-f, --skip-fields=N", "do not compare the first N fields"),
        ("-s, --skip-chars=N", "do not compare the first N bytes"),
        ("-w, --check-chars=N", "compare at most N bytes"),
        ZERO_TERMINATED,
    ],
);

/// Where empty lines go, relative to the runs.
#[derive(Clone, Copy, PartialEq)]
enum Gaps {
    None,
    Separate,
    Prepend,
    Append,
    Both,
}

struct Uniq {
    skipped_fields: usize,
    skipped_bytes: usize,
    compared_bytes: usize,
    ignores_case: bool,
    shows_count: bool,
    shows_single: bool,
    shows_repeated: bool,
    shows_whole_run: bool,
    gaps: Gaps,
    line_end: u8,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let words = argument::respell_numbers(context, &USAGE, "-f")?;
    let args = context.parse_from(&USAGE, &words)?;
    args.limit_operands(2)?;
    let uniq = Uniq::from_args(&args)?;
    let source = input::or_stdin(&args.operands)[0];
    let mut reader = input::open(context, source)?;
    if let Some(&target) = args.operands.get(1).filter(|&&target| target != b"-") {
        let opened = context.open_writer(target, OpenOptions::WRITE);
        context.stdout = opened.map_err(|errno| Error::from(errno).about(quote::if_needed(target)))?;
    }
    uniq.copy(&mut reader, &mut context.stdout, context.budget).map_err(|error| match error {
        Error::Os(_) => Error::failed(format_args!("error reading {}", quote::always(source))),
        other => other,
    })?;
    Ok(0)
}

impl Uniq {
    fn from_args(args: &Args) -> Result<Self> {
        let number = |option, what, default| match args.value(option) {
            Some(text) => argument::saturating(text)
                .ok_or_else(|| Error::failed(format!("{}: invalid number of {what}", String::from_utf8_lossy(text)))),
            None => Ok(default),
        };
        let gaps = if args.has("--group") {
            let choices = [
                ("prepend", Gaps::Prepend),
                ("append", Gaps::Append),
                ("separate", Gaps::Separate),
                ("both", Gaps::Both),
            ];
            choose("--group", args.value("--group").unwrap_or(b"separate"), &choices)?
        } else {
            let choices = [("none", Gaps::None), ("prepend", Gaps::Prepend), ("separate", Gaps::Separate)];
            choose("--all-repeated", args.value("-D").unwrap_or(b"none"), &choices)?
        };
        if args.has("--group") && args.last_of(&["-c", "-d", "-D", "-u"]).is_some() {
            return Err(Error::usage("--group is mutually exclusive with -c/-d/-D/-u"));
        }
        if args.has("-c") && args.has("-D") {
            return Err(Error::usage("printing all duplicated lines and repeat counts is meaningless"));
        }
        Ok(Self {
            skipped_fields: number("-f", "fields to skip", 0)?,
            skipped_bytes: number("-s", "bytes to skip", 0)?,
            compared_bytes: number("-w", "bytes to compare", usize::MAX)?,
            ignores_case: args.has("-i"),
            shows_count: args.has("-c"),
            shows_single: !args.has("-d") && !args.has("-D"),
            shows_repeated: !args.has("-u"),
            shows_whole_run: args.has("-D") || args.has("--group"),
            gaps,
            line_end: argument::line_end(args),
        })
    }

    #[inline]
    fn key<'a>(&self, mut line: &'a [u8]) -> &'a [u8] {
        for _ in 0..self.skipped_fields.min(line.len()) {
            line = input::skip_field(line);
        }
        let rest = line.get(self.skipped_bytes..).unwrap_or_default();
        &rest[..self.compared_bytes.min(rest.len())]
    }

    #[inline]
    fn are_equal(&self, one: &[u8], other: &[u8]) -> bool {
        let (one, other) = (self.key(one), self.key(other));
        if self.ignores_case { one.eq_ignore_ascii_case(other) } else { one == other }
    }

    fn copy(&self, reader: &mut Reader, out: &mut Writer, budget: &Budget) -> Result<()> {
        // The first line of the run, or its latest if all are shown.
        let mut held = Vec::new();
        let mut run_length = 0;
        let mut has_shown_run = false;
        for_each_line(reader, self.line_end, budget, |line| {
            if run_length == 0 || !self.are_equal(&held, line) {
                self.end_run(&held, run_length, &mut has_shown_run, out)?;
                run_length = 0;
            } else if self.shows_whole_run {
                if run_length == 1 {
                    self.write_gap(&mut has_shown_run, out)?;
                }
                self.write(&held, out)?;
            }
            if run_length == 0 || self.shows_whole_run {
                input::hold(&mut held, line, budget)?;
            }
            run_length += 1;
            Ok(())
        })?;
        self.end_run(&held, run_length, &mut has_shown_run, out)?;
        if has_shown_run && matches!(self.gaps, Gaps::Append | Gaps::Both) {
            out.write_byte(self.line_end)?;
        }
        Ok(())
    }

    fn end_run(&self, line: &[u8], length: u64, has_shown_run: &mut bool, out: &mut Writer) -> Result<()> {
        match length {
            1 if self.shows_single => self.write_gap(has_shown_run, out)?,
            2.. if self.shows_repeated => {}
            _ => return Ok(()),
        }
        if self.shows_count {
            let mut digits = itoa::Buffer::new();
            let digits = digits.format(length).as_bytes();
            out.write(&b"       "[digits.len().min(7)..])?;
            out.write(digits)?;
            out.write_byte(b' ')?;
        }
        self.write(line, out)
    }

    fn write_gap(&self, has_shown_run: &mut bool, out: &mut Writer) -> Result<()> {
        let is_later_run = std::mem::replace(has_shown_run, true);
        match self.gaps {
            Gaps::Prepend | Gaps::Both => out.write_byte(self.line_end),
            Gaps::Separate | Gaps::Append if is_later_run => out.write_byte(self.line_end),
            _ => Ok(()),
        }
    }

    fn write(&self, line: &[u8], out: &mut Writer) -> Result<()> {
        out.write(line)?;
        out.write_byte(self.line_end)
    }
}
