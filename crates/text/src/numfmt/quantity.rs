//! The numbers of `numfmt`, held as fractions so that scaling and rounding are exact.

use bstr::ByteSlice;
use tenantbox_command::quote;
use tenantbox_format::number::Spec;

use crate::shared::argument::split_digits;
use crate::shared::input::skip_blanks;

const UNITS: &str = "KMGTPEZY";
/// GNU holds a long double, and refuses to print more digits than that has.
const MOST_DIGITS_WITHOUT_UNIT: usize = 18;
const MOST_DIGITS: usize = 27;

/// The error is a whole message.
type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    None,
    Auto,
    Si,
    Iec,
    IecWithI,
}

impl Scale {
    pub const TO_READ: [(&str, Self); 5] =
        [("none", Self::None), ("auto", Self::Auto), ("si", Self::Si), ("iec", Self::Iec), ("iec-i", Self::IecWithI)];
    pub const TO_WRITE: [(&str, Self); 4] = [Self::TO_READ[0], Self::TO_READ[2], Self::TO_READ[3], Self::TO_READ[4]];

    fn base(self) -> u128 {
        if matches!(self, Self::Iec | Self::IecWithI) { 1024 } else { 1000 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Up,
    Down,
    FromZero,
    TowardsZero,
    Nearest,
}

impl Rounding {
    pub const NAMES: [(&str, Self); 5] = [
        ("up", Self::Up),
        ("down", Self::Down),
        ("from-zero", Self::FromZero),
        ("towards-zero", Self::TowardsZero),
        ("nearest", Self::Nearest),
    ];
}

#[derive(Clone, Copy)]
pub struct Quantity {
    is_negative: bool,
    numerator: u128,
    denominator: u128,
    /// How many decimals it was written with, if it had no unit.
    precision: usize,
}

impl Quantity {
    pub fn parse(text: &[u8], mut scale: Scale) -> Result<Self> {
        let fault = |fault: &str| format!("{fault}: {}", quote::curly(text));
        let too_large = || fault("value too large to be converted");
        let unsigned = text.strip_prefix(b"-");
        let (whole, rest) = split_digits(unsigned.unwrap_or(text));
        let fraction = rest.strip_prefix(b".").map(split_digits);
        if fraction.map_or(whole, |(digits, _)| digits).is_empty() {
            return Err(fault("invalid number"));
        }
        let (fraction, rest) = fraction.unwrap_or((&[], rest));
        let (mut power, mut after) = (0, rest);
        if !rest.is_empty() {
            let unit = skip_blanks(rest).first().map(|&letter| UNITS.find(char::from(letter)));
            power = unit
                .map_or(Some(0), |index| Some(index? as u32 + 1))
                .ok_or_else(|| fault("invalid suffix in input"))?;
            if scale == Scale::None {
                return Err(fault("rejecting suffix in input") + " (consider using --from)");
            }
            after = skip_blanks(rest).get(1..).unwrap_or_default();
        }
        match (scale, after.strip_prefix(b"i")) {
            (Scale::Auto | Scale::IecWithI, Some(more)) => (scale, after) = (Scale::IecWithI, more),
            (Scale::IecWithI, None) => return Err(fault("missing 'i' suffix in input") + " (e.g Ki/Mi/Gi)"),
            _ => {}
        }
        if !after.is_empty() {
            return Err(format!("invalid suffix in input {}: {}", quote::curly(text), quote::curly(after)));
        }
        if whole.trim_start_with(|digit| digit == '0').len() > MOST_DIGITS {
            return Err(too_large());
        }
        let digits: u128 = [whole, fraction].concat().to_str_lossy().parse().map_err(|_| too_large())?;
        Ok(Self {
            is_negative: unsigned.is_some(),
            numerator: digits.checked_mul(scale.base().pow(power)).ok_or_else(too_large)?,
            denominator: power_of_ten(fraction.len()).ok_or_else(too_large)?,
            precision: if rest.is_empty() { fraction.len() } else { 0 },
        })
    }

    pub fn is_negative(self) -> bool {
        self.is_negative
    }

    pub fn in_units(self, from: u64, to: u64) -> Result<Self> {
        let scaled = self.numerator.checked_mul(from.into()).zip(self.denominator.checked_mul(to.into()));
        scaled
            .map(|(numerator, denominator)| Self { numerator, denominator, ..self })
            .ok_or_else(|| self.beyond_units())
    }

    /// The digits, without a sign, and the unit.
    pub fn written(self, scale: Scale, rounding: Rounding, precision: Option<usize>) -> Result<(String, String)> {
        let magnitude = (self.numerator / self.denominator).max(1).ilog10() as usize;
        if scale != Scale::None {
            let written = (magnitude < MOST_DIGITS).then(|| self.with_unit(scale, rounding, precision));
            return written.flatten().ok_or_else(|| self.beyond_units());
        }
        let decimals = precision.unwrap_or(self.precision);
        let fits = magnitude.saturating_add(decimals) <= MOST_DIGITS_WITHOUT_UNIT;
        match self.rounded(decimals, rounding).filter(|_| fits) {
            Some(digits) => Ok((with_point(digits, decimals, decimals), String::new())),
            None if decimals == 0 => {
                Err(format!("value too large to be printed: '{}' (consider using --to)", self.brief()))
            }
            None => Err(format!(
                "value/precision too large to be printed: '{}/{decimals}' (consider using --to)",
                self.brief()
            )),
        }
    }

    fn with_unit(mut self, scale: Scale, rounding: Rounding, precision: Option<usize>) -> Option<(String, String)> {
        let base = scale.base();
        let mut power = (self.numerator / self.denominator).max(1).ilog(base) as usize;
        self.denominator *= base.pow(power as u32);
        let is_below_ten = self.numerator / self.denominator < 10;
        let mut decimals = precision.map_or(is_below_ten.into(), |precision| precision.min(3 * power));
        let mut digits = self.rounded(decimals, rounding)?;
        if digits >= base * power_of_ten(decimals)? {
            (digits, decimals, power) = (1, 0, power + 1);
        }
        let shown = precision.unwrap_or((power > 0 && digits < 10 * power_of_ten(decimals)?).into());
        if shown < decimals {
            // The tenths were rounded as asked, and printf then rounds them away by its own rule.
            (digits, decimals) = ((digits as f64 / 10.0).round_ties_even() as u128, 0);
        }
        let unit = match power {
            0 => String::new(),
            _ => format!("{}{}", UNITS.get(power - 1..power)?, if scale == Scale::IecWithI { "i" } else { "" }),
        };
        Some((with_point(digits, decimals, shown), unit))
    }

    /// The magnitude times ten to the power of `decimals`.
    fn rounded(self, decimals: usize, rounding: Rounding) -> Option<u128> {
        let scaled = self.numerator.checked_mul(power_of_ten(decimals)?)?;
        let remainder = scaled % self.denominator;
        let grows = match rounding {
            Rounding::Up => !self.is_negative,
            Rounding::Down => self.is_negative,
            Rounding::FromZero => true,
            Rounding::TowardsZero => false,
            Rounding::Nearest => remainder >= self.denominator - remainder,
        };
        Some(scaled / self.denominator + u128::from(grows && remainder > 0))
    }

    fn beyond_units(self) -> String {
        format!("value too large to be printed: '{}' (cannot handle values > 999Y)", self.brief())
    }

    fn brief(self) -> String {
        let (mut text, magnitude) = (Vec::new(), self.numerator as f64 / self.denominator as f64);
        Spec::default().write_float(&mut text, b'g', if self.is_negative { -magnitude } else { magnitude });
        text.as_bstr().to_string()
    }
}

fn power_of_ten(exponent: usize) -> Option<u128> {
    10u128.checked_pow(exponent.try_into().ok()?)
}

/// Puts a point before the last `decimals` digits, and adds zeros until `shown` follow it.
fn with_point(digits: u128, decimals: usize, shown: usize) -> String {
    let mut text = format!("{digits:0width$}", width = decimals + 1);
    if shown > 0 {
        text.insert(text.len() - decimals, '.');
    }
    text + &"0".repeat(shown - decimals)
}
