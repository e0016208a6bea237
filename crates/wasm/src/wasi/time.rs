//! Clocks, and waiting for them or for input.

use std::time::{Duration, Instant};

use tenantbox_command::{Errno, Result, Stream};
use tenantbox_fs::Timestamp;

use super::{Wasi, error_number};
use crate::Memory;
use crate::bridge::Arguments;

const REALTIME: u64 = 0;
const THREAD_CPU_TIME: u64 = 3;
const CLOCK: u8 = 0;
const READABLE: u8 = 1;
const SUBSCRIPTION_BYTES: u64 = 48;
const EVENT_BYTES: u64 = 32;
const MOST_SUBSCRIPTIONS: u64 = 4096;
/// A task can wait for one pipe. With more, it looks at the others this often.
const TURN: Duration = Duration::from_millis(1);
/// Longer than any call, and short enough to add to an `Instant`.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

/// Every clock but the real one counts from the guest's start.
fn now(wasi: &Wasi, clock: u64) -> Result<u64> {
    match clock {
        REALTIME => Ok(Timestamp::now().0.cast_unsigned()),
        1..=THREAD_CPU_TIME => Ok(wasi.started.elapsed().as_nanos() as u64),
        _ => Err(Errno::Invalid.into()),
    }
}

pub(super) fn clock_res_get(wasi: &mut Wasi, memory: &mut Memory, &[clock, result, ..]: &Arguments) -> Result<()> {
    now(wasi, clock).and_then(|_| memory.write_u64(result, 1))
}

pub(super) fn clock_time_get(wasi: &mut Wasi, memory: &mut Memory, &[clock, _, result, ..]: &Arguments) -> Result<()> {
    memory.write_u64(result, now(wasi, clock)?)
}

struct Subscription {
    user_data: u64,
    kind: u8,
    awaited: Awaited,
}

enum Awaited {
    Time(Instant),
    Input(Stream),
    /// A write waits by itself, so a stream always counts as writable.
    Nothing,
    Failure(Errno),
}

impl Subscription {
    fn read(wasi: &Wasi, memory: &Memory, address: u64) -> Result<Self> {
        let (kind, subject) = (memory.read_u32(address + 8)? as u8, memory.read_u32(address + 16)?);
        let awaited = match (kind, wasi.stream(subject)) {
            (CLOCK, _) => {
                let is_absolute = memory.read_u32(address + 40)? & 1 != 0;
                let start = if is_absolute { now(wasi, subject)? } else { 0 };
                let delay = Duration::from_nanos(memory.read_u64(address + 24)?.saturating_sub(start));
                Awaited::Time(Instant::now() + delay.min(LONGEST_WAIT))
            }
            (READABLE, Ok(stream)) => Awaited::Input(stream.clone()),
            (_, Ok(_)) => Awaited::Nothing,
            (_, Err(_)) => Awaited::Failure(Errno::BadDescriptor),
        };
        Ok(Self { user_data: memory.read_u64(address)?, kind, awaited })
    }

    fn is_ready(&self, now: Instant) -> Result<bool> {
        match &self.awaited {
            Awaited::Time(time) => Ok(*time <= now),
            Awaited::Input(stream) => stream.wait_until_readable(now),
            Awaited::Nothing | Awaited::Failure(_) => Ok(true),
        }
    }

    fn event(&self) -> [[u8; 8]; 4] {
        let error = if let Awaited::Failure(errno) = self.awaited { error_number(errno) } else { 0 };
        [self.user_data, error | u64::from(self.kind) << 16, 1, 0].map(u64::to_le_bytes)
    }
}

pub(super) fn poll_oneoff(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [list, events, count, result, ..] = *arguments;
    if !(1..=MOST_SUBSCRIPTIONS).contains(&count) {
        return Err(Errno::Invalid.into());
    }
    let subscriptions = (0..count).map(|index| Subscription::read(wasi, memory, list + index * SUBSCRIPTION_BYTES));
    let subscriptions = subscriptions.collect::<Result<Vec<_>>>()?;
    loop {
        let (now, mut ready) = (Instant::now(), 0);
        for subscription in &subscriptions {
            if subscription.is_ready(now)? {
                memory.write(events + ready * EVENT_BYTES, subscription.event().as_flattened())?;
                ready += 1;
            }
        }
        if ready > 0 {
            return memory.write_u32(result, ready);
        }
        wait(wasi, &subscriptions, now)?;
    }
}

fn wait(wasi: &Wasi, subscriptions: &[Subscription], now: Instant) -> Result<()> {
    let (mut until, mut inputs) = (now + LONGEST_WAIT, Vec::new());
    for subscription in subscriptions {
        match &subscription.awaited {
            Awaited::Time(time) => until = until.min(*time),
            Awaited::Input(stream) => inputs.push(stream),
            Awaited::Nothing | Awaited::Failure(_) => {}
        }
    }
    match inputs[..] {
        [] => Ok(wasi.process.budget().sleep(until.saturating_duration_since(now))?),
        [only] => only.wait_until_readable(until).map(drop),
        [first, ..] => first.wait_until_readable(until.min(now + TURN)).map(drop),
    }
}
