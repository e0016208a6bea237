//! GNU's `strftime` in the C locale.

use jiff::ZonedDateTime;

use super::{CYCLE_SECONDS, CYCLE_YEARS, MONTHS, WEEKDAYS};

const MOST_OUTPUT: usize = 1 << 20;

/// Formats `time`. Like C's, it gives nothing if the result would not fit, which here means a mebibyte.
pub fn strftime(format: &[u8], time: &ZonedDateTime) -> Vec<u8> {
    cycles_later(format, time, 0)
}

pub fn cycles_later(format: &[u8], time: &ZonedDateTime, cycles: i64) -> Vec<u8> {
    let mut output = Vec::with_capacity(32);
    let mut rest = format;
    while let [first, after @ ..] = rest {
        if *first == b'%' {
            let (directive, length) = Directive::parse(after);
            let (spelling, next) = rest.split_at(length + 1);
            if directive.write(time, cycles, &mut output).is_none() {
                directive.text(spelling, &mut output);
            }
            rest = next;
        } else {
            output.push(*first);
            rest = after;
        }
        if output.len() > MOST_OUTPUT {
            return Vec::new();
        }
    }
    output
}

#[derive(Clone, Copy, PartialEq)]
enum Padding {
    None,
    Spaces,
    Zeros,
    /// Zeros, and a `+` before a year that is wider than usual.
    SignedZeros,
}

/// What follows a `%`.
#[derive(Clone, Copy, Default)]
struct Directive {
    padding: Option<Padding>,
    upper_case: bool,
    other_case: bool,
    width: Option<usize>,
    modifier: Option<u8>,
    colons: usize,
    conversion: u8,
}

impl Directive {
    /// Also returns how many bytes it took.
    fn parse(text: &[u8]) -> (Self, usize) {
        let mut directive = Self::default();
        let mut bytes = text.iter().copied().peekable();
        while let Some(flag) = bytes.next_if(|byte| b"-_0+^#".contains(byte)) {
            match flag {
                b'-' => directive.padding = Some(Padding::None),
                b'_' => directive.padding = Some(Padding::Spaces),
                b'0' => directive.padding = Some(Padding::Zeros),
                b'+' => directive.padding = Some(Padding::SignedZeros),
                b'^' => directive.upper_case = true,
                _ => directive.other_case = true,
            }
        }
        while let Some(digit) = bytes.next_if(u8::is_ascii_digit) {
            let width = directive.width.unwrap_or(0) * 10 + usize::from(digit - b'0');
            directive.width = Some(width.min(MOST_OUTPUT + 1));
        }
        directive.modifier = bytes.next_if(|byte| b"EO".contains(byte));
        while bytes.next_if_eq(&b':').is_some() {
            directive.colons += 1;
        }
        let is_bare = bytes.len() == text.len();
        directive.conversion = bytes.next_if(|&byte| byte != b'%' || is_bare).unwrap_or(0);
        (directive, text.len() - bytes.len())
    }

    fn is_valid(&self) -> bool {
        let modifiable: &[u8] = match self.modifier {
            Some(b'E') => b"cCnpPqrRstTuxXyYzZ",
            Some(_) => b"bBCdegGhHIjklmMnNpPqrRsStTuUVwWyzZ",
            None => &[self.conversion],
        };
        modifiable.contains(&self.conversion) && (self.colons == 0 || self.conversion == b'z')
    }

    /// Writes nothing for a conversion that does not exist.
    fn write(&self, time: &ZonedDateTime, cycles: i64, output: &mut Vec<u8>) -> Option<()> {
        if !self.is_valid() {
            return None;
        }
        let name = |name: &str, output: &mut Vec<u8>| {
            Self { upper_case: self.upper_case || self.other_case, ..*self }.text(name.as_bytes(), output);
        };
        let weekday = WEEKDAYS[time.weekday().to_sunday_zero_offset() as usize];
        let month = MONTHS[time.month() as usize - 1];
        let meridiem = if time.hour() < 12 { "AM" } else { "PM" };
        match self.conversion {
            b'%' => output.push(b'%'),
            b'n' => self.text(b"\n", output),
            b't' => self.text(b"\t", output),
            b'a' => name(&weekday[..3], output),
            b'A' => name(weekday, output),
            b'b' | b'h' => name(&month[..3], output),
            b'B' => name(month, output),
            b'p' => self.capitals(meridiem, output),
            b'P' => Self { other_case: true, ..*self }.capitals(meridiem, output),
            b'Z' => self.capitals(time.time_zone().to_offset_info(time.timestamp()).abbreviation(), output),
            b'z' => self.offset(time.offset().seconds(), output)?,
            b'N' => self.fraction(time.subsec_nanosecond(), output),
            b'F' => self.iso_date(time, cycles, output),
            b'c' => self.text(&cycles_later(b"%a %b %e %H:%M:%S %-Y", time, cycles), output),
            b'D' | b'x' => self.text(&strftime(b"%m/%d/%y", time), output),
            b'T' | b'X' => self.text(&strftime(b"%H:%M:%S", time), output),
            b'r' => self.text(&strftime(b"%I:%M:%S %p", time), output),
            b'R' => self.text(&strftime(b"%H:%M", time), output),
            _ => self.field(time, cycles, output)?,
        }
        Some(())
    }

    fn field(&self, time: &ZonedDateTime, cycles: i64, output: &mut Vec<u8>) -> Option<()> {
        let year = i64::from(time.year()) + cycles * CYCLE_YEARS;
        let days_before = i64::from(time.day_of_year()) - 1;
        let week = |days_into_week: i8| (days_before + 7 - i64::from(days_into_week)) / 7;
        let (value, digits): (i64, usize) = match self.conversion {
            b'Y' => (year, 4),
            b'C' => (year / 100, 2),
            b'y' => (year.abs() % 100, 2),
            b'G' => (i64::from(time.iso_week_date().year()) + cycles * CYCLE_YEARS, 4),
            b'g' => ((time.iso_week_date().year().abs() % 100).into(), 2),
            b'q' => (((time.month() + 2) / 3).into(), 1),
            b'm' => (time.month().into(), 2),
            b'd' | b'e' => (time.day().into(), 2),
            b'j' => (days_before + 1, 3),
            b'U' => (week(time.weekday().to_sunday_zero_offset()), 2),
            b'W' => (week(time.weekday().to_monday_zero_offset()), 2),
            b'V' => (time.iso_week_date().week().into(), 2),
            b'u' => (time.weekday().to_monday_one_offset().into(), 1),
            b'w' => (time.weekday().to_sunday_zero_offset().into(), 1),
            b'H' | b'k' => (time.hour().into(), 2),
            b'I' | b'l' => (((time.hour() + 11) % 12 + 1).into(), 2),
            b'M' => (time.minute().into(), 2),
            b'S' => (time.second().into(), 2),
            b's' => (time.timestamp().as_nanosecond().div_euclid(1_000_000_000) as i64 + cycles * CYCLE_SECONDS, 1),
            _ => return None,
        };
        let is_wide = self.width.is_some_and(|width| width > digits) || value >= 10i64.pow(digits as u32);
        let sign = match self.padding {
            _ if value < 0 => "-",
            Some(Padding::SignedZeros) if is_wide && b"YCyGg".contains(&self.conversion) => "+",
            _ => "",
        };
        self.number(sign, itoa::Buffer::new().format(value.unsigned_abs()), digits, output);
        Some(())
    }

    fn number(&self, sign: &str, digits: &str, usual_width: usize, output: &mut Vec<u8>) {
        let usual_padding = if b"ekl".contains(&self.conversion) { Padding::Spaces } else { Padding::Zeros };
        let shortage = self.width.unwrap_or(usual_width).saturating_sub(sign.len() + digits.len());
        let (spaces, zeros) = match self.padding.unwrap_or(usual_padding) {
            Padding::None => (0, 0),
            Padding::Spaces => (shortage, 0),
            Padding::Zeros | Padding::SignedZeros => (0, shortage),
        };
        output.resize(output.len() + spaces, b' ');
        output.extend_from_slice(sign.as_bytes());
        output.resize(output.len() + zeros, b'0');
        output.extend_from_slice(digits.as_bytes());
    }

    fn text(&self, text: &[u8], output: &mut Vec<u8>) {
        let filled = output.len() + self.width.unwrap_or(0).saturating_sub(text.len());
        match self.padding {
            Some(Padding::None) => {}
            Some(Padding::Zeros | Padding::SignedZeros) => output.resize(filled, b'0'),
            Some(Padding::Spaces) | None => output.resize(filled, b' '),
        }
        output.extend(text.iter().map(|&byte| if self.upper_case { byte.to_ascii_uppercase() } else { byte }));
    }

    /// Text that is usually in capitals, so that its other case is the lower one.
    fn capitals(&self, text: &str, output: &mut Vec<u8>) {
        if self.other_case {
            Self { upper_case: false, ..*self }.text(text.to_ascii_lowercase().as_bytes(), output);
        } else {
            self.text(text.as_bytes(), output);
        }
    }

    fn offset(&self, offset: i32, output: &mut Vec<u8>) -> Option<()> {
        let (hours, minutes, seconds) = (offset.abs() / 3600, offset.abs() / 60 % 60, offset.abs() % 60);
        let (digits, usual_width) = match self.colons {
            0 => ((hours * 100 + minutes).to_string(), 5),
            3 if minutes == 0 && seconds == 0 => (hours.to_string(), 3),
            1 | 3 if self.colons == 1 || seconds == 0 => (format!("{hours}:{minutes:02}"), 6),
            2 | 3 => (format!("{hours}:{minutes:02}:{seconds:02}"), 9),
            _ => return None,
        };
        self.number(if offset < 0 { "-" } else { "+" }, &digits, usual_width, output);
        Some(())
    }

    /// The width is a precision here, and padding goes on the right.
    fn fraction(&self, nanoseconds: i32, output: &mut Vec<u8>) {
        let width = self.width.unwrap_or(9);
        let digits = format!("{nanoseconds:09}");
        let significant = digits[..width.min(9)].trim_end_matches('0');
        let end = output.len() + width;
        output.extend_from_slice(if significant.is_empty() { b"0" } else { significant.as_bytes() });
        match self.padding {
            Some(Padding::None) if self.width.is_some() => {}
            Some(Padding::Spaces) => output.resize(end, b' '),
            _ => output.resize(end, b'0'),
        }
    }

    /// Flags and width apply to the year.
    fn iso_date(&self, time: &ZonedDateTime, cycles: i64, output: &mut Vec<u8>) {
        let width = self.width.map(|width| width.saturating_sub("-mm-dd".len()));
        let padding = self.padding.or(width.is_none().then_some(Padding::SignedZeros));
        Self { conversion: b'Y', width, padding, ..*self }.field(time, cycles, output);
        output.extend(strftime(b"-%m-%d", time));
    }
}
