//! The parts of the cluster's objects that are read. The generated types have hundreds more, which are slow to build.

use std::collections::HashMap;
use std::fmt::{self, Display};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::Deserialize;
use tenantbox_machine::container::{self, EXPIRY_LABEL};

#[derive(Deserialize)]
pub struct Policy {
    pub metadata: Metadata,
}

#[derive(Deserialize)]
pub struct Pod {
    pub metadata: Metadata,
    #[serde(default)]
    pub status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub uid: String,
    pub resource_version: String,
    labels: HashMap<String, String>,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    phase: String,
    #[serde(flatten)]
    pub cause: Cause,
    /// The deadline counts from here.
    start_time: Option<Time>,
    conditions: Vec<Cause>,
    init_container_statuses: Vec<ContainerStatus>,
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Cause {
    pub reason: String,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContainerStatus {
    state: ContainerState,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContainerState {
    waiting: Option<Cause>,
    terminated: Option<Cause>,
}

impl Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.message.is_empty() { "" } else { ": " };
        formatter.write_str(&container::excerpt(&format!("{}{separator}{}", self.reason, self.message)))
    }
}

impl Metadata {
    /// Sorts the oldest first.
    pub fn seniority(&self) -> impl Ord {
        (&self.creation_timestamp, &self.name)
    }

    pub fn age_seconds(&self) -> u64 {
        seconds_since(self.creation_timestamp.as_ref())
    }
}

impl Pod {
    pub fn is_running(&self) -> bool {
        self.status.phase == "Running" && !self.has_ended()
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
            || self.metadata.deletion_timestamp.is_some()
            || self.status.container_statuses.iter().any(|status| status.state.terminated.is_some())
    }

    pub fn has_expired(&self) -> bool {
        container::has_expired(self.metadata.labels.get(EXPIRY_LABEL))
    }

    /// What it has used up of its deadline.
    pub fn active_seconds(&self) -> u64 {
        seconds_since(self.status.start_time.as_ref())
    }

    pub fn unschedulable(&self) -> Option<&Cause> {
        self.status.conditions.iter().find(|condition| condition.reason == "Unschedulable")
    }

    pub fn waiting(&self) -> Option<&Cause> {
        self.states().find_map(|state| state.waiting.as_ref())
    }

    /// Why a container ended that did not just finish.
    pub fn failure(&self) -> Option<&Cause> {
        self.states().filter_map(|state| state.terminated.as_ref()).find(|cause| cause.reason != "Completed")
    }

    pub fn ran_out_of_memory(&self) -> bool {
        self.failure().is_some_and(|cause| cause.reason == "OOMKilled")
    }

    fn states(&self) -> impl Iterator<Item = &ContainerState> {
        self.status.init_container_statuses.iter().chain(&self.status.container_statuses).map(|status| &status.state)
    }
}

fn seconds_since(time: Option<&Time>) -> u64 {
    let then = time.and_then(|time| u64::try_from(time.0.as_second()).ok());
    then.map_or(0, |then| container::now().saturating_sub(then))
}
