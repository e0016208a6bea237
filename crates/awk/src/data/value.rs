//! Values, and the conversions between numbers and strings.

use tenantbox_command::Budget;
use tenantbox_format::number::{Spec, parse_decimal_prefix, parse_float_prefix};

use super::{ArrayRef, Encoding, Text};
use crate::halt::Run;
use crate::printf::Formatter;

#[derive(Clone, Default)]
pub enum Value {
    /// Both 0 and the empty string.
    #[default]
    Unset,
    Number(f64),
    /// An integer subscript from `for (key in array)`: a string, but one that gawk compares with numbers as a number.
    Index(i32),
    Text(Text),
    /// Text from outside the program, which compares as a number if it looks like one.
    Input(Text),
    Regex(Text),
    /// Only variables, elements and arguments hold one. It is never the value of an expression.
    Array(ArrayRef),
}

impl Value {
    #[inline]
    pub fn to_number(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Text(text) | Self::Input(text) => parse_number(text),
            Self::Index(index) => f64::from(*index),
            Self::Unset | Self::Regex(_) | Self::Array(_) => 0.0,
        }
    }

    /// Skips the work of dropping the old value if that was a number too.
    #[inline]
    pub fn set_number(&mut self, number: f64) {
        match self {
            Self::Number(old) => *old = number,
            _ => *self = Self::Number(number),
        }
    }

    /// The number that the value is, as against one that it can be turned into.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Unset => Some(0.0),
            Self::Input(text) => parse_whole_number(text),
            _ => None,
        }
    }

    /// The two as numbers, if that is how they compare.
    #[inline]
    pub fn as_numbers(&self, other: &Self) -> Option<(f64, f64)> {
        match (self, other) {
            (Self::Index(index), _) => Some((f64::from(*index), other.as_number()?)),
            (_, Self::Index(index)) => Some((self.as_number()?, f64::from(*index))),
            (_, Self::Text(_)) => None,
            _ => Some((self.as_number()?, other.as_number()?)),
        }
    }

    /// The array that the value is, unless it may yet turn out to be a scalar.
    #[inline]
    pub fn as_array(&self) -> Option<&ArrayRef> {
        match self {
            Self::Array(array) if !array.borrow().is_tentative => Some(array),
            _ => None,
        }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        match self {
            Self::Number(number) => *number != 0.0,
            Self::Input(text) => parse_whole_number(text).map_or(!text.is_empty(), |number| number != 0.0),
            Self::Text(text) | Self::Regex(text) => !text.is_empty(),
            Self::Index(_) => true,
            Self::Unset | Self::Array(_) => false,
        }
    }

    #[inline]
    pub fn into_text(self, format: &NumberFormat, budget: &Budget) -> Run<Text> {
        match self {
            Self::Text(text) | Self::Input(text) | Self::Regex(text) => Ok(text),
            Self::Unset | Self::Array(_) => Ok(Text::EMPTY),
            Self::Number(number) => format.to_text(number, budget),
            Self::Index(index) => format.to_text(index.into(), budget),
        }
    }

    #[inline]
    pub fn append_to(&self, out: &mut Vec<u8>, format: &NumberFormat, budget: &Budget) -> Run<()> {
        match self {
            Self::Text(text) | Self::Input(text) | Self::Regex(text) => {
                budget.grow(out, text.len())?;
                out.extend_from_slice(text);
                Ok(())
            }
            Self::Unset | Self::Array(_) => Ok(()),
            Self::Number(number) => format.write(out, *number, budget),
            Self::Index(index) => format.write(out, f64::from(*index), budget),
        }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Number(truth.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// The number at the start of `text`, or 0.
#[inline]
pub fn parse_number(text: &[u8]) -> f64 {
    parse_decimal_prefix(text).map(|(number, _)| number).or_else(|| parse_non_finite(text)).unwrap_or(0.0)
}

#[inline]
fn parse_whole_number(text: &[u8]) -> Option<f64> {
    match parse_decimal_prefix(text) {
        Some((number, length)) => {
            text[length..].iter().all(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).then_some(number)
        }
        None => parse_non_finite(text),
    }
}

/// Only `+inf`, `-inf`, `+nan` and `-nan`, so that a word such as "nancy" is no number.
fn parse_non_finite(text: &[u8]) -> Option<f64> {
    let word @ [b'+' | b'-', _, _, _] = text.trim_ascii() else { return None };
    parse_float_prefix(word).map(|(number, _)| number)
}

/// `CONVFMT` or `OFMT`: how a number that is not an integer becomes a string.
pub struct NumberFormat(pub Text);

impl Default for NumberFormat {
    fn default() -> Self {
        Self("%.6g".into())
    }
}

impl NumberFormat {
    fn to_text(&self, number: f64, budget: &Budget) -> Run<Text> {
        if let Some(integer) = as_integer(number) {
            return Ok(itoa::Buffer::new().format(integer).into());
        }
        let mut text = Vec::new();
        self.write(&mut text, number, budget)?;
        Ok(text.into())
    }

    fn write(&self, out: &mut Vec<u8>, number: f64, budget: &Budget) -> Run<()> {
        if let Some(integer) = as_integer(number) {
            out.extend_from_slice(itoa::Buffer::new().format(integer).as_bytes());
        } else if !number.is_finite() {
            Spec { plus_sign: true, ..Spec::default() }.write_float(out, b'f', number);
        } else if number.fract() == 0.0 {
            Spec::with_precision(0).write_float(out, b'f', number);
        } else {
            // The default for any `%s` inside, or a format of "%s" would call itself for ever.
            let formatter = Formatter { number_format: &Self::default(), encoding: Encoding::Bytes, budget };
            formatter.write(out, &self.0, &[Value::Number(number)])?;
        }
        Ok(())
    }
}

#[inline]
fn as_integer(number: f64) -> Option<i64> {
    let integer = number as i64;
    (integer as f64 == number && integer != i64::MAX).then_some(integer)
}
