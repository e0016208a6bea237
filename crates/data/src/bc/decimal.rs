//! bc's numbers, and its rules for how many decimals a result keeps. Results are cut, never rounded.

use std::borrow::Cow;
use std::cmp::Ordering;

use tenantbox_command::{Budget, Stop};

use crate::integer::Integer;

type Result<T> = std::result::Result<T, Stop>;

/// `units` with the decimal point moved `scale` places to the left.
#[derive(Clone, Default)]
pub struct Decimal {
    units: Integer,
    scale: usize,
}

impl From<u64> for Decimal {
    fn from(value: u64) -> Self {
        Self { units: value.into(), scale: 0 }
    }
}

impl Decimal {
    /// Reads digits and capital letters with an optional point. A digit too large for the base counts as the base's
    /// largest, unless it stands alone.
    pub fn parse(text: &[u8], base: u32, budget: &Budget) -> Result<Self> {
        let scale = text.iter().position(|&byte| byte == b'.').map_or(0, |point| text.len() - point - 1);
        let digits: Vec<u8> = text.iter().copied().filter(|&byte| byte != b'.').collect();
        if base == 10
            && let Some(units) = Integer::parse(&digits)
        {
            return Ok(Self { units, scale });
        }
        let largest = if digits.len() == 1 && scale == 0 { u32::MAX } else { base - 1 };
        let (base, mut units) = (Integer::from(u64::from(base)), Integer::default());
        for digit in digits.iter().filter_map(|&byte| char::from(byte).to_digit(36)) {
            budget.poll()?;
            units = units.multiply(&base, budget)?.add(&u64::from(digit.min(largest)).into());
        }
        let divisor = Self { units: base.power(scale as u64, budget)?, scale: 0 };
        Ok(Self { units, scale: 0 }.divide(&divisor, scale, budget)?.unwrap_or_default())
    }

    pub fn scale(&self) -> usize {
        self.scale
    }

    /// The number of significant digits.
    pub fn length(&self) -> usize {
        self.units.digit_count().max(self.scale).max(1)
    }

    pub fn is_zero(&self) -> bool {
        self.units.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.units.is_negative()
    }

    /// The whole part, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        self.units.shifted_right(self.scale).to_i64()
    }

    pub fn negated(self) -> Self {
        Self { units: self.units.negated(), scale: self.scale }
    }

    fn units_at(&self, scale: usize, budget: &Budget) -> Result<Cow<'_, Integer>> {
        Ok(match scale.cmp(&self.scale) {
            Ordering::Equal => Cow::Borrowed(&self.units),
            Ordering::Less => Cow::Owned(self.units.shifted_right(self.scale - scale)),
            Ordering::Greater => Cow::Owned(self.units.shifted_left(scale - self.scale, budget)?),
        })
    }

    fn cut_to(self, scale: usize) -> Self {
        if scale < self.scale { Self { units: self.units.shifted_right(self.scale - scale), scale } } else { self }
    }

    /// Hands `operation` the units of both numbers at their common scale, and that scale.
    fn aligned<T>(&self, other: &Self, budget: &Budget, operation: fn(&Integer, &Integer, usize) -> T) -> Result<T> {
        let scale = self.scale.max(other.scale);
        Ok(operation(&*self.units_at(scale, budget)?, &*other.units_at(scale, budget)?, scale))
    }

    pub fn compare(&self, other: &Self, budget: &Budget) -> Result<Ordering> {
        self.aligned(other, budget, |left, right, _| left.cmp(right))
    }

    pub fn add(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.aligned(other, budget, |left, right, scale| Self { units: left.add(right), scale })
    }

    pub fn subtract(&self, other: &Self, budget: &Budget) -> Result<Self> {
        self.aligned(other, budget, |left, right, scale| Self { units: left.subtract(right), scale })
    }

    pub fn multiply(&self, other: &Self, scale: usize, budget: &Budget) -> Result<Self> {
        let exact = Self { units: self.units.multiply(&other.units, budget)?, scale: self.scale + other.scale };
        Ok(exact.cut_to(scale.max(self.scale).max(other.scale)))
    }

    /// `None` if the divisor is zero.
    pub fn divide(&self, divisor: &Self, scale: usize, budget: &Budget) -> Result<Option<Self>> {
        let dividend = self.units_at(scale.saturating_add(divisor.scale), budget)?;
        Ok(dividend.divide(&divisor.units, budget)?.map(|(units, _)| Self { units, scale }))
    }

    /// What division to `scale` places leaves over. `None` if the divisor is zero.
    pub fn remainder(&self, divisor: &Self, scale: usize, budget: &Budget) -> Result<Option<Self>> {
        let Some(quotient) = self.divide(divisor, scale, budget)? else { return Ok(None) };
        self.subtract(&quotient.multiply(divisor, usize::MAX, budget)?, budget).map(Some)
    }

    /// `None` for a negative power of zero.
    pub fn power(&self, exponent: i64, scale: usize, budget: &Budget) -> Result<Option<Self>> {
        let count = exponent.unsigned_abs();
        let exact = Self { units: self.units.power(count, budget)?, scale: self.scale.saturating_mul(count as usize) };
        if exponent < 0 {
            Self::from(1).divide(&exact, scale, budget)
        } else {
            Ok(Some(exact.cut_to(scale.max(self.scale))))
        }
    }

    /// `None` for a negative number.
    pub fn square_root(&self, scale: usize, budget: &Budget) -> Result<Option<Self>> {
        if self.is_negative() {
            return Ok(None);
        }
        if self.is_zero() || self.compare(&Self::from(1), budget)?.is_eq() {
            return Ok(Some(self.clone().cut_to(0)));
        }
        let scale = scale.max(self.scale);
        Ok(Some(Self { units: self.units_at(2 * scale, budget)?.square_root(budget)?, scale }))
    }

    /// As bc prints it: with no zero before the point.
    pub fn format(&self, base: u32, budget: &Budget) -> Result<String> {
        if self.is_zero() {
            return Ok("0".into());
        }
        let (whole, fraction) = if base == 10 { self.decimal_parts(budget)? } else { self.parts_in(base, budget)? };
        budget.reserve(whole.len() + fraction.len())?;
        let (sign, point) = (if self.is_negative() { "-" } else { "" }, if self.scale > 0 { "." } else { "" });
        Ok([sign, &whole, point, &fraction].concat())
    }

    fn decimal_parts(&self, budget: &Budget) -> Result<(String, String)> {
        budget.reserve(self.length().saturating_mul(2))?;
        let mut whole = self.units.digits(budget)?;
        let fraction = whole.split_off(whole.len().saturating_sub(self.scale));
        Ok((whole, "0".repeat(self.scale - fraction.len()) + &fraction))
    }

    /// Above base 16, each digit is a decimal number after a space.
    fn parts_in(&self, base: u32, budget: &Budget) -> Result<(String, String)> {
        let width = (base - 1).ilog10() as usize + 1;
        let spell = |digit: &Integer| match digit.to_i64().unwrap_or(0) {
            digit if base <= 16 => format!("{digit:X}"),
            digit => format!(" {digit:0width$}"),
        };
        let (radix, magnitude) = (Integer::from(u64::from(base)), self.units.clone().abs());
        let (mut rest, mut whole) = (magnitude.shifted_right(self.scale), Vec::new());
        let mut below_point = magnitude.subtract(&rest.shifted_left(self.scale, budget)?);
        while !rest.is_zero()
            && let Some((quotient, digit)) = rest.divide(&radix, budget)?
        {
            budget.poll()?;
            whole.push(spell(&digit));
            rest = quotient;
        }
        let (mut precision, mut fraction) = (Integer::from(1), String::new());
        while precision.digit_count() <= self.scale {
            let product = below_point.multiply(&radix, budget)?;
            let digit = product.shifted_right(self.scale);
            fraction += &spell(&digit);
            below_point = product.subtract(&digit.shifted_left(self.scale, budget)?);
            precision = precision.multiply(&radix, budget)?;
        }
        Ok((whole.into_iter().rev().collect(), fraction.trim_start().into()))
    }
}
