//! Reading and writing numbers. Arithmetic is on doubles, but a number that is only passed along keeps its digits.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Value;

/// A double tells apart all decimals of this many digits.
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; EXACT_DIGITS] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
/// Between these, a double prints without an exponent.
const PLAIN_RANGE: std::ops::Range<f64> = 1e-4..1e15;
/// The limits of the decimal library in jq.
const MOST_EXPONENT: i64 = 999_999_999;
const LEAST_EXPONENT: i64 = -1_147_483_646;

pub struct Literal {
    pub nearest: f64,
    /// From JSON, in the standard form of decimal arithmetic: `1e2` is `1E+2`. From YAML, as it was written.
    pub text: Box<str>,
}

impl Literal {
    pub fn negated(&self) -> Value {
        let Some(decimal) = Decimal::parse(&self.text) else { return Value::Number(-self.nearest) };
        let is_negative = !decimal.is_negative && !decimal.digits.is_empty();
        Decimal { is_negative, ..decimal }.into_value()
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        match self.nearest.partial_cmp(&other.nearest) {
            Some(Ordering::Equal) | None => (Decimal::parse(&self.text).zip(Decimal::parse(&other.text)))
                .map_or(Ordering::Equal, |(left, right)| left.compare(&right)),
            Some(order) => order,
        }
    }
}

/// Reads JSON's numbers, and the looser forms that jq takes: `+1`, `.5`, `007`, `nan` and `Infinity`.
#[inline]
pub fn parse(text: &[u8]) -> Option<Value> {
    parse_plain(text).map(Value::Number).or_else(|| parse_any(str::from_utf8(text).ok()?))
}

/// The digits that `text` starts with, as far as a double holds them exactly, and how many those are.
#[inline]
pub fn parse_natural(text: &[u8]) -> Option<(f64, usize)> {
    let digits = text.iter().take(EXACT_DIGITS).take_while(|byte| byte.is_ascii_digit());
    let (number, length) =
        digits.fold((0, 0), |(number, length), digit| (number * 10 + i64::from(digit - b'0'), length + 1));
    (length > 0).then_some((number as f64, length))
}

/// The common case: a number that its double prints the same way.
#[inline]
fn parse_plain(text: &[u8]) -> Option<f64> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    if unsigned.is_empty() || unsigned.len() > EXACT_DIGITS {
        return None;
    }
    let (mut digits, mut decimals) = (0, None);
    for (position, &byte) in unsigned.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' if decimals.is_none() => decimals = Some(unsigned.len() - position - 1),
            _ => return None,
        }
    }
    let mut number = digits as f64;
    if let Some(decimals) = decimals {
        number /= POWERS_OF_TEN[decimals];
        if digits % 10 == 0 || number < PLAIN_RANGE.start {
            return None;
        }
    }
    Some(if unsigned.len() < text.len() { -number } else { number })
}

fn parse_any(text: &str) -> Option<Value> {
    if let Some(decimal) = Decimal::parse(text) {
        return Some(decimal.into_value());
    }
    text.parse::<f64>().ok().filter(|special| !special.is_finite()).map(Value::Number)
}

/// `digits` times ten to the `exponent`.
struct Decimal {
    is_negative: bool,
    /// Without leading zeros, so empty for zero.
    digits: String,
    exponent: i64,
}

impl Decimal {
    fn parse(text: &str) -> Option<Self> {
        let (is_negative, unsigned) = split_sign(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let (is_exponent_negative, exponent) = split_sign(exponent);
        let mut digits = [whole, fraction].concat();
        if ![&digits, exponent].iter().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())) {
            return None;
        }
        digits.drain(..digits.len() - digits.trim_start_matches('0').len());
        let magnitude = i64::from(exponent.parse().unwrap_or(u32::MAX));
        let exponent = if is_exponent_negative { -magnitude } else { magnitude };
        Some(Self { is_negative, digits, exponent: exponent - fraction.len() as i64 })
    }

    /// The exponent with one digit ahead of the point.
    fn scientific_exponent(&self) -> i64 {
        self.exponent + self.digits.len().max(1) as i64 - 1
    }

    fn into_value(mut self) -> Value {
        if self.scientific_exponent() > MOST_EXPONENT && !self.digits.is_empty() {
            return Value::Number(if self.is_negative { f64::NEG_INFINITY } else { f64::INFINITY });
        }
        if self.exponent < LEAST_EXPONENT {
            self.digits.truncate(self.digits.len().saturating_sub((LEAST_EXPONENT - self.exponent) as usize));
        }
        self.exponent = self.exponent.clamp(LEAST_EXPONENT, MOST_EXPONENT);
        let canonical = self.canonical();
        Value::Literal(Rc::new(Literal { nearest: canonical.parse().unwrap_or(f64::NAN), text: canonical.into() }))
    }

    fn canonical(&self) -> String {
        let sign = if self.is_negative { "-" } else { "" };
        let digits = if self.digits.is_empty() { "0" } else { &self.digits };
        match self.scientific_exponent() {
            exponent if self.exponent > 0 || exponent < -6 => format!("{sign}{}E{exponent:+}", place_point(digits, 1)),
            exponent => format!("{sign}{}", place_point(digits, exponent + 1)),
        }
    }

    fn compare(&self, other: &Self) -> Ordering {
        let sign = |decimal: &Self| i8::from(!decimal.digits.is_empty()) * if decimal.is_negative { -1 } else { 1 };
        let magnitudes = (self.scientific_exponent(), self.digits.trim_end_matches('0'))
            .cmp(&(other.scientific_exponent(), other.digits.trim_end_matches('0')));
        sign(self).cmp(&sign(other)).then(match sign(self) {
            0 => Ordering::Equal,
            1 => magnitudes,
            _ => magnitudes.reverse(),
        })
    }
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

/// Puts the decimal point after `whole` digits, padding with zeros on either side.
fn place_point(digits: &str, whole: i64) -> String {
    match usize::try_from(whole) {
        Ok(whole) if whole >= digits.len() => format!("{digits}{}", "0".repeat(whole - digits.len())),
        Ok(whole @ 1..) => format!("{}.{}", &digits[..whole], &digits[whole..]),
        _ => format!("0.{}{digits}", "0".repeat(whole.unsigned_abs() as usize)),
    }
}

/// The fewest digits that read back as the same double.
#[inline]
pub fn write(number: f64, out: &mut Vec<u8>) {
    if !PLAIN_RANGE.contains(&number.abs()) {
        write_extreme(number, out);
    } else if number as i64 as f64 == number {
        out.extend_from_slice(itoa::Buffer::new().format(number as i64).as_bytes());
    } else {
        out.extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes());
    }
}

fn write_extreme(number: f64, out: &mut Vec<u8>) {
    if number.is_nan() {
        return out.extend_from_slice(b"null");
    }
    if number.is_sign_negative() {
        out.push(b'-');
    }
    let shortest = (number != 0.0).then(|| Decimal::parse(&format!("{:e}", number.abs().min(f64::MAX)))).flatten();
    let Some(decimal) = shortest else { return out.push(b'0') };
    let text = match decimal.scientific_exponent() {
        exponent if exponent < -4 || decimal.exponent > 15 => {
            format!("{}e{exponent:+03}", place_point(&decimal.digits, 1))
        }
        exponent => place_point(&decimal.digits, exponent + 1),
    };
    out.extend_from_slice(text.as_bytes());
}
