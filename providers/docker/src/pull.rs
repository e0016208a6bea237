//! Fetching an image that the engine lacks.

use std::collections::HashMap;
use std::pin::pin;
use std::time::{Duration, Instant};

use bollard::auth::DockerCredentials;
use bollard::errors::Error as DockerError;
use bollard::models::CreateImageInfo;
use bollard::query_parameters::CreateImageOptions;
use futures_util::StreamExt;
use serde::Deserialize;
use tenantbox_machine::container::excerpt;
use tenantbox_machine::{Error, Fault, Progress, Result};
use tokio::time::timeout;

use crate::engine::Engine;

const DOCKER_HUB: &str = "docker.io";
const LONGEST_SILENCE: Duration = Duration::from_secs(300);
const REPORT_INTERVAL: Duration = Duration::from_secs(1);
/// An image has at most 127.
const MOST_LAYERS: usize = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RegistryAuth {
    registry: Option<String>,
    username: String,
    pub password: String,
}

impl RegistryAuth {
    /// The engine gives a login to whatever registry the image names, and a model may have chosen the image.
    fn credentials_for(&self, image: &str) -> Option<DockerCredentials> {
        let is_host = |first: &&str| first.contains(['.', ':']) || *first == "localhost" || has_capital(first);
        let registry = image.split_once('/').map(|(first, _)| first).filter(is_host).unwrap_or(DOCKER_HUB);
        (registry == self.registry.as_deref().unwrap_or(DOCKER_HUB)).then(|| DockerCredentials {
            username: Some(self.username.clone()),
            password: Some(self.password.clone()),
            ..Default::default()
        })
    }
}

/// No repository's name has one, so Docker takes such a word for a host.
fn has_capital(word: &str) -> bool {
    word.contains(char::is_uppercase)
}

pub async fn pull(engine: &Engine, image: &str, auth: Option<&RegistryAuth>, progress: Progress<'_>) -> Result<()> {
    progress(&format!("Pulling {image}"));
    // With no tag, the engine would pull all of them.
    let has_version = image.rsplit('/').next().is_some_and(|name| name.contains([':', '@']));
    let tag = (!has_version).then(|| "latest".into());
    let options = CreateImageOptions { from_image: Some(image.into()), tag, ..Default::default() };
    let credentials = auth.and_then(|auth| auth.credentials_for(image));

    let mut updates = pin!(engine.api.create_image(Some(options), None, credentials));
    let mut downloads = Downloads::default();
    let mut reported: Option<Instant> = None;
    while let Some(update) = timeout(LONGEST_SILENCE, updates.next()).await.map_err(|_| stalled(image))? {
        downloads.note(update.map_err(|error| explain(engine, image, &error))?);
        if !downloads.layers.is_empty() && reported.is_none_or(|at| at.elapsed() >= REPORT_INTERVAL) {
            reported = Some(Instant::now());
            progress(&format!("Pulling {image}: {}", downloads.summary()));
        }
    }
    progress(&format!("Pulled {image}"));
    Ok(())
}

#[derive(Default)]
struct Downloads {
    layers: HashMap<String, Layer>,
}

struct Layer {
    received: i64,
    size: i64,
}

impl Downloads {
    fn note(&mut self, update: CreateImageInfo) {
        let (Some(id), Some(status)) = (update.id, update.status) else { return };
        if status == "Downloading" && self.layers.len() < MOST_LAYERS {
            let detail = update.progress_detail.unwrap_or_default();
            self.layers.insert(id, Layer { received: detail.current.unwrap_or(0), size: detail.total.unwrap_or(0) });
        } else if let ("Download complete", Some(layer)) = (status.as_str(), self.layers.get_mut(&id)) {
            layer.received = layer.size;
        }
    }

    fn summary(&self) -> String {
        let megabytes = |of: fn(&Layer) -> i64| self.layers.values().map(|layer| of(layer) as f64 / 1e6).sum::<f64>();
        format!("{:.0} of {:.0} MB", megabytes(|layer| layer.received), megabytes(|layer| layer.size))
    }
}

fn explain(engine: &Engine, image: &str, error: &DockerError) -> Error {
    let (DockerError::DockerResponseServerError { message: cause, .. }
    | DockerError::DockerStreamError { error: cause }) = error
    else {
        return engine.explain(error);
    };
    if cause.contains("no space left") {
        let message = format!("The Docker engine has no room for the image {image}. Free some of its disk.");
        return Error::new(Fault::ResourceLimit, message);
    }
    let cure = "Check its name, give registryAuth if it is private, or docker pull or build it first";
    let cause = excerpt(cause);
    Error::new(
        Fault::ImageNotFound,
        format_args!("The image {image} was not found, and its pull failed: {cause}. {cure}."),
    )
}

fn stalled(image: &str) -> Error {
    Error::new(Fault::TimedOut, format_args!("The pull of {image} stalled and timed out. Check the engine's network."))
}
