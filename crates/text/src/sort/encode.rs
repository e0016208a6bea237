//! Writes a key as bytes that compare as the key should.
//!
//! No encoding is the start of another of its kind. So the keys of a line can be joined, and inverting the bytes of
//! one reverses its order.

use tenantbox_format::number::parse_float_prefix;

use crate::shared::argument::split_digits;
use crate::shared::input::skip_blanks;

/// Negative numbers start below this byte, and positive ones above.
const ZERO: u8 = 0x80;
/// Exponents up to this size share one byte with the sign.
const SMALL_EXPONENT: i64 = 60;

/// No encoding of `key` is longer.
pub fn size_bound(key: &[u8]) -> usize {
    key.len().saturating_mul(5).saturating_add(32)
}

pub fn invert(encoded: &mut [u8]) {
    encoded.iter_mut().for_each(|byte| *byte = !*byte);
}

#[inline]
pub fn text(key: &[u8], encoded: &mut Vec<u8>) {
    // 0 ends the text, so the bytes 0 and 1 become 1 1 and 1 2.
    if key.iter().fold(u8::MAX, |least, &byte| least.min(byte)) > 1 {
        encoded.extend_from_slice(key);
    } else {
        key.iter().for_each(|&byte| if byte > 1 { encoded.push(byte) } else { encoded.extend([1, byte + 1]) });
    }
    encoded.push(0);
}

/// A number as it was written, so of any precision.
struct Decimal<'a> {
    is_negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Decimal<'a> {
    #[inline]
    fn parse(text: &'a [u8]) -> Self {
        let unsigned = text.strip_prefix(b"-");
        let (whole, rest) = split_digits(unsigned.unwrap_or(text));
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        Self { is_negative: unsigned.is_some(), whole: trim_zeros(whole), fraction, rest }
    }

    fn is_zero(&self) -> bool {
        self.whole.is_empty() && trim_zeros(self.fraction).is_empty()
    }

    /// The place of the first digit that counts, then the digits two to a byte. `scale` is a power of ten.
    #[inline]
    fn encode(&self, scale: i64, encoded: &mut Vec<u8>) {
        if self.is_zero() {
            return encoded.push(ZERO);
        }
        let start = encoded.len();
        let fraction = if self.whole.is_empty() { trim_zeros(self.fraction) } else { self.fraction };
        let exponent = scale.saturating_add(self.whole.len() as i64 - (self.fraction.len() - fraction.len()) as i64);
        if (-SMALL_EXPONENT..=SMALL_EXPONENT).contains(&exponent) {
            encoded.push((0xc0 + exponent) as u8);
        } else {
            encoded.push(if exponent < 0 { ZERO + 1 } else { u8::MAX });
            encoded.extend(exponent.to_be_bytes());
        }
        let fraction = trim_last_zeros(fraction);
        let whole = if fraction.is_empty() { trim_last_zeros(self.whole) } else { self.whole };
        // Each digit is half a byte, from 1 up. A half that is 0 ends them.
        let mut high = 0;
        for digit in whole.iter().chain(fraction).map(|digit| digit - b'0' + 1) {
            high = match high {
                0 => digit << 4,
                _ => {
                    encoded.push(high | digit);
                    0
                }
            };
        }
        encoded.push(high);
        if self.is_negative {
            invert(&mut encoded[start..]);
        }
    }
}

fn trim_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

fn trim_last_zeros(digits: &[u8]) -> &[u8] {
    &digits[..digits.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)]
}

#[inline]
pub fn decimal(key: &[u8], encoded: &mut Vec<u8>) {
    Decimal::parse(skip_blanks(key)).encode(0, encoded);
}

/// The unit counts before the number: 1M is more than 2000K.
pub fn size(key: &[u8], encoded: &mut Vec<u8>) {
    let number = Decimal::parse(skip_blanks(key));
    let unit = number.rest.first().filter(|_| !number.is_zero()).map(|&unit| if unit == b'k' { b'K' } else { unit });
    let power = b"KMGTPEZY".iter().position(|&letter| Some(letter) == unit).map_or(0, |index| index as u8 + 1);
    encoded.push(if number.is_negative { ZERO - power } else { ZERO + power });
    number.encode(0, encoded);
}

/// What is no number comes first, then NaN, then the numbers.
pub fn general_number(key: &[u8], encoded: &mut Vec<u8>) {
    let Some((value, length)) = parse_float_prefix(key) else { return encoded.push(0) };
    let written = key[..length].trim_ascii_start();
    let mut written = written.strip_prefix(b"+").unwrap_or(written);
    if value.is_nan() {
        return encoded.push(1);
    }
    if value.is_infinite() && !written.iter().any(u8::is_ascii_digit) {
        return encoded.push(if value < 0.0 { 2 } else { 4 });
    }
    let in_decimal;
    if written.iter().any(|byte| matches!(byte, b'x' | b'X')) {
        in_decimal = format!("{value:e}");
        written = in_decimal.as_bytes();
    }
    // The digits are used and not `value`, which has less precision and range than GNU's long double.
    let number = Decimal::parse(written);
    let scale = number.rest.get(1..).and_then(|exponent| str::from_utf8(exponent).ok()?.parse().ok());
    encoded.push(3);
    number.encode(scale.unwrap_or(0), encoded);
}

pub fn month(key: &[u8], encoded: &mut Vec<u8>) {
    let name = skip_blanks(key).get(..3).unwrap_or_default();
    let index = b"janfebmaraprmayjunjulaugsepoctnovdec".chunks(3).position(|month| month.eq_ignore_ascii_case(name));
    encoded.push(index.map_or(0, |index| index as u8 + 1));
}
