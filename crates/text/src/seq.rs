use std::borrow::Cow;

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Status, Usage, Writer, quote};
use tenantbox_format::number::{Directive, Spec, parse_float_prefix};

use crate::shared::argument::{self, split_digits};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FIRST [STEP]] LAST",
    "Print the numbers from FIRST to LAST. FIRST and STEP are 1 unless given.",
    &[
        ("-s, --separator=TEXT", "put TEXT between the numbers (default: newline)"),
        ("-w, --equal-width", "pad the numbers with zeros to one width"),
        ("-f, --format=FORMAT", "print with a printf format that has one %e, %f or %g"),
    ],
)
.stopping_at_operand();

pub fn main(context: &mut Context) -> Result<Status> {
    let words = shield_negative_operand(context)?;
    let args = context.parse_from(&USAGE, &words)?;
    args.limit_operands(3)?;
    let texts: [&[u8]; 3] = match args.operands[..] {
        [last] => [b"1", b"1", last],
        [first, last] => [first, b"1", last],
        [first, step, last] => [first, step, last],
        _ => return Err(Error::usage("missing operand")),
    };
    let given_format = args.value("-f").map(Format::parse).transpose()?;
    if args.has("-f") && args.has("-w") {
        return Err(Error::usage("format string may not be specified when printing equal width strings"));
    }
    let [first, step, last] = texts.map(Operand::parse);
    let (first, step) = (first?, step?);
    if step.value == 0.0 {
        return Err(Error::usage(format_args!("invalid Zero increment value: {}", quote::curly(texts[1]))));
    }
    let last = last?;
    let format = given_format.unwrap_or_else(|| Format::fitting(&first, &step, &last, args.has("-w")));
    context.budget.reserve(format.spec.size_bound())?;
    let separator = args.value("-s").unwrap_or(b"\n");
    let mut printer = Printer { format, separator, out: &mut context.stdout, text: Vec::new(), has_printed: false };
    match Exact::of(&first, &step, &last) {
        Some(exact) => printer.print_exact(&exact, args.has("-f"))?,
        None => printer.print_approximate(first.value, step.value, last.value)?,
    }
    if printer.has_printed {
        printer.out.write_byte(b'\n')?;
    }
    Ok(0)
}

/// Puts `--` before a first operand such as `-5`.
fn shield_negative_operand<'a>(context: &mut Context<'a>) -> Result<Cow<'a, [Vec<u8>]>> {
    let words = context.args;
    for (index, word) in words.iter().enumerate() {
        if matches!(word[..], [b'-', b'.' | b'0'..=b'9', ..])
            && argument::option_may_follow(context, &USAGE, &words[..index])?
            && context.parse_from(&USAGE, &words[..index])?.operands.is_empty()
        {
            return Ok([&words[..index], &[b"--".to_vec()], &words[index..]].concat().into());
        }
    }
    Ok(words.into())
}

struct Operand {
    value: f64,
    /// Its digits as one integer, and the power of ten that divides it. `None` if that does not fit.
    exact: Option<(i128, i64)>,
    /// The digits after the point when written out in full. `None` for a hexadecimal fraction.
    precision: Option<usize>,
    /// The length of the sign and digits before the point.
    whole_width: usize,
}

impl Operand {
    fn parse(text: &[u8]) -> Result<Self> {
        let value = match parse_float_prefix(text) {
            Some((value, _)) if value.is_nan() => {
                return Err(Error::usage(format_args!("invalid ‘not-a-number’ argument: {}", quote::curly(text))));
            }
            Some((value, length)) if length == text.len() => value,
            _ => return Err(Error::usage(argument::invalid("invalid floating point argument", text))),
        };
        let written = text.trim_ascii_start();
        let is_negative = written.starts_with(b"-");
        let (whole, rest) = split_digits(written.trim_start_with(|sign| matches!(sign, '+' | '-')));
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        let exponent = match rest {
            [] => 0,
            [b'e' | b'E', exponent @ ..] => exponent.to_str_lossy().parse::<i16>().unwrap_or(i16::MIN).into(),
            _ => {
                let precision = (!value.is_finite() || rest.find_byteset(b".pP").is_none()).then_some(0);
                return Ok(Self { value, exact: None, precision, whole_width: 0 });
            }
        };
        let scale = fraction.len() as i64 - exponent;
        let mut digits = whole.iter().chain(fraction).map(|digit| i128::from(digit - b'0'));
        let magnitude = digits.try_fold(0i128, |sum, digit| sum.checked_mul(10)?.checked_add(digit));
        Ok(Self {
            value,
            exact: magnitude.map(|magnitude| (if is_negative { -magnitude } else { magnitude }, scale)),
            precision: Some(scale.max(0) as usize),
            whole_width: usize::from(is_negative) + whole.len().max(1) + exponent.max(0) as usize,
        })
    }

    /// The value times ten to the power of `scale`, which must be at least its own.
    fn scaled(&self, scale: usize) -> Option<i128> {
        let (digits, own_scale) = self.exact?;
        digits.checked_mul(10i128.checked_pow(u32::try_from(scale as i64 - own_scale).ok()?)?)
    }
}

/// A sequence in integers, so that no error builds up: each is a number times ten to the power of `scale`.
struct Exact {
    first: i128,
    step: i128,
    last: i128,
    scale: usize,
}

impl Exact {
    fn of(first: &Operand, step: &Operand, last: &Operand) -> Option<Self> {
        let scale = first.precision?.max(step.precision?);
        let surplus = last.precision?.saturating_sub(scale);
        let last = if last.value.is_infinite() {
            last.value as i128
        } else {
            let (digits, divisor) = (last.scaled(scale + surplus)?, 10i128.checked_pow(surplus.try_into().ok()?)?);
            if step.value > 0.0 { digits.div_euclid(divisor) } else { -(-digits).div_euclid(divisor) }
        };
        // Only a float has a negative zero.
        let is_negative_zero = first.value == 0.0 && first.value.is_sign_negative();
        (!is_negative_zero).then_some(Self { first: first.scaled(scale)?, step: step.scaled(scale)?, last, scale })
    }

    fn numbers(&self) -> impl Iterator<Item = i128> {
        std::iter::successors(Some(self.first), |number| number.checked_add(self.step))
            .take_while(|&number| if self.step > 0 { number <= self.last } else { number >= self.last })
    }
}

struct Format {
    prefix: Vec<u8>,
    spec: Spec,
    conversion: u8,
    suffix: Vec<u8>,
}

impl Format {
    fn parse(text: &[u8]) -> Result<Self> {
        let fault = |fault: &str| Error::failed(format_args!("format {} {fault}", quote::curly(text)));
        let (prefix, rest) = Self::literal(text);
        let rest = rest.ok_or_else(|| fault("has no % directive"))?;
        let directive = Directive::parse(rest);
        let has_star = directive.width_from_argument || directive.precision_from_argument;
        let conversion = if has_star { b'*' } else { directive.conversion.ok_or_else(|| fault("ends in %"))? };
        if !b"efgaEFGA".contains(&conversion) {
            return Err(fault(&format!("has unknown %{} directive", char::from(conversion))));
        }
        match Self::literal(&rest[directive.length..]) {
            (suffix, None) => Ok(Self { prefix, spec: directive.spec, conversion, suffix }),
            _ => Err(fault("has too many % directives")),
        }
    }

    /// The text up to the first directive, and what follows its `%`.
    fn literal(mut text: &[u8]) -> (Vec<u8>, Option<&[u8]>) {
        let mut literal = Vec::new();
        loop {
            match text {
                [] => return (literal, None),
                [b'%', byte @ b'%', rest @ ..] | [byte @ (..=b'$' | b'&'..), rest @ ..] => {
                    literal.push(*byte);
                    text = rest;
                }
                [_percent, rest @ ..] => return (literal, Some(rest)),
            }
        }
    }

    fn fitting(first: &Operand, step: &Operand, last: &Operand, has_equal_width: bool) -> Self {
        let mut format = Self { prefix: Vec::new(), spec: Spec::default(), conversion: b'g', suffix: Vec::new() };
        if let (Some(first_precision), Some(step_precision), Some(_)) =
            (first.precision, step.precision, last.precision)
        {
            let precision = first_precision.max(step_precision);
            let width = first.whole_width.max(last.whole_width) + precision + usize::from(precision > 0);
            format.conversion = b'f';
            format.spec = Spec {
                zero_pad: true,
                width: if has_equal_width { width } else { 0 },
                ..Spec::with_precision(precision)
            };
        }
        format
    }
}

struct Printer<'a> {
    format: Format,
    separator: &'a [u8],
    out: &'a mut Writer,
    text: Vec<u8>,
    has_printed: bool,
}

impl Printer<'_> {
    fn print_exact(&mut self, exact: &Exact, has_own_format: bool) -> Result<()> {
        if has_own_format {
            let divisor = 10f64.powi(exact.scale as i32);
            return exact.numbers().try_for_each(|number| self.print_float(number as f64 / divisor));
        }
        if let (0, Ok(step)) = (exact.scale, u32::try_from(exact.step))
            && (0..=exact.last).contains(&exact.first)
        {
            return self.count_up(exact.first, step, exact.last);
        }
        let spec = Spec { precision: None, ..self.format.spec };
        let mut digits = Vec::new();
        for number in exact.numbers() {
            digits.clear();
            digits.extend_from_slice(itoa::Buffer::new().format(number.unsigned_abs()).as_bytes());
            if exact.scale > 0 {
                digits.splice(..0, std::iter::repeat_n(b'0', (exact.scale + 1).saturating_sub(digits.len())));
                digits.insert(digits.len() - exact.scale, b'.');
            }
            self.text.clear();
            spec.write_digits(&mut self.text, number < 0, &digits);
            self.print_text()?;
        }
        Ok(())
    }

    /// Adds to the digits themselves, which is several times faster than formatting each number.
    fn count_up(&mut self, first: i128, step: u32, last: i128) -> Result<()> {
        self.text = format!("{first:0width$}", width = self.format.spec.width.min(u16::MAX.into())).into_bytes();
        self.print_text()?;
        let mut piece = [self.separator, &self.text].concat();
        let start = self.separator.len();
        for _ in 0..u64::try_from((last - first) / i128::from(step)).unwrap_or(u64::MAX) {
            let (mut carry, mut place) = (u64::from(step), piece.len());
            while carry > 0 {
                if place == start {
                    piece.insert(start, b'0');
                } else {
                    place -= 1;
                }
                let sum = carry + u64::from(piece[place] - b'0');
                (piece[place], carry) = (b'0' + (sum % 10) as u8, sum / 10);
            }
            self.out.write(&piece)?;
        }
        Ok(())
    }

    fn print_approximate(&mut self, first: f64, step: f64, last: f64) -> Result<()> {
        (0u64..)
            .map(|index| if index == 0 { first } else { first + index as f64 * step })
            .take_while(|&number| if step > 0.0 { number <= last } else { number >= last })
            .try_for_each(|number| self.print_float(number))
    }

    fn print_float(&mut self, number: f64) -> Result<()> {
        self.text.clone_from(&self.format.prefix);
        self.format.spec.write_float(&mut self.text, self.format.conversion, number);
        self.text.extend_from_slice(&self.format.suffix);
        self.print_text()
    }

    fn print_text(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_printed, true) {
            self.out.write(self.separator)?;
        }
        self.out.write(&self.text)
    }
}
