//! ripgrep, as it behaves when no stream is a terminal.

mod encoding;
mod filter;
mod json;
mod matcher;
mod options;
mod patterns;
mod print;
mod search;
mod totals;
mod types;
mod walk;

use std::fmt::Display;
use std::time::Instant;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Errno, Error, OpenOptions, Result, Status};

use self::encoding::Encoding;
use self::matcher::{Found, Matcher};
use self::options::{Options, Report, USAGE};
use self::print::Printer;
use self::search::FileSearch;
use self::totals::Totals;
use self::walk::Target;
use crate::blocks::is_same_file;

const TROUBLE: Status = 2;
const NOTHING_SEARCHED: &str =
    "No files were searched, which means ripgrep probably applied a filter you didn't expect.";

pub(crate) fn rg(context: &mut Context) -> Result<Status> {
    match run(context) {
        // Its messages do not start with its name.
        Err(Error::Failed(message)) => {
            context.write_stderr(format!("{message}\n").as_bytes());
            Ok(TROUBLE)
        }
        outcome => outcome,
    }
}

fn run(context: &mut Context) -> Result<Status> {
    let mut args = context.parse(&USAGE)?;
    if let Some(short) = args.last_of(&["-h", "-V"]) {
        context.parse_from(&USAGE, &[if short == "-h" { "--help" } else { "--version" }.into()])?;
    }
    if args.has("--type-list") {
        return types::list(&args, &mut context.stdout).map(|()| 0);
    }
    let mut troubles = Troubles { are_hidden: args.has("--no-messages"), has_any: false };
    let has_succeeded = if args.has("--files") {
        list_files(context, &args, &mut troubles)?
    } else {
        search_files(context, &mut args, &mut troubles)?
    };
    let is_excused = has_succeeded && args.has("-q");
    Ok(if troubles.has_any && !is_excused { TROUBLE } else { Status::from(!has_succeeded) })
}

fn list_files(context: &mut Context, args: &Args, troubles: &mut Troubles) -> Result<bool> {
    let targets = walk::targets(context, args, troubles)?;
    let terminator = if args.has("-0") { 0 } else { b'\n' };
    for target in if args.has("-q") { &[][..] } else { &targets } {
        context.stdout.write(&target.path)?;
        context.stdout.write_byte(terminator)?;
    }
    Ok(!targets.is_empty())
}

fn search_files(context: &mut Context, args: &mut Args, troubles: &mut Troubles) -> Result<bool> {
    let started = Instant::now();
    let options = Options::new(args)?;
    let regex = patterns::compile(context, args)?;
    let stdin = context.process.stream(0);
    let has_input = (stdin.is_pipe() || stdin.file().is_some()) && !args.values("-f").any(|file| file == b"-");
    if has_input && args.operands.is_empty() {
        args.operands.push(b"-");
    }
    let targets = walk::targets(context, args, troubles)?;
    if targets.is_empty() && args.operands.is_empty() {
        troubles.report(context, NOTHING_SEARCHED);
    }
    let has_several = args.operands.len() > 1 || targets.iter().any(|target| !target.is_named);
    let mut search = Search {
        matcher: Matcher { regex: &regex, options: &options, budget: context.budget },
        encoding: Encoding::new(args)?,
        shows_names: options.layout.shows_names.unwrap_or(has_several),
        found: Found::default(),
        totals: Totals::default(),
    };
    for target in &targets {
        let outcome = search.file(context, target);
        troubles.absorb(context, &target.path, outcome)?;
        if options.report == Report::Nothing && !options.shows_totals && search.totals.searches_with_match > 0 {
            break;
        }
    }
    let totals = search.totals;
    match options.report {
        Report::Json => context.stdout.write(json::summary(&totals, started.elapsed()).as_bytes())?,
        _ if options.shows_totals => context.stdout.write(totals.as_text(started.elapsed()).as_bytes())?,
        _ => {}
    }
    let is_inverse = options.report == Report::FilesWithoutMatch;
    Ok(if is_inverse { totals.searches > totals.searches_with_match } else { totals.searches_with_match > 0 })
}

struct Search<'a> {
    matcher: Matcher<'a>,
    encoding: Encoding,
    shows_names: bool,
    found: Found,
    totals: Totals,
}

impl Search<'_> {
    fn file(&mut self, context: &mut Context, target: &Target) -> Result<()> {
        let Matcher { options, budget, .. } = self.matcher;
        let (name, reader) = match &target.path[..] {
            path if !target.is_named => (path, context.open_reader(path, OpenOptions::READ_IN_WALK)?),
            b"-" => (&b"<stdin>"[..], context.stdin()),
            path => (path, context.open_input(path)?),
        };
        if is_same_file(reader.stream(), context.stdout.stream()) {
            return Ok(());
        }
        let printer = Printer {
            output: &mut context.stdout,
            matcher: self.matcher,
            layout: &options.layout,
            name: self.shows_names.then_some(name),
            follows_other_file: self.totals.bytes_printed > 0,
            bytes_printed: 0,
        };
        let stops_at_binary = !target.is_named && !options.searches_binary;
        let (found, totals) = (&mut self.found, Totals::default());
        let search = FileSearch { printer, name, found, stops_at_binary, first_nul: None, totals };
        self.totals.add(&search.run(&mut self.encoding.decode(reader, budget)?)?);
        Ok(())
    }
}

/// Files that could not be searched, which change the exit status but stop nothing.
struct Troubles {
    are_hidden: bool,
    has_any: bool,
}

impl Troubles {
    fn report(&mut self, context: &mut Context, message: impl Display) {
        self.has_any = true;
        if !self.are_hidden {
            context.write_stderr(format!("{message}\n").as_bytes());
        }
    }

    /// Reports a failure to open or read `path`, and passes any other on.
    fn absorb(&mut self, context: &mut Context, path: &[u8], outcome: Result<()>) -> Result<()> {
        if let Err(error) = outcome {
            self.report(context, about(path, error.errno()?.into()));
        }
        Ok(())
    }
}

/// Words a failure to open or read `path` as Rust's standard library does.
fn about(path: &[u8], error: Error) -> Error {
    let Error::Os(errno) = error else { return error };
    let number = match errno {
        Errno::NotFound => 2,
        Errno::PermissionDenied => 13,
        Errno::NotDirectory => 20,
        Errno::IsDirectory => 21,
        Errno::SymlinkLoop => 40,
        _ => return error.about(path.as_bstr()),
    };
    Error::failed(format_args!("{}: {errno} (os error {number})", path.as_bstr()))
}
