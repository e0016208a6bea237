//! `%f`, `%e`, `%g` and `%a`.

use std::io::Write;

use super::extended::Decimal;
use super::{Spec, repeat};

/// Past this many digits every double has only zeros, and Rust's formatter panics on a far larger precision.
const MOST_EXACT_DIGITS: usize = 1100;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// A finite magnitude that can be written in decimal, correctly rounded.
pub(super) trait Digits {
    fn write_fixed(&self, out: &mut Vec<u8>, decimals: usize);

    /// Writes `d.ddd` and returns the power of ten that goes with it.
    fn write_significand(&self, out: &mut Vec<u8>, decimals: usize) -> i32;
}

impl Spec {
    /// `%e`, `%g`, `%a` and their capitals. Any other conversion is taken as `%f`.
    pub fn write_float(&self, out: &mut Vec<u8>, conversion: u8, value: f64) {
        self.write_with_digits(out, conversion, value, &value.abs());
    }

    /// Like [`write_float`](Self::write_float), but rounding as a `long double` does. `value` was parsed from `text`.
    pub fn write_long_float(&self, out: &mut Vec<u8>, conversion: u8, value: f64, text: &[u8]) {
        match Decimal::nearest_extended(text, value) {
            Some(digits) => self.write_with_digits(out, conversion, value, &digits),
            None => self.write_float(out, conversion, value),
        }
    }

    fn write_with_digits(&self, out: &mut Vec<u8>, conversion: u8, value: f64, magnitude: &impl Digits) {
        let start = out.len();
        out.extend_from_slice(self.sign(value.is_sign_negative()).as_bytes());
        let mut zeros_at = Some(out.len());
        let precision = self.precision.unwrap_or(6);
        match conversion.to_ascii_lowercase() {
            _ if !value.is_finite() => {
                out.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
                zeros_at = None;
            }
            b'a' => {
                out.extend_from_slice(b"0x");
                zeros_at = Some(out.len());
                self.write_hexadecimal(out, value.abs());
            }
            b'e' => {
                let exponent = magnitude.write_significand(out, precision);
                self.force_point(out, precision);
                write_exponent(out, exponent);
            }
            b'g' => self.write_general(out, magnitude, precision.max(1)),
            _ => {
                magnitude.write_fixed(out, precision);
                self.force_point(out, precision);
            }
        }
        if conversion.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
        self.pad_in_place(out, start, zeros_at);
    }

    fn force_point(&self, out: &mut Vec<u8>, decimals: usize) {
        if self.alternate && decimals == 0 {
            out.push(b'.');
        }
    }

    fn write_general(&self, out: &mut Vec<u8>, magnitude: &impl Digits, significant: usize) {
        let start = out.len();
        let mut decimals = significant - 1;
        let exponent = magnitude.write_significand(out, decimals);
        let fixed_decimals = decimals.checked_add_signed(-exponent as isize).filter(|_| exponent >= -4);
        if let Some(fixed_decimals) = fixed_decimals {
            decimals = fixed_decimals;
            out.truncate(start);
            magnitude.write_fixed(out, decimals);
        }
        self.force_point(out, decimals);
        if decimals > 0 && !self.alternate {
            while out.pop_if(|digit| *digit == b'0').is_some() {}
            out.pop_if(|last| *last == b'.');
        }
        if fixed_decimals.is_none() {
            write_exponent(out, exponent);
        }
    }

    fn write_hexadecimal(&self, out: &mut Vec<u8>, magnitude: f64) {
        const ALL_DIGITS: usize = FRACTION_BITS as usize / 4;
        let (mantissa, exponent) = decompose(magnitude);
        let needed = ALL_DIGITS.saturating_sub(mantissa.trailing_zeros() as usize / 4);
        let decimals = self.precision.unwrap_or(needed);
        let exact = decimals.min(ALL_DIGITS);
        let rounded = shift_rounding(mantissa.into(), 4 * (ALL_DIGITS - exact) as u32);
        let point = out.len() + 1;
        _ = write!(out, "{rounded:0width$x}", width = exact + 1);
        repeat(out, b'0', decimals - exact);
        if decimals > 0 || self.alternate {
            out.insert(point, b'.');
        }
        _ = write!(out, "p{:+}", if mantissa == 0 { 0 } else { exponent + FRACTION_BITS as i32 });
    }
}

impl Digits for f64 {
    fn write_fixed(&self, out: &mut Vec<u8>, decimals: usize) {
        let Some(scaled) = scale_exactly(*self, decimals) else {
            let exact = decimals.min(MOST_EXACT_DIGITS);
            _ = write!(out, "{self:.exact$}");
            return repeat(out, b'0', decimals - exact);
        };
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(scaled).as_bytes();
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
        out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
        if decimals > 0 {
            out.push(b'.');
            repeat(out, b'0', decimals - fraction.len());
            out.extend_from_slice(fraction);
        }
    }

    fn write_significand(&self, out: &mut Vec<u8>, decimals: usize) -> i32 {
        let exact = decimals.min(MOST_EXACT_DIGITS);
        _ = write!(out, "{self:.exact$e}");
        let marker = out.iter().rposition(|&byte| byte == b'e').unwrap_or(out.len() - 1);
        let exponent = str::from_utf8(&out[marker + 1..]).ok().and_then(|digits| digits.parse().ok());
        out.truncate(marker);
        repeat(out, b'0', decimals - exact);
        exponent.unwrap_or(0)
    }
}

/// `magnitude * 10^decimals`, rounded, if integers can hold it. That is several times faster than the formatter.
fn scale_exactly(magnitude: f64, decimals: usize) -> Option<u64> {
    let (mantissa, exponent) = decompose(magnitude);
    let power = 10u64.checked_pow(decimals.try_into().ok()?)?;
    let shift = u32::try_from(-exponent).ok()?.min(u128::BITS - 1);
    shift_rounding(u128::from(mantissa) * u128::from(power), shift).try_into().ok()
}

fn write_exponent(out: &mut Vec<u8>, exponent: i32) {
    _ = write!(out, "e{exponent:+03}");
}

/// The integers for which `magnitude == mantissa * 2^exponent`.
pub(super) fn decompose(magnitude: f64) -> (u64, i32) {
    let bits = magnitude.to_bits();
    let fraction = bits & ((1 << FRACTION_BITS) - 1);
    match (bits >> FRACTION_BITS) as i32 {
        0 => (fraction, -1074),
        biased => (fraction | 1 << FRACTION_BITS, biased - 1075),
    }
}

/// Divides by `2^shift`, with ties going to the even result.
fn shift_rounding(value: u128, shift: u32) -> u128 {
    if shift == 0 {
        return value;
    }
    let (quotient, remainder, half) = (value >> shift, value & ((1 << shift) - 1), 1 << (shift - 1));
    quotient + u128::from(remainder > half || (remainder == half && quotient & 1 == 1))
}
