//! Pods that run ahead of need.
//!
//! A pool is a label in the cluster, so all hosts with the same settings fill it and take from it. In one process, all
//! homes with those settings share one task that keeps it full.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tenantbox_machine::{Result, Spec, lock, random_name};
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::blueprint::{Template, UNASSIGNED_SECONDS};
use crate::cluster::{Cluster, Resource};
use crate::pod::Pod;
use crate::pods::{self, POOL_LABEL};

const CHECK_INTERVAL: Duration = Duration::from_secs(30);
/// An older pod is replaced, well before its deadline leaves less than a full lifetime.
const OLDEST_SECONDS: u64 = UNASSIGNED_SECONDS - 5 * 60;
/// A pod's status may change between reading and deleting it.
const DRAIN_ATTEMPTS: usize = 5;

static POOLS: Mutex<BTreeMap<(String, String), Weak<Pool>>> = Mutex::new(BTreeMap::new());

/// It drains when its last user lets go.
pub struct Pool {
    taken: Arc<Notify>,
    stop: DropGuard,
    task: JoinHandle<()>,
}

impl Pool {
    pub fn join(cluster: &Cluster, template: Template, size: usize) -> Arc<Self> {
        let key = (cluster.access().place(), label(&template, size));
        let mut pools = lock(&POOLS);
        pools.retain(|_, pool| pool.strong_count() > 0);
        if let Some(pool) = pools.get(&key).and_then(Weak::upgrade) {
            return pool;
        }
        let (taken, stop) = (Arc::new(Notify::new()), CancellationToken::new());
        let filler = Filler { cluster: cluster.clone(), label: key.1.clone(), template, size, made: HashSet::new() };
        let task = tokio::spawn(filler.run(Arc::clone(&taken), stop.clone()));
        let pool = Arc::new(Self { taken, stop: stop.drop_guard(), task });
        pools.insert(key, Arc::downgrade(&pool));
        pool
    }

    pub fn refill(&self) {
        self.taken.notify_one();
    }

    /// The last to leave waits until the unused pods are gone.
    pub async fn leave(self: Arc<Self>) {
        if let Some(Self { stop, task, .. }) = Arc::into_inner(self) {
            drop(stop);
            let _ = task.await;
        }
    }
}

/// Makes a waiting pod the sandbox `name`, if one is ready.
pub async fn take(cluster: &Cluster, label: &str, name: &str, spec: &Spec) -> Result<Option<String>> {
    for pod in waiting(cluster, label).await? {
        if pod.is_running() && is_fresh(&pod) && pods::claim(cluster, &pod, name, spec).await? {
            return Ok(Some(pod.metadata.name));
        }
    }
    Ok(None)
}

/// Hosts that want different sizes have different pools, or each would undo the other's work.
pub fn label(template: &Template, size: usize) -> String {
    format!("{}-{size}", template.fingerprint())
}

/// Oldest first, in an order that all hosts agree on.
async fn waiting(cluster: &Cluster, label: &str) -> Result<Vec<Pod>> {
    let mut pods: Vec<Pod> = cluster.list(Resource::Pods, &format!("{POOL_LABEL}={label}")).await?;
    pods.sort_by(|a, b| a.metadata.seniority().cmp(&b.metadata.seniority()));
    Ok(pods)
}

fn is_fresh(pod: &Pod) -> bool {
    !pod.has_ended() && pod.metadata.age_seconds() < OLDEST_SECONDS
}

struct Filler {
    cluster: Cluster,
    label: String,
    template: Template,
    size: usize,
    /// The waiting pods that this process launched.
    made: HashSet<String>,
}

impl Filler {
    async fn run(mut self, taken: Arc<Notify>, stop: CancellationToken) {
        while !stop.is_cancelled() {
            if let Err(error) = self.fill(&stop).await {
                tracing::warn!(%error, "could not fill the pool of warm pods");
            }
            tokio::select! {
                () = taken.notified() => {}
                () = sleep(CHECK_INTERVAL) => {}
                () = stop.cancelled() => {}
            }
        }
        if let Err(error) = self.drain().await {
            tracing::warn!(%error, "could not remove the warm pods, which will end at their deadline");
        }
    }

    async fn fill(&mut self, stop: &CancellationToken) -> Result<()> {
        let found = waiting(&self.cluster, &self.label).await?;
        self.made.retain(|name| found.iter().any(|pod| pod.metadata.name == *name));
        let (fresh, stale): (Vec<_>, Vec<_>) = found.into_iter().partition(is_fresh);
        // Hosts that fill it at the same moment make too many.
        for pod in stale.iter().chain(fresh.iter().skip(self.size)) {
            pods::delete_if_unchanged(&self.cluster, pod).await?;
        }
        for _ in (fresh.len()..self.size).take_while(|_| !stop.is_cancelled()) {
            self.launch().await?;
        }
        Ok(())
    }

    async fn launch(&mut self) -> Result<()> {
        let name = format!("tenantbox-{}", random_name()?);
        self.made.insert(name.clone());
        let launched = pods::launch(&self.cluster, &self.template, &name, (POOL_LABEL, &self.label)).await;
        if launched.is_err() && self.cluster.get::<Pod>(Resource::Pods, &name).await?.is_none() {
            self.cluster.delete(Resource::Policies, &name, None).await?;
        }
        launched
    }

    async fn drain(&self) -> Result<()> {
        for _ in 0..DRAIN_ATTEMPTS {
            let mut is_drained = true;
            for pod in waiting(&self.cluster, &self.label).await? {
                if self.made.contains(&pod.metadata.name) {
                    is_drained &= pods::delete_if_unchanged(&self.cluster, &pod).await?;
                }
            }
            if is_drained {
                break;
            }
        }
        Ok(())
    }
}
