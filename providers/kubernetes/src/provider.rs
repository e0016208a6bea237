//! Making, finding and removing sandboxes in a cluster.

use std::sync::Arc;
use std::time::Duration;

use tenantbox_machine::container::{self, Creations, NAME_LABEL};
use tenantbox_machine::{Machine, Progress, Provider, Result, Settings, Spec, async_trait};
use tokio::sync::Mutex;

use crate::access::Access;
use crate::blueprint::{self, Blueprint, Template};
use crate::cluster::{Cluster, Resource};
use crate::machine::PodMachine;
use crate::pod::Pod;
use crate::pods;
use crate::pool::{self, Pool};
use crate::startup::{self, Startup};

const DEFAULT_SCHEDULE_MS: u32 = 5000;

struct KubernetesProvider {
    cluster: Cluster,
    blueprint: Blueprint,
    schedule_time: Duration,
    warm_pods: usize,
    warmth: Mutex<Warmth>,
    creations: Creations,
}

#[derive(Default)]
struct Warmth {
    /// Below zero for a moment if a home closes before its warming up has begun.
    homes: isize,
    pool: Option<Arc<Pool>>,
}

pub fn connect(mut settings: Settings) -> Result<Arc<dyn Provider>> {
    let schedule_ms = settings.take("scheduleTimeoutMs", "a whole number, 0 or more")?.unwrap_or(DEFAULT_SCHEDULE_MS);
    let provider = KubernetesProvider {
        cluster: Cluster::new(Access::take(&mut settings)?),
        blueprint: Blueprint::take(&mut settings)?,
        schedule_time: Duration::from_millis(schedule_ms.into()),
        warm_pods: settings.take::<u8>("warmPods", "a whole number from 0 to 255")?.unwrap_or(0).into(),
        warmth: Mutex::default(),
        creations: Creations::default(),
    };
    settings.finish()?;
    Ok(Arc::new(provider))
}

impl KubernetesProvider {
    async fn warm_pod(&self, template: &Template, name: &str, spec: &Spec) -> Result<Option<String>> {
        if self.warm_pods == 0 {
            return Ok(None);
        }
        let label = pool::label(template, self.warm_pods);
        let (cluster, name, spec) = (self.cluster.clone(), name.to_owned(), spec.clone());
        let taken = self.creations.run(async move { pool::take(&cluster, &label, &name, &spec).await }).await??;
        if let Some(pool) = &self.warmth.lock().await.pool {
            pool.refill();
        }
        Ok(taken)
    }

    async fn new_pod(&self, template: Template, name: &str, spec: &Spec, progress: Progress<'_>) -> Result<String> {
        let (cluster, own) = (self.cluster.clone(), name.to_owned());
        self.creations.run(async move { pods::launch(&cluster, &template, &own, (NAME_LABEL, &own)).await }).await??;

        let startup = Startup { name, image: container::image(spec), schedule_time: self.schedule_time, progress };
        let pod = startup.wait(&self.cluster).await?;
        let is_there = pods::start_lifetime(&self.cluster, &pod, name, spec).await?;
        is_there.then_some(pod.metadata.name).ok_or_else(startup::deleted)
    }

    async fn pods_of(&self, name: &str) -> Result<Vec<Pod>> {
        self.cluster.list(Resource::Pods, &format!("{NAME_LABEL}={name}")).await
    }
}

#[async_trait]
impl Provider for KubernetesProvider {
    fn place(&self) -> String {
        self.cluster.access().place()
    }

    fn shape(&self) -> String {
        self.blueprint.shape()
    }

    fn secrets(&self) -> Vec<String> {
        self.cluster.access().token.iter().cloned().collect()
    }

    fn check(&self, spec: &Spec) -> Result<()> {
        container::check_image(spec)
    }

    async fn create(&self, name: &str, spec: &Spec, progress: Progress<'_>) -> Result<Arc<dyn Machine>> {
        let template = self.blueprint.template(spec);
        let pod = match self.warm_pod(&template, name, spec).await? {
            Some(pod) => pod,
            None => self.new_pod(template, name, spec, progress).await?,
        };
        let machine = PodMachine::new(&self.cluster, &pod);
        container::prepare(&machine, container::image(spec), &blueprint::first_script(machine.folders())).await?;
        Ok(Arc::new(machine))
    }

    async fn find(&self, name: &str, id: &str, _spec: &Spec) -> Result<Option<Arc<dyn Machine>>> {
        // A claim whose answer was lost leaves a second, unused pod with this label.
        let is_running = self.pods_of(name).await?.iter().any(|pod| pod.metadata.name == id && pod.is_running());
        Ok(is_running.then(|| Arc::new(PodMachine::new(&self.cluster, id)) as _))
    }

    async fn remove(&self, name: &str, _id: Option<&str>) -> Result<()> {
        self.creations.settled().await;
        for pod in self.pods_of(name).await? {
            PodMachine::new(&self.cluster, &pod.metadata.name).destroy().await?;
        }
        // If its pod was refused, the policy is all there is.
        self.cluster.delete(Resource::Policies, name, None).await.map(drop)
    }

    async fn reap(&self) -> Result<()> {
        pods::reap(&self.cluster).await
    }

    async fn warm_up(&self, spec: &Spec) -> Result<()> {
        let mut warmth = self.warmth.lock().await;
        warmth.homes += 1;
        if self.warm_pods > 0 && warmth.homes > 0 {
            warmth.pool = Some(Pool::join(&self.cluster, self.blueprint.template(spec), self.warm_pods));
        }
        Ok(())
    }

    async fn close(&self) {
        let mut warmth = self.warmth.lock().await;
        warmth.homes -= 1;
        let is_last = warmth.homes <= 0;
        if let Some(pool) = warmth.pool.take_if(|_| is_last) {
            pool.leave().await;
        }
    }
}
