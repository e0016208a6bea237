//! Long computations take turns on the cores.
//!
//! Left to the OS, fifty spinning calls would leave the event loop a fiftieth of the machine, and a tenant would get
//! more by opening more sessions. So a call that has computed for a few ticks needs a turn to go on, there are as many
//! turns as cores, and a free one goes to the tenant that has had the fewest lately. A short call needs none,
//! unless so many others are running without one that together they would crowd out the event loop too.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use crate::{Interrupt, Share, clock, lock, uncharged};

/// How long a call computes before it needs a turn, and how long a turn lasts if others wait.
const TURN_TICKS: u32 = 3;
/// How many calls for each core may start without a turn.
const MOST_FREE_STARTS: usize = 2;
/// How far a tenant that was quiet may be behind the busy ones, and so for how many turns it goes first.
const MOST_TURNS_SAVED: u64 = 32;
/// If no turn has changed hands for this long, their holders are held up by a lock or the disk, and one more is made.
const STALLED_TICKS: u64 = 25;
const STALL_CHECK: Duration = Duration::from_millis(200);

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static QUEUE: Mutex<Queue> = Mutex::new(Queue { taken: 0, waiting: Vec::new(), round: 0, moved_at: 0 });
/// The length of the queue, to read without its lock.
static WAITING: AtomicUsize = AtomicUsize::new(0);
/// The calls that have started without a turn, and have not yet waited or asked for one.
static FREE_STARTS: AtomicUsize = AtomicUsize::new(0);

struct Queue {
    taken: usize,
    /// In order of arrival.
    waiting: Vec<Arc<Ticket>>,
    /// The most turns that a tenant had had when it was given another.
    round: u64,
    /// The tick at which a turn was last given.
    moved_at: u64,
}

struct Ticket {
    share: Arc<Share>,
    interrupt: Interrupt,
    has_turn: AtomicBool,
}

impl Queue {
    fn join(&mut self, ticket: &Arc<Ticket>) {
        ticket.share.turns.fetch_max(self.round.saturating_sub(MOST_TURNS_SAVED), Relaxed);
        // The list outlives the call that happens to grow it.
        uncharged(|| self.waiting.push(ticket.clone()));
    }

    fn leave(&mut self, ticket: &Arc<Ticket>) {
        if ticket.has_turn.swap(false, Relaxed) {
            self.taken -= 1;
        } else {
            self.waiting.retain(|other| !Arc::ptr_eq(other, ticket));
        }
    }

    /// Gives out turns until `most` are taken.
    fn serve(&mut self, most: usize) {
        while self.taken < most
            && let Some(next) = (0..self.waiting.len()).min_by_key(|&at| self.waiting[at].share.turns.load(Relaxed))
        {
            let ticket = self.waiting.remove(next);
            self.taken += 1;
            self.round = self.round.max(ticket.share.turns.fetch_add(1, Relaxed));
            self.moved_at = clock::ticks();
            ticket.has_turn.store(true, Relaxed);
            ticket.interrupt.ring();
        }
        WAITING.store(self.waiting.len(), Relaxed);
    }
}

/// One call's part in this.
pub(crate) struct Turns {
    ticket: Arc<Ticket>,
    busy_ticks: u32,
    has_free_start: bool,
}

impl Turns {
    pub(crate) fn new(share: &Arc<Share>, interrupt: &Interrupt) -> Self {
        let ticket = Ticket { share: share.clone(), interrupt: interrupt.clone(), has_turn: AtomicBool::new(false) };
        Self { ticket: Arc::new(ticket), busy_ticks: 0, has_free_start: false }
    }

    /// Waits for a turn only if the cores are crowded. The wait ends as that of [`pace`](Self::pace) does.
    pub(crate) fn start(&mut self, deadline: Instant) {
        let one_more = |count| (count < MOST_FREE_STARTS * *CORES).then_some(count + 1);
        self.has_free_start = FREE_STARTS.fetch_update(Relaxed, Relaxed, one_more).is_ok();
        if !self.has_free_start {
            self.queue_up(deadline);
        }
    }

    /// Notes that the call has computed through a tick, and waits for a turn if it needs one. The wait also ends at
    /// `deadline` or an abort. Says whether it may have taken a ring that was meant for a mailbox.
    pub(crate) fn pace(&mut self, deadline: Instant) -> bool {
        self.busy_ticks = self.busy_ticks.saturating_add(1);
        if self.busy_ticks < TURN_TICKS {
            return false;
        }
        let has_turn = self.has_turn();
        if has_turn && (self.busy_ticks < 2 * TURN_TICKS || WAITING.load(Relaxed) == 0) {
            return false;
        }
        self.end_free_start();
        self.queue_up(deadline);
        true
    }

    fn queue_up(&mut self, deadline: Instant) {
        self.busy_ticks = self.busy_ticks.min(TURN_TICKS);
        let mut queue = lock(&QUEUE);
        queue.leave(&self.ticket);
        queue.join(&self.ticket);
        queue.serve(*CORES);
        drop(queue);
        self.wait(deadline);
    }

    fn wait(&self, deadline: Instant) {
        let interrupt = &self.ticket.interrupt;
        loop {
            interrupt.take_ring();
            let (now, mut queue) = (Instant::now(), lock(&QUEUE));
            if !self.has_turn() && clock::ticks() > queue.moved_at + STALLED_TICKS {
                let one_more = queue.taken + 1;
                queue.serve(one_more);
            }
            if self.has_turn() {
                return;
            }
            if interrupt.is_aborted() || now >= deadline {
                queue.leave(&self.ticket);
                return queue.serve(*CORES);
            }
            drop(queue);
            interrupt.wait_for_ring(deadline.min(now + STALL_CHECK));
        }
    }

    /// Gives up the turn, since the call is about to wait.
    pub(crate) fn rest(&mut self) {
        self.end_free_start();
        if self.has_turn() {
            let mut queue = lock(&QUEUE);
            queue.leave(&self.ticket);
            queue.serve(*CORES);
        }
    }

    fn end_free_start(&mut self) {
        if std::mem::take(&mut self.has_free_start) {
            FREE_STARTS.fetch_sub(1, Relaxed);
        }
    }

    fn has_turn(&self) -> bool {
        self.ticket.has_turn.load(Relaxed)
    }
}

impl Drop for Turns {
    fn drop(&mut self) {
        self.rest();
    }
}
