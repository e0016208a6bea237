//! What one call may spend, and the tasks that spend it.
//!
//! [`run`] gives a call the current thread. Inside it, each pipeline stage and background job is a [`Task`]: plain
//! synchronous code on a stack of its own. A task gives way to the others when it waits, and at [`Budget::poll`] once
//! its time slice is over. So a call never takes more than one core, its tasks share state through `Rc`, and a
//! hand-off costs nanoseconds where a thread's would cost microseconds.
//!
//! Calls also answer to the process: their tenant has a [`Share`] of its memory, threads, stacks and cores.
//!
//! Three habits keep a script from hurting the host: [`Budget::poll`] in every loop, [`Budget::reserve`] ahead of an
//! allocation whose size the script chose, and [`Budget::nest`] around every recursion. Since `poll` may run other
//! tasks, never call it while holding a lock, or a `RefCell` that another task can reach.

mod budget;
mod clock;
mod memory;
mod remote;
mod scheduler;
mod share;
mod stack;
mod stop;
mod task;
mod turns;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use budget::{Budget, Limits, Tenancy};
pub use memory::{CountingAllocator, allocated, charge, uncharged};
pub use remote::{Interrupt, Mailbox, Sender};
pub use scheduler::{run, run_for};
pub use share::{Claim, MOST_CALLS, Resource, Share};
pub use stop::Stop;
pub use task::{MOST_TASKS, NoMoreTasks, Task, TaskId, WaitList};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
