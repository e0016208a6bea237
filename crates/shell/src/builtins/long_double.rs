//! `%f` as bash computes it, in x87's 64 bits of precision. A price such as 1.115 rounds the other way as a double.

use bstr::ByteSlice;

/// The digits of `text` with `places` after the point, and whether it is negative. `None` unless `text` is a plain
/// decimal short enough for this arithmetic.
pub(super) fn fixed_point(text: &[u8], places: usize) -> Option<(Vec<u8>, bool)> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let (whole, fraction) = unsigned.split_once_str(".").unwrap_or((unsigned, b""));
    let digits = [whole, fraction].concat();
    if fraction.len() > 18 || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let numerator = u128::from(digits.to_str().ok()?.parse::<u64>().ok().filter(|&number| number > 0)?);
    let denominator = 10u128.pow(fraction.len() as u32);

    // The nearest long double is `mantissa / 2^shift`.
    let shift = (0..124).find(|shift| (numerator << shift) / denominator >= 1 << 63)?;
    let (quotient, remainder) = ((numerator << shift) / denominator, (numerator << shift) % denominator);
    let mantissa = quotient + u128::from(rounds_up(remainder, denominator, quotient % 2 == 1));

    let one = 1u128 << shift;
    let mut shown = crate::text::decimal(mantissa / one);
    let mut rest = mantissa % one;
    for _ in 0..places {
        shown.push(b'0' + (rest * 10 / one) as u8);
        rest = rest * 10 % one;
    }
    if rounds_up(rest, one, shown.last().is_some_and(|digit| digit % 2 == 1)) {
        increment(&mut shown);
    }
    if places > 0 {
        shown.insert(shown.len() - places, b'.');
    }
    Some((shown, text.starts_with(b"-")))
}

/// To the nearest, and from halfway to the even one.
fn rounds_up(remainder: u128, divisor: u128, is_odd: bool) -> bool {
    remainder * 2 > divisor || (remainder * 2 == divisor && is_odd)
}

fn increment(digits: &mut Vec<u8>) {
    let nines = digits.len() - digits.iter().rev().take_while(|&&digit| digit == b'9').count();
    digits[nines..].fill(b'0');
    match nines.checked_sub(1) {
        Some(last) => digits[last] += 1,
        None => digits.insert(0, b'1'),
    }
}
