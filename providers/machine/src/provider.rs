//! Where machines come from.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::{Machine, Result, Settings};

/// One name that `sandbox.provider` takes.
pub struct Kind {
    pub name: &'static str,
    pub alias: Option<&'static str>,
    /// Any of these in the environment makes it a candidate for `auto`.
    pub variables: &'static [&'static str],
    pub capabilities: Capabilities,
    /// Checks the settings and reads the environment. It is called on the event loop, so it does no other I/O.
    pub connect: fn(Settings) -> Result<Arc<dyn Provider>>,
}

/// What a provider can honour. Asking for anything else is refused before it is reached.
#[derive(Clone, Copy)]
pub struct Capabilities {
    pub image: bool,
    pub cpu: bool,
    pub memory: bool,
    /// Its machines have no size of their own, so `limits.memoryBytes` is theirs unless `memory` is given.
    pub needs_memory_limit: bool,
    pub root: bool,
    pub egress: Egress,
    /// Whether a script gets its input as it comes. Otherwise it starts once the input has ended.
    pub streams_input: bool,
}

/// How far a provider can restrict the network.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Egress {
    /// Not at all, so the host has to ask for an open one.
    Open,
    /// All or nothing.
    Switch,
    /// To a list of hosts, by its own rules.
    Rules,
    /// To nothing, so surely that our proxy is the only way out.
    Proxy,
}

/// Tells the host how a slow start is going, in a short line.
pub type Progress<'a> = &'a (dyn Fn(&str) + Send + Sync);

#[async_trait]
pub trait Provider: Send + Sync {
    /// Tells apart the engines, clusters and accounts of one kind. It is stored, so it holds no key.
    fn place(&self) -> String;

    /// Its own settings that make one machine unfit to stand for another. It is stored, so it holds no key.
    fn shape(&self) -> String {
        String::new()
    }

    /// Its keys, to be redacted.
    fn secrets(&self) -> Vec<String> {
        Vec::new()
    }

    /// Refuses what [`Capabilities`] is too coarse to describe. It does no I/O.
    fn check(&self, _spec: &Spec) -> Result<()> {
        Ok(())
    }

    /// Refuses a volume, by its real path, that scripts would see.
    fn check_volume(&self, _path: &Path) -> Result<()> {
        Ok(())
    }

    /// Makes a machine that `find` will know by `name`, and waits until it can run scripts. It is never asked twice
    /// for one name. If it fails or is dropped halfway, `remove` is called.
    async fn create(&self, name: &str, spec: &Spec, progress: Progress<'_>) -> Result<Arc<dyn Machine>>;

    /// A machine of an earlier process, if it can still run scripts. `id` is what it gave then.
    async fn find(&self, name: &str, id: &str, spec: &Spec) -> Result<Option<Arc<dyn Machine>>>;

    /// Destroys whatever was made under `name`, in any state. There is no `id` if `create` never returned.
    async fn remove(&self, name: &str, id: Option<&str>) -> Result<()>;

    /// Removes any tenant's machines that are past their lifetime, where the provider does not do so itself.
    async fn reap(&self) -> Result<()> {
        Ok(())
    }

    /// Called when a home opens, to get machines ready ahead of need.
    async fn warm_up(&self, _spec: &Spec) -> Result<()> {
        Ok(())
    }

    /// Called when that home closes.
    async fn close(&self) {}
}

/// What a machine is to be. Nothing in it is secret: variables go with each script.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub image: Option<String>,
    /// In cores.
    pub cpu: Option<f64>,
    pub memory_bytes: Option<u64>,
    pub is_root: bool,
    pub network: Network,
    /// After this it must end by itself wherever the provider can see to that, since the host may be gone.
    pub lifetime: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Network {
    None,
    /// Entries of `allowedHosts`. Only for [`Egress::Rules`].
    Hosts(Vec<String>),
    Open,
}
