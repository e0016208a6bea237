//! Counts with a unit, such as `10K` or `1MB`, read and written as coreutils does.

/// The units of `head`, `tail`, `split` and `od`.
pub const COMMON_UNITS: &[u8] = b"bkKmMGTPEZY";

const PREFIXES: &[u8; 8] = b"KMGTPEZY";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SizeError {
    Invalid,
    /// The digits are followed by something that is no unit. Most commands report it as they do `Invalid`.
    InvalidSuffix,
    /// Well formed, but more than 64 bits.
    Overflow,
}

impl SizeError {
    /// What GNU puts after "invalid number: ‘text’".
    pub fn note(self) -> &'static str {
        if self == Self::Overflow { ": Value too large for defined data type" } else { "" }
    }
}

/// Reads a count with one of [`COMMON_UNITS`].
pub fn parse(text: &[u8]) -> Result<u64, SizeError> {
    parse_with_units(text, COMMON_UNITS)
}

/// Reads a count that may end in one of the letters of `units`: `c` is 1, `w` 2, `b` 512, `K` and `KiB` 1024,
/// `KB` 1000, and so on for `M` to `Y`. A unit alone counts once.
pub fn parse_with_units(text: &[u8], units: &[u8]) -> Result<u64, SizeError> {
    let trimmed = text.trim_ascii_start();
    let unsigned = trimmed.strip_prefix(b"+").unwrap_or(trimmed);
    let (digits, suffix) = unsigned.split_at(unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count());
    if digits.is_empty() && !text.first().is_some_and(|letter| units.contains(letter)) {
        return Err(SizeError::Invalid);
    }
    let unit = unit_size(suffix, units).ok_or(SizeError::InvalidSuffix)?;
    let count = match digits {
        [] => Some(1),
        _ => digits.iter().try_fold(0u128, |sum, digit| sum.checked_mul(10)?.checked_add(u128::from(digit - b'0'))),
    };
    count.and_then(|count| count.checked_mul(unit)?.try_into().ok()).ok_or(SizeError::Overflow)
}

fn unit_size(suffix: &[u8], units: &[u8]) -> Option<u128> {
    match suffix {
        [] => Some(1),
        [letter, ..] if !units.contains(letter) => None,
        b"c" => Some(1),
        b"w" => Some(2),
        b"b" => Some(512),
        [letter, rest @ ..] => {
            let power = PREFIXES.iter().position(|prefix| prefix.eq_ignore_ascii_case(letter))? as u32 + 1;
            match rest {
                b"" | b"iB" => Some(1024u128.pow(power)),
                b"B" | b"D" => Some(1000u128.pow(power)),
                _ => None,
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// Powers of 1024, as `-h` uses.
    Binary,
    /// Powers of 1000, as `--si` uses.
    Decimal,
}

/// `1023`, `1.1K`, `12M`: rounded up, with a decimal below ten.
pub fn human(bytes: u64, base: Base) -> String {
    let step: u128 = if base == Base::Binary { 1024 } else { 1000 };
    let bytes = u128::from(bytes);
    if bytes < step {
        return bytes.to_string();
    }
    let (mut unit, mut power) = (step, 0);
    while bytes.div_ceil(unit) >= step {
        unit *= step;
        power += 1;
    }
    let letter = if base == Base::Decimal && power == 0 { 'k' } else { char::from(PREFIXES[power]) };
    match (bytes * 10).div_ceil(unit) {
        tenths @ ..100 => format!("{}.{}{letter}", tenths / 10, tenths % 10),
        _ => format!("{}{letter}", bytes.div_ceil(unit)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_overflow_from_bad_input() {
        assert_eq!(parse(b"2MiB"), Ok(2 << 20));
        assert_eq!(parse(b"1kB"), Ok(1000));
        assert_eq!(parse(b"3b"), Ok(1536));
        assert_eq!(parse(b"K"), Ok(1024));
        assert_eq!(parse(b"0Y"), Ok(0));
        assert_eq!(parse(b"1Z"), Err(SizeError::Overflow));
        assert_eq!(parse(b"1x"), Err(SizeError::InvalidSuffix));
        assert_eq!(parse(b"-1"), Err(SizeError::Invalid));
    }

    #[test]
    fn rounds_up() {
        let shown = [1023, 1025, 10_239, 10_241, 1_048_575, u64::MAX].map(|bytes| human(bytes, Base::Binary));
        assert_eq!(shown, ["1023", "1.1K", "10K", "11K", "1.0M", "16E"]);
        assert_eq!(human(1001, Base::Decimal), "1.1k");
    }
}
