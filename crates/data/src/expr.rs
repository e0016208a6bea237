//! `expr`: evaluates its arguments as one expression.

use std::cmp::Ordering;

use tenantbox_command::{Budget, Context, Error, Result, Status, Usage, quote};
use tenantbox_pattern::{Captures, Regex, RegexOptions, Syntax};

use crate::comparison::Comparison;
use crate::integer::Integer;

const USAGE: Usage = Usage::new(
    "EXPRESSION",
    "Print the value of EXPRESSION, and fail if it is empty or 0.\n\
     Operators, weakest first:  |   &   < <= = != >= >   + -   * / %   TEXT : REGEX\n\
     Also: match TEXT REGEX, substr TEXT START LENGTH, index TEXT CHARACTERS, length TEXT, + WORD, ( EXPRESSION )",
    &[],
);

/// The binary operators, weakest first.
const LEVELS: [&[&str]; 6] =
    [&["|"], &["&"], &["<", "<=", "=", "==", "!=", ">=", ">"], &["+", "-"], &["*", "/", "%"], &[":"]];

/// A number is its decimal digits.
type Value = Vec<u8>;

pub fn main(context: &mut Context) -> Result<Status> {
    let words = match context.args {
        [only] if only == b"--help" || only == b"--version" => return context.parse(&USAGE).map(|_| 0),
        [first, rest @ ..] if first == b"--" => rest,
        all => all,
    };
    if words.is_empty() {
        return Err(Error::usage("missing operand"));
    }
    let mut parser = Evaluator { words, next: 0, is_utf8: context.env.is_utf8(), budget: context.budget };
    let value = parser.binary(0, true)?;
    if let Some(extra) = words.get(parser.next) {
        return Err(syntax_error("unexpected argument", extra));
    }
    context.stdout.write_line(&value)?;
    Ok(is_null(&value).into())
}

struct Evaluator<'a> {
    words: &'a [Vec<u8>],
    next: usize,
    is_utf8: bool,
    budget: &'a Budget,
}

impl<'a> Evaluator<'a> {
    /// A part that is not `needed` is parsed, but cannot fail by its values.
    fn binary(&mut self, level: usize, needed: bool) -> Result<Value> {
        let Some(operators) = LEVELS.get(level) else { return self.budget.nest(|| self.operand(needed)) };
        let mut left = self.binary(level + 1, needed)?;
        while let Some(&operator) = operators.iter().find(|operator| self.accept(operator)) {
            self.budget.poll()?;
            let is_decided = operator == if is_null(&left) { "&" } else { "|" };
            let right = self.binary(level + 1, needed && !is_decided)?;
            if needed {
                left = self.apply(operator, left, right)?;
            }
        }
        Ok(left)
    }

    fn apply(&self, operator: &str, left: Value, right: Value) -> Result<Value> {
        Ok(match operator {
            "|" => [left, right].into_iter().find(|value| !is_null(value)).unwrap_or_else(|| number(0)),
            "&" if is_null(&left) || is_null(&right) => number(0),
            "&" => left,
            "+" | "-" | "*" | "/" | "%" => self.calculate(operator, &left, &right)?,
            ":" => self.match_start(&left, &right)?,
            _ => number(Comparison::parse(operator).holds(compare(&left, &right)).into()),
        })
    }

    fn operand(&mut self, needed: bool) -> Result<Value> {
        let word = self.take()?;
        let mut argument = || self.binary(LEVELS.len(), needed);
        match word {
            b"+" => self.take().map(Vec::from),
            b"(" => self.parenthesized(needed),
            b")" => Err(Error::failed("syntax error: unexpected ')'")),
            b"length" => argument().map(|text| number(self.characters(&text).count())),
            b"match" => {
                let (text, pattern) = (argument()?, argument()?);
                if needed { self.match_start(&text, &pattern) } else { Ok(text) }
            }
            b"index" => {
                let (text, wanted) = (argument()?, argument()?);
                let wanted: foldhash::HashSet<_> = self.characters(&wanted).collect();
                let found = self.characters(&text).position(|character| wanted.contains(character));
                Ok(number(found.map_or(0, |index| index + 1)))
            }
            b"substr" => {
                let (text, start, length) = (argument()?, argument()?, argument()?);
                let Some((start, length)) = positive(&start).zip(positive(&length)) else { return Ok(Value::new()) };
                Ok(self.characters(&text).skip(start - 1).take(length).flatten().copied().collect())
            }
            _ => Ok(word.into()),
        }
    }

    fn parenthesized(&mut self, needed: bool) -> Result<Value> {
        let value = self.binary(0, needed)?;
        match self.words.get(self.next) {
            _ if self.accept(")") => Ok(value),
            Some(other) => Err(syntax_error("expecting ')' instead of", other)),
            None => Err(syntax_error("expecting ')' after", self.last_word())),
        }
    }

    fn calculate(&self, operator: &str, left: &[u8], right: &[u8]) -> Result<Value> {
        let operands = Integer::parse(left).zip(Integer::parse(right));
        let (left, right) = operands.ok_or_else(|| Error::failed("non-integer argument"))?;
        let divide = || left.divide(&right, self.budget)?.ok_or_else(|| Error::failed("division by zero"));
        let result = match operator {
            "+" => left.add(&right),
            "-" => left.subtract(&right),
            "*" => left.multiply(&right, self.budget)?,
            "/" => divide()?.0,
            _ => divide()?.1,
        };
        let sign = if result.is_negative() { "-" } else { "" };
        Ok(format!("{sign}{:0>1}", result.digits(self.budget)?).into())
    }

    /// The first group, or without one the number of characters matched.
    fn match_start(&self, text: &[u8], pattern: &[u8]) -> Result<Value> {
        let options = RegexOptions { syntax: Syntax::GrepBasic, utf8: self.is_utf8, ..RegexOptions::default() };
        let regex = Regex::new(pattern, options).map_err(Error::failed)?;
        let mut captures = Captures::default();
        let is_found = regex.captures_at(text, 0, &mut captures, self.budget)?;
        let is_at_start = is_found && captures.get(0).is_some_and(|whole| whole.start == 0);
        let group = |index| captures.get(index).filter(|_| is_at_start).map_or(&[][..], |span| &text[span]);
        Ok(if regex.group_count() > 0 { group(1).into() } else { number(self.characters(group(0)).count()) })
    }

    fn characters<'t>(&self, mut text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> + use<'t> {
        let is_utf8 = self.is_utf8;
        std::iter::from_fn(move || match bstr::decode_utf8(text) {
            (Some(_), length) if is_utf8 => text.split_off(..length),
            _ => text.split_off(..1),
        })
    }

    fn accept(&mut self, wanted: &str) -> bool {
        let is_next = self.words.get(self.next).is_some_and(|word| word == wanted.as_bytes());
        self.next += usize::from(is_next);
        is_next
    }

    fn take(&mut self) -> Result<&'a [u8]> {
        let word = self.words.get(self.next).ok_or_else(|| syntax_error("missing argument after", self.last_word()))?;
        self.next += 1;
        Ok(word)
    }

    fn last_word(&self) -> &[u8] {
        self.words.last().map_or(&[], Vec::as_slice)
    }
}

fn syntax_error(complaint: &str, word: &[u8]) -> Error {
    Error::failed(format_args!("syntax error: {complaint} {}", quote::curly(word)))
}

fn number(value: usize) -> Value {
    value.to_string().into()
}

fn positive(text: &[u8]) -> Option<usize> {
    let value = Integer::parse(text).filter(|value| !value.is_negative() && !value.is_zero())?;
    Some(value.to_i64().and_then(|value| value.try_into().ok()).unwrap_or(usize::MAX))
}

fn is_null(value: &[u8]) -> bool {
    value.is_empty() || Integer::parse(value).is_some_and(|number| number.is_zero())
}

fn compare(left: &[u8], right: &[u8]) -> Ordering {
    match (Integer::parse(left), Integer::parse(right)) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => left.cmp(right),
    }
}
