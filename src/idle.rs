//! Notices when something has gone unused for a while. One thread watches for the whole process.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crate::sync::lock;
use crate::workers;

/// Longer than any host runs, and short enough to add to the present.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

static WATCHLIST: Mutex<Watchlist> = Mutex::new(Watchlist { due: BTreeMap::new(), has_thread: false });
static CHANGED: Condvar = Condvar::new();

struct Watchlist {
    /// By the time to look at each, and its address.
    due: BTreeMap<(Instant, usize), Weak<Watch>>,
    has_thread: bool,
}

/// Calls back once after each spell of use that is followed by `after` of none. Dropping it ends that.
pub struct Idle(Arc<Watch>);

/// Keeps it from counting as idle.
pub struct Busy(Arc<Watch>);

struct Watch {
    after: Duration,
    on_idle: Box<dyn Fn() + Send + Sync>,
    state: Mutex<Use>,
}

struct Use {
    users: usize,
    ended: Instant,
    /// Its time on the watchlist. Later use leaves that as it is, so that a call does not touch the list.
    due: Option<Instant>,
}

impl Idle {
    /// `on_idle` runs on a worker. New use waits for it, so it must not call [`busy`](Self::busy) itself.
    pub fn new(after: Duration, on_idle: impl Fn() + Send + Sync + 'static) -> Self {
        let state = Mutex::new(Use { users: 0, ended: Instant::now(), due: None });
        let idle = Self(Arc::new(Watch { after: after.min(LONGEST), on_idle: Box::new(on_idle), state }));
        drop(idle.busy());
        idle
    }

    pub fn busy(&self) -> Busy {
        lock(&self.0.state).users += 1;
        Busy(self.0.clone())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.users -= 1;
        state.ended = Instant::now();
        if state.due.is_none() {
            self.0.schedule(&mut state);
        }
    }
}

impl Watch {
    fn schedule(self: &Arc<Self>, state: &mut Use) {
        let due = *state.due.insert(state.ended + self.after);
        let mut watchlist = lock(&WATCHLIST);
        let is_first = watchlist.due.first_key_value().is_none_or(|(&(first, _), _)| due < first);
        watchlist.due.insert((due, Arc::as_ptr(self).addr()), Arc::downgrade(self));
        if !watchlist.has_thread {
            watchlist.has_thread = thread::Builder::new().name("tenantbox-idle".into()).spawn(keep_watch).is_ok();
        } else if is_first {
            CHANGED.notify_one();
        }
    }

    fn look(self: Arc<Self>) {
        let mut state = lock(&self.state);
        state.due = None;
        if state.users > 0 {
            return;
        }
        if state.ended.elapsed() < self.after {
            return self.schedule(&mut state);
        }
        (self.on_idle)();
        crate::memory::return_to_system();
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(due) = lock(&self.state).due {
            lock(&WATCHLIST).due.remove(&(due, std::ptr::from_ref(self).addr()));
        }
    }
}

fn keep_watch() {
    let mut watchlist = lock(&WATCHLIST);
    loop {
        let first = watchlist.due.first_key_value();
        let wait = first.map_or(LONGEST, |(&(due, _), _)| due.saturating_duration_since(Instant::now()));
        if !wait.is_zero() {
            watchlist = CHANGED.wait_timeout(watchlist, wait).unwrap_or_else(PoisonError::into_inner).0;
        } else if let Some((_, watch)) = watchlist.due.pop_first() {
            workers::in_background(move || watch.upgrade().into_iter().for_each(Watch::look));
        }
    }
}
