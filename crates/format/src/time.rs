//! Time zones, `strftime`, and dates as people write them.
//!
//! A [`ZonedDateTime`] ends on 30 December 9999, and a [`WideTime`] goes on. Nothing here looks at the host's zone.

mod grammar;
mod resolve;
mod strftime;
mod tokens;

use bstr::ByteSlice;
use jiff::tz::TimeZoneDatabase;
pub use jiff::tz::{Offset, TimeZone};
pub use jiff::{Timestamp, ZonedDateTime, civil};
pub use resolve::{from_fields, parse, parse_stamp, parse_wide};
pub use strftime::strftime;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// The calendar repeats every 400 years, weekdays and all.
const CYCLE_YEARS: i64 = 400;
const CYCLE_SECONDS: i64 = 146_097 * 24 * 3600;

/// A time that may be too late for jiff, such as `9999-12-31`, or milliseconds taken for seconds.
pub struct WideTime {
    /// The same day and time, a whole number of cycles before.
    earlier: ZonedDateTime,
    cycles: i64,
}

impl From<ZonedDateTime> for WideTime {
    fn from(earlier: ZonedDateTime) -> Self {
        Self { earlier, cycles: 0 }
    }
}

impl WideTime {
    pub fn strftime(&self, format: &[u8]) -> Vec<u8> {
        strftime::cycles_later(format, &self.earlier, self.cycles)
    }
}

/// The zone that a value of `TZ` means: an IANA name, a POSIX rule, or else UTC.
pub fn zone(tz: Option<&[u8]>) -> TimeZone {
    let name = tz.and_then(|tz| tz.to_str().ok()).unwrap_or_default();
    let name = name.strip_prefix(':').unwrap_or(name);
    let name = name.strip_prefix("/usr/share/zoneinfo/").unwrap_or(name);
    if name.is_empty() || name == "UTC" {
        return TimeZone::UTC;
    }
    // The database ignores case, which the files of a Linux system do not.
    let known = TimeZoneDatabase::bundled().get(name).ok().filter(|zone| zone.iana_name() == Some(name));
    known.or_else(|| posix_zone(name)).unwrap_or(TimeZone::UTC)
}

/// glibc assumes the US rules where a summer time has none, and shows UTC under a name that it does not know.
fn posix_zone(rule: &str) -> Option<TimeZone> {
    let letters = rule.split(|character: char| !character.is_ascii_alphabetic()).next()?;
    let spellings = [rule.to_string(), format!("{rule},M3.2.0,M11.1.0"), format!("{letters}0")];
    spellings.iter().find_map(|spelling| TimeZone::posix(spelling).ok())
}

pub fn now(zone: &TimeZone) -> ZonedDateTime {
    ZonedDateTime::new(Timestamp::now(), zone.clone())
}

/// The time so many nanoseconds after the epoch, as a file's times are given.
pub fn at_nanoseconds(nanoseconds: i64, zone: &TimeZone) -> ZonedDateTime {
    let timestamp = Timestamp::from_nanosecond(nanoseconds.into()).unwrap_or(Timestamp::UNIX_EPOCH);
    ZonedDateTime::new(timestamp, zone.clone())
}

/// The time so many seconds after the epoch, unless it is out of range.
pub fn at_seconds(seconds: i64, zone: &TimeZone) -> Option<ZonedDateTime> {
    Some(ZonedDateTime::new(Timestamp::from_second(seconds).ok()?, zone.clone()))
}

/// Nanoseconds since the epoch, held within the years 1677 to 2262 that a file's times can be.
pub fn to_nanoseconds(time: &ZonedDateTime) -> i64 {
    time.timestamp().as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}
