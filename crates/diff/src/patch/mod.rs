//! `patch`.
//!
//! For each file, `header` reads what the patch says of it, `target` decides which file is meant, `hunks` fits the
//! changes in, and `store` writes the result. GNU patch asks on the terminal when it is in doubt. There is none here,
//! so each question is printed and gets its default answer, as it does there.

mod editor;
mod header;
mod hunk;
mod hunks;
mod options;
mod reader;
mod store;
mod target;

use std::fmt::Display;

use tenantbox_command::{Bytes, Context, Error, Result, Status, quote};

use self::header::{Header, Move, Presence};
use self::options::{Options, USAGE, Verbosity};
use self::reader::{Format, PatchReader};
use self::store::Store;
use self::target::Target;
use crate::engine::split_lines;

struct Patcher<'a, 'c> {
    context: &'a mut Context<'c>,
    options: &'a Options<'a>,
    reader: PatchReader<'a>,
    store: Store<'a>,
    has_failed: bool,
}

/// The patch for one file, and what has been decided about it so far.
struct Job<'p> {
    header: Header<'p>,
    is_reversed: bool,
    is_skipped: bool,
}

impl<'p> Job<'p> {
    fn before(&self) -> &header::Side<'p> {
        &self.header.sides[usize::from(self.is_reversed)]
    }

    fn after(&self) -> &header::Side<'p> {
        &self.header.sides[usize::from(!self.is_reversed)]
    }
}

fn fatal(message: impl Display) -> Error {
    Error::failed(format_args!("**** {message}"))
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let (options, budget) = (Options::new(&args)?, context.budget);
    let store = Store::new(context.process, args.value("-d"), &options)?;
    let text = match options.input {
        b"-" => context.stdin().read_to_end()?,
        name => store.read(name).map_err(|error| store::explain(error, "open patch file", name))?,
    };
    let lines = split_lines(&text, budget)?;
    let keeps_carriage_returns = args.has("--binary");
    let reader = PatchReader {
        lines: &lines,
        position: 0,
        indent: 0,
        strips_carriage_returns: false,
        keeps_carriage_returns,
        budget,
    };
    let mut patcher = Patcher { context, options: &options, reader, store, has_failed: false };
    patcher.run()?;
    Ok(patcher.has_failed.into())
}

impl<'a> Patcher<'a, '_> {
    fn run(&mut self) -> Result<()> {
        let mut is_first = true;
        while self.reader.position < self.reader.lines.len() {
            let Some(header) = self.reader.next_header(self.options.strip, self.options.target.is_some())? else {
                if is_first {
                    return Err(fatal("Only garbage was found in the patch input."));
                }
                self.narrate("Hmm...  Ignoring the trailing garbage.\n")?;
                break;
            };
            self.introduce(&header, std::mem::take(&mut is_first))?;
            self.patch_file(Job { header, is_reversed: self.options.is_reversed, is_skipped: false })?;
        }
        self.narrate("done\n")
    }

    fn introduce(&mut self, header: &Header, is_first: bool) -> Result<()> {
        let kind = match header.format {
            Some(Format::Unified) | None => "a unified diff",
            Some(Format::Context) => "a new-style context diff",
            Some(Format::Normal) => "a normal diff",
        };
        let subject = if is_first { "Looks" } else { "The next patch looks" };
        self.narrate(format_args!("Hmm...  {subject} like {kind} to me...\n"))?;
        if let count @ 1.. = self.reader.indent {
            self.tell(format_args!("(Patch is indented {count} space{}.)\n", plural(count)))?;
        }
        if self.reader.strips_carriage_returns {
            self.tell("(Stripping trailing CRs from patch; use --binary to disable.)\n")?;
        }
        Ok(())
    }

    fn patch_file(&mut self, mut job: Job<'a>) -> Result<()> {
        let target = self.choose_target(&mut job)?;
        let original = match &target {
            Some(target) if !job.is_skipped => {
                self.announce(&job, target)?;
                self.store.read_source(&target.source, job.header.moves == Some(Move::Copy))?
            }
            _ => Bytes::new(),
        };
        let outcome = self.apply_hunks(&mut job, &original)?;
        self.has_failed |= job.is_skipped || outcome.failed > 0;
        if let Some(target) = target.as_ref().filter(|_| !job.is_skipped) {
            self.deliver(&job, target, &outcome)?;
        }
        if outcome.failed == 0 {
            return Ok(());
        }
        let fate = if job.is_skipped { "ignored" } else { "FAILED" };
        self.say(format_args!("{} out of {} hunk{} {fate}", outcome.failed, outcome.total, plural(outcome.total)))?;
        if let Some(name) = target.and_then(|target| self.store.reject_file(&target.destination)) {
            self.say(format_args!(" -- saving rejects to file {}", quote::for_shell(&name)))?;
            self.store.append(&name, &outcome.rejects)?;
        }
        self.say("\n")
    }

    fn announce(&mut self, job: &Job, target: &Target) -> Result<()> {
        let verb = if self.options.is_dry_run { "checking" } else { "patching" };
        let written = self.options.output.unwrap_or(&target.destination);
        let origin = match job.header.moves {
            Some(Move::Rename) if target.source == written => {
                job.before().name.as_deref().map(|old| ("already renamed", old))
            }
            _ if target.source == written => None,
            Some(Move::Rename) => Some(("renamed", &target.source[..])),
            Some(Move::Copy) => Some(("copied", &target.source[..])),
            None => Some(("read", &target.source[..])),
        };
        let origin = origin.map(|(how, name)| format!(" ({how} from {})", quote::for_shell(name))).unwrap_or_default();
        self.tell(format_args!("{verb} file {}{origin}\n", quote::for_shell(written)))?;
        self.narrate("Using Plan A...\n")
    }

    /// Puts the patched text where it belongs.
    fn deliver(&mut self, job: &Job, target: &Target, outcome: &hunks::Outcome) -> Result<()> {
        let Target { source, destination } = target;
        let should_vanish = job.after().presence == Presence::Absent;
        if should_vanish && !outcome.text.is_empty() && self.options.output.is_none() {
            self.has_failed = true;
            self.tell(format_args!(
                "Not deleting file {} as content differs from patch\n",
                quote::for_shell(destination)
            ))?;
        }
        match self.options.output {
            _ if self.options.is_dry_run => return Ok(()),
            Some(b"-") => return self.context.stdout.write(&outcome.text),
            Some(output) => return self.store.append(output, &outcome.text),
            None => {}
        }
        if self.options.always_backs_up || (self.options.backs_up_on_mismatch && !outcome.is_exact) {
            self.store.back_up(destination)?;
        }
        if outcome.text.is_empty() && (should_vanish || self.options.removes_empty_files) {
            self.narrate(format_args!("Removing file {}\n", quote::for_shell(destination)))?;
            return self.store.remove(destination);
        }
        let mode = job.after().mode.filter(|&mode| Some(mode) != job.before().mode);
        if outcome.failed < outcome.total || mode.is_some() || source != destination {
            self.store.replace(destination, &outcome.text, mode.or(self.store.stat(source).map(|old| old.mode)))?;
        }
        if job.header.moves == Some(Move::Rename) && source != destination { self.store.remove(source) } else { Ok(()) }
    }

    /// Messages go to standard output, unless the patched text does.
    fn say(&mut self, message: impl Display) -> Result<()> {
        if self.options.output == Some(b"-") {
            self.context.write_stderr(message.to_string().as_bytes());
            return Ok(());
        }
        write!(self.context.stdout, "{message}")
    }

    /// Says it unless `-s` was given.
    fn tell(&mut self, message: impl Display) -> Result<()> {
        if self.options.verbosity == Verbosity::Silent { Ok(()) } else { self.say(message) }
    }

    /// Says it only if `--verbose` was given.
    fn narrate(&mut self, message: impl Display) -> Result<()> {
        if self.options.verbosity == Verbosity::Verbose { self.say(message) } else { Ok(()) }
    }
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}
