//! Integers of any size, for `bc` and `expr`.
//!
//! A library's would be faster on huge numbers, but could not be stopped in the middle of an operation. The base is
//! a power of ten, so that reading, printing and moving the decimal point take linear time.

use std::cmp::Ordering;
use std::fmt::Write;

use tenantbox_command::{Budget, Stop};

const BASE: u64 = 1_000_000_000;
const LIMB_DIGITS: usize = 9;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Integer {
    /// Never for zero.
    is_negative: bool,
    /// The least significant first, and the last is not zero.
    limbs: Vec<u32>,
}

impl Integer {
    fn new(is_negative: bool, mut limbs: Vec<u32>) -> Self {
        limbs.truncate(limbs.iter().rposition(|&limb| limb != 0).map_or(0, |last| last + 1));
        Self { is_negative: is_negative && !limbs.is_empty(), limbs }
    }

    /// Takes an optional minus sign and decimal digits.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        let limb = |digits: &[u8]| digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
        (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
            .then(|| Self::new(digits.len() < text.len(), digits.rchunks(LIMB_DIGITS).map(limb).collect()))
    }

    pub fn is_zero(&self) -> bool {
        self.limbs.is_empty()
    }

    pub fn is_negative(&self) -> bool {
        self.is_negative
    }

    pub fn to_i64(&self) -> Option<i64> {
        let add_limb = |value: i64, &limb| value.checked_mul(BASE as i64)?.checked_add(i64::from(limb));
        self.limbs.iter().rev().try_fold(0, add_limb).map(|value| if self.is_negative { -value } else { value })
    }

    /// Zero has none.
    pub fn digit_count(&self) -> usize {
        self.limbs.last().map_or(0, |top| (self.limbs.len() - 1) * LIMB_DIGITS + top.ilog10() as usize + 1)
    }

    /// Without the sign. Zero has none.
    pub fn digits(&self, budget: &Budget) -> Result<String, Stop> {
        budget.reserve(self.digit_count())?;
        let mut digits = String::with_capacity(self.digit_count());
        for limb in self.limbs.iter().rev() {
            budget.poll()?;
            let width = if digits.is_empty() { 0 } else { LIMB_DIGITS };
            _ = write!(digits, "{limb:0width$}");
        }
        Ok(digits)
    }

    pub fn negated(self) -> Self {
        Self::new(!self.is_negative, self.limbs)
    }

    pub fn abs(self) -> Self {
        Self { is_negative: false, ..self }
    }

    pub fn add(&self, other: &Self) -> Self {
        self.combine(other, other.is_negative)
    }

    pub fn subtract(&self, other: &Self) -> Self {
        self.combine(other, !other.is_negative)
    }

    /// Adds the magnitude of `other` under the given sign.
    fn combine(&self, other: &Self, other_is_negative: bool) -> Self {
        let (is_negative, larger, smaller) = match compare_magnitudes(&self.limbs, &other.limbs) {
            Ordering::Less => (other_is_negative, &other.limbs, &self.limbs),
            _ => (self.is_negative, &self.limbs, &other.limbs),
        };
        let mut limbs = [larger, &[0][..]].concat();
        add_multiple(&mut limbs, smaller, if self.is_negative == other_is_negative { 1 } else { -1 });
        Self::new(is_negative, limbs)
    }

    pub fn multiply(&self, other: &Self, budget: &Budget) -> Result<Self, Stop> {
        let (short, long) = if self.limbs.len() < other.limbs.len() { (self, other) } else { (other, self) };
        let mut product = zeros(short.limbs.len() + long.limbs.len(), budget)?;
        for (position, &limb) in short.limbs.iter().enumerate().filter(|&(_, &limb)| limb != 0) {
            budget.poll()?;
            add_multiple(&mut product[position..=position + long.limbs.len()], &long.limbs, limb.into());
        }
        Ok(Self::new(self.is_negative != other.is_negative, product))
    }

    /// The quotient, rounded towards zero, and the remainder. `None` if the divisor is zero.
    pub fn divide(&self, divisor: &Self, budget: &Budget) -> Result<Option<(Self, Self)>, Stop> {
        let mut remainder = zeros(self.limbs.len() + 1, budget)?;
        remainder[..self.limbs.len()].copy_from_slice(&self.limbs);
        let quotient = match divisor.limbs[..] {
            [] => return Ok(None),
            [limb] => {
                let rest = divide_by_limb(&mut remainder, limb);
                std::mem::replace(&mut remainder, vec![rest])
            }
            _ => divide_long(&mut remainder, &divisor.limbs, budget)?,
        };
        let quotient = Self::new(self.is_negative != divisor.is_negative, quotient);
        Ok(Some((quotient, Self::new(self.is_negative, remainder))))
    }

    /// Multiplies by ten to the power of `digits`.
    pub fn shifted_left(&self, digits: usize, budget: &Budget) -> Result<Self, Stop> {
        let skipped = if self.is_zero() { 0 } else { digits / LIMB_DIGITS };
        let mut limbs = zeros(skipped + self.limbs.len() + 1, budget)?;
        add_multiple(&mut limbs[skipped..], &self.limbs, 10i64.pow((digits % LIMB_DIGITS) as u32));
        Ok(Self::new(self.is_negative, limbs))
    }

    /// Drops the last `digits` digits.
    pub fn shifted_right(&self, digits: usize) -> Self {
        let mut limbs = self.limbs.get(digits / LIMB_DIGITS..).unwrap_or_default().to_vec();
        divide_by_limb(&mut limbs, 10u32.pow((digits % LIMB_DIGITS) as u32));
        Self::new(self.is_negative, limbs)
    }

    pub fn power(&self, exponent: u64, budget: &Budget) -> Result<Self, Stop> {
        let mut result = Self::from(1);
        for bit in (0..u64::BITS - exponent.leading_zeros()).rev() {
            result = result.multiply(&result, budget)?;
            if exponent >> bit & 1 == 1 {
                result = result.multiply(self, budget)?;
            }
        }
        Ok(result)
    }

    /// Rounded down, by Newton's method from above. `self` must not be negative.
    pub fn square_root(&self, budget: &Budget) -> Result<Self, Stop> {
        let dropped = self.digit_count().saturating_sub(16).div_ceil(2);
        let leading = self.shifted_right(2 * dropped).to_i64().unwrap_or(i64::MAX).unsigned_abs();
        let mut root = Self::from(leading.isqrt() + 1).shifted_left(dropped, budget)?;
        while let Some((quotient, _)) = self.divide(&root, budget)? {
            let mut sum = root.add(&quotient).limbs;
            divide_by_limb(&mut sum, 2);
            match Self::new(false, sum) {
                closer if closer < root => root = closer,
                _ => break,
            }
        }
        Ok(root)
    }
}

impl From<u64> for Integer {
    fn from(value: u64) -> Self {
        Self::new(false, [value % BASE, value / BASE % BASE, value / BASE / BASE].map(|limb| limb as u32).into())
    }
}

impl Ord for Integer {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_magnitude = compare_magnitudes(&self.limbs, &other.limbs);
        other.is_negative.cmp(&self.is_negative).then(if self.is_negative {
            by_magnitude.reverse()
        } else {
            by_magnitude
        })
    }
}

impl PartialOrd for Integer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn zeros(count: usize, budget: &Budget) -> Result<Vec<u32>, Stop> {
    budget.reserve(count.saturating_mul(size_of::<u32>()))?;
    Ok(vec![0; count])
}

fn compare_magnitudes(left: &[u32], right: &[u32]) -> Ordering {
    left.len().cmp(&right.len()).then_with(|| left.iter().rev().cmp(right.iter().rev()))
}

/// Adds `factor` times `limbs` to `total`, which is longer. Returns what is carried out of it: negative for a borrow.
fn add_multiple(total: &mut [u32], limbs: &[u32], factor: i64) -> i64 {
    let mut carry = 0;
    for (place, &limb) in total.iter_mut().zip(limbs.iter().chain(std::iter::repeat(&0))) {
        let sum = i64::from(*place) + factor * i64::from(limb) + carry;
        (carry, *place) = (sum.div_euclid(BASE as i64), sum.rem_euclid(BASE as i64) as u32);
    }
    carry
}

/// Returns the remainder.
fn divide_by_limb(limbs: &mut [u32], divisor: u32) -> u32 {
    limbs.iter_mut().rev().fold(0, |remainder, limb| {
        let value = u64::from(remainder) * BASE + u64::from(*limb);
        *limb = (value / u64::from(divisor)) as u32;
        (value % u64::from(divisor)) as u32
    })
}

/// Long division by two limbs or more. `rest` ends with a spare zero limb, and is left holding the remainder.
fn divide_long(rest: &mut [u32], divisor: &[u32], budget: &Budget) -> Result<Vec<u32>, Stop> {
    let leading = |limbs: &[u32], count| {
        limbs.iter().rev().take(count).fold(0, |value, &limb| value * u128::from(BASE) + u128::from(limb))
    };
    let mut quotient = zeros(rest.len().saturating_sub(divisor.len()), budget)?;
    for (position, limb) in quotient.iter_mut().enumerate().rev() {
        budget.poll()?;
        let window = &mut rest[position..=position + divisor.len()];
        // A guess from the leading limbs is never too small, and at most slightly too large.
        let mut guess = (leading(window, 3) / leading(divisor, 2)).min(u128::from(BASE - 1)) as i64;
        let mut borrow = add_multiple(window, divisor, -guess);
        while borrow < 0 {
            guess -= 1;
            borrow += add_multiple(window, divisor, 1);
        }
        *limb = guess as u32;
    }
    Ok(quotient)
}
