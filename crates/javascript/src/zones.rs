//! Time zones, for `Date` and `Intl`.

use std::cell::RefCell;

use serde_json::json;
use tenantbox_format::time::{self, TimeZone, Timestamp};

use crate::reply::{Answer, Reply, json};

/// Holds the zone that `TZ` names.
pub struct Zones(RefCell<TimeZone>);

impl Zones {
    pub fn new(tz: Option<&[u8]>) -> Self {
        Self(RefCell::new(time::zone(tz)))
    }

    pub fn set_local(&self, tz: Option<&str>) -> Answer {
        self.0.replace(time::zone(tz.map(str::as_bytes)));
        Ok(Reply::Nothing)
    }

    /// In seconds east of Greenwich.
    pub fn local_offset(&self, seconds: i64) -> i32 {
        self.0.borrow().to_offset(instant(seconds)).seconds()
    }

    /// The named zone at that time, or else the local one. Gives null for a name that is not IANA's.
    pub fn describe(&self, name: Option<&str>, seconds: i64) -> Answer {
        let zone = name.map_or_else(|| self.0.borrow().clone(), |name| time::zone(Some(name.as_bytes())));
        if name.is_some_and(|name| zone.iana_name() != Some(name)) {
            return json(());
        }
        let info = zone.to_offset_info(instant(seconds));
        json(json!({
            "name": zone.iana_name().unwrap_or("UTC"),
            "offset": info.offset().seconds(),
            "abbreviation": info.abbreviation(),
        }))
    }
}

fn instant(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or(Timestamp::UNIX_EPOCH)
}
