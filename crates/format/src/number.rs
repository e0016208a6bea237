//! C's `printf` conversions for numbers, and `strtod`.
//!
//! Read what follows a `%` with [`Directive::parse`], fill in any `*` from the arguments, reserve
//! [`Spec::size_bound`] from the budget, and call one of the `write_` methods.

mod extended;
mod float;
mod parse;

pub use parse::{parse_decimal_prefix, parse_float_prefix};

/// More than any number takes beyond its precision: the largest double has 309 digits before the point.
const LONGEST_NUMBER: usize = 330;

/// The flags, width and precision of one conversion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spec {
    /// `-`
    pub left_align: bool,
    /// `+`
    pub plus_sign: bool,
    /// A space.
    pub space_sign: bool,
    /// `#`
    pub alternate: bool,
    /// `0`
    pub zero_pad: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

/// What follows a `%`, as written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Directive {
    pub spec: Spec,
    /// The width was `*`: pass the next argument to [`Spec::set_width`].
    pub width_from_argument: bool,
    /// The precision was `*`: pass the next argument to [`Spec::set_precision`].
    pub precision_from_argument: bool,
    /// The byte that ends the directive, whether or not it is a known conversion. `None` if the text ended first.
    pub conversion: Option<u8>,
    /// How many bytes were read, the conversion included.
    pub length: usize,
}

impl Directive {
    /// Reads flags, width, precision, length modifiers (which mean nothing here) and the conversion.
    pub fn parse(after_percent: &[u8]) -> Self {
        let mut directive = Self::default();
        let mut rest = after_percent;
        while let [flag, tail @ ..] = rest
            && directive.spec.set_flag(*flag)
        {
            rest = tail;
        }
        (directive.spec.width, directive.width_from_argument) = take_count(&mut rest);
        if let [b'.', tail @ ..] = rest {
            rest = tail;
            let (precision, from_argument) = take_count(&mut rest);
            directive.spec.precision = Some(precision);
            directive.precision_from_argument = from_argument;
        }
        while let [b'h' | b'j' | b'l' | b'L' | b't' | b'z', tail @ ..] = rest {
            rest = tail;
        }
        directive.conversion = rest.first().copied();
        directive.length = after_percent.len() - rest.len().saturating_sub(1);
        directive
    }
}

/// Takes digits or a `*`, and says whether it was the `*`.
fn take_count(rest: &mut &[u8]) -> (usize, bool) {
    if let [b'*', tail @ ..] = *rest {
        *rest = tail;
        return (0, true);
    }
    let mut count = 0usize;
    while let [digit @ b'0'..=b'9', tail @ ..] = *rest {
        count = count.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
        *rest = tail;
    }
    (count, false)
}

impl Spec {
    /// No flags and no width, as in `%.2f`.
    pub fn with_precision(precision: usize) -> Self {
        Self { precision: Some(precision), ..Self::default() }
    }

    /// Says whether `flag` is one.
    pub fn set_flag(&mut self, flag: u8) -> bool {
        match flag {
            b'-' => self.left_align = true,
            b'+' => self.plus_sign = true,
            b' ' => self.space_sign = true,
            b'#' => self.alternate = true,
            b'0' => self.zero_pad = true,
            // Asks for the locale's thousands separator, and the C locale has none.
            b'\'' => {}
            _ => return false,
        }
        true
    }

    /// Takes the width from an argument. A negative one aligns left.
    pub fn set_width(&mut self, width: i64) {
        self.left_align |= width < 0;
        self.width = usize::try_from(width.unsigned_abs()).unwrap_or(usize::MAX);
    }

    /// Takes the precision from an argument. A negative one counts as none.
    pub fn set_precision(&mut self, precision: i64) {
        self.precision = usize::try_from(precision).ok();
    }

    /// No number is written longer than this. Text adds at most `width` to its own length.
    pub fn size_bound(&self) -> usize {
        self.width.max(self.precision.unwrap_or(0).saturating_add(LONGEST_NUMBER))
    }

    /// `%d` and `%i`.
    pub fn write_signed(&self, out: &mut Vec<u8>, value: i64) {
        self.write_digits(out, value < 0, itoa::Buffer::new().format(value.unsigned_abs()).as_bytes());
    }

    /// `%d` for a number of any size, given its decimal digits.
    pub fn write_digits(&self, out: &mut Vec<u8>, is_negative: bool, digits: &[u8]) {
        self.write_integer(out, self.sign(is_negative), digits);
    }

    /// `%o`, `%x` and `%X`. Any other conversion is taken as `%u`.
    pub fn write_unsigned(&self, out: &mut Vec<u8>, conversion: u8, value: u64) {
        let (bits_per_digit, prefix) = match conversion {
            b'o' => (3, "0"),
            b'x' => (4, "0x"),
            b'X' => (4, "0X"),
            _ => return self.write_integer(out, "", itoa::Buffer::new().format(value).as_bytes()),
        };
        let alphabet = if conversion == b'X' { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        let count = (u64::BITS - value.leading_zeros()).div_ceil(bits_per_digit).max(1) as usize;
        let mut buffer = [0; 22];
        for (place, digit) in buffer[..count].iter_mut().rev().enumerate() {
            *digit = alphabet[(value >> (place * bits_per_digit as usize)) as usize & ((1 << bits_per_digit) - 1)];
        }
        let wants_prefix = match (conversion, value) {
            (b'o', 0) => self.precision == Some(0),
            (b'o', _) => self.precision.is_none_or(|precision| precision <= count),
            _ => value != 0,
        };
        self.write_integer(out, if self.alternate && wants_prefix { prefix } else { "" }, &buffer[..count]);
    }

    /// `%s`: cuts `text` to the precision and pads it to the width, both counted in bytes.
    pub fn write_bytes(&self, out: &mut Vec<u8>, text: &[u8]) {
        let text = &text[..self.precision.map_or(text.len(), |precision| precision.min(text.len()))];
        self.write_padded(out, text, text.len());
    }

    /// Pads `text` to the width, given how much of the width it fills. The precision plays no part.
    pub fn write_padded(&self, out: &mut Vec<u8>, text: &[u8], text_width: usize) {
        let padding = self.width.saturating_sub(text_width);
        if !self.left_align {
            repeat(out, b' ', padding);
        }
        out.extend_from_slice(text);
        if self.left_align {
            repeat(out, b' ', padding);
        }
    }

    fn write_integer(&self, out: &mut Vec<u8>, prefix: &str, digits: &[u8]) {
        let start = out.len();
        let digits = if digits == b"0" && self.precision == Some(0) { &[] } else { digits };
        out.extend_from_slice(prefix.as_bytes());
        repeat(out, b'0', self.precision.unwrap_or(0).saturating_sub(digits.len()));
        out.extend_from_slice(digits);
        self.pad_in_place(out, start, self.precision.is_none().then_some(start + prefix.len()));
    }

    /// Widens what was written from `start` on. `zeros_at` is where zeros would go, if they are allowed.
    fn pad_in_place(&self, out: &mut Vec<u8>, start: usize, zeros_at: Option<usize>) {
        let end = out.len();
        let padding = self.width.saturating_sub(end - start);
        let (position, filler) = match zeros_at {
            _ if padding == 0 => return,
            _ if self.left_align => (end, b' '),
            Some(position) if self.zero_pad => (position, b'0'),
            _ => (start, b' '),
        };
        repeat(out, filler, padding);
        out.copy_within(position..end, position + padding);
        out[position..position + padding].fill(filler);
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match (is_negative, self.plus_sign, self.space_sign) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }
}

fn repeat(out: &mut Vec<u8>, byte: u8, count: usize) {
    out.resize(out.len() + count, byte);
}
