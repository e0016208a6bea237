//! The threads that do all work, away from Node's event loop and from its own pool.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};

use crate::sync::lock;

/// A call holds its thread while it sleeps or spins, so there are far more than cores, and the OS shares the time.
const MOST_THREADS: usize = 256;
const IDLE_THREAD_LIFETIME: Duration = Duration::from_secs(10);
/// Waking a thread takes longer than a short call. So a lane watches for its next job this long before it lets go.
const WATCH_FOR_NEXT_JOB: Duration = Duration::from_micros(100);

static POOL: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread()
        .max_blocking_threads(MOST_THREADS)
        .thread_keep_alive(IDLE_THREAD_LIFETIME)
        .thread_name("tenantbox-worker")
        .build()
        .expect("a runtime without drivers asks nothing of the system")
});
static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
static RUNNING_LANES: AtomicUsize = AtomicUsize::new(0);

type Job = Box<dyn FnOnce() + Send>;

pub fn spawn(job: impl FnOnce() + Send + 'static) {
    POOL.spawn_blocking(job);
}

/// Runs jobs one at a time, in order. It holds a thread only while it has some. A job must not panic.
#[derive(Default)]
pub struct Lane(Arc<SharedLane>);

#[derive(Default)]
struct SharedLane {
    queue: Mutex<Queue>,
    /// A hint that can be read without the lock.
    has_jobs: AtomicBool,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    has_thread: bool,
}

impl Lane {
    pub fn push(&self, job: impl FnOnce() + Send + 'static) {
        let mut queue = lock(&self.0.queue);
        queue.jobs.push_back(Box::new(job));
        let had_thread = std::mem::replace(&mut queue.has_thread, true);
        drop(queue);
        self.0.has_jobs.store(true, Ordering::Relaxed);
        if !had_thread {
            let lane = self.0.clone();
            spawn(move || lane.run());
        }
    }
}

impl SharedLane {
    fn run(&self) {
        RUNNING_LANES.fetch_add(1, Ordering::Relaxed);
        while let Some(job) = self.next_job() {
            job();
            self.watch_for_next_job();
        }
        RUNNING_LANES.fetch_sub(1, Ordering::Relaxed);
    }

    fn next_job(&self) -> Option<Job> {
        let mut queue = lock(&self.queue);
        let job = queue.jobs.pop_front();
        queue.has_thread = job.is_some();
        self.has_jobs.store(!queue.jobs.is_empty(), Ordering::Relaxed);
        job
    }

    /// Only while that leaves a core for the event loop, which is where the next job comes from.
    fn watch_for_next_job(&self) {
        let start = Instant::now();
        while !self.has_jobs.load(Ordering::Relaxed)
            && RUNNING_LANES.load(Ordering::Relaxed) < *CORES
            && start.elapsed() < WATCH_FOR_NEXT_JOB
        {
            std::hint::spin_loop();
        }
    }
}
