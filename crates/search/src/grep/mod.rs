//! GNU grep.

mod colors;
mod filter;
mod options;
mod patterns;
mod print;
mod search;

use tenantbox_command::{Context, Error, Result, Status};
use tenantbox_pattern::Syntax;

use self::filter::Filter;
use self::options::{Options, Report, SYNOPSIS, USAGE};
use self::patterns::Patterns;
use self::search::Search;

pub(crate) fn grep(context: &mut Context) -> Result<Status> {
    run(context, None)
}

pub(crate) fn egrep(context: &mut Context) -> Result<Status> {
    context.argv0 = b"grep";
    run(context, Some(Syntax::GrepExtended))
}

pub(crate) fn fgrep(context: &mut Context) -> Result<Status> {
    context.argv0 = b"grep";
    run(context, Some(Syntax::Fixed))
}

fn run(context: &mut Context, syntax: Option<Syntax>) -> Result<Status> {
    let words = options::with_modern_spellings(context.args);
    let usage = || format!("Usage: grep {SYNOPSIS}");
    let with_usage = |error| match error {
        Error::Usage(complaint) => Error::usage(format_args!("{complaint}\n{}", usage())),
        other => other,
    };
    let mut args = context.parse_from(&USAGE, &words).map_err(with_usage)?;
    let options = Options::new(&args).map_err(with_usage)?;
    let syntax = options::syntax(&args, syntax)?;
    let filter = Filter::new(context, &args)?;
    let Some(patterns) = Patterns::take(context, &mut args)? else {
        context.write_stderr(format!("{}\nTry 'grep --help' for more information.\n", usage()).as_bytes());
        return Ok(2);
    };
    if (options.selection.most == 0 || patterns.select_nothing(&args)) && options.report != Report::FilesWithoutMatch {
        return Ok(1);
    }
    let regex = patterns.compile(context, &args, syntax)?;
    Search::new(context, &options, &regex, &filter).run(&args.operands)
}
