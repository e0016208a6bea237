//! From what a text says to the moment that it means.

use bstr::ByteSlice;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::grammar::{Items, NANOSECONDS_PER_SECOND, WrittenDate, WrittenTime, WrittenZone};
use super::tokens::{Number, Token, tokenize};
use super::{CYCLE_SECONDS, CYCLE_YEARS, WideTime};

/// Wide times are worked out in the cycle that starts here, where zones have long followed one rule.
const WORKING_YEAR: i64 = 9200;
/// As for GNU, whose years are C's `int`.
const LAST_YEAR: i64 = i32::MAX as i64;

/// Reads a date as GNU's `date -d` does. What the text leaves out comes from `now`, whose zone the result has.
pub fn parse(text: &[u8], now: &ZonedDateTime) -> Option<ZonedDateTime> {
    parse_wide(text, now).filter(|time| time.cycles == 0).map(|time| time.earlier)
}

pub fn parse_wide(text: &[u8], now: &ZonedDateTime) -> Option<WideTime> {
    let own_zone = text.trim_ascii_start().strip_prefix(b"TZ=\"").and_then(|rest| rest.split_once_str("\""));
    let (moment, cycles) = match own_zone {
        Some((name, rest)) => moment(rest, &now.with_time_zone(super::zone(Some(name)))),
        None => moment(text, now),
    }?;
    Some(WideTime { earlier: ZonedDateTime::new(moment, now.time_zone().clone()), cycles })
}

/// Reads `[[CC]YY]MMDDhhmm[.ss]`, as `touch -t` does.
pub fn parse_stamp(text: &[u8], now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let (digits, seconds) = text.split_once_str(".").unwrap_or((text, b"00"));
    let (year, rest) = digits.split_at(digits.len().checked_sub(8)?);
    let is_well_formed = digits.iter().chain(seconds).all(u8::is_ascii_digit) && seconds.len() == 2;
    if !is_well_formed || ![0, 2, 4].contains(&year.len()) {
        return None;
    }
    let value = |digits: &[u8]| digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
    let year = (!year.is_empty()).then(|| Number { value: value(year), digits: year.len() });
    let nanoseconds = i128::from(value(seconds)) * NANOSECONDS_PER_SECOND;
    let items = Items {
        date: Some(WrittenDate { year, month: value(&rest[..2]), day: value(&rest[2..4]) }),
        time: Some(WrittenTime { hour: value(&rest[4..6]), minute: value(&rest[6..]), nanoseconds }),
        ..Items::default()
    };
    Some(ZonedDateTime::new(resolve(&items, now)?, now.time_zone().clone()))
}

/// C's `mktime`, from year, month (1 to 12), day, hour, minute and second. A field out of its range carries over.
pub fn from_fields(fields: [i64; 6], zone: &TimeZone) -> Option<ZonedDateTime> {
    let [year, month, day, hour, minute, second] = fields;
    let seconds = hour.checked_mul(3600)?.checked_add(minute.checked_mul(60)?)?.checked_add(second)?;
    let midnight = carried_date(year, month, day)?.to_datetime(Time::midnight());
    let moment = zone.to_timestamp(midnight.checked_add(SignedDuration::from_secs(seconds)).ok()?).ok()?;
    Some(ZonedDateTime::new(moment, zone.clone()))
}

/// Also returns how many cycles later the text means.
fn moment(text: &[u8], now: &ZonedDateTime) -> Option<(Timestamp, i64)> {
    let (seconds, nanoseconds) = match tokenize(text, &zone_names(now))?[..] {
        [Token::Symbol(b'@'), Token::Unsigned(seconds)] => (seconds.value, 0),
        [Token::Symbol(b'@'), Token::Signed(seconds, sign)] => (sign.apply(seconds.value), 0),
        [Token::Symbol(b'@'), Token::Decimal(nanoseconds)] => (0, nanoseconds),
        ref tokens => {
            let mut items = Items::parse(tokens)?;
            let mut cycles = 0;
            if let Some(WrittenDate { year: Some(year), .. }) = &mut items.date {
                cycles = excess_cycles(year.value)?;
                year.value -= cycles * CYCLE_YEARS;
            }
            return Some((resolve(&items, now)?, cycles));
        }
    };
    let cycles = excess_cycles(1970 + seconds / (CYCLE_SECONDS / CYCLE_YEARS))?;
    Some((timestamp(i128::from(seconds - cycles * CYCLE_SECONDS) * NANOSECONDS_PER_SECOND + nanoseconds)?, cycles))
}

/// How many cycles to go back from `year`, to be well within jiff's range.
fn excess_cycles(year: i64) -> Option<i64> {
    (year <= LAST_YEAR).then(|| if year < 9998 { 0 } else { (year - WORKING_YEAR) / CYCLE_YEARS })
}

fn timestamp(nanoseconds: i128) -> Option<Timestamp> {
    let seconds = (nanoseconds / NANOSECONDS_PER_SECOND).try_into().ok()?;
    Timestamp::new(seconds, (nanoseconds % NANOSECONDS_PER_SECOND) as i32).ok()
}

/// What the zone is called in the coming year, and whether each name is that of a summer time.
fn zone_names(now: &ZonedDateTime) -> Vec<(String, bool)> {
    let quarters =
        (0..4).filter_map(|quarter| now.timestamp().checked_add(SignedDuration::from_hours(quarter * 90 * 24)).ok());
    let infos = quarters.map(|moment| now.time_zone().to_offset_info(moment));
    infos.map(|info| (info.abbreviation().to_string(), info.dst().is_dst())).collect()
}

fn resolve(items: &Items, now: &ZonedDateTime) -> Option<Timestamp> {
    let is_only_relative =
        items.shift.is_some() && items.date.is_none() && items.weekday.is_none() && items.time.is_none();
    let time = if is_only_relative { now.time() } else { exact_time(items.time.unwrap_or_default())? };
    let mut date = items.date.map_or(Some(now.date()), |date| exact_date(date, now))?;
    let clock = match items.zone {
        Some(WrittenZone::SecondsEast(seconds)) => {
            Clock::new(Offset::from_seconds(seconds as i32).ok()?.to_time_zone())
        }
        Some(WrittenZone::Local { is_summer }) => Clock { zone: now.time_zone().clone(), is_summer: Some(is_summer) },
        None if is_only_relative => Clock::as_at(now),
        None => Clock::new(now.time_zone().clone()),
    };
    let mut moment = clock.exact(date.to_datetime(time))?;
    if let (Some((which, weekday)), None) = (items.weekday, items.date) {
        date = nth_weekday(date, which, weekday)?;
        moment = clock.zone.to_timestamp(date.to_datetime(time)).ok()?;
    }
    let shift = items.shift.unwrap_or_default();
    if shift.months != 0 || shift.days != 0 {
        let (month, day) = (shift.months.checked_add(date.month().into())?, shift.days.checked_add(date.day().into())?);
        let shifted = carried_date(date.year().into(), month, day)?.to_datetime(time);
        moment = clock.nearest(shifted, clock.zone.to_offset(moment))?;
    }
    timestamp(moment.as_nanosecond() + shift.nanoseconds)
}

fn exact_date(date: WrittenDate, now: &ZonedDateTime) -> Option<Date> {
    let year = match date.year {
        None => now.year().into(),
        Some(Number { value, digits: 2 }) => value + if value < 69 { 2000 } else { 1900 },
        Some(year) => year.value,
    };
    Date::new(year.try_into().ok()?, date.month.try_into().ok()?, date.day.try_into().ok()?).ok()
}

fn exact_time(time: WrittenTime) -> Option<Time> {
    let second = (time.nanoseconds / NANOSECONDS_PER_SECOND).try_into().ok()?;
    let fraction = (time.nanoseconds % NANOSECONDS_PER_SECOND) as i32;
    Time::new(time.hour.try_into().ok()?, time.minute.try_into().ok()?, second, fraction).ok()
}

/// Days that a month lacks run on into the next: 31 February is in March.
fn carried_date(year: i64, month: i64, day: i64) -> Option<Date> {
    let months = year.checked_mul(12)?.checked_add(month)?.checked_sub(1)?;
    let first = Date::new(months.div_euclid(12).try_into().ok()?, months.rem_euclid(12) as i8 + 1, 1).ok()?;
    add_days(first, day.checked_sub(1)?)
}

fn add_days(date: Date, days: i64) -> Option<Date> {
    date.checked_add(SignedDuration::from_secs(days.checked_mul(24 * 3600)?)).ok()
}

/// Number 0 is the coming one, which may be today. Number 1 is the first after today.
fn nth_weekday(today: Date, which: i64, weekday: i64) -> Option<Date> {
    let days_ahead = (weekday - i64::from(today.weekday().to_sunday_zero_offset())).rem_euclid(7);
    let weeks = which - i64::from(which > 0 && days_ahead != 0);
    add_days(today, weeks.checked_mul(7)?.checked_add(days_ahead)?)
}

/// A wall clock in a zone, which may be known to show summer or winter time.
struct Clock {
    zone: TimeZone,
    is_summer: Option<bool>,
}

impl Clock {
    fn new(zone: TimeZone) -> Self {
        Self { zone, is_summer: None }
    }

    fn as_at(time: &ZonedDateTime) -> Self {
        let zone = time.time_zone().clone();
        Self { is_summer: Some(zone.to_offset_info(time.timestamp()).dst().is_dst()), zone }
    }

    fn is_in_season(&self, moment: Timestamp) -> bool {
        self.is_summer.is_none_or(|is_summer| self.zone.to_offset_info(moment).dst().is_dst() == is_summer)
    }

    /// The first moment at which the clock shows `reading`, if it ever does.
    fn exact(&self, reading: DateTime) -> Option<Timestamp> {
        let offsets = match self.zone.to_ambiguous_timestamp(reading).offset() {
            AmbiguousOffset::Unambiguous { offset } => [offset, offset],
            AmbiguousOffset::Fold { before, after } => [before, after],
            AmbiguousOffset::Gap { .. } => return None,
        };
        offsets.iter().filter_map(|offset| offset.to_timestamp(reading).ok()).find(|&moment| self.is_in_season(moment))
    }

    /// Like `exact`, but a reading that is skipped, repeated or out of season keeps the offset that it came from.
    fn nearest(&self, reading: DateTime, previous: Offset) -> Option<Timestamp> {
        let unchanged = previous.to_timestamp(reading).ok()?;
        let is_right = self.zone.to_offset(unchanged) == previous;
        if is_right { Some(unchanged) } else { self.exact(reading).or(Some(unchanged)) }
    }
}
