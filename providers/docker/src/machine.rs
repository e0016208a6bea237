//! A running container.

use std::time::Duration;

use bollard::models::{ContainerStateStatusEnum, EventMessage};
use bollard::query_parameters::EventsOptions;
use futures_util::StreamExt;
use tenantbox_machine::{Condition, Events, Folders, Input, Machine, Result, async_trait, container};
use tokio::time::{sleep, timeout};

use crate::engine::{Engine, filter, refusal};
use crate::exec;

/// The engine hears of a container's end only after it has heard of its scripts'.
const SETTLING_WAITS_MS: [u64; 6] = [20, 50, 100, 300, 500, 1000];
const HISTORY_TIME: Duration = Duration::from_secs(2);

pub struct Container {
    pub engine: Engine,
    pub id: String,
    pub user_id: u32,
    pub folders: Folders,
}

impl Container {
    pub async fn is_running(&self) -> Result<bool> {
        match self.engine.api.inspect_container(&self.id, None).await {
            Ok(found) => Ok(found.state.and_then(|state| state.status) == Some(ContainerStateStatusEnum::RUNNING)),
            Err(error) if matches!(refusal(&error), Some((404, _))) => Ok(false),
            Err(error) => Err(self.engine.explain(&error)),
        }
    }

    /// A container that stops is removed, so only the engine's recent events still say why it did.
    async fn cause_of_end(&self) -> Condition {
        let until = container::now() + 1;
        let options = EventsOptions {
            since: Some("1".into()),
            until: Some(until.to_string()),
            filters: filter("container", &self.id),
        };
        let mut events = self.engine.api.events(Some(options)).boxed();
        let mut last_oom = None;
        let search = async {
            while let Some(Ok(EventMessage { action, time, .. })) = events.next().await {
                match action.as_deref() {
                    Some("oom") => last_oom = time,
                    Some("kill") => return false,
                    Some("die") => return last_oom.zip(time).is_some_and(|(oom, end)| end.abs_diff(oom) <= 2),
                    _ => {}
                }
            }
            false
        };
        if timeout(HISTORY_TIME, search).await == Ok(true) { Condition::OutOfMemory } else { Condition::Gone }
    }
}

#[async_trait]
impl Machine for Container {
    fn id(&self) -> &str {
        &self.id
    }

    fn folders(&self) -> &Folders {
        &self.folders
    }

    async fn start(&self, script: &str, input: Input) -> Result<Events> {
        exec::start(&self.engine, &self.id, self.user_id, script, input).await
    }

    async fn condition(&self) -> Result<Condition> {
        if container::answers(self).await {
            return Ok(Condition::Running);
        }
        for wait in SETTLING_WAITS_MS {
            if !self.is_running().await? {
                return Ok(self.cause_of_end().await);
            }
            sleep(Duration::from_millis(wait)).await;
        }
        Ok(Condition::Running)
    }

    async fn destroy(&self) -> Result<()> {
        self.engine.remove(&self.id).await
    }
}
