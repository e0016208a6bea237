//! `realpath` and `readlink`.

use tenantbox_command::{Args, Context, Errno, Error, Result, Status, Usage, quote};

use crate::arguments::{require_operand, terminator};
use crate::canonical::{self, MustExist};
use crate::report::Explain;

const EXISTING: (&str, &str) = ("-e, --canonicalize-existing", "resolve the path, all of which must exist");
const MISSING: (&str, &str) = ("-m, --canonicalize-missing", "resolve the path, none of which need exist");
const ZERO: (&str, &str) = ("-z, --zero", "end each path with NUL");

const REALPATH: Usage = Usage::new(
    "[OPTION]... FILE...",
    "Print absolute paths without symlinks. Only the last component may be missing.",
    &[
        EXISTING,
        MISSING,
        ("-L, --logical", "remove .. before following symlinks"),
        ("-P, --physical", "follow symlinks as they come (the default)"),
        ("-q, --quiet", "do not say why a path fails"),
        ("--relative-to=DIR", "print the way from DIR"),
        ("--relative-base=DIR", "print relative paths only below DIR"),
        ("-s, --strip, --no-symlinks", "leave symlinks in place"),
        ZERO,
    ],
);

const READLINK: Usage = Usage::new(
    "[OPTION]... FILE...",
    "Print the target of each symlink.",
    &[
        ("-f, --canonicalize", "resolve the path, whose last component may be missing"),
        EXISTING,
        MISSING,
        ("-n, --no-newline", "print no newline after a single path"),
        ("-q, -s, --quiet, --silent", "do not say why a path fails (the default)"),
        ("-v, --verbose", "say why a path fails"),
        ZERO,
    ],
);

pub fn realpath(context: &mut Context) -> Result<Status> {
    let args = context.parse(&REALPATH)?;
    require_operand(&args, "operand")?;
    let directory = |given| resolve_directory(context, &args, given).about(given);
    let origin = args.value("--relative-to").or(args.value("--relative-base")).map(directory).transpose()?;
    let base = args.value("--relative-base").map(directory).transpose()?.unwrap_or_else(|| b"/".to_vec());
    let origin = origin.filter(|origin| canonical::is_within(origin, &base));
    print_each(context, &args, !args.has("-q"), &[terminator(&args, "-z")], |context, operand| {
        let resolved = resolve(context, &args, operand)?;
        let origin = origin.as_ref().filter(|_| canonical::is_within(&resolved, &base));
        Ok(origin.map(|origin| canonical::relative(&resolved, origin)).unwrap_or(resolved))
    })
}

pub fn readlink(context: &mut Context) -> Result<Status> {
    let args = context.parse(&READLINK)?;
    require_operand(&args, "operand")?;
    let mut ending = vec![terminator(&args, "-z")];
    if args.has("-n") && args.operands.len() > 1 {
        context.warn("ignoring --no-newline with multiple arguments");
    } else if args.has("-n") {
        ending.clear();
    }
    let is_verbose = args.last_of(&["-q", "-v"]) == Some("-v");
    print_each(context, &args, is_verbose, &ending, |context, operand| match must_exist(&args) {
        Some(must_exist) => canonical::resolve(context, operand, must_exist),
        None => Ok(context.files.read_link(operand)?),
    })
}

fn must_exist(args: &Args) -> Option<MustExist> {
    args.last_of(&["-e", "-m", "-f"]).map(|option| match option {
        "-e" => MustExist::All,
        "-m" => MustExist::Nothing,
        _ => MustExist::AllButLast,
    })
}

fn resolve(context: &Context, args: &Args, given: &[u8]) -> Result<Vec<u8>> {
    let must_exist = must_exist(args).unwrap_or(MustExist::AllButLast);
    match args.last_of(&["-L", "-P", "-s"]) {
        Some("-s") => canonical::tidy(context, given, must_exist),
        Some("-L") => canonical::resolve(context, &canonical::tidy(context, given, must_exist)?, must_exist),
        _ => canonical::resolve(context, given, must_exist),
    }
}

fn resolve_directory(context: &Context, args: &Args, given: &[u8]) -> Result<Vec<u8>> {
    let resolved = resolve(context, args, given)?;
    if must_exist(args) == Some(MustExist::All) && !context.files.stat(&resolved)?.is_dir() {
        return Err(Error::Os(Errno::NotDirectory));
    }
    Ok(resolved)
}

fn print_each(
    context: &mut Context,
    args: &Args,
    is_verbose: bool,
    ending: &[u8],
    answer: impl Fn(&Context, &[u8]) -> Result<Vec<u8>>,
) -> Result<Status> {
    let mut status = 0;
    for operand in &args.operands {
        context.budget.poll()?;
        match answer(context, operand) {
            Ok(path) => context.stdout.write(&[&path, ending].concat())?,
            Err(error) => {
                let errno = error.errno()?;
                status = 1;
                if is_verbose {
                    context.warn(format_args!("{}: {errno}", quote::if_needed(operand)));
                }
            }
        }
    }
    Ok(status)
}
