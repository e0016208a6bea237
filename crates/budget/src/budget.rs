use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::task::TaskState;
use crate::{Claim, Interrupt, Resource, Share, Stop, WaitList, clock, memory, stack};

/// With 2 MiB stacks, this is about 80 MiB of frames.
const MOST_EXTRA_STACKS: usize = 64;
/// Never equals the clock's count, so the next poll takes the slow path.
const LOOK_AGAIN: u64 = u64::MAX;
/// Smaller reservations are left to the count that each time slice checks.
const SMALL_RESERVATION: usize = 64 << 10;
/// A call may use this much even in a process that has no memory to share out, so that `rm` and `unset` still work.
const UNCLAIMED_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub timeout: Duration,
    pub memory_bytes: usize,
}

/// Whom a call runs for.
pub struct Tenancy {
    pub share: Arc<Share>,
    /// Bytes that the call has so far left in memory beyond its own count, such as files in `/tmp`.
    pub left_behind: Box<dyn Fn() -> usize>,
}

/// A handle on the running call. Cheap to clone, and valid in any of the call's tasks.
#[derive(Clone)]
pub struct Budget(pub(crate) Rc<Call>);

pub(crate) struct Call {
    seen_tick: Cell<u64>,
    pub(crate) stack_floor: Cell<usize>,
    extra_stacks: Cell<usize>,
    stop: Cell<Option<Stop>>,
    pub(crate) deadline: Instant,
    memory_bytes: usize,
    allocated_at_start: isize,
    left_behind: Cell<usize>,
    memory_claim: RefCell<Claim>,
    pub(crate) stacks: Cell<usize>,
    pub(crate) stack_claim: RefCell<Claim>,
    pub(crate) interrupt: Interrupt,
    pub(crate) current: RefCell<Option<Rc<TaskState>>>,
    pub(crate) live: RefCell<Vec<Rc<TaskState>>>,
    pub(crate) ready: RefCell<VecDeque<Rc<TaskState>>>,
    pub(crate) tasks_started: Cell<u64>,
    pub(crate) mail_waiters: WaitList,
    pub(crate) exit_waiters: WaitList,
}

impl Budget {
    pub(crate) fn new(share: &Arc<Share>, limits: Limits, interrupt: Interrupt) -> Self {
        Self(Rc::new(Call {
            seen_tick: Cell::new(LOOK_AGAIN),
            stack_floor: Cell::new(0),
            extra_stacks: Cell::new(0),
            stop: Cell::new(None),
            deadline: after(limits.timeout),
            memory_bytes: limits.memory_bytes,
            allocated_at_start: memory::allocated(),
            left_behind: Cell::new(0),
            memory_claim: RefCell::new(Claim::empty(share, Resource::Memory)),
            stacks: Cell::new(0),
            stack_claim: RefCell::new(Claim::empty(share, Resource::Stacks)),
            interrupt,
            current: RefCell::default(),
            live: RefCell::default(),
            ready: RefCell::default(),
            tasks_started: Cell::new(0),
            mail_waiters: WaitList::default(),
            exit_waiters: WaitList::default(),
        }))
    }

    /// Fails if this task must stop, and lets the others run if its time slice is over. Costs one comparison.
    #[inline]
    pub fn poll(&self) -> Result<(), Stop> {
        if clock::ticks() == self.0.seen_tick.get() { Ok(()) } else { self.end_slice() }
    }

    /// Like [`poll`](Self::poll), but never runs another task: for a callback from a library that may hold a lock.
    #[inline]
    pub fn poll_in_place(&self) -> Result<(), Stop> {
        if clock::ticks() == self.0.seen_tick.get() {
            return Ok(());
        }
        self.enforce_limits(Instant::now(), self.0.left_behind.get());
        self.check()
    }

    #[cold]
    fn end_slice(&self) -> Result<(), Stop> {
        self.check()?;
        self.yield_now()
    }

    /// Fails unless `bytes` more would fit. Call it first, since an allocation that fails ends the process.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        if bytes < SMALL_RESERVATION { Ok(()) } else { self.claim_memory(bytes) }
    }

    /// Checks what is in use, with `additional` bytes, against the call's limit and then its tenant's share.
    fn claim_memory(&self, additional: usize) -> Result<(), Stop> {
        if self.memory_used().saturating_add(additional) > self.0.memory_bytes {
            return Err(self.stop(Stop::OutOfMemory));
        }
        if self.share_has(additional) { Ok(()) } else { Err(self.stop(Stop::OverShare)) }
    }

    /// Whether the tenant's share has `bytes` more for this call, which holds them until its next look at its memory.
    pub fn share_has(&self, bytes: usize) -> bool {
        let claimed = self.memory_used().saturating_add(bytes).saturating_sub(UNCLAIMED_BYTES);
        self.0.memory_claim.borrow_mut().try_resize(claimed.saturating_add(self.0.left_behind.get()))
    }

    /// Makes room for `additional` items in `vector`, if the budget allows.
    #[inline]
    pub fn grow<T>(&self, vector: &mut Vec<T>, additional: usize) -> Result<(), Stop> {
        if vector.capacity() - vector.len() < additional {
            self.reserve(additional.max(vector.capacity()).saturating_mul(size_of::<T>()))?;
            vector.reserve(additional);
        }
        Ok(())
    }

    pub fn memory_left(&self) -> usize {
        self.0.memory_bytes.saturating_sub(self.memory_used())
    }

    fn memory_used(&self) -> usize {
        usize::try_from(memory::allocated().wrapping_sub(self.0.allocated_at_start)).unwrap_or(0)
    }

    /// Runs one level of a recursion, on a fresh stack if this one is nearly used up.
    #[inline]
    pub fn nest<T, E: From<Stop>>(&self, level: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if stack::position() > self.0.stack_floor.get() { level() } else { self.on_fresh_stack(level) }
    }

    #[cold]
    #[inline(never)]
    fn on_fresh_stack<T, E: From<Stop>>(&self, level: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let call = &self.0;
        self.reserve(stack::STACK_BYTES)?;
        if let Some(floor) = self.current_task()?.deepen() {
            call.stack_floor.set(floor);
            return level();
        }
        let fresh = (call.extra_stacks.get() < MOST_EXTRA_STACKS).then(|| self.take_stack()).flatten();
        let mut fresh = fresh.ok_or_else(|| self.stop(Stop::TooDeep))?;
        let floor = call.stack_floor.replace(stack::floor(&fresh));
        call.extra_stacks.update(|count| count + 1);
        memory::charge(stack::STACK_BYTES as isize);
        let outcome = corosensei::on_stack(&mut fresh, || panic::catch_unwind(AssertUnwindSafe(level)));
        memory::charge(-(stack::STACK_BYTES as isize));
        call.extra_stacks.update(|count| count - 1);
        call.stack_floor.set(floor);
        self.give_back(fresh);
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    pub fn sleep(&self, duration: Duration) -> Result<(), Stop> {
        let until = after(duration);
        while Instant::now() < until {
            self.park(Some(until))?;
        }
        self.check()
    }

    /// Ends the whole call, and returns the reason that stands: the first one given.
    pub fn stop(&self, reason: Stop) -> Stop {
        if let Some(earlier) = self.0.stop.get() {
            return earlier;
        }
        self.0.stop.set(Some(reason));
        self.look_again();
        self.0.live.borrow().iter().for_each(|task| self.wake(task));
        reason
    }

    /// Like [`poll`](Self::poll), but reports only what is already known and never runs another task.
    pub fn check(&self) -> Result<(), Stop> {
        let signal = || self.0.current.borrow().as_ref()?.signal.get().map(Stop::Killed);
        self.0.stop.get().or_else(signal).map_or(Ok(()), Err)
    }

    /// Why the whole call was stopped, if it was.
    pub fn stopped(&self) -> Option<Stop> {
        self.0.stop.get()
    }

    pub(crate) fn look_again(&self) {
        self.0.seen_tick.set(LOOK_AGAIN);
    }

    pub(crate) fn start_slice(&self) {
        self.0.seen_tick.set(if self.check().is_ok() { clock::ticks() } else { LOOK_AGAIN });
    }

    pub(crate) fn enforce_limits(&self, now: Instant, left_behind: usize) {
        self.0.left_behind.set(left_behind);
        if self.0.interrupt.is_aborted() {
            self.stop(Stop::Aborted);
        } else if now >= self.0.deadline {
            self.stop(Stop::TimedOut);
        } else {
            _ = self.claim_memory(0);
        }
    }
}

fn after(duration: Duration) -> Instant {
    const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
    Instant::now() + duration.min(LONGEST)
}
