use std::collections::HashSet;

use memchr::memchr_iter;
use tenantbox_command::fs::{Metadata, Timestamp};
use tenantbox_command::{Args, Context, Error, Result, Status, Usage, choose, quote};
use tenantbox_format::size;
use tenantbox_pattern::{Glob, GlobOptions};

use crate::arguments::{glob, matches_any, parse_number, read_names, terminator};
use crate::attributes::allocated_bytes;
use crate::clock::{Clock, FULL_ISO, LONG_ISO, TIME_KINDS, TimeKind};
use crate::report::Explain;
use crate::units::Unit;
use crate::walk::with_one_slash;
use crate::{Follow, Step, Walk};

const USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Show how much space each directory takes with its content, in units of 1K.",
    &[
        ("-0, --null", "end each line with NUL"),
        ("-a, --all", "show files too"),
        ("--apparent-size", "count the length of files, not whole blocks"),
        ("-B, --block-size=SIZE", "count in units of SIZE"),
        ("-b, --bytes", "the same as --apparent-size -B1"),
        ("-c, --total", "add a line with the sum"),
        ("-D, -H, --dereference-args", "follow symlinks among the operands"),
        ("-d, --max-depth=N", "show nothing more than N levels down"),
        ("--files0-from=FILE", "take the operands from FILE, each ended by NUL"),
        ("-h, --human-readable", "show sizes such as 1.5M, in powers of 1024"),
        ("--si", "the same in powers of 1000"),
        ("--inodes", "count files, not space"),
        ("-k", "count in units of 1K"),
        ("-L, --dereference", "follow all symlinks"),
        ("-l, --count-links", "count a file once for each of its names"),
        ("-m", "count in units of 1M"),
        ("-P, --no-dereference", "follow no symlinks (the default)"),
        ("-S, --separate-dirs", "leave the directories within out of a directory's size"),
        ("-s, --summarize", "show only the operands"),
        ("-t, --threshold=SIZE", "leave out what is smaller than SIZE, or larger than -SIZE"),
        ("--time[=WORD]", "show the latest time of modification, or of access or status"),
        ("--time-style=STYLE", "full-iso, long-iso, iso or +FORMAT"),
        ("-X, --exclude-from=FILE", "pass over what matches a glob in FILE"),
        ("--exclude=GLOB", "pass over what matches GLOB"),
        ("-x, --one-file-system", "pass over what is on another file system"),
    ],
);

#[derive(Clone, Copy)]
struct Sum {
    amount: u64,
    latest: Timestamp,
}

impl Sum {
    const NOTHING: Self = Self { amount: 0, latest: Timestamp(i64::MIN) };

    fn add(&mut self, other: Self) {
        *self = Self { amount: self.amount.saturating_add(other.amount), latest: self.latest.max(other.latest) };
    }
}

struct Counter<'a> {
    args: &'a Args<'a>,
    measure: fn(&Metadata) -> u64,
    unit: Unit,
    most_depth: usize,
    shown_amounts: std::ops::RangeInclusive<u64>,
    excluded: Vec<Glob>,
    time: Option<(TimeKind, &'a [u8], Clock)>,
    follow: Follow,
    /// Whether a file with one name can still be come upon twice.
    may_overlap: bool,
    seen: HashSet<(u64, u64)>,
    total: Sum,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let roots = match args.value("--files0-from") {
        Some(_) if !args.operands.is_empty() => {
            let extra = quote::curly(args.operands[0]);
            return Err(Error::usage(format_args!(
                "extra operand {extra}\nfile operands cannot be combined with --files0-from"
            )));
        }
        Some(file) => {
            read_names(context, file, 0).explain_with(|| format!("cannot open {} for reading", quote::always(file)))?
        }
        None if args.operands.is_empty() => vec![b".".to_vec()],
        None => args.operands.iter().map(|operand| operand.to_vec()).collect(),
    };
    let mut counter = Counter::new(context, &args, roots.len())?;
    for root in &roots {
        match &root[..] {
            b"" => context.fail("invalid zero-length file name"),
            _ => counter.count(context, root)?,
        }
    }
    if args.has("-c") {
        counter.print(context, counter.total, b"total")?;
    }
    Ok(0)
}

impl<'a> Counter<'a> {
    fn new(context: &Context, args: &'a Args<'a>, root_count: usize) -> Result<Self> {
        let shorthands = [("-b", Unit::BYTES), ("-k", Unit::KIBIBYTES), ("-m", Unit::blocks(1 << 20))];
        let (measure, unit): (fn(&Metadata) -> u64, _) = match Unit::from_args(args, &shorthands)? {
            unit if args.has("--inodes") => {
                (|_| 1, unit.filter(|it| matches!(it, Unit::Human(_))).or(Some(Unit::BYTES)))
            }
            unit if args.has("-b") || args.has("--apparent-size") => (|metadata| metadata.size, unit),
            unit => (allocated_bytes, unit),
        };
        let follow = match args.last_of(&["-D", "-L", "-P"]) {
            Some("-D") => Follow::Root,
            Some("-L") => Follow::Always,
            _ => Follow::Never,
        };
        Ok(Self {
            args,
            measure,
            unit: unit.unwrap_or(Unit::KIBIBYTES),
            most_depth: most_depth(args)?,
            shown_amounts: shown_amounts(args)?,
            excluded: excluded(context, args)?,
            time: shown_time(context, args)?,
            follow,
            may_overlap: root_count > 1 || follow == Follow::Always,
            seen: HashSet::new(),
            total: Sum::NOTHING,
        })
    }

    fn count(&mut self, context: &mut Context, root: &[u8]) -> Result<()> {
        let mut walk = Walk::new(context.files, context.budget, with_one_slash(root), self.follow);
        let (shows_files, is_separate) = (self.args.has("-a"), self.args.has("-S"));
        let device = self.args.has("-x").then(|| walk.metadata().ok()).flatten().map(|root| root.device);
        let mut open = Vec::new();
        while let Some(step) = walk.step()? {
            let sum = match step {
                Step::Visit => match self.visit(context, &mut walk, device)? {
                    Some(sum) if walk.is_dir() => {
                        open.push(sum);
                        continue;
                    }
                    Some(sum) => sum,
                    None => {
                        walk.skip_content();
                        continue;
                    }
                },
                Step::Leave => open.pop().unwrap_or(Sum::NOTHING),
                Step::Unreadable(errno) | Step::Inaccessible(errno) => {
                    let what = if step == Step::Unreadable(errno) { "read directory" } else { "access" };
                    context.fail(format_args!("cannot {what} {}: {errno}", quote::always(walk.path())));
                    continue;
                }
                Step::Loop { .. } => continue,
            };
            if let Some(parent) = open.last_mut().filter(|_| !(is_separate && walk.is_dir())) {
                parent.add(sum);
            }
            let is_listed = walk.depth() == 0 || (walk.depth() <= self.most_depth && (shows_files || walk.is_dir()));
            if is_listed && self.shown_amounts.contains(&sum.amount) {
                self.print(context, sum, walk.path())?;
            }
        }
        Ok(())
    }

    /// What the file itself takes, unless it is to be passed over.
    fn visit(&mut self, context: &mut Context, walk: &mut Walk, device: Option<u64>) -> Result<Option<Sum>> {
        let path = walk.path();
        for start in memchr_iter(b'/', path).map(|slash| slash + 1).chain([0]).take_while(|_| !self.excluded.is_empty())
        {
            if matches_any(&self.excluded, &path[start..], context.budget)? {
                return Ok(None);
            }
        }
        let metadata = match walk.metadata() {
            Ok(metadata) if metadata.is_symlink() && self.follow.applies_at(walk.depth()) => {
                context.fail(format_args!("cannot access {}", quote::always(walk.path())));
                return Ok(None);
            }
            Ok(metadata) => metadata,
            Err(errno) => {
                context.fail(format_args!("cannot access {}: {errno}", quote::always(walk.path())));
                return Ok(None);
            }
        };
        let may_repeat = (self.may_overlap || (metadata.links > 1 && !metadata.is_dir())) && !self.args.has("-l");
        let is_repeated = may_repeat && !self.seen.insert((metadata.device, metadata.inode));
        if is_repeated || device.is_some_and(|device| device != metadata.device) {
            return Ok(None);
        }
        let latest = self.time.as_ref().map_or(metadata.modified, |(kind, ..)| kind.of(&metadata));
        let sum = Sum { amount: (self.measure)(&metadata), latest };
        self.total.add(sum);
        Ok(Some(sum))
    }

    fn print(&self, context: &mut Context, sum: Sum, path: &[u8]) -> Result<()> {
        write!(context.stdout, "{}\t", self.unit.show(sum.amount))?;
        if let Some((_, format, clock)) = &self.time {
            context.stdout.write(&clock.format(format, sum.latest))?;
            context.stdout.write_byte(b'\t')?;
        }
        context.stdout.write(path)?;
        context.stdout.write_byte(terminator(self.args, "-0"))
    }
}

fn most_depth(args: &Args) -> Result<usize> {
    let invalid = |text| Error::usage(format_args!("invalid maximum depth {}", quote::curly(text)));
    match args.value("-d").map(|text| parse_number(text).ok_or_else(|| invalid(text))).transpose()? {
        depth if !args.has("-s") => Ok(depth.unwrap_or(usize::MAX)),
        _ if args.has("-a") => Err(Error::usage("cannot both summarize and show all entries")),
        Some(depth @ 1..) => Err(Error::usage(format_args!("warning: summarizing conflicts with --max-depth={depth}"))),
        _ => Ok(0),
    }
}

fn shown_amounts(args: &Args) -> Result<std::ops::RangeInclusive<u64>> {
    let text = args.value("-t").unwrap_or(b"0");
    let invalid = |_| Error::failed(format_args!("invalid -t argument '{}'", String::from_utf8_lossy(text)));
    let amount = size::parse(text.strip_prefix(b"-").unwrap_or(text)).map_err(invalid)?;
    Ok(if text.starts_with(b"-") { 0..=amount } else { amount..=u64::MAX })
}

fn excluded(context: &Context, args: &Args) -> Result<Vec<Glob>> {
    let mut patterns: Vec<_> = args.values("--exclude").map(<[u8]>::to_vec).collect();
    for file in args.values("-X") {
        patterns.extend(read_names(context, file, b'\n').about(file)?);
    }
    let compile =
        |pattern: &Vec<u8>| context.budget.poll().map(|()| glob(context.env, pattern, GlobOptions::default()));
    Ok(patterns.iter().map(compile).collect::<std::result::Result<_, _>>()?)
}

fn shown_time<'a>(context: &Context, args: &Args<'a>) -> Result<Option<(TimeKind, &'a [u8], Clock)>> {
    const STYLES: &[(&str, &[u8])] = &[("full-iso", FULL_ISO), ("long-iso", LONG_ISO), ("iso", b"%Y-%m-%d")];
    if !args.has("--time") {
        return Ok(None);
    }
    let kind = args.value("--time").map_or(Ok(TimeKind::Modified), |word| choose("--time", word, TIME_KINDS))?;
    let format = match args.value("--time-style").unwrap_or(b"long-iso") {
        [b'+', format @ ..] => format,
        word => choose("time style", word, STYLES)?,
    };
    Ok(Some((kind, format, Clock::new(context.env))))
}
