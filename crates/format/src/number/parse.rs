//! Reading the number at the start of some text.

/// Integers of up to this many digits, and their powers of ten, are exact in a double.
const MOST_EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; MOST_EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// C's `strtod`: white space, a sign, then a decimal or hexadecimal number, `inf`, `infinity` or `nan`.
/// Returns the value and how many bytes it took, or `None` if there is no number.
pub fn parse_float_prefix(text: &[u8]) -> Option<(f64, usize)> {
    parse_signed(text, |rest| parse_hexadecimal(rest).or_else(|| parse_decimal(rest)).or_else(|| parse_name(rest)))
}

/// Like [`parse_float_prefix`], but for decimal numbers only.
#[inline]
pub fn parse_decimal_prefix(text: &[u8]) -> Option<(f64, usize)> {
    parse_signed(text, parse_decimal)
}

#[inline]
fn parse_signed(text: &[u8], parse_magnitude: impl Fn(&[u8]) -> Option<(f64, usize)>) -> Option<(f64, usize)> {
    let spaces = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    let sign = text.get(spaces).filter(|byte| matches!(byte, b'+' | b'-'));
    let start = spaces + usize::from(sign.is_some());
    let (magnitude, length) = parse_magnitude(&text[start..])?;
    Some((if sign == Some(&b'-') { -magnitude } else { magnitude }, start + length))
}

#[inline]
fn parse_decimal(text: &[u8]) -> Option<(f64, usize)> {
    let mut mantissa = 0u64;
    let mut take_digits = |start: usize| {
        let digits = text[start..].iter().take_while(|byte| byte.is_ascii_digit());
        digits.map(|digit| mantissa = mantissa.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'))).count()
    };
    let whole = take_digits(0);
    let has_point = text.get(whole) == Some(&b'.');
    let decimals = if has_point { take_digits(whole + 1) } else { 0 };
    let end = whole + usize::from(has_point) + decimals;
    match (whole + decimals, parse_exponent(&text[end..], b'e').1) {
        (0, _) => None,
        (..=MOST_EXACT_DIGITS, 0) if decimals == 0 => Some((mantissa as i64 as f64, end)),
        (..=MOST_EXACT_DIGITS, 0) => Some((mantissa as i64 as f64 / POWERS_OF_TEN[decimals], end)),
        (_, extra) => Some((str::from_utf8(&text[..end + extra]).ok()?.parse().ok()?, end + extra)),
    }
}

fn parse_hexadecimal(text: &[u8]) -> Option<(f64, usize)> {
    let [b'0', b'x' | b'X', rest @ ..] = text else { return None };
    let (mut mantissa, mut exponent, mut digits, mut has_point) = (0u64, 0i32, 0, false);
    for &byte in rest {
        if byte == b'.' && !has_point {
            has_point = true;
            continue;
        }
        let Some(digit) = char::from(byte).to_digit(16) else { break };
        let fits = mantissa >> 60 == 0;
        // Digits that do not fit matter only for breaking a tie.
        mantissa = if fits { mantissa << 4 | u64::from(digit) } else { mantissa | u64::from(digit != 0) };
        exponent = exponent.saturating_add(4 * (i32::from(!fits) - i32::from(has_point)));
        digits += 1;
    }
    let end = 2 + digits + usize::from(has_point);
    let (written_exponent, extra) = parse_exponent(&text[end..], b'p');
    let exponent = exponent.saturating_add(written_exponent).clamp(-2000, 2000);
    // In two steps, since the whole power may be out of range when the product is not.
    let value = mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    (digits > 0).then_some((value, end + extra))
}

/// The exponent and its length, which is 0 if there is none.
#[inline]
fn parse_exponent(text: &[u8], marker: u8) -> (i32, usize) {
    if text.first().is_none_or(|first| first.to_ascii_lowercase() != marker) {
        return (0, 0);
    }
    let start = if matches!(text.get(1), Some(b'+' | b'-')) { 2 } else { 1 };
    let digits = text[start..].iter().take_while(|byte| byte.is_ascii_digit());
    let value = digits.clone().fold(0i32, |sum, digit| sum.saturating_mul(10).saturating_add(i32::from(digit - b'0')));
    match digits.count() {
        0 => (0, 0),
        count => (if text.get(1) == Some(&b'-') { -value } else { value }, start + count),
    }
}

fn parse_name(text: &[u8]) -> Option<(f64, usize)> {
    [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)]
        .into_iter()
        .find(|(name, _)| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes())))
        .map(|(name, value)| (value, name.len()))
}
