//! A running pod.

use std::time::Duration;

use tenantbox_machine::{
    Condition, Error, Events, Fault, Folders, Input, Machine, Result, async_trait, container, input_of, run,
};
use tokio::time::{sleep, timeout};

use crate::blueprint::CONTAINER;
use crate::cluster::{Cluster, Resource};
use crate::pod::Pod;
use crate::{exec, pods};

/// A kubelet takes a second or more to report that a container has ended.
const SETTLING_WAITS_MS: [u64; 9] = [100, 200, 400, 500, 800, 1000, 1000, 2000, 2000];
const KILLING_TIME: Duration = Duration::from_secs(5);

pub struct PodMachine {
    cluster: Cluster,
    name: String,
    folders: Folders,
}

impl PodMachine {
    pub fn new(cluster: &Cluster, name: &str) -> Self {
        Self { cluster: cluster.clone(), name: name.into(), folders: Folders::default() }
    }

    async fn reported_condition(&self) -> Result<Condition> {
        Ok(match self.cluster.get::<Pod>(Resource::Pods, &self.name).await? {
            Some(pod) if pod.is_running() => Condition::Running,
            Some(pod) if pod.ran_out_of_memory() => Condition::OutOfMemory,
            _ => Condition::Gone,
        })
    }
}

#[async_trait]
impl Machine for PodMachine {
    fn id(&self) -> &str {
        &self.name
    }

    fn folders(&self) -> &Folders {
        &self.folders
    }

    async fn start(&self, script: &str, input: Input) -> Result<Events> {
        match self.cluster.exec(&self.name, CONTAINER, ["sh", "-c", script]).await {
            Ok(Some(connection)) => exec::attach(connection, input),
            Ok(None) => Err(gone()),
            Err(error) => match self.reported_condition().await {
                Ok(Condition::Gone | Condition::OutOfMemory) => Err(gone()),
                _ => Err(error),
            },
        }
    }

    async fn condition(&self) -> Result<Condition> {
        if container::answers(self).await {
            return Ok(Condition::Running);
        }
        for wait in SETTLING_WAITS_MS {
            match self.reported_condition().await? {
                Condition::Running => sleep(Duration::from_millis(wait)).await,
                ended => return Ok(ended),
            }
        }
        Ok(Condition::Running)
    }

    async fn destroy(&self) -> Result<()> {
        // A pod's processes outlive its record by a moment, and must not outlive its network policy.
        let _ = timeout(KILLING_TIME, run(self, "kill -9 -1", input_of(""))).await;
        pods::delete(&self.cluster, &self.name).await
    }
}

fn gone() -> Error {
    Error::new(Fault::Gone, "The sandbox is gone: its pod no longer runs. Call again.")
}
