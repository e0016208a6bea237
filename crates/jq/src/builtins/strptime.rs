//! C's `strptime`, with glibc's leniency.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use tenantbox_format::time::{self, MONTHS, TimeZone, WEEKDAYS};

use super::dates::fields_of;
use crate::value::{Text, Value};

const YEAR: usize = 0;
const MONTH: usize = 1;
const DAY: usize = 2;
const HOUR: usize = 3;
const MINUTE: usize = 4;
const SECOND: usize = 5;
const WEEKDAY: usize = 6;
const YEAR_DAY: usize = 7;
/// jq leaves these in the last two fields if the text does not settle them.
const UNSET: [i64; 8] = [1900, 0, 0, 0, 0, 0, 8, 367];

struct Scanner<'a, Z> {
    rest: &'a [u8],
    fields: [i64; 8],
    local_zone: Z,
    has_date: bool,
    is_twelve_hour: bool,
    is_afternoon: bool,
    century: Option<i64>,
}

/// Text that is left over must start with a space, and is added to the fields.
pub fn strptime(text: &[u8], format: &[u8], local_zone: impl Fn() -> TimeZone) -> Option<Value> {
    let mut scanner = Scanner {
        rest: text,
        fields: UNSET,
        local_zone,
        has_date: false,
        is_twelve_hour: false,
        is_afternoon: false,
        century: None,
    };
    scanner.scan(format)?;
    scanner.complete()?;
    let rest = match scanner.rest {
        [] => None,
        [first, ..] => Some(first.is_ascii_whitespace().then(|| Text::lossy(scanner.rest).into())?),
    };
    Some(scanner.fields.into_iter().map(|field| (field as f64).into()).chain(rest).collect())
}

impl<Z: Fn() -> TimeZone> Scanner<'_, Z> {
    fn scan(&mut self, format: &[u8]) -> Option<()> {
        let mut format = format.iter().copied();
        while let Some(byte) = format.next() {
            match byte {
                b'%' => self.convert(format.find(|byte| !b"_-^#EO0123456789".contains(byte))?)?,
                _ if byte.is_ascii_whitespace() => self.skip_space(),
                _ => self.rest = self.rest.strip_prefix(&[byte])?,
            }
        }
        Some(())
    }

    fn convert(&mut self, letter: u8) -> Option<()> {
        self.has_date |= b"YyCmbBhde".contains(&letter);
        match letter {
            b'Y' => self.fields[YEAR] = self.number(0..=9999)?,
            b'y' => self.fields[YEAR] = self.number(0..=99).map(|year| year + if year < 69 { 2000 } else { 1900 })?,
            b'C' => self.century = Some(self.number(0..=99)?),
            b'm' => self.fields[MONTH] = self.number(1..=12)? - 1,
            b'b' | b'B' | b'h' => self.fields[MONTH] = self.name(&MONTHS)?,
            b'd' | b'e' => self.fields[DAY] = self.number(1..=31)?,
            b'j' => self.fields[YEAR_DAY] = self.number(1..=366)? - 1,
            b'a' | b'A' => self.fields[WEEKDAY] = self.name(&WEEKDAYS)?,
            b'u' => self.fields[WEEKDAY] = self.number(1..=7)? % 7,
            b'w' => self.fields[WEEKDAY] = self.number(0..=6)?,
            b'H' | b'k' => (self.fields[HOUR], self.is_twelve_hour) = (self.number(0..=23)?, false),
            b'I' | b'l' => (self.fields[HOUR], self.is_twelve_hour) = (self.number(1..=12)? % 12, true),
            b'p' | b'P' => self.is_afternoon = self.name(&["AM", "PM"])? == 1,
            b'M' => self.fields[MINUTE] = self.number(0..=59)?,
            b'S' => self.fields[SECOND] = self.number(0..=61)?,
            b's' => self.fields = fields_of(&time::at_seconds(self.number(0..=i64::MAX / 100)?, &(self.local_zone)())?),
            b'U' | b'V' | b'W' => _ = self.number(0..=53)?,
            b'g' => _ = self.number(0..=99)?,
            b'G' => _ = self.number(0..=9999)?,
            b'z' => self.skip_offset()?,
            b'Z' => {
                self.rest = self.rest.trim_ascii_start().trim_start_with(|character| !character.is_ascii_whitespace())
            }
            b'n' | b't' => self.skip_space(),
            b'%' => self.rest = self.rest.strip_prefix(b"%")?,
            b'c' => self.scan(b"%a %b %e %H:%M:%S %Y")?,
            b'D' | b'x' => self.scan(b"%m/%d/%y")?,
            b'F' => self.scan(b"%Y-%m-%d")?,
            b'r' => self.scan(b"%I:%M:%S %p")?,
            b'R' => self.scan(b"%H:%M")?,
            b'T' | b'X' => self.scan(b"%H:%M:%S")?,
            _ => return None,
        }
        Some(())
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_ascii_start();
    }

    /// It takes no more digits than the range's end has, so numbers need nothing between them.
    fn number(&mut self, range: RangeInclusive<i64>) -> Option<i64> {
        self.skip_space();
        let (mut number, mut digits) = (0, 0);
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest
            && digits <= range.end().ilog10()
            && number * 10 <= *range.end()
        {
            (number, digits, self.rest) = (number * 10 + i64::from(digit - b'0'), digits + 1, rest);
        }
        (digits > 0 && range.contains(&number)).then_some(number)
    }

    /// One of the names, in full or by its first three letters.
    fn name(&mut self, names: &[&str]) -> Option<i64> {
        names.iter().zip(0..).find_map(|(name, position)| {
            let is_next = |length: &usize| {
                self.rest.get(..*length).is_some_and(|next| next.eq_ignore_ascii_case(&name.as_bytes()[..*length]))
            };
            self.rest = &self.rest[[name.len(), name.len().min(3)].into_iter().find(is_next)?..];
            Some(position)
        })
    }

    /// jq's fields have no place for the offset.
    fn skip_offset(&mut self) -> Option<()> {
        self.rest = match self.rest.trim_ascii_start() {
            [b'Z', rest @ ..] => rest,
            [b'+' | b'-', b'0'..=b'9', b'0'..=b'9', rest @ ..] => match rest {
                [b':', b'0'..=b'5', b'0'..=b'9', rest @ ..] | [b'0'..=b'5', b'0'..=b'9', rest @ ..] => rest,
                _ => rest,
            },
            _ => return None,
        };
        Some(())
    }

    /// Works out the fields that follow from the others.
    fn complete(&mut self) -> Option<()> {
        let fields = &mut self.fields;
        if self.is_twelve_hour && self.is_afternoon {
            fields[HOUR] += 12;
        }
        if let Some(century) = self.century {
            fields[YEAR] = century * 100 + fields[YEAR] % 100;
        }
        if !self.has_date {
            return Some(());
        }
        let year = fields[YEAR];
        let date = |month: i64, day| time::from_fields([year, month + 1, day, 0, 0, 0], &TimeZone::UTC);
        if fields[YEAR_DAY] != UNSET[YEAR_DAY] && fields[DAY] == UNSET[DAY] {
            [_, fields[MONTH], fields[DAY], ..] = fields_of(&date(0, fields[YEAR_DAY] + 1)?);
        }
        let first_of_month = fields_of(&date(fields[MONTH], 1)?);
        if fields[WEEKDAY] == UNSET[WEEKDAY] {
            fields[WEEKDAY] = (first_of_month[WEEKDAY] + fields[DAY] + 6) % 7;
        }
        if fields[YEAR_DAY] == UNSET[YEAR_DAY] {
            fields[YEAR_DAY] = first_of_month[YEAR_DAY] + fields[DAY] - 1;
        }
        Some(())
    }
}
