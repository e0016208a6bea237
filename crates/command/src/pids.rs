//! Process ids, and the delivery of signals to them.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use tenantbox_budget::{Budget, TaskId};

use crate::signal;

const FIRST_PID: u32 = 100;

/// A live process, as `kill` sees it. It leaves the table when dropped.
pub struct Pid {
    pub number: u32,
    task: Cell<Option<TaskId>>,
    /// Otherwise it runs inline in another process's task, which must outlive it.
    owns_task: Cell<bool>,
    is_vacant: Cell<bool>,
    handled: Cell<u64>,
    pending: Cell<u64>,
}

impl Pid {
    /// Makes the process the whole of `task`, so that a fatal signal ends it in mid-command.
    pub fn own(&self, task: TaskId) {
        self.task.set(Some(task));
        self.owns_task.set(true);
    }

    /// Lets the next program in this task take the id over, as after `exec`.
    pub fn vacate(&self) {
        self.is_vacant.set(true);
    }

    /// A handled signal waits in [`take_pending`](Self::take_pending) and kills nothing.
    pub fn set_handled(&self, signal: u8, is_handled: bool) {
        self.handled.update(|mask| mask & !(1 << signal) | u64::from(is_handled) << signal);
    }

    #[inline]
    pub fn next_pending(&self) -> Option<u8> {
        let pending = self.pending.get();
        (pending != 0).then(|| pending.trailing_zeros() as u8)
    }

    #[inline]
    pub fn take_pending(&self) -> Option<u8> {
        self.next_pending().inspect(|signal| self.pending.update(|mask| mask & !(1 << signal)))
    }
}

#[derive(Default)]
pub struct PidTable {
    issued: Cell<u32>,
    /// The process that last started a program, and so that program's parent.
    pub launcher: Cell<Option<u32>>,
    live: RefCell<Vec<Weak<Pid>>>,
}

impl PidTable {
    /// A new process in the current task.
    pub fn issue(&self, budget: &Budget) -> Rc<Pid> {
        let pid = Rc::new(Pid {
            number: FIRST_PID.wrapping_add(self.issued.replace(self.issued.get().wrapping_add(1))),
            task: Cell::new(budget.task_id()),
            owns_task: Cell::new(false),
            is_vacant: Cell::new(false),
            handled: Cell::new(0),
            pending: Cell::new(0),
        });
        let mut live = self.live.borrow_mut();
        if live.len() == live.capacity() {
            live.retain(|pid| pid.strong_count() > 0);
        }
        live.push(Rc::downgrade(&pid));
        pid
    }

    /// The id that was vacated in the current task, or else a new one.
    pub fn adopt(&self, budget: &Budget) -> Rc<Pid> {
        let task = budget.task_id();
        self.find(|pid| pid.task.get() == task && pid.is_vacant.take()).unwrap_or_else(|| self.issue(budget))
    }

    /// Says whether there is such a process.
    pub fn send(&self, budget: &Budget, number: u32, signal: u8) -> bool {
        let Some(pid) = self.find(|pid| pid.number == number) else { return false };
        let is_handled = signal != signal::KILL && pid.handled.get() & (1 << signal) != 0;
        match pid.task.get() {
            _ if signal == 0 || !(is_handled || signal::is_fatal(signal)) => {}
            Some(task) if pid.owns_task.get() && !is_handled => budget.kill(task, signal),
            task => {
                pid.pending.update(|mask| mask | 1 << signal);
                task.into_iter().for_each(|task| budget.nudge(task));
            }
        }
        true
    }

    pub fn is_running(&self, number: u32) -> bool {
        self.find(|pid| pid.number == number).is_some()
    }

    /// Whether no other process runs around this one in its task.
    pub fn is_outermost(&self, pid: &Pid) -> bool {
        self.find(|other| other.task.get() == pid.task.get() && other.number < pid.number).is_none()
    }

    fn find(&self, is_wanted: impl Fn(&Rc<Pid>) -> bool) -> Option<Rc<Pid>> {
        self.live.borrow().iter().filter_map(Weak::upgrade).find(is_wanted)
    }
}
