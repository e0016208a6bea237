//! The digits of an x87 `long double`, which is what bash's `printf` reads its numbers as.
//!
//! Its 64 bits of mantissa decide which way a number such as 2.675 rounds, and often not as a double's 53 do.

use super::float::{Digits, decompose};
use super::repeat;

/// Longer numbers are left to `f64`, which bounds the work here.
const LONGEST_TEXT: usize = 400;
/// A digit times the 25th power of 2 or of 5 fits in a `u64`, with its carry.
const POWERS_AT_ONCE: u32 = 25;

/// Exactly `0.DIGITS * 10^point`. The first digit is not zero.
#[derive(Clone)]
pub(super) struct Decimal {
    digits: Vec<u8>,
    point: i32,
}

impl Decimal {
    /// The magnitude of the `long double` nearest to a decimal number, whose nearest double is `approximate`.
    pub(super) fn nearest_extended(text: &[u8], approximate: f64) -> Option<Self> {
        const LEAST_MANTISSA: &[u8] = &[9, 2, 2, 3, 3, 7, 2, 0, 3, 6, 8, 5, 4, 7, 7, 5, 8, 0, 8];
        let mut number = Self::parse(text).filter(|_| approximate.is_normal())?;
        let mut shift = (u64::BITS - f64::MANTISSA_DIGITS) as i32 - decompose(approximate.abs()).1;
        number.scale_by_power_of_two(shift);
        // The double may have been rounded up to a power of two.
        if (number.point, &number.digits[..]) < (LEAST_MANTISSA.len() as i32, LEAST_MANTISSA) {
            number.scale_by_power_of_two(1);
            shift += 1;
        }
        number.round_to(number.point.into());
        number.scale_by_power_of_two(-shift);
        Some(number)
    }

    fn parse(text: &[u8]) -> Option<Self> {
        let text = str::from_utf8(text).ok().filter(|text| text.len() <= LONGEST_TEXT)?;
        let unsigned = text.trim_start().trim_start_matches(['+', '-']);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let significant = whole.chars().chain(fraction.chars()).skip_while(|&digit| digit == '0');
        let digits: Vec<_> = significant.map(|digit| Some(digit.to_digit(10)? as u8)).collect::<Option<_>>()?;
        let point = i32::from(exponent.parse::<i16>().ok()?) + digits.len() as i32 - fraction.len() as i32;
        Some(Self { digits, point })
    }

    /// Halving is multiplying by five and moving the point.
    fn scale_by_power_of_two(&mut self, power: i32) {
        let (base, mut remaining) = (if power < 0 { 5u64 } else { 2 }, power.unsigned_abs());
        self.point += power.min(0);
        while remaining > 0 {
            let step = remaining.min(POWERS_AT_ONCE);
            let (factor, mut carry) = (base.pow(step), 0);
            for digit in self.digits.iter_mut().rev() {
                let product = u64::from(*digit) * factor + carry;
                (*digit, carry) = ((product % 10) as u8, product / 10);
            }
            self.prepend(carry);
            remaining -= step;
        }
    }

    fn prepend(&mut self, carry: u64) {
        if carry > 0 {
            let mut buffer = itoa::Buffer::new();
            let leading = buffer.format(carry).bytes().map(|digit| digit - b'0');
            self.point += leading.len() as i32;
            self.digits.splice(..0, leading);
        }
    }

    /// Keeps `count` digits, with a tie going to the even one.
    fn round_to(&mut self, count: i64) {
        let Ok(count) = usize::try_from(count) else { return self.digits.clear() };
        let Some((kept, [next, rest @ ..])) = self.digits.split_at_checked(count) else { return };
        let breaks_tie_upward = rest.iter().any(|&digit| digit > 0) || kept.last().is_some_and(|last| last % 2 == 1);
        let mut carry = u8::from(next + u8::from(breaks_tie_upward) > 5);
        self.digits.truncate(count);
        for digit in self.digits.iter_mut().rev() {
            (*digit, carry) = ((*digit + carry) % 10, (*digit + carry) / 10);
        }
        self.prepend(carry.into());
    }

    /// Writes the digits with `whole` of them before the point, and zeros wherever there are none.
    fn write(&self, out: &mut Vec<u8>, whole: i32, decimals: usize) {
        let digit =
            |place: i32| b'0' + usize::try_from(place).ok().and_then(|place| self.digits.get(place)).unwrap_or(&0);
        out.extend((whole.min(1) - 1..whole).map(digit));
        if decimals > 0 {
            let known = decimals.min(self.digits.len() + whole.min(0).unsigned_abs() as usize);
            out.push(b'.');
            out.extend((whole..).take(known).map(digit));
            repeat(out, b'0', decimals - known);
        }
    }
}

impl Digits for Decimal {
    fn write_fixed(&self, out: &mut Vec<u8>, decimals: usize) {
        let mut rounded = self.clone();
        rounded.round_to(i64::from(self.point).saturating_add_unsigned(decimals as u64));
        rounded.write(out, rounded.point, decimals);
    }

    fn write_significand(&self, out: &mut Vec<u8>, decimals: usize) -> i32 {
        let mut rounded = self.clone();
        rounded.round_to(1i64.saturating_add_unsigned(decimals as u64));
        rounded.write(out, 1, decimals);
        rounded.point - 1
    }
}
