//! `find`. The expression is parsed once into an [`Expression`](expression::Expression), which each file of the walk
//! is put through.

mod action;
mod exec;
mod expression;
mod parser;
mod primaries;
mod printf;
mod test;

use action::Outputs;
use expression::{Expression, Visit};
use parser::Settings;
use tenantbox_command::fs::TreeChange;
use tenantbox_command::{Context, Error, Result, Status, Usage, quote};

use crate::announce::announce;
use crate::arguments::read_names;
use crate::clock::Clock;
use crate::prompt::Prompt;
use crate::report::Explain;
use crate::{Follow, Step, Walk};

const USAGE: Usage = Usage::new(
    "[-H|-L|-P] [PATH]... [EXPRESSION]",
    "Put each file under the paths through an expression. One without an action prints what it accepts.

Operators: ( ) ! -not -a -and -o -or ,
Options:   -maxdepth N -mindepth N -depth -xdev -daystart -follow -regextype TYPE -files0-from FILE
Tests:     -name -iname -path -ipath -lname -ilname GLOB, -regex -iregex REGEX, -type -xtype fdlcp,
           -size N[cwbkMG], -empty, -perm [-/]MODE, -readable -writable -executable, -links -inum -uid -gid N,
           -user -group NAME, -mtime -atime -ctime DAYS, -mmin -amin -cmin MINUTES, -newer -samefile FILE,
           -newermt DATE, -newerXY, -true -false. For a number, +N is more than N and -N is less.
Actions:   -print -print0 -ls, -printf FORMAT, -fprint -fprint0 -fls -fprintf FILE, -delete -prune -quit,
           -exec -execdir -ok -okdir COMMAND ;, -exec -execdir COMMAND {} +",
    &[("-H", "follow symlinks among the paths"), ("-L", "follow all symlinks"), ("-P", "follow none (the default)")],
);

/// What lasts from one file to the next.
struct Search {
    settings: Settings,
    outputs: Outputs,
    clock: Clock,
    prompt: Prompt,
    status: Status,
    has_quit: bool,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let (follow, words) = leading_options(context.args);
    let starts_expression = |word: &Vec<u8>| matches!(word[..], [b'-', _, ..] | [b'!' | b'(']);
    let (paths, words) = words.split_at(words.iter().position(starts_expression).unwrap_or(words.len()));
    let clock = Clock::new(context.env);
    let (mut expression, settings, outputs) = parser::parse(context, words, follow, &clock)?;
    let paths = starting_points(context, paths, &settings)?;
    let paths: Vec<_> = paths.iter().map(Vec::as_slice).collect();
    if settings.deletes {
        let spares_some = settings.has_test || settings.least_depth > 0;
        announce(context, &paths, settings.follow, if spares_some { TreeChange::Partial } else { TreeChange::Whole })?;
    }
    let mut search = Search { settings, outputs, clock, prompt: Prompt::new(context), status: 0, has_quit: false };
    for path in paths {
        search.walk(context, path, &mut expression)?;
    }
    expression.finish(context, &mut search)?;
    search.outputs.flush()?;
    Ok(search.status)
}

fn leading_options(mut words: &[Vec<u8>]) -> (Follow, &[Vec<u8>]) {
    let mut follow = Follow::Never;
    while let [word, rest @ ..] = words {
        match &word[..] {
            b"-H" => follow = Follow::Root,
            b"-L" => follow = Follow::Always,
            b"-P" => follow = Follow::Never,
            // The level of optimisation changes no result.
            [b'-', b'O', b'0'..=b'9'] => {}
            b"--" => return (follow, rest),
            _ => break,
        }
        words = rest;
    }
    (follow, words)
}

fn starting_points(context: &mut Context, given: &[Vec<u8>], settings: &Settings) -> Result<Vec<Vec<u8>>> {
    match (&settings.paths_file, given) {
        (None, []) => Ok(vec![b".".to_vec()]),
        (None, _) => Ok(given.to_vec()),
        (Some(file), []) => {
            read_names(context, file, 0).explain_with(|| format!("cannot open {} for reading", quote::curly(file)))
        }
        (Some(_), [extra, ..]) => {
            context.warn(format_args!("extra operand {}", quote::curly(extra)));
            Err(Error::failed("file operands cannot be combined with -files0-from"))
        }
    }
}

impl Search {
    fn walk(&mut self, context: &mut Context, root: &[u8], expression: &mut Expression) -> Result<()> {
        let Settings { follow, stays_on_device, least_depth, most_depth, is_depth_first, .. } = self.settings;
        let mut walk = Walk::new(context.files, context.budget, root, follow).staying_on_device(stays_on_device);
        while !self.has_quit
            && let Some(step) = walk.step()?
        {
            match step {
                Step::Visit if walk.depth() >= most_depth => walk.skip_content(),
                Step::Visit if is_depth_first && walk.is_dir() => continue,
                Step::Leave if !is_depth_first => continue,
                Step::Visit | Step::Leave => {}
                Step::Unreadable(errno) | Step::Inaccessible(errno) => {
                    context.fail(format_args!("{}: {errno}", quote::curly(walk.path())));
                    continue;
                }
                Step::Loop { ancestor_length } => {
                    let (path, ancestor) = (quote::curly(walk.path()), quote::curly(&walk.path()[..ancestor_length]));
                    context.fail(format_args!(
                        "File system loop detected; {path} is part of the same file system loop as {ancestor}."
                    ));
                    continue;
                }
            }
            if walk.depth() >= least_depth {
                let outcome = expression.evaluate(&mut Visit { context, search: self, walk: &mut walk, root });
                if let Err(error) = outcome {
                    context.fail(format_args!("{}: {}", quote::curly(walk.path()), error.errno()?));
                }
            }
        }
        Ok(())
    }
}
