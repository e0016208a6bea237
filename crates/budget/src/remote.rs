//! How other threads reach a running call.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Instant;

use crate::{Budget, Stop, lock};

/// Aborts a call from any thread, before it starts or while it runs.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<Doorbell>);

#[derive(Default)]
struct Doorbell {
    aborted: AtomicBool,
    rung: AtomicBool,
    sleep: Mutex<()>,
    wake: Condvar,
    on_abort: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

impl Interrupt {
    pub fn abort(&self) {
        self.0.aborted.store(true, Ordering::SeqCst);
        self.ring();
        let on_abort = lock(&self.0.on_abort).take();
        on_abort.into_iter().for_each(|on_abort| on_abort());
    }

    /// Has the thread that aborts call `on_abort`, or calls it now if that has happened. It must not wait.
    pub fn on_abort(&self, on_abort: impl FnOnce() + Send + 'static) {
        *lock(&self.0.on_abort) = Some(Box::new(on_abort));
        if self.is_aborted() {
            self.abort();
        }
    }

    pub fn is_aborted(&self) -> bool {
        self.0.aborted.load(Ordering::SeqCst)
    }

    pub(crate) fn ring(&self) {
        self.0.rung.store(true, Ordering::SeqCst);
        // Taking the lock closes the gap between the sleeper's look at `rung` and its wait.
        drop(lock(&self.0.sleep));
        self.0.wake.notify_one();
    }

    pub(crate) fn take_ring(&self) -> bool {
        self.0.rung.load(Ordering::Relaxed) && self.0.rung.swap(false, Ordering::SeqCst)
    }

    pub(crate) fn wait_for_ring(&self, until: Instant) {
        let guard = lock(&self.0.sleep);
        if !self.0.rung.load(Ordering::SeqCst) {
            drop(self.0.wake.wait_timeout(guard, until.saturating_duration_since(Instant::now())));
        }
    }
}

/// Messages from any thread to a task, which waits for them without holding up the call's other tasks.
pub struct Mailbox<T> {
    sender: Sender<T>,
    budget: Budget,
}

pub struct Sender<T> {
    /// `None` once the mailbox is gone.
    queue: Arc<Mutex<Option<VecDeque<T>>>>,
    interrupt: Interrupt,
}

impl<T> Mailbox<T> {
    pub fn new(budget: &Budget) -> Self {
        let queue = Arc::new(Mutex::new(Some(VecDeque::new())));
        Self { sender: Sender { queue, interrupt: budget.0.interrupt.clone() }, budget: budget.clone() }
    }

    pub fn sender(&self) -> Sender<T> {
        self.sender.clone()
    }

    pub fn receive(&self) -> Result<T, Stop> {
        loop {
            self.budget.poll()?;
            let message = lock(&self.sender.queue).as_mut().and_then(VecDeque::pop_front);
            match message {
                Some(message) => return Ok(message),
                None => self.budget.0.mail_waiters.wait(&self.budget)?,
            }
        }
    }
}

impl<T> Drop for Mailbox<T> {
    fn drop(&mut self) {
        let unread = lock(&self.sender.queue).take();
        drop(unread);
    }
}

impl<T> Sender<T> {
    /// Gives the message back if the mailbox is gone.
    pub fn send(&self, message: T) -> Result<(), T> {
        match lock(&self.queue).as_mut() {
            Some(queue) => queue.push_back(message),
            None => return Err(message),
        }
        self.interrupt.ring();
        Ok(())
    }
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Self {
        Self { queue: self.queue.clone(), interrupt: self.interrupt.clone() }
    }
}
