//! The grammar of `date -d`: items in any order, each the longest that fits.

use super::tokens::Token::{
    DayShift, Decimal, Direction, Dst, LocalZone, Meridiem, Month, Ordinal, Signed, Symbol, Unsigned, Weekday, Zone,
};
use super::tokens::{Number, Sign, Token, Unit};

pub const NANOSECONDS_PER_SECOND: i128 = 1_000_000_000;

#[derive(Clone, Copy)]
pub struct WrittenDate {
    pub year: Option<Number>,
    pub month: i64,
    pub day: i64,
}

#[derive(Clone, Copy, Default)]
pub struct WrittenTime {
    pub hour: i64,
    pub minute: i64,
    /// Within the minute.
    pub nanoseconds: i128,
}

#[derive(Clone, Copy)]
pub enum WrittenZone {
    SecondsEast(i64),
    Local { is_summer: bool },
}

#[derive(Clone, Copy, Default)]
pub struct Shift {
    pub months: i64,
    pub days: i64,
    pub nanoseconds: i128,
}

/// What a text says. All but the shift may be said only once.
#[derive(Default)]
pub struct Items {
    pub date: Option<WrittenDate>,
    pub time: Option<WrittenTime>,
    pub zone: Option<WrittenZone>,
    /// Which one, and its days after Sunday.
    pub weekday: Option<(i64, i64)>,
    pub shift: Option<Shift>,
}

/// The tokens that an item leaves, or `None` if the text is no date.
type Rest<'a> = Option<&'a [Token]>;

fn set_once<T>(slot: &mut Option<T>, value: T) -> Option<()> {
    slot.replace(value).is_none().then_some(())
}

impl Items {
    pub fn parse(mut tokens: &[Token]) -> Option<Self> {
        let mut items = Self::default();
        while !tokens.is_empty() {
            tokens = items.item(tokens)?;
        }
        Some(items)
    }

    fn item<'a>(&mut self, tokens: &'a [Token]) -> Rest<'a> {
        match *tokens {
            [Unsigned(count), Token::Unit(unit), ref rest @ ..] => self.relative(count.value, unit, rest),
            [Signed(count, sign), Token::Unit(unit), ref rest @ ..] => {
                self.relative(sign.apply(count.value), unit, rest)
            }
            [Ordinal(count), Token::Unit(unit), ref rest @ ..] => self.relative(count, unit, rest),
            [Token::Unit(unit), ref rest @ ..] => self.relative(1, unit, rest),
            [DayShift(days), ref rest @ ..] => self.add(Shift { days, ..Shift::default() }, 1).and(Some(rest)),
            [Decimal(nanoseconds), Token::Unit(Unit::Seconds(1)), ref rest @ ..] => {
                self.directed(Shift { nanoseconds, ..Shift::default() }, rest)
            }
            [Weekday(day), Symbol(b','), ref rest @ ..] | [Weekday(day), ref rest @ ..] => {
                set_once(&mut self.weekday, (0, day)).and(Some(rest))
            }
            [Ordinal(which) | Unsigned(Number { value: which, .. }), Weekday(day), ref rest @ ..] => {
                set_once(&mut self.weekday, (which, day)).and(Some(rest))
            }
            [Zone(_) | LocalZone(_) | Symbol(b'T'), ..] => self.named_zone(tokens),
            [Month(_), ..] | [Unsigned(_), Month(_) | Symbol(b'/'), ..] => self.calendar_date(tokens),
            [Unsigned(year), Signed(month, Sign::Minus), Signed(day, Sign::Minus), ref rest @ ..] => {
                set_once(&mut self.date, WrittenDate { year: Some(year), month: month.value, day: day.value })?;
                if let [Symbol(b'T'), time @ ..] = rest { self.time_of_day(time) } else { Some(rest) }
            }
            [Unsigned(number), Signed(..), Token::Unit(_), ..] => self.bare_number(number).and(tokens.get(1..)),
            [Unsigned(_), Symbol(b':') | Meridiem(_) | Signed(..), ..] => self.time_of_day(tokens),
            [Unsigned(number), ref rest @ ..] => self.bare_number(number).and(Some(rest)),
            _ => None,
        }
    }

    fn relative<'a>(&mut self, count: i64, unit: Unit, rest: &'a [Token]) -> Rest<'a> {
        let mut shift = Shift::default();
        match unit {
            Unit::Months(months) => shift.months = count.checked_mul(months)?,
            Unit::Days(days) => shift.days = count.checked_mul(days)?,
            Unit::Seconds(seconds) => {
                shift.nanoseconds = i128::from(count.checked_mul(seconds)?) * NANOSECONDS_PER_SECOND
            }
        }
        self.directed(shift, rest)
    }

    /// `ago` turns round only the item before it.
    fn directed<'a>(&mut self, shift: Shift, tokens: &'a [Token]) -> Rest<'a> {
        match tokens {
            [Direction(direction), rest @ ..] => self.add(shift, *direction).and(Some(rest)),
            _ => self.add(shift, 1).and(Some(tokens)),
        }
    }

    fn add(&mut self, shift: Shift, direction: i64) -> Option<()> {
        let total = self.shift.get_or_insert_default();
        total.months = total.months.checked_add(shift.months.checked_mul(direction)?)?;
        total.days = total.days.checked_add(shift.days.checked_mul(direction)?)?;
        total.nanoseconds += shift.nanoseconds * i128::from(direction);
        Some(())
    }

    fn calendar_date<'a>(&mut self, tokens: &'a [Token]) -> Rest<'a> {
        const SLASH: Token = Symbol(b'/');
        let (year, month, day, rest) = match *tokens {
            [Unsigned(year), SLASH, Unsigned(month), SLASH, Unsigned(day), ref rest @ ..] if year.digits >= 4 => {
                (Some(year), month.value, day, rest)
            }
            [Unsigned(month), SLASH, Unsigned(day), SLASH, Unsigned(year), ref rest @ ..] => {
                (Some(year), month.value, day, rest)
            }
            [Unsigned(month), SLASH, Unsigned(day), ref rest @ ..] => (None, month.value, day, rest),
            [Unsigned(day), Month(month), Signed(year, _) | Unsigned(year), ref rest @ ..]
            | [Month(month), Signed(day, Sign::Minus), Signed(year, Sign::Minus), ref rest @ ..]
            | [Month(month), Unsigned(day), Symbol(b','), Unsigned(year), ref rest @ ..] => {
                (Some(year), month, day, rest)
            }
            [Unsigned(day), Month(month), ref rest @ ..] | [Month(month), Unsigned(day), ref rest @ ..] => {
                (None, month, day, rest)
            }
            _ => return None,
        };
        set_once(&mut self.date, WrittenDate { year, month, day: day.value }).and(Some(rest))
    }

    /// A signed number straight after a time is its zone, even in `12:00 +1 month`.
    fn time_of_day<'a>(&mut self, tokens: &'a [Token]) -> Rest<'a> {
        const COLON: Token = Symbol(b':');
        let (hour, minute, nanoseconds, rest) = match *tokens {
            [Unsigned(hour), COLON, Unsigned(minute), COLON, Unsigned(second), ref rest @ ..] => {
                (hour, minute.value, i128::from(second.value) * NANOSECONDS_PER_SECOND, rest)
            }
            [Unsigned(hour), COLON, Unsigned(minute), COLON, Decimal(nanoseconds @ 0..), ref rest @ ..] => {
                (hour, minute.value, nanoseconds, rest)
            }
            [Unsigned(hour), COLON, Unsigned(minute), ref rest @ ..] => (hour, minute.value, 0, rest),
            [Unsigned(hour), Meridiem(_) | Signed(..), ..] => (hour, 0, 0, &tokens[1..]),
            _ => return None,
        };
        let (hour, rest) = match rest {
            [Meridiem(added), rest @ ..] if (1..=12).contains(&hour.value) => (hour.value % 12 + added, rest),
            [Signed(..), ..] => (hour.value, self.numeric_zone(0, rest)?),
            _ => (hour.value, rest),
        };
        set_once(&mut self.time, WrittenTime { hour, minute, nanoseconds }).and(Some(rest))
    }

    fn named_zone<'a>(&mut self, tokens: &'a [Token]) -> Rest<'a> {
        let (zone, rest) = match *tokens {
            [LocalZone(_), Dst, ref rest @ ..] => (WrittenZone::Local { is_summer: true }, rest),
            [LocalZone(is_summer), ref rest @ ..] => (WrittenZone::Local { is_summer }, rest),
            [Zone(offset), Dst, ref rest @ ..] => (WrittenZone::SecondsEast(offset + 3600), rest),
            [Zone(offset), Signed(..), Token::Unit(_), ..] => (WrittenZone::SecondsEast(offset), &tokens[1..]),
            [Zone(offset), Signed(..), ..] => return self.numeric_zone(offset, &tokens[1..]),
            [Zone(offset), ref rest @ ..] => (WrittenZone::SecondsEast(offset), rest),
            // `T` on its own is the military zone Tango.
            _ => (WrittenZone::SecondsEast(-7 * 3600), tokens.get(1..)?),
        };
        set_once(&mut self.zone, zone).and(Some(rest))
    }

    /// `+5`, `+0530` or `+5:30`, counted from `base`.
    fn numeric_zone<'a>(&mut self, base: i64, tokens: &'a [Token]) -> Rest<'a> {
        let (sign, hours, minutes, rest) = match *tokens {
            [Signed(hours, sign), Symbol(b':'), Unsigned(minutes), ref rest @ ..] => {
                (sign, hours.value, minutes.value, rest)
            }
            [Signed(hours, sign), ref rest @ ..] if hours.digits <= 2 => (sign, hours.value, 0, rest),
            [Signed(both, sign), ref rest @ ..] => (sign, both.value / 100, both.value % 100, rest),
            _ => return None,
        };
        let minutes = hours.checked_mul(60)?.checked_add(minutes).filter(|&minutes| minutes <= 24 * 60)?;
        set_once(&mut self.zone, WrittenZone::SecondsEast(base + sign.apply(minutes * 60))).and(Some(rest))
    }

    /// A year that the date still lacks, `YYYYMMDD`, `HHMM` or `HH`.
    fn bare_number(&mut self, number: Number) -> Option<()> {
        let Number { value, digits } = number;
        match &mut self.date {
            Some(WrittenDate { year: year @ None, .. })
                if self.shift.is_none() && (self.time.is_some() || digits > 2) =>
            {
                set_once(year, number)
            }
            date if digits > 4 => {
                let year = Some(Number { value: value / 10_000, digits: digits - 4 });
                set_once(date, WrittenDate { year, month: value / 100 % 100, day: value % 100 })
            }
            _ if digits > 2 => {
                set_once(&mut self.time, WrittenTime { hour: value / 100, minute: value % 100, nanoseconds: 0 })
            }
            _ => set_once(&mut self.time, WrittenTime { hour: value, ..WrittenTime::default() }),
        }
    }
}
