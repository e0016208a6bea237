//! `test` and `[`.

use bstr::ByteSlice;
use tenantbox_command::Status;

use super::Args;
use crate::flow::Flow;
use crate::predicates::{integer_comparison, is_binary_operator, unary_operator};
use crate::shell::Shell;
use crate::text::parse_integer;

pub(super) fn bracket(shell: &mut Shell, args: Args) -> Flow<Status> {
    match args.split_last() {
        Some((last, args)) if last == b"]" => test(shell, args),
        _ => Err(shell.misused("missing `]'")),
    }
}

pub(super) fn test(shell: &mut Shell, args: Args) -> Flow<Status> {
    by_count(shell, args).map(|holds| Status::from(!holds))
}

/// Up to four arguments, POSIX says what they mean by how many there are, so that an operand may look like an operator.
fn by_count(shell: &mut Shell, args: Args) -> Flow<bool> {
    match args {
        [] => Ok(false),
        [only] => Ok(!only.is_empty()),
        [left, operator, right] if is_binary_operator(operator) => binary(shell, left, operator, right),
        [left, operator, right] if operator == b"-a" => Ok(!left.is_empty() && !right.is_empty()),
        [left, operator, right] if operator == b"-o" => Ok(!left.is_empty() || !right.is_empty()),
        [not, rest @ ..] if not == b"!" && args.len() <= 4 => by_count(shell, rest).map(|holds| !holds),
        [operator, operand] => match unary_operator(operator) {
            Some(letter) => shell.test_unary(letter, operand),
            None => Err(shell.misused(format_args!("{}: unary operator expected", operator.as_bstr()))),
        },
        [open, inner @ .., close] if open == b"(" && close == b")" && args.len() <= 4 => by_count(shell, inner),
        [_, operator, _] => Err(shell.misused(format_args!("{}: binary operator expected", operator.as_bstr()))),
        mut rest => {
            let holds = any_of(shell, &mut rest)?;
            match rest.first() {
                None => Ok(holds),
                Some(word) if word.starts_with(b"-") => {
                    Err(shell.misused(format_args!("syntax error: `{}' unexpected", word.as_bstr())))
                }
                Some(_) => Err(shell.misused("too many arguments")),
            }
        }
    }
}

fn binary(shell: &Shell, left: &[u8], operator: &[u8], right: &[u8]) -> Flow<bool> {
    let integer = |text: &[u8]| {
        parse_integer(text)
            .ok_or_else(|| shell.misused(format_args!("{}: integer expression expected", text.as_bstr())))
    };
    match integer_comparison(operator) {
        Some(accepts) => Ok(accepts(integer(left)?.cmp(&integer(right)?))),
        None => Ok(shell.test_binary(left, operator, right)),
    }
}

fn eat(args: &mut Args, word: &str) -> bool {
    args.first().is_some_and(|first| first == word.as_bytes()) && args.split_off_first().is_some()
}

fn any_of(shell: &mut Shell, args: &mut Args) -> Flow<bool> {
    let mut holds = all_of(shell, args)?;
    while eat(args, "-o") {
        holds |= all_of(shell, args)?;
    }
    Ok(holds)
}

fn all_of(shell: &mut Shell, args: &mut Args) -> Flow<bool> {
    let mut holds = term(shell, args)?;
    while eat(args, "-a") {
        holds &= term(shell, args)?;
    }
    Ok(holds)
}

fn term(shell: &mut Shell, args: &mut Args) -> Flow<bool> {
    shell.budget.poll()?;
    if eat(args, "!") {
        return shell.deeper(|shell| term(shell, args)).map(|holds| !holds);
    }
    if eat(args, "(") {
        let holds = shell.deeper(|shell| any_of(shell, args))?;
        return if eat(args, ")") { Ok(holds) } else { Err(shell.misused("`)' expected")) };
    }
    let holds;
    (holds, *args) = match *args {
        [] => return Err(shell.misused("argument expected")),
        [left, operator, right, rest @ ..] if is_binary_operator(operator) => {
            (binary(shell, left, operator, right)?, rest)
        }
        [operator, operand, rest @ ..] if let Some(letter) = unary_operator(operator) => {
            (shell.test_unary(letter, operand)?, rest)
        }
        [word, rest @ ..] => (!word.is_empty(), rest),
    };
    Ok(holds)
}
