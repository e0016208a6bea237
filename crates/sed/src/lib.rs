//! GNU sed.
//!
//! The pieces of a script are [`parse`]d into one flat [`script`], which is then [`run`] over each line of input.

mod parse;
mod run;
mod script;

use bstr::ByteSlice;
use tenantbox_command::{Args, Command, Context, Error, Result, Status, Usage};

use self::parse::{Dialect, Source};

pub const COMMANDS: &[Command] = &[Command::new("sed", sed).failing_with(IO_TROUBLE)];

const BAD_USAGE: Status = 1;
const BAD_INPUT: Status = 2;
const IO_TROUBLE: Status = 4;

static USAGE: Usage = Usage::new(
    "[OPTION]... {script-only-if-no-other-script} [input-file]...",
    "Run a script of editing commands on each line of input.",
    &[
        ("-n, --quiet, --silent", "print a line only when the script says to"),
        ("-e, --expression=SCRIPT", "add SCRIPT"),
        ("-f, --file=FILE", "add the script in FILE"),
        ("-E, -r, --regexp-extended", "use extended regular expressions"),
        ("-i[SUFFIX], --in-place[=SUFFIX]", "replace each file with its output, keeping a backup if SUFFIX is given"),
        ("--follow-symlinks", "with -i, replace the target of a symlink"),
        ("-s, --separate", "number the lines of each file on their own"),
        ("-z, --null-data, --zero-terminated", "lines end in NUL"),
        ("-l, --line-length=N", "wrap the output of the l command at N columns"),
        ("-u, --unbuffered", "read no further than needed, and write each line at once"),
        ("--posix", "N on the last line prints nothing"),
        ("--sandbox", "refuse the e, r and w commands"),
        ("-b, --binary", "keep carriage returns, as is always done"),
    ],
);

struct Options<'a> {
    is_quiet: bool,
    /// The suffix for backups, which may be empty.
    in_place: Option<&'a [u8]>,
    follows_symlinks: bool,
    separates_files: bool,
    terminator: u8,
    list_width: usize,
    is_unbuffered: bool,
    is_posix: bool,
    utf8: bool,
}

fn sed(context: &mut Context) -> Result<Status> {
    let mut args = match context.parse(&USAGE) {
        Err(Error::Usage(complaint)) => {
            context.warn(complaint);
            return show_usage(context);
        }
        parsed => parsed?,
    };
    let Some(source) = take_source(context, &mut args)? else { return show_usage(context) };
    let utf8 = context.env.is_utf8();
    let dialect = Dialect { is_extended: args.has("-E"), is_sandboxed: args.has("--sandbox"), utf8 };
    let script = parse::parse(&source, dialect, context.budget).map_err(|error| error.report(&source, context))?;
    let options = Options {
        is_quiet: args.has("-n") || source.asks_for_quiet(),
        in_place: args.has("-i").then(|| args.value("-i").unwrap_or_default()),
        follows_symlinks: args.has("--follow-symlinks"),
        separates_files: args.has("-i") || args.has("-s"),
        terminator: if args.has("-z") { 0 } else { b'\n' },
        list_width: args.value("-l").map_or(70, |width| width.to_str_lossy().parse().unwrap_or(0)),
        is_unbuffered: args.has("-u"),
        is_posix: args.has("--posix") || context.env.get("POSIXLY_CORRECT").is_some(),
        utf8,
    };
    if args.operands.is_empty() {
        if options.in_place.is_some() {
            return Err(Error::failed("no input files"));
        }
        args.operands.push(b"-");
    }
    run::run(context, &script, &options, &args.operands)
}

fn show_usage(context: &mut Context) -> Result<Status> {
    context.write_stderr(USAGE.help("sed").as_bytes());
    Ok(BAD_USAGE)
}

/// Takes the first operand if no option gives a script.
fn take_source<'a>(context: &Context, args: &mut Args<'a>) -> Result<Option<Source<'a>>> {
    let mut source = Source::default();
    for option in args.options() {
        match option {
            ("-e", Some(expression)) => source.add(expression, None, context.budget)?,
            ("-f", Some(file)) => {
                let text = context.read_input(file).map_err(|error| cannot_open(file, error))?;
                source.add(&text, Some(file), context.budget)?;
            }
            _ => {}
        }
    }
    if args.last_of(&["-e", "-f"]).is_none() {
        if args.operands.is_empty() {
            return Ok(None);
        }
        source.add(args.operands.remove(0), None, context.budget)?;
    }
    Ok(Some(source))
}

fn cannot_open(file: &[u8], error: impl Into<Error>) -> Error {
    error.into().about(format_args!("couldn't open file {}", file.as_bstr()))
}
