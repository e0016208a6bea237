//! The connection to one engine, and what its failures mean.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use bollard::Docker;
use bollard::errors::Error as DockerError;
use bollard::query_parameters::{RemoveContainerOptions, WaitContainerOptions};
use futures_util::StreamExt;
use tenantbox_machine::container::{causes, describe, excerpt};
use tenantbox_machine::{Error, Fault, Result};
use tokio::time::timeout;

use crate::address::Address;

const GREETING_TIME: Duration = Duration::from_secs(15);
const REMOVAL_TIME: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Engine {
    pub api: Docker,
    address: Address,
}

impl Engine {
    pub async fn connect(address: &Address) -> Result<Self> {
        let greeting = async { address.client()?.negotiate_version().await };
        let api = timeout(GREETING_TIME, greeting).await.unwrap_or(Err(DockerError::RequestTimeoutError));
        Ok(Self { api: api.map_err(|error| explain(address, &error))?, address: address.clone() })
    }

    pub fn explain(&self, error: &DockerError) -> Error {
        explain(&self.address, error)
    }

    /// Removes a container in any state, with the volumes that its image declares.
    pub async fn remove(&self, container: &str) -> Result<()> {
        let options = RemoveContainerOptions { force: true, v: true, link: false };
        let Err(error) = self.api.remove_container(container, Some(options)).await else { return Ok(()) };
        match refusal(&error) {
            Some((404, _)) => Ok(()),
            // The engine is removing it already, as it does with any that stops.
            Some((409, _)) if self.is_removed_soon(container).await => Ok(()),
            _ => Err(self.explain(&error)),
        }
    }

    async fn is_removed_soon(&self, container: &str) -> bool {
        let options = WaitContainerOptions { condition: "removed".into() };
        // Its answer is the container's exit code, as an error, so only the next request tells.
        let _ = timeout(REMOVAL_TIME, self.api.wait_container(container, Some(options)).next()).await;
        let found = self.api.inspect_container(container, None).await;
        found.is_err_and(|error| matches!(refusal(&error), Some((404, _))))
    }
}

/// The status and the message, if the engine answered.
pub fn refusal(error: &DockerError) -> Option<(u16, &str)> {
    match error {
        DockerError::DockerResponseServerError { status_code, message } => Some((*status_code, message)),
        _ => None,
    }
}

pub fn filter(name: &str, value: &str) -> Option<HashMap<String, Vec<String>>> {
    Some(HashMap::from([(name.into(), vec![value.into()])]))
}

pub fn io_kind(error: &DockerError) -> Option<io::ErrorKind> {
    if let DockerError::IOError { err } = error {
        return Some(err.kind());
    }
    causes(error).find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind)
}

fn explain(address: &Address, error: &DockerError) -> Error {
    let engine = format!("the Docker engine at {address}");
    let cause = refusal(error).map_or_else(|| describe(error), |(_, message)| excerpt(message));
    let (fault, message) = match (refusal(error), error) {
        (Some((400, _)), _) => {
            (Fault::InvalidSetting, format!("A setting was refused by {engine}: {cause}. Change sandbox.provider."))
        }
        (Some((401 | 403, _)), _) => {
            (Fault::PermissionDenied, format!("Access was denied by {engine}: {cause}. Ask its operator to allow it."))
        }
        (Some(_), _) if cause.contains("no space left") => {
            (Fault::ResourceLimit, format!("The disk of {engine} is full. Free some, as with docker system prune."))
        }
        (Some(_), _) => (Fault::Unreachable, format!("A request failed in {engine}: {cause}. See the engine's log.")),
        (_, DockerError::CertPathError { path } | DockerError::CertParseError { path }) => {
            let cure = "Point certPath or DOCKER_CERT_PATH to a folder with ca.pem, cert.pem and key.pem";
            (Fault::NotConfigured, format!("Cannot read {} for {engine}. {cure}.", path.display()))
        }
        _ if io_kind(error) == Some(io::ErrorKind::PermissionDenied) => {
            let cure = "Add the host's user to the docker group, or use a rootless engine";
            (Fault::PermissionDenied, format!("No permission to use the socket of {engine}. {cure}."))
        }
        _ => {
            let cure = match address {
                Address::Tls { .. } => {
                    "Check that the daemon runs, and the certificates in certPath or DOCKER_CERT_PATH"
                }
                _ => "Start the daemon, or give its address in serverUrl or DOCKER_HOST",
            };
            (Fault::Unreachable, format!("Cannot reach {engine}: {cause}. {cure}."))
        }
    };
    Error::new(fault, message)
}
