//! Requests that run beside the script, each in a task of its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tenantbox_command::budget::Task;
use tenantbox_command::{Budget, Errno, Stop, signal};

use crate::reply::{Answer, Reply, json};

struct Job {
    task: Task<Answer>,
    outlives_script: bool,
}

/// Each is known by its task's id.
pub struct Jobs {
    budget: Budget,
    started: RefCell<BTreeMap<u64, Job>>,
}

impl Jobs {
    pub fn new(budget: &Budget) -> Self {
        Self { budget: budget.clone(), started: RefCell::default() }
    }

    pub fn start(&self, outlives_script: bool, work: impl FnOnce() -> Answer + 'static) -> Answer {
        let task = self.budget.spawn(work).map_err(|_| Errno::TryAgain)?;
        let id = task.id().0;
        self.started.borrow_mut().insert(id, Job { task, outlives_script });
        // It takes its descriptors now, before the script can close them.
        self.budget.yield_now()?;
        json(id)
    }

    /// The first of `ids` to end, unless the time runs out first.
    pub fn wait(&self, ids: &[u64], timeout_ms: Option<f64>) -> Result<Option<u64>, Stop> {
        let timeout = timeout_ms.and_then(|milliseconds| Duration::try_from_secs_f64(milliseconds / 1e3).ok());
        let until = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.budget.yield_now()?;
        loop {
            let has_ended = |id: &u64| self.started.borrow().get(id).is_some_and(|job| job.task.is_finished());
            let ended = ids.iter().copied().find(has_ended);
            if ended.is_some() || until.is_some_and(|until| Instant::now() >= until) {
                return Ok(ended);
            }
            self.budget.wait_for_any_exit(until)?;
        }
    }

    pub fn finish(&self, id: u64) -> Answer {
        let job = self.started.borrow_mut().remove(&id).ok_or(Errno::Invalid)?;
        job.task.join()?
    }

    pub fn signal(&self, id: u64, number: u8) -> Answer {
        if let Some(job) = self.started.borrow().get(&id).filter(|_| signal::is_fatal(number)) {
            self.budget.kill(job.task.id(), number);
        }
        Ok(Reply::Nothing)
    }

    pub fn cancel(&self, id: u64) -> Answer {
        self.signal(id, signal::KILL)?;
        self.started.borrow_mut().remove(&id);
        Ok(Reply::Nothing)
    }

    /// The script has ended. Its children run on, as they would on Linux.
    pub fn abandon(&self) {
        for job in self.started.take().into_values().filter(|job| !job.outlives_script) {
            self.budget.kill(job.task.id(), signal::KILL);
        }
    }
}
