//! Waiting for a new pod, and giving up as soon as waiting cannot help.

use std::time::{Duration, Instant};

use tenantbox_machine::container::{excerpt, unfit_image};
use tenantbox_machine::{Error, Fault, Progress, Result};
use tokio::time::sleep;

use crate::cluster::{Cluster, Resource};
use crate::pod::{Cause, Pod};

/// It includes the pull of the image.
const START_TIME: Duration = Duration::from_secs(600);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub struct Startup<'a> {
    pub name: &'a str,
    pub image: &'a str,
    pub schedule_time: Duration,
    pub progress: Progress<'a>,
}

impl Startup<'_> {
    pub async fn wait(&self, cluster: &Cluster) -> Result<Pod> {
        let began = Instant::now();
        let mut reported = String::new();
        while began.elapsed() < START_TIME.saturating_add(self.schedule_time) {
            let pod: Pod = cluster.get(Resource::Pods, self.name).await?.ok_or_else(deleted)?;
            if pod.is_running() {
                return Ok(pod);
            }
            if let Some(error) = self.obstacle(&pod, began.elapsed()) {
                return Err(error);
            }
            let stage = match pod.unschedulable() {
                Some(cause) => format!("Waiting for a node: {}", excerpt(&cause.message)),
                None => format!("Starting a pod of {}", self.image),
            };
            if stage != reported {
                (self.progress)(&stage);
                reported = stage;
            }
            sleep((began.elapsed() / 20).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)).await;
        }
        let message = format!("The pod {} timed out while starting. See the namespace's events.", self.name);
        Err(Error::new(Fault::TimedOut, message))
    }

    fn obstacle(&self, pod: &Pod, waited: Duration) -> Option<Error> {
        if let Some(cause) = pod.unschedulable() {
            let cure = "Ask for less cpu or memory, check workerId, or raise scheduleTimeoutMs";
            let message = format!("No node can run the sandbox's pod: {}. {cure}.", excerpt(&cause.message));
            return (waited >= self.schedule_time).then(|| Error::new(Fault::ResourceLimit, message));
        }
        if pod.ran_out_of_memory() {
            let message = "The sandbox's pod ran out of memory while starting. Raise sandbox.provider.memory.";
            return Some(Error::new(Fault::ResourceLimit, message));
        }
        if let Some(cause) = pod.failure() {
            return Some(unfit_image(self.image, &format!("its shell failed ({cause})")));
        }
        if pod.has_ended() {
            let message = format!("The sandbox's pod ended while starting ({}). Check its node.", pod.status.cause);
            return Some(Error::new(Fault::Gone, message));
        }
        pod.waiting().and_then(|cause| self.refusal(cause))
    }

    fn refusal(&self, cause: &Cause) -> Option<Error> {
        match cause.reason.as_str() {
            "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName" => {
                let cure = "Check its name, and give imagePullSecrets if it is private";
                let message = format!("The image {} was not found by the node ({cause}). {cure}.", self.image);
                Some(Error::new(Fault::ImageNotFound, message))
            }
            "CreateContainerConfigError" | "CreateContainerError" | "RunContainerError" => {
                let message = format!("The node could not make the sandbox's container ({cause}). Check its settings.");
                Some(Error::new(Fault::InvalidSetting, message))
            }
            _ => None,
        }
    }
}

pub fn deleted() -> Error {
    Error::new(Fault::Gone, "The sandbox is gone: its pod was removed while it was starting. Call again.")
}
