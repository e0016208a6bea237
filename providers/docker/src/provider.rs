//! Making, finding and removing containers.

use std::num::NonZeroU32;
use std::sync::Arc;

use bollard::errors::Error as DockerError;
use bollard::models::{ContainerCreateResponse, ContainerSummary, ContainerSummaryStateEnum as State};
use bollard::query_parameters::{CreateContainerOptions, ListContainersOptions, UploadToContainerOptions};
use tenantbox_machine::container::{self, Creations, EXPIRY_LABEL, NAME_LABEL};
use tenantbox_machine::{Error, Fault, Folders, Machine, Progress, Provider, Result, Settings, Spec, async_trait};
use tokio::sync::OnceCell;

use crate::address::Address;
use crate::blueprint::{self, Blueprint};
use crate::engine::{Engine, filter, refusal};
use crate::machine::Container;
use crate::pull::{RegistryAuth, pull};

/// Threads count too.
const DEFAULT_PIDS_LIMIT: u32 = 512;
/// A host starts a container right after making it, so one that waits this long has lost its host.
const ABANDONED_AFTER_SECONDS: u64 = 600;

struct DockerProvider {
    address: Address,
    blueprint: Blueprint,
    registry_auth: Option<RegistryAuth>,
    engine: OnceCell<Engine>,
    creations: Creations,
}

pub fn connect(mut settings: Settings) -> Result<Arc<dyn Provider>> {
    let address = Address::take(&mut settings)?;
    let pids_limit = settings.take("pidsLimit", "a whole number above 0")?.map_or(DEFAULT_PIDS_LIMIT, NonZeroU32::get);
    let blueprint = Blueprint { pids_limit, runtime: settings.text("runtime")? };
    let registry_auth = settings.take("registryAuth", "{ registry?, username, password }")?;
    settings.finish()?;
    let (engine, creations) = Default::default();
    Ok(Arc::new(DockerProvider { address, blueprint, registry_auth, engine, creations }))
}

impl DockerProvider {
    async fn engine(&self) -> Result<&Engine> {
        self.engine.get_or_try_init(|| Engine::connect(&self.address)).await
    }

    async fn request_container(
        &self,
        name: &str,
        spec: &Spec,
    ) -> Result<std::result::Result<ContainerCreateResponse, DockerError>> {
        let api = self.engine().await?.api.clone();
        let options = CreateContainerOptions { name: Some(name.into()), ..Default::default() };
        let body = self.blueprint.container(name, spec);
        self.creations.run(async move { api.create_container(Some(options), body).await }).await
    }

    /// Gives its id. It has not started yet.
    async fn make_container(&self, name: &str, spec: &Spec, progress: Progress<'_>) -> Result<String> {
        let engine = self.engine().await?;
        let mut answer = self.request_container(name, spec).await?;
        if answer.as_ref().is_err_and(|error| matches!(refusal(error), Some((404, _)))) {
            pull(engine, container::image(spec), self.registry_auth.as_ref(), progress).await?;
            answer = self.request_container(name, spec).await?;
        }
        let made = answer.map_err(|error| engine.explain(&error))?;
        check_warnings(&made.warnings)?;
        Ok(made.id)
    }
}

#[async_trait]
impl Provider for DockerProvider {
    fn place(&self) -> String {
        self.address.to_string()
    }

    fn shape(&self) -> String {
        let Blueprint { pids_limit, runtime } = &self.blueprint;
        format!("{pids_limit} {}", runtime.as_deref().unwrap_or_default())
    }

    fn secrets(&self) -> Vec<String> {
        self.registry_auth.iter().map(|auth| auth.password.clone()).collect()
    }

    fn check(&self, spec: &Spec) -> Result<()> {
        container::check_image(spec)
    }

    async fn create(&self, name: &str, spec: &Spec, progress: Progress<'_>) -> Result<Arc<dyn Machine>> {
        let id = self.make_container(name, spec, progress).await?;
        let (engine, image) = (self.engine().await?, container::image(spec));
        let (folders, user_id) = (Folders::default(), container::user_id(spec));

        add_folders(engine, &id, &folders, user_id).await.map_err(|error| engine.explain(&error))?;
        engine.api.start_container(&id, None).await.map_err(|error| match refusal(&error) {
            Some((_, message)) if message.contains(r#"exec: "sh""#) => container::unfit_image(image, "it has no sh"),
            _ => engine.explain(&error),
        })?;
        let script = blueprint::first_script(&folders, user_id);
        let as_root = Container { engine: engine.clone(), id, user_id: 0, folders };
        container::prepare(&as_root, image, &script).await?;
        Ok(Arc::new(Container { user_id, ..as_root }))
    }

    async fn find(&self, name: &str, _id: &str, spec: &Spec) -> Result<Option<Arc<dyn Machine>>> {
        let engine = self.engine().await?;
        let found = list(engine, &format!("{NAME_LABEL}={name}")).await?;
        let running = found.into_iter().find(|one| one.state == Some(State::RUNNING)).and_then(|one| one.id);
        let (user_id, folders) = (container::user_id(spec), Folders::default());
        Ok(running.map(|id| Arc::new(Container { engine: engine.clone(), id, user_id, folders }) as _))
    }

    async fn remove(&self, name: &str, _id: Option<&str>) -> Result<()> {
        self.creations.settled().await;
        self.engine().await?.remove(name).await
    }

    async fn reap(&self) -> Result<()> {
        let engine = self.engine().await?;
        let mut outcome = Ok(());
        for id in list(engine, NAME_LABEL).await?.into_iter().filter(is_leftover).filter_map(|one| one.id) {
            outcome = outcome.and(engine.remove(&id).await);
        }
        outcome
    }
}

/// An engine makes the container even if its kernel cannot enforce a limit, and only warns.
fn check_warnings(warnings: &[String]) -> Result<()> {
    for warning in warnings.iter().map(|warning| container::excerpt(warning)) {
        if warning.contains("discarded") {
            let message = format!("The Docker engine cannot enforce a limit: {warning}. Give it the use of cgroups.");
            return Err(Error::new(Fault::Unsupported, message));
        }
        tracing::warn!(warning, "the Docker engine warned of a new container");
    }
    Ok(())
}

async fn add_folders(
    engine: &Engine,
    id: &str,
    folders: &Folders,
    user_id: u32,
) -> std::result::Result<(), DockerError> {
    let archive = bollard::body_full(blueprint::folders_archive(folders, user_id)?.into());
    let options = UploadToContainerOptions { path: "/".into(), ..Default::default() };
    engine.api.upload_to_container(id, Some(options), archive).await
}

async fn list(engine: &Engine, label: &str) -> Result<Vec<ContainerSummary>> {
    let options = ListContainersOptions { all: true, filters: filter("label", label), ..Default::default() };
    engine.api.list_containers(Some(options)).await.map_err(|error| engine.explain(&error))
}

fn is_leftover(summary: &ContainerSummary) -> bool {
    let created = summary.created.and_then(|time| u64::try_from(time).ok());
    let is_old = created.is_some_and(|time| container::now().saturating_sub(time) > ABANDONED_AFTER_SECONDS);
    match summary.state {
        Some(State::EXITED | State::DEAD) => true,
        Some(State::CREATED) if is_old => true,
        _ => container::has_expired(summary.labels.as_ref().and_then(|labels| labels.get(EXPIRY_LABEL))),
    }
}
