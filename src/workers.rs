//! The threads that do all work, away from Node's event loop and from its own pool.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use tenantbox_budget::{Claim, MOST_CALLS, Resource, Share};
use tokio::runtime::{Builder, Runtime};

use crate::memory;
use crate::sync::lock;

/// For opening and closing, which go on however many calls are running.
const SPARE_THREADS: usize = 32;
const IDLE_THREAD_LIFETIME: Duration = Duration::from_secs(10);

static POOL: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread()
        .max_blocking_threads(MOST_CALLS + SPARE_THREADS)
        .thread_keep_alive(IDLE_THREAD_LIFETIME)
        .on_thread_stop(memory::return_to_system)
        .thread_name("tenantbox-worker")
        .build()
        .expect("a runtime without drivers asks nothing of the system")
});
/// Lanes that have a job and no thread, in order of arrival.
static WAITING: Mutex<VecDeque<Lane>> = Mutex::new(VecDeque::new());
static BACKGROUND: LazyLock<Lane> = LazyLock::new(Lane::default);

static HOST: LazyLock<Arc<Share>> = LazyLock::new(Arc::default);

struct Job {
    share: Arc<Share>,
    work: Box<dyn FnOnce() + Send>,
}

pub fn spawn(job: impl FnOnce() + Send + 'static) {
    POOL.spawn_blocking(job);
}

/// For housekeeping that nobody waits for, and that should not take a thread for each piece.
pub fn in_background(job: impl FnOnce() + Send + 'static) {
    BACKGROUND.push(job);
}

/// Runs jobs one at a time, in order. It holds a thread only while it has some, and waits while its tenant has its
/// share of the threads. A job must not panic.
#[derive(Clone, Default)]
pub struct Lane(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    /// It has a thread, or waits for one.
    is_active: bool,
}

impl Lane {
    /// For the host's own work, which together counts as one tenant's.
    pub fn push(&self, work: impl FnOnce() + Send + 'static) {
        self.push_for(&HOST, work);
    }

    pub fn push_for(&self, share: &Arc<Share>, work: impl FnOnce() + Send + 'static) {
        let mut queue = lock(&self.0);
        queue.jobs.push_back(Job { share: share.clone(), work: Box::new(work) });
        let was_active = std::mem::replace(&mut queue.is_active, true);
        drop(queue);
        if was_active {
            return;
        }
        let mut waiting = lock(&WAITING);
        let Some(claim) = self.claim_thread() else { return waiting.push_back(self.clone()) };
        drop(waiting);
        start((self.clone(), claim));
    }

    fn claim_thread(&self) -> Option<Claim> {
        let mut claim = Claim::empty(&lock(&self.0).jobs.front()?.share, Resource::Calls);
        claim.try_resize(1).then_some(claim)
    }

    /// Says whether there is another.
    fn run_one_job(&self) -> bool {
        let job = lock(&self.0).jobs.pop_front();
        job.into_iter().for_each(|job| (job.work)());
        let mut queue = lock(&self.0);
        queue.is_active = !queue.jobs.is_empty();
        queue.is_active
    }
}

/// A thread does not spin for its next job: on a busy machine that takes the core that the event loop needs.
fn start(first: (Lane, Claim)) {
    spawn(move || {
        let mut next = Some(first);
        while let Some((lane, claim)) = next {
            let has_more = lane.run_one_job();
            let mut waiting = lock(&WAITING);
            drop(claim);
            waiting.extend(has_more.then_some(lane));
            next = admit(&mut waiting);
            std::iter::from_fn(|| admit(&mut waiting)).for_each(start);
        }
    });
}

fn admit(waiting: &mut VecDeque<Lane>) -> Option<(Lane, Claim)> {
    let (index, claim) = waiting.iter().enumerate().find_map(|(index, lane)| Some((index, lane.claim_thread()?)))?;
    Some((waiting.remove(index)?, claim))
}
