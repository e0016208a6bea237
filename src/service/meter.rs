//! Counts what is in use, against a cap.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use bytes::Bytes;

use crate::sync::lock;

pub struct Meter {
    used: AtomicU64,
    cap: u64,
    /// The service's, where this is a tenant's.
    whole: Option<Arc<Meter>>,
}

/// Counts until it is dropped.
pub struct Charge {
    meter: Arc<Meter>,
    amount: u64,
}

impl Meter {
    pub fn new(cap: u64, whole: Option<&Arc<Self>>) -> Arc<Self> {
        Arc::new(Self { used: AtomicU64::new(0), cap, whole: whole.cloned() })
    }

    pub fn used(&self) -> u64 {
        self.used.load(Ordering::SeqCst)
    }

    /// What is alone always fits, or it never would.
    pub fn charge(self: &Arc<Self>, amount: u64) -> Option<Charge> {
        let fits = |meter: &Self| {
            let before = meter.used.fetch_add(amount, Ordering::SeqCst);
            before == 0 || before.saturating_add(amount) <= meter.cap
        };
        let charge = Charge { meter: self.clone(), amount };
        (fits(self) & self.whole.as_deref().is_none_or(fits)).then_some(charge)
    }
}

impl Charge {
    /// The charge lasts as long as any part of the result.
    pub fn attach(self, bytes: Bytes) -> Bytes {
        Bytes::from_owner(Charged { bytes, _charge: self })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        for meter in std::iter::once(&self.meter).chain(&self.meter.whole) {
            meter.used.fetch_sub(self.amount, Ordering::SeqCst);
        }
    }
}

struct Charged {
    bytes: Bytes,
    _charge: Charge,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A token bucket that holds one second's worth.
pub struct Rate {
    per_second: f64,
    /// What was left, and when.
    level: Mutex<(f64, Instant)>,
}

impl Rate {
    pub fn new(per_second: u64) -> Self {
        Self { per_second: per_second as f64, level: Mutex::new((per_second as f64, Instant::now())) }
    }

    /// The error is how many milliseconds there are to wait.
    pub fn take(&self) -> Result<(), u64> {
        let mut level = lock(&self.level);
        let now = Instant::now();
        let left = (level.0 + (now - level.1).as_secs_f64() * self.per_second).min(self.per_second);
        if left < 1.0 {
            return Err(((1.0 - left) / self.per_second * 1000.0).ceil() as u64);
        }
        *level = (left - 1.0, now);
        Ok(())
    }

    /// Whether a new one would be the same.
    pub fn is_rested(&self) -> bool {
        lock(&self.level).1.elapsed().as_secs() >= 1
    }
}
