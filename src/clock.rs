//! The time of day, as records and tokens state it.

use tenantbox_fs::Timestamp;

/// Milliseconds since the Unix epoch.
pub fn now_ms() -> i64 {
    Timestamp::now().0 / 1_000_000
}
