//! The service's config file.

use std::collections::BTreeMap;
use std::time::Duration;

use super::narrow::{Grants, Profile};
use super::wire;
use crate::audit::Retention;
use crate::error::{Error, Result};
use crate::input::{Input, Value};

const MIB: u64 = 1 << 20;
/// Longer than any use, and short enough to add to the present.
const LONGEST_MS: u64 = 365 * 24 * 3600 * 1000;

pub struct Config {
    /// Canonical, once the service listens.
    pub data_dir: String,
    pub caps: Caps,
    pub grants: Grants,
    /// As `createTenantHome` takes it.
    pub audit: Value,
    pub syncs_commits: bool,
    sandbox: Profile,
    profiles: BTreeMap<String, Profile>,
}

/// Each is for one tenant, but for `connections` and `total_buffer_bytes`.
#[derive(Clone, Copy)]
pub struct Caps {
    pub body_bytes: u64,
    pub buffer_bytes: u64,
    pub total_buffer_bytes: u64,
    pub requests_per_second: u64,
    pub calls: u64,
    pub homes: u64,
    pub option_bytes: u64,
    /// In one home.
    pub sessions: u64,
    pub parcels: u64,
    pub parcel_bytes: u64,
    pub connections: u64,
    pub lease: Duration,
    pub reconnect: Duration,
    pub stall: Duration,
    pub keep_alive: Duration,
    pub drain: Duration,
}

impl Config {
    pub fn read(json: &str, data_dir: String) -> Result<Self> {
        let [sandbox, profiles, on_request, audit, durability, caps] = Input::options(wire::parse(json.as_bytes())?)
            .fields(["sandbox", "profiles", "onRequest", "audit", "durability", "caps"])?;
        Retention::read(Input::new("audit", audit.value.clone()))?;
        let profiles = profiles.entries()?.into_iter().map(|(name, sandbox)| Ok((name, Profile::read(sandbox)?)));
        Ok(Self {
            data_dir,
            caps: Caps::read(caps)?,
            grants: Grants::read(on_request)?,
            audit: audit.value,
            syncs_commits: match &durability.value {
                Value::Missing => false,
                Value::Text(text) if text == "normal" || text == "full" => text == "full",
                _ => return Err(durability.must_be("\"normal\" or \"full\"")),
            },
            sandbox: Profile::read(sandbox)?,
            profiles: profiles.collect::<Result<_>>()?,
        })
    }

    pub fn profile(&self, name: Option<&str>) -> Result<&Profile> {
        let Some(name) = name else { return Ok(&self.sandbox) };
        self.profiles.get(name).ok_or_else(|| {
            let names = Vec::from_iter(self.profiles.keys().map(String::as_str)).join(", ");
            let cure = if names.is_empty() { "Leave it out".into() } else { format!("Use one of: {names}") };
            Error::invalid(format_args!("The service's config has no such profile. {cure}."))
        })
    }
}

impl Caps {
    fn read(caps: Input) -> Result<Self> {
        let [
            body,
            buffer,
            total_buffer,
            rate,
            calls,
            homes,
            options,
            sessions,
            parcels,
            parcel,
            connections,
            times @ ..,
        ] = caps.fields([
            "bodyBytes",
            "bufferBytes",
            "totalBufferBytes",
            "requestsPerSecond",
            "calls",
            "homes",
            "optionBytes",
            "sessions",
            "parcels",
            "parcelBytes",
            "connections",
            "leaseMs",
            "reconnectMs",
            "stallMs",
            "keepAliveMs",
            "drainMs",
        ])?;
        let [lease, reconnect, stall, keep_alive, drain] = times;
        let or = |cap: Input, default: u64| cap.optional(Input::positive).map(|cap| cap.unwrap_or(default));
        let time = |cap, default| or(cap, default).map(|time| Duration::from_millis(time.min(LONGEST_MS)));
        Ok(Self {
            body_bytes: or(body, 128 * MIB)?,
            buffer_bytes: or(buffer, 256 * MIB)?,
            total_buffer_bytes: or(total_buffer, 1024 * MIB)?,
            requests_per_second: or(rate, 5000)?,
            calls: or(calls, 256)?,
            homes: or(homes, 1024)?,
            option_bytes: or(options, 256 * MIB)?,
            sessions: or(sessions, 1024)?,
            parcels: or(parcels, 8)?,
            parcel_bytes: or(parcel, 2048 * MIB)?,
            connections: or(connections, 4096)?,
            lease: time(lease, 60_000)?,
            reconnect: time(reconnect, 15_000)?,
            stall: time(stall, 30_000)?,
            keep_alive: time(keep_alive, 75_000)?,
            drain: time(drain, 25_000)?,
        })
    }
}
