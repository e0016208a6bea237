//! A file's times, in the zone of `TZ`.

use tenantbox_command::Env;
use tenantbox_command::fs::{Metadata, Timestamp};
use tenantbox_format::time::{self, TimeZone, ZonedDateTime};

pub const NANOSECONDS: i64 = 1_000_000_000;
pub const FULL_ISO: &[u8] = b"%Y-%m-%d %H:%M:%S.%N %z";
pub const LONG_ISO: &[u8] = b"%Y-%m-%d %H:%M";
/// Half of an average Gregorian year.
const RECENT_SECONDS: i64 = 31_556_952 / 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimeKind {
    Accessed,
    Modified,
    Changed,
    Created,
}

/// The words of `--time`.
pub const TIME_KINDS: &[(&str, TimeKind)] = &[
    ("atime", TimeKind::Accessed),
    ("access", TimeKind::Accessed),
    ("use", TimeKind::Accessed),
    ("ctime", TimeKind::Changed),
    ("status", TimeKind::Changed),
    ("birth", TimeKind::Created),
    ("creation", TimeKind::Created),
];

impl TimeKind {
    pub fn from_letter(letter: u8) -> Option<Self> {
        match letter {
            b'a' => Some(Self::Accessed),
            b'm' => Some(Self::Modified),
            b'c' => Some(Self::Changed),
            b'B' => Some(Self::Created),
            _ => None,
        }
    }

    pub fn of(self, metadata: &Metadata) -> Timestamp {
        match self {
            Self::Accessed => metadata.accessed,
            Self::Modified => metadata.modified,
            Self::Changed => metadata.changed,
            Self::Created => metadata.created,
        }
    }
}

pub struct Clock {
    zone: TimeZone,
    pub now: Timestamp,
}

impl Clock {
    pub fn new(env: &Env) -> Self {
        Self { zone: time::zone(env.get("TZ")), now: Timestamp::now() }
    }

    pub fn local(&self, when: Timestamp) -> ZonedDateTime {
        time::at_nanoseconds(when.0, &self.zone)
    }

    pub fn format(&self, format: &[u8], when: Timestamp) -> Vec<u8> {
        time::strftime(format, &self.local(when))
    }

    /// Reads a date such as `2024-05-01` or `2 days ago`, counting from `base`.
    pub fn parse(&self, text: &[u8], base: Timestamp) -> Option<Timestamp> {
        time::parse(text, &self.local(base)).map(|parsed| Timestamp(time::to_nanoseconds(&parsed)))
    }

    /// Whether a listing shows the time of day rather than the year.
    pub fn is_recent(&self, when: Timestamp) -> bool {
        (0..RECENT_SECONDS).contains(&(self.now.seconds() - when.seconds()))
    }

    /// `May  1 12:00` or `May  1  2024`.
    pub fn format_briefly(&self, when: Timestamp) -> Vec<u8> {
        self.format(if self.is_recent(when) { b"%b %e %H:%M" } else { b"%b %e  %Y" }, when)
    }
}
