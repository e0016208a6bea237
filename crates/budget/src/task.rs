//! Starting tasks, waiting for them and killing them.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::time::Instant;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};

use crate::{Budget, Stop, memory, stack};

/// In one call.
pub const MOST_TASKS: usize = 512;

/// Unique within a call. The first task is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskId(pub u64);

/// The call, or the process, has all the tasks that it may have. It is what a failed `fork` is.
#[derive(Clone, Copy, Debug)]
pub struct NoMoreTasks;

pub(crate) struct TaskState {
    pub(crate) id: TaskId,
    pub(crate) parent: Cell<Option<TaskId>>,
    pub(crate) coroutine: Cell<Option<Coroutine<(), (), ()>>>,
    yielder: Cell<*const Yielder<(), ()>>,
    pub(crate) stack_floor: Cell<usize>,
    /// The true floor of its own stack, until it has been charged for all of that.
    deep_floor: Cell<Option<usize>>,
    pub(crate) parked: Cell<bool>,
    pub(crate) wake_at: Cell<Option<Instant>>,
    pub(crate) signal: Cell<Option<u8>>,
    pub(crate) finished: Cell<bool>,
}

impl TaskState {
    /// Charges for the whole of its own stack, the first time that it goes deep, and gives that stack's floor.
    pub(crate) fn deepen(&self) -> Option<usize> {
        self.deep_floor.take().inspect(|_| memory::charge((stack::STACK_BYTES - stack::SHALLOW_BYTES) as isize))
    }

    pub(crate) fn charged_stack_bytes(&self) -> usize {
        if self.deep_floor.get().is_some() { stack::SHALLOW_BYTES } else { stack::STACK_BYTES }
    }
}

/// A started task. Dropping it lets the task run on; the call ends when all its tasks have.
pub struct Task<T> {
    state: Rc<TaskState>,
    result: Rc<Cell<Option<T>>>,
    budget: Budget,
}

impl<T> Task<T> {
    pub fn id(&self) -> TaskId {
        self.state.id
    }

    pub fn is_finished(&self) -> bool {
        self.state.finished.get()
    }

    /// Waits for the task to finish, but not past `until`. Says whether it has.
    pub fn wait(&self, until: Option<Instant>) -> Result<bool, Stop> {
        while !self.is_finished() && until.is_none_or(|until| Instant::now() < until) {
            self.budget.wait_for_any_exit(until)?;
        }
        Ok(self.is_finished())
    }

    pub fn join(self) -> Result<T, Stop> {
        self.wait(None)?;
        self.result.take().ok_or(Stop::Panicked)
    }
}

/// Tasks that wait for something to change. A waiter may wake early, so it looks again in a loop.
#[derive(Default)]
pub struct WaitList(RefCell<Vec<Rc<TaskState>>>);

impl WaitList {
    pub fn wait(&self, budget: &Budget) -> Result<(), Stop> {
        self.wait_until(budget, None)
    }

    pub fn wait_until(&self, budget: &Budget, until: Option<Instant>) -> Result<(), Stop> {
        let task = budget.current_task()?;
        self.0.borrow_mut().push(task.clone());
        let outcome = budget.park(until);
        self.0.borrow_mut().retain(|waiter| waiter.id != task.id);
        outcome
    }

    pub fn wake_all(&self, budget: &Budget) {
        self.0.borrow().iter().for_each(|task| budget.wake(task));
    }
}

impl Budget {
    /// Starts `work` beside the current task. It first runs when the current task waits or gives way.
    pub fn spawn<T: 'static>(&self, work: impl FnOnce() -> T + 'static) -> Result<Task<T>, NoMoreTasks> {
        let has_room = self.0.live.borrow().len() < MOST_TASKS;
        let stack = has_room.then(|| self.take_stack()).flatten().ok_or(NoMoreTasks)?;
        Ok(self.spawn_on(stack, work))
    }

    pub(crate) fn spawn_on<T: 'static>(&self, stack: DefaultStack, work: impl FnOnce() -> T + 'static) -> Task<T> {
        self.0.tasks_started.update(|count| count + 1);
        let parent = self.current_task().ok();
        let state = Rc::new(TaskState {
            id: TaskId(self.0.tasks_started.get()),
            parent: Cell::new(parent.as_ref().map(|parent| parent.id)),
            coroutine: Cell::new(None),
            yielder: Cell::new(std::ptr::null()),
            stack_floor: Cell::new(stack::shallow_floor(&stack)),
            deep_floor: Cell::new(Some(stack::floor(&stack))),
            parked: Cell::new(false),
            wake_at: Cell::new(None),
            signal: Cell::new(parent.and_then(|parent| parent.signal.get())),
            finished: Cell::new(false),
        });
        memory::charge(state.charged_stack_bytes() as isize);
        let task = Task { state: state.clone(), result: Rc::new(Cell::new(None)), budget: self.clone() };
        let (result, budget) = (task.result.clone(), self.clone());
        task.state.coroutine.set(Some(Coroutine::with_stack(stack, move |yielder, ()| {
            state.yielder.set(yielder);
            match panic::catch_unwind(AssertUnwindSafe(work)) {
                Ok(value) => result.set(Some(value)),
                Err(_) => _ = budget.stop(Stop::Panicked),
            }
        })));
        self.0.live.borrow_mut().push(task.state.clone());
        self.0.ready.borrow_mut().push_back(task.state.clone());
        task
    }

    pub fn task_id(&self) -> Option<TaskId> {
        self.current_task().ok().map(|task| task.id)
    }

    /// Makes the task, and all that it started, fail with [`Stop::Killed`] from their next poll on.
    pub fn kill(&self, id: TaskId, signal: u8) {
        let mut doomed = vec![id];
        // Tasks are in the order of their start, so a parent comes before its children.
        for task in self.0.live.borrow().iter() {
            if task.id == id || task.parent.get().is_some_and(|parent| doomed.contains(&parent)) {
                doomed.push(task.id);
                task.signal.set(Some(signal));
                self.wake(task);
            }
        }
        self.look_again();
    }

    /// Forgets the signal that killed the current task, so that it can run a handler.
    pub fn survive_signal(&self) {
        if let Ok(task) = self.current_task() {
            task.signal.set(None);
        }
    }

    /// Ends the task's current wait early, so that it looks around.
    pub fn nudge(&self, id: TaskId) {
        self.0.live.borrow().iter().filter(|task| task.id == id).for_each(|task| self.wake(task));
    }

    /// Waits until some task finishes, `until` passes, or this task is nudged.
    pub fn wait_for_any_exit(&self, until: Option<Instant>) -> Result<(), Stop> {
        self.0.exit_waiters.wait_until(self, until)
    }

    /// Lets every task that can run have a turn.
    pub fn yield_now(&self) -> Result<(), Stop> {
        let task = self.current_task()?;
        self.0.ready.borrow_mut().push_back(task.clone());
        self.suspend(&task)
    }

    pub(crate) fn park(&self, until: Option<Instant>) -> Result<(), Stop> {
        self.check()?;
        let task = self.current_task()?;
        task.parked.set(true);
        task.wake_at.set(until);
        self.suspend(&task)
    }

    pub(crate) fn wake(&self, task: &Rc<TaskState>) {
        if task.parked.replace(false) {
            task.wake_at.set(None);
            self.0.ready.borrow_mut().push_back(task.clone());
        }
    }

    #[expect(unsafe_code, reason = "a task's yielder is reached from code that was never handed it")]
    fn suspend(&self, task: &TaskState) -> Result<(), Stop> {
        // SAFETY: `task` is the one now running. Its yielder was stored before any of its work ran, and lives on
        // its stack until it finishes. `Budget` is not `Send`, so this is the thread that resumed it.
        unsafe { &*task.yielder.get() }.suspend(());
        self.check()
    }

    /// Fails for a handle that has outlived its call.
    pub(crate) fn current_task(&self) -> Result<Rc<TaskState>, Stop> {
        self.0.current.borrow().clone().ok_or(Stop::Aborted)
    }
}

pub(crate) fn take_result<T>(task: &Task<T>) -> Option<T> {
    task.result.take()
}
