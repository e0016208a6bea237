//! Checks on operands and option values that many commands share.

use bstr::ByteSlice;
use tenantbox_command::{Args, Budget, Context, Env, Error, Result, quote};
use tenantbox_pattern::{Glob, GlobOptions};

pub fn require_operand(args: &Args, called: &str) -> Result<()> {
    if args.operands.is_empty() { Err(Error::usage(format_args!("missing {called}"))) } else { Ok(()) }
}

pub fn missing_operand_after(last: &[u8]) -> Error {
    Error::usage(format_args!("missing operand after {}", quote::curly(last)))
}

/// What ends each line of output, given the option that asks for NUL.
pub fn terminator(args: &Args, option: &str) -> u8 {
    if args.has(option) { 0 } else { b'\n' }
}

pub fn parse_number<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    text.to_str().ok()?.parse().ok()
}

pub fn glob(env: &Env, pattern: &[u8], options: GlobOptions) -> Glob {
    Glob::new(pattern, GlobOptions { utf8: env.is_utf8(), ..options })
}

pub fn matches_any(globs: &[Glob], name: &[u8], budget: &Budget) -> Result<bool> {
    for glob in globs {
        if glob.matches(name, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The names in a file, or in standard input for `-`, each ended by `terminator`.
pub fn read_names(context: &Context, file: &[u8], terminator: u8) -> Result<Vec<Vec<u8>>> {
    let mut reader = context.open_input(file)?;
    let mut names = Vec::new();
    while let Some(line) = reader.line(terminator)? {
        context.budget.grow(&mut names, 1)?;
        context.budget.reserve(line.len())?;
        names.push(line.strip_suffix(&[terminator]).unwrap_or(line).to_vec());
    }
    Ok(names)
}
