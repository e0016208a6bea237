//! The threads that do all work, away from Node's event loop and from its own pool.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use crate::sync::lock;

/// A call holds its thread while it sleeps or spins, so there are far more than cores, and the OS shares the time.
const MOST_THREADS: usize = 256;
const IDLE_THREAD_LIFETIME: Duration = Duration::from_secs(10);

static POOL: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread()
        .max_blocking_threads(MOST_THREADS)
        .thread_keep_alive(IDLE_THREAD_LIFETIME)
        .thread_name("tenantbox-worker")
        .build()
        .expect("a runtime without drivers asks nothing of the system")
});

type Job = Box<dyn FnOnce() + Send>;

pub fn spawn(job: impl FnOnce() + Send + 'static) {
    POOL.spawn_blocking(job);
}

/// Runs jobs one at a time, in order. It holds a thread only while it has some. A job must not panic.
#[derive(Default)]
pub struct Lane(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    has_thread: bool,
}

impl Lane {
    pub fn push(&self, job: impl FnOnce() + Send + 'static) {
        let mut queue = lock(&self.0);
        queue.jobs.push_back(Box::new(job));
        let had_thread = std::mem::replace(&mut queue.has_thread, true);
        drop(queue);
        if !had_thread {
            let lane = Self(self.0.clone());
            // It does not spin for the next job: on a busy machine that takes the core that the event loop needs.
            spawn(move || std::iter::from_fn(|| lane.next_job()).for_each(|job| job()));
        }
    }

    fn next_job(&self) -> Option<Job> {
        let mut queue = lock(&self.0);
        let job = queue.jobs.pop_front();
        queue.has_thread = job.is_some();
        job
    }
}
