//! Runs a call's tasks in turn, on the current thread.

use std::rc::Rc;
use std::time::Instant;

use corosensei::CoroutineResult;

use crate::clock::{self, Ticking};
use crate::task::{self, TaskState};
use crate::turns::Turns;
use crate::{Budget, Interrupt, Limits, Stop, Tenancy, memory};

/// Like [`run_for`], for work that is no tenant's.
pub fn run<T: 'static>(
    limits: Limits,
    interrupt: Interrupt,
    main: impl FnOnce(Budget) -> T + 'static,
) -> (Option<T>, Option<Stop>) {
    run_for(Tenancy { share: Default::default(), left_behind: Box::new(|| 0) }, limits, interrupt, main)
}

/// Runs `main`, and every task that it starts, to the end.
///
/// Returns what `main` returned, unless it panicked or could not start, and why the call was stopped, if it was.
pub fn run_for<T: 'static>(
    tenancy: Tenancy,
    limits: Limits,
    interrupt: Interrupt,
    main: impl FnOnce(Budget) -> T + 'static,
) -> (Option<T>, Option<Stop>) {
    let mut turns = Turns::new(&tenancy.share, &interrupt);
    let budget = Budget::new(&tenancy.share, limits, interrupt);
    let Some(_ticking) = Ticking::start() else { return (None, Some(Stop::OverShare)) };
    turns.start(budget.0.deadline);
    let Some(stack) = budget.take_stack() else { return (None, Some(Stop::OverShare)) };
    let (call, handle) = (&budget.0, budget.clone());
    let main = budget.spawn_on(stack, move || main(handle));

    let mut checked_tick = clock::ticks();
    budget.enforce_limits(Instant::now(), 0);
    while !call.live.borrow().is_empty() {
        let is_idle = call.ready.borrow().is_empty();
        let has_ticked = checked_tick != clock::ticks();
        let mut was_rung = false;
        if is_idle {
            turns.rest();
            // What it has just taken must be on the books while it sleeps.
            check_limits_and_sleeps(&budget, &tenancy);
            if call.ready.borrow().is_empty() {
                call.interrupt.wait_for_ring(next_wake_up(&budget));
            }
        } else if has_ticked && budget.stopped().is_none() {
            was_rung = turns.pace(call.deadline);
        }
        was_rung |= call.interrupt.take_ring();
        if was_rung {
            call.mail_waiters.wake_all(&budget);
        }
        if is_idle || was_rung || has_ticked {
            checked_tick = clock::ticks();
            check_limits_and_sleeps(&budget, &tenancy);
        }
        let next = call.ready.borrow_mut().pop_front();
        if let Some(task) = next {
            resume(&budget, &task);
        }
    }
    (task::take_result(&main), budget.stopped())
}

fn next_wake_up(budget: &Budget) -> Instant {
    budget.0.live.borrow().iter().filter_map(|task| task.wake_at.get()).fold(budget.0.deadline, Instant::min)
}

fn check_limits_and_sleeps(budget: &Budget, tenancy: &Tenancy) {
    let now = Instant::now();
    budget.enforce_limits(now, (tenancy.left_behind)());
    let is_due = |task: &&Rc<TaskState>| task.wake_at.get().is_some_and(|time| time <= now);
    let mut due: Vec<_> = budget.0.live.borrow().iter().filter(is_due).cloned().collect();
    // On a busy machine several sleeps end in one look. They still end in their order.
    due.sort_by_key(|task| task.wake_at.get());
    due.iter().for_each(|task| budget.wake(task));
}

fn resume(budget: &Budget, task: &Rc<TaskState>) {
    let call = &budget.0;
    let Some(mut coroutine) = task.coroutine.take() else { return };
    call.current.replace(Some(task.clone()));
    call.stack_floor.set(task.stack_floor.get());
    budget.start_slice();
    let outcome = coroutine.resume(());
    task.stack_floor.set(call.stack_floor.replace(0));
    call.current.replace(None);
    match outcome {
        CoroutineResult::Yield(()) => task.coroutine.set(Some(coroutine)),
        CoroutineResult::Return(()) => {
            memory::charge(-(task.charged_stack_bytes() as isize));
            budget.give_back(coroutine.into_stack());
            retire(budget, task);
        }
    }
}

fn retire(budget: &Budget, task: &TaskState) {
    task.finished.set(true);
    let mut live = budget.0.live.borrow_mut();
    live.retain(|other| other.id != task.id);
    for orphan in live.iter().filter(|other| other.parent.get() == Some(task.id)) {
        orphan.parent.set(task.parent.get());
    }
    budget.0.exit_waiters.wake_all(budget);
}
