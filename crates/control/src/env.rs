//! `env` and `printenv`.

mod split;

use std::collections::VecDeque;

use bstr::ByteSlice;
use tenantbox_command::{Context, Env, Errno, Error, Result, Status, Usage, quote};

use crate::launch;

static ENV: Usage = Usage::new(
    "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]",
    "Run COMMAND with a changed environment, or print the environment.",
    &[
        ("-i, --ignore-environment", "start with no variables"),
        ("-u, --unset=NAME", "remove a variable"),
        ("-C, --chdir=DIR", "run the command in DIR"),
        ("-0, --null", "end each printed variable with NUL"),
        ("-S, --split-string=TEXT", "split TEXT into arguments, for #! lines"),
    ],
);

static PRINTENV: Usage = Usage::new(
    "[OPTION]... [NAME]...",
    "Print the values of the named variables, or the whole environment.",
    &[("-0, --null", "end each value with NUL")],
)
.stopping_at_operand();

#[derive(Default)]
struct Options {
    starts_empty: bool,
    unset: Vec<Vec<u8>>,
    directory: Option<Vec<u8>>,
    ends_with_nul: bool,
}

pub fn env(context: &mut Context) -> Result<Status> {
    let mut words: VecDeque<_> = context.args.iter().cloned().collect();
    let options = take_options(context, &mut words)?;
    let mut process = context.process.clone();
    if words.pop_front_if(|word| word == b"-").is_some() || options.starts_empty {
        process.env = Env::default();
    }
    for name in &options.unset {
        context.budget.poll()?;
        if name.is_empty() || name.contains(&b'=') {
            return Err(Error::failed(format_args!("cannot unset {}: {}", quote::curly(name), Errno::Invalid)));
        }
        process.env.remove(name);
    }
    while let Some((name, value)) = words.front().and_then(|word| word.split_once_str("=")) {
        context.budget.poll()?;
        process.env.set(name, value);
        words.pop_front();
    }
    let Some(name) = words.front().cloned() else {
        if options.directory.is_some() {
            return Err(Error::usage("must specify command with --chdir (-C)"));
        }
        return print_all(context, &process.env, options.ends_with_nul);
    };
    if options.ends_with_nul {
        return Err(Error::usage("cannot specify --null (-0) with command"));
    }
    if let Some(directory) = &options.directory {
        let subject = format!("cannot change directory to {}", quote::always(directory));
        process.files.chdir(directory).map_err(|errno| Error::from(errno).about(subject))?;
    }
    let outcome = process.exec(words.into());
    let may_be_shebang = outcome == Err(Errno::NotFound.into()) && name.iter().any(u8::is_ascii_whitespace);
    let status = launch::status_of(context, outcome, quote::curly(&name))?;
    if may_be_shebang {
        context.warn("use -[v]S to pass options in shebang lines");
    }
    Ok(status)
}

/// Goes a word at a time, since `-S` puts new words ahead of those that are left.
fn take_options(context: &mut Context, words: &mut VecDeque<Vec<u8>>) -> Result<Options> {
    let mut options = Options::default();
    while let Some(word) = words.pop_front_if(|word| word.starts_with(b"-") && word.len() > 1) {
        context.budget.poll()?;
        if word == b"--" {
            break;
        }
        let mut option = vec![word];
        if matches!(context.parse_from(&ENV, &option), Err(Error::Usage(_))) {
            option.extend(words.pop_front());
        }
        for (name, value) in context.parse_from(&ENV, &option)?.options() {
            let value = value.unwrap_or_default();
            match name {
                "-i" => options.starts_empty = true,
                "-0" => options.ends_with_nul = true,
                "-u" => options.unset.push(value.to_vec()),
                "-C" => options.directory = Some(value.to_vec()),
                _ => split::split(value, context)?.into_iter().rev().for_each(|word| words.push_front(word)),
            }
        }
    }
    Ok(options)
}

pub fn printenv(context: &mut Context) -> Result<Status> {
    let args = context.parse(&PRINTENV)?;
    if args.operands.is_empty() {
        return print_all(context, context.env, args.has("-0"));
    }
    let mut status = 0;
    for name in &args.operands {
        match context.env.get(name) {
            Some(value) => {
                context.stdout.write(value)?;
                context.stdout.write_byte(if args.has("-0") { 0 } else { b'\n' })?;
            }
            None => status = 1,
        }
    }
    Ok(status)
}

fn print_all(context: &mut Context, env: &Env, ends_with_nul: bool) -> Result<Status> {
    for (name, value) in env.iter() {
        for part in [name, b"=", value, if ends_with_nul { b"\0" } else { b"\n" }] {
            context.stdout.write(part)?;
        }
    }
    Ok(0)
}
