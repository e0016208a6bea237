//! What one machine's connections share: the policy, and the bounds on what they take from the host.

use std::sync::Arc;

use tenantbox_net::Policy;
use tenantbox_relay::MOST_CHANNELS;
use tokio::sync::Semaphore;

use crate::Warden;
use crate::answer::Problem;
use crate::upload::Uploads;

const MOST_THREADS: usize = 32;
/// Half of the runtime's pool.
static THREADS_IN_PROCESS: Semaphore = Semaphore::const_new(256);

pub struct Route {
    pub policy: Arc<Policy>,
    pub warden: Arc<dyn Warden>,
    pub uploads: Uploads,
    threads: Arc<Semaphore>,
    /// Each open connection holds one.
    pub seats: Semaphore,
}

impl Route {
    pub fn new(policy: Arc<Policy>, warden: Arc<dyn Warden>) -> Self {
        let uploads = Uploads::new(policy.limits);
        let (threads, seats) = (Arc::new(Semaphore::new(MOST_THREADS)), Semaphore::new(MOST_CHANNELS));
        Self { policy, warden, uploads, threads, seats }
    }

    /// Waits for a thread and starts `work` on it. The thread counts until `work` ends, even if nobody waits for that.
    pub async fn start<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Arc<Self>) -> T + Send + 'static,
    ) -> tokio::task::JoinHandle<T> {
        let own = self.threads.clone().acquire_owned().await;
        let (permits, route) = ((own, THREADS_IN_PROCESS.acquire().await), self.clone());
        tokio::task::spawn_blocking(move || {
            let _permits = permits;
            work(&route)
        })
    }

    /// Records it, on a thread that may wait.
    pub fn refuse(&self, method: &str, target: &str, reason: String) -> Problem {
        self.warden.record_refusal(method, target, &reason);
        Problem::refused(reason)
    }
}
