//! Time zones, `strftime`, and dates as people write them.
//!
//! Years run from -9999 to 9999. Nothing here looks at the host's zone or locale.

mod grammar;
mod resolve;
mod strftime;
mod tokens;

use bstr::ByteSlice;
use jiff::tz::TimeZoneDatabase;
pub use jiff::tz::{Offset, TimeZone};
pub use jiff::{Timestamp, ZonedDateTime, civil};
pub use resolve::{from_fields, parse, parse_stamp};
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
