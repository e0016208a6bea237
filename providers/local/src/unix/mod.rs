//! The provider: its settings, and the machines that it has made.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod folder;
mod keeper;
mod launch;
mod machine;
mod memory;
mod os;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use tenantbox_machine::{
    Error, Fault, Machine, Network, Progress, Provider, Result, Settings, Spec, async_trait, lock,
};

use self::launch::Confinement;
use self::machine::LocalMachine;

/// By name. It is the process's, since any of a tenant's homes may be asked for a machine that another made.
static MACHINES: Mutex<BTreeMap<String, Weak<LocalMachine>>> = Mutex::new(BTreeMap::new());

struct Local {
    confinement: Confinement,
}

pub fn connect(mut settings: Settings) -> Result<Arc<dyn Provider>> {
    let is_unconfined = settings.take("unconfined", "true or false")?.unwrap_or(false);
    let read_only_paths = settings.take("readOnlyPaths", "a list of absolute paths")?.unwrap_or_default();
    settings.finish()?;
    Ok(Arc::new(Local { confinement: Confinement::new(is_unconfined, read_only_paths)? }))
}

#[async_trait]
impl Provider for Local {
    fn place(&self) -> String {
        "host".into()
    }

    /// A machine that sees more of the host will not do for a home that asked for less.
    fn shape(&self) -> String {
        self.confinement.to_string()
    }

    fn check(&self, spec: &Spec) -> Result<()> {
        if matches!(self.confinement, Confinement::None) && spec.network != Network::Open {
            let message = "An unconfined local sandbox has the host's network, which nothing can restrict. \
                Set sandbox.network to \"open\" and leave out allowedHosts, or remove unconfined.";
            return Err(Error::new(Fault::Unsupported, message));
        }
        Ok(())
    }

    fn check_volume(&self, path: &Path) -> Result<()> {
        self.confinement.check_hidden(path, "the tenants' volumes", "dataDir")
    }

    async fn create(&self, name: &str, spec: &Spec, _progress: Progress<'_>) -> Result<Arc<dyn Machine>> {
        let machine = Arc::new(LocalMachine::start(name, spec, &self.confinement).await?);
        let mut machines = lock(&MACHINES);
        machines.retain(|_, machine| machine.strong_count() > 0);
        machines.insert(name.into(), Arc::downgrade(&machine));
        Ok(machine)
    }

    /// No machine outlives the process that made it.
    async fn find(&self, _name: &str, _id: &str, _spec: &Spec) -> Result<Option<Arc<dyn Machine>>> {
        Ok(None)
    }

    async fn remove(&self, name: &str, _id: Option<&str>) -> Result<()> {
        let running = lock(&MACHINES).remove(name).and_then(|machine| machine.upgrade());
        if let Some(machine) = running {
            machine.destroy().await?;
        }
        let path = folder::path_of(name)?;
        off_the_runtime(move || folder::remove_if_abandoned(&path)).await
    }

    async fn reap(&self) -> Result<()> {
        off_the_runtime(folder::remove_all_abandoned).await
    }
}

async fn off_the_runtime(work: impl FnOnce() -> std::io::Result<()> + Send + 'static) -> Result<()> {
    let outcome = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into()));
    outcome.map_err(|error| os::failure("remove a local sandbox's folder", &error))
}
