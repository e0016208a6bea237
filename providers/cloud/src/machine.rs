//! One running sandbox, on any cloud.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tenantbox_machine::{Condition, Error, Events, Fault, Folders, Input, Machine, Result, async_trait, lock};

use crate::cloud::{Cloud, State};
use crate::http::{Api, Cause, Failure};
use crate::shell::Shell;
use crate::{job, provider};

/// It bounds the length of the command that removes their files.
const MOST_JOBS_SWEPT: usize = 32;

pub struct CloudMachine(Arc<Connection>);

/// What a machine shares with its jobs.
pub struct Connection {
    cloud: Arc<dyn Cloud>,
    id: String,
    pub shell: Box<dyn Shell>,
    pub folders: Folders,
    /// Jobs whose files the next one removes, which saves each a round trip.
    finished: Mutex<Vec<String>>,
    is_lost: AtomicBool,
}

impl CloudMachine {
    pub fn new(cloud: Arc<dyn Cloud>, id: String, shell: Box<dyn Shell>, folders: Folders) -> Self {
        Self(Arc::new(Connection { cloud, id, shell, folders, finished: Mutex::default(), is_lost: false.into() }))
    }
}

#[async_trait]
impl Machine for CloudMachine {
    fn id(&self) -> &str {
        &self.0.id
    }

    fn folders(&self) -> &Folders {
        &self.0.folders
    }

    async fn start(&self, script: &str, input: Input) -> Result<Events> {
        if self.0.is_lost.load(Ordering::Relaxed) {
            return Err(self.0.declare_lost());
        }
        job::start(self.0.clone(), script, input).await
    }

    async fn condition(&self) -> Result<Condition> {
        self.0.condition().await
    }

    async fn destroy(&self) -> Result<()> {
        provider::delete(&*self.0.cloud, &self.0.id).await
    }

    async fn call_tool(&self, name: &str, arguments: Value) -> Result<Value> {
        self.0.shell.call_tool(name, arguments).await
    }
}

impl Connection {
    pub fn api(&self) -> &Api {
        self.cloud.api()
    }

    pub fn add_finished(&self, job: String) {
        lock(&self.finished).push(job);
    }

    pub fn take_finished(&self) -> Vec<String> {
        let mut finished = lock(&self.finished);
        let kept = finished.len().saturating_sub(MOST_JOBS_SWEPT);
        finished.split_off(kept)
    }

    /// No script can run in it any more, so it counts as gone, and gets replaced.
    pub fn declare_lost(&self) -> Error {
        self.is_lost.store(true, Ordering::Relaxed);
        self.gone(&format!("was restarted, has a full disk, or has lost {}", self.folders.state))
    }

    /// Makers have many ways to fail for a sandbox that has ended, so this asks whether it has.
    pub async fn explain(&self, failure: &Failure, doing: &str) -> Error {
        let is_worth_asking = failure.cause != Cause::Status(429);
        if is_worth_asking && self.condition().await.is_ok_and(|condition| condition == Condition::Gone) {
            return self.gone("has expired or was deleted");
        }
        failure.explain(self.api(), doing)
    }

    fn gone(&self, what: &str) -> Error {
        let title = self.api().profile.title;
        Error::new(Fault::Gone, format_args!("The {title} sandbox {what}. The next call gets a new one."))
    }

    async fn condition(&self) -> Result<Condition> {
        if self.is_lost.load(Ordering::Relaxed) {
            return Ok(Condition::Gone);
        }
        match self.cloud.inspect(&self.id, false).await {
            Ok(State::Running(_)) => Ok(Condition::Running),
            Ok(State::Starting(_) | State::Ended(_)) => Ok(Condition::Gone),
            Err(failure) if failure.is_missing() => Ok(Condition::Gone),
            Err(failure) => Err(failure.explain(self.api(), "find a sandbox")),
        }
    }
}
