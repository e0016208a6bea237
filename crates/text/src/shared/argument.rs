//! Option values and operands, read and refused as coreutils does.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use tenantbox_command::{Args, Context, Error, Result, Usage, quote};
use tenantbox_format::size::{self, SizeError};

pub const ZERO_TERMINATED: (&str, &str) = ("-z, --zero-terminated", "lines end with NUL, not newline");
pub const TOO_LARGE: &str = "Value too large for defined data type";

/// The byte that ends a line, for a command that has [`ZERO_TERMINATED`].
pub fn line_end(args: &Args) -> u8 {
    if args.has("-z") { 0 } else { b'\n' }
}

/// "complaint: ‘text’".
pub fn invalid(complaint: &str, text: &[u8]) -> Error {
    Error::failed(format_args!("{complaint}: {}", quote::curly(text)))
}

/// A decimal number. One that is too large counts as the largest.
pub fn saturating(text: &[u8]) -> Option<usize> {
    match size::parse_with_units(text, b"") {
        Ok(number) => Some(usize::try_from(number).unwrap_or(usize::MAX)),
        Err(error) => (error == SizeError::Overflow).then_some(usize::MAX),
    }
}

/// The number that `text` starts with, and what follows it.
pub fn leading_number(text: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, rest) = split_digits(text);
    Some((saturating(digits)?, rest))
}

pub fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// A decimal number, with an optional sign, that must lie in `range`.
pub fn within(text: &[u8], range: RangeInclusive<i64>, complaint: &str) -> Result<i64> {
    let (sign, digits) = match text.trim_ascii_start() {
        [b'-', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => (-1, digits),
        digits => (1, digits),
    };
    let number = sign * saturating(digits).ok_or_else(|| invalid(complaint, text))? as i128;
    i64::try_from(number).ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let cause = if number.abs() > i128::from(i32::MAX / 2) { TOO_LARGE } else { "Numerical result out of range" };
        Error::failed(format_args!("{}: {cause}", invalid(complaint, text)))
    })
}

pub fn exactly_two<'a>(args: &Args<'a>) -> Result<[&'a [u8]; 2]> {
    args.limit_operands(2)?;
    match args.operands[..] {
        [first, second] => Ok([first, second]),
        [only] => Err(Error::usage(format_args!("missing operand after {}", quote::curly(only)))),
        _ => Err(Error::usage("missing operand")),
    }
}

/// Whether the word that follows `before` stands where an option may, and is neither a value nor behind `--`.
pub fn option_may_follow(context: &mut Context, usage: &'static Usage, before: &[Vec<u8>]) -> Result<bool> {
    context.budget.poll()?;
    match context.parse_from(usage, before) {
        Ok(_) => Ok(before.iter().all(|word| word != b"--")),
        Err(Error::Usage(_)) => Ok(false),
        Err(other) => Err(other),
    }
}

/// The arguments, with each `-NUMBER` spelled as `option` with that value.
pub fn respell_numbers<'a>(
    context: &mut Context<'a>,
    usage: &'static Usage,
    option: &str,
) -> Result<Cow<'a, [Vec<u8>]>> {
    let mut words = Cow::Borrowed(context.args);
    for (index, word) in context.args.iter().enumerate() {
        if matches!(word[..], [b'-', b'0'..=b'9', ..]) && option_may_follow(context, usage, &words[..index])? {
            words.to_mut()[index] = [option.as_bytes(), &word[1..]].concat();
        }
    }
    Ok(words)
}
