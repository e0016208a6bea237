//! Makes a sandbox, never twice, and waits until it runs scripts.

use std::sync::Arc;
use std::time::Duration;

use tenantbox_machine::{Error, Fault, Folders, Network, Progress, Result, Spec};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use crate::cloud::{Cloud, Naming, Sandbox, State};
use crate::config::unsupported;
use crate::folders::{self, Found, Purpose};
use crate::http::{Api, Backoff, Cause, Failure, Outcome};
use crate::machine::CloudMachine;
use crate::provider::{checked, unless_missing};
use crate::shell::Shell;

/// Long enough to pull or build a large image.
const START_TIMEOUT: Duration = Duration::from_secs(600);
/// For the daemon in a sandbox that is said to run.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(30);
const FIRST_POLL: Duration = Duration::from_millis(100);
const SLOWEST_POLL: Duration = Duration::from_secs(2);
const IMAGE_WORDS: &[&str] = &["image", "template", "snapshot", "manifest", "pull access"];
const EGRESS_WORDS: &[&str] =
    &["networkpolicy", "network policy", "network access", "allowlist", "allow list", "invalid domain"];
const QUOTA_WORDS: &[&str] = &["quota", "limit exceeded", "credits"];

/// Stays false for as long as each request is plainly refused. It is locked while one is under way.
pub type MayExist = Arc<Mutex<bool>>;

pub struct Creation<'a> {
    pub cloud: &'a Arc<dyn Cloud>,
    pub name: &'a str,
    pub spec: &'a Spec,
    pub progress: Progress<'a>,
    pub may_exist: MayExist,
}

impl Creation<'_> {
    pub async fn run(self) -> Result<CloudMachine> {
        (self.progress)(&format!("Creating a sandbox on {}", self.api().profile.title));
        let Sandbox { id, state } = self.create_within_plan().await.map_err(|failure| self.explain(&failure))?;
        checked(&id).map_err(|failure| self.explain(&failure))?;
        let shell = self.wait_until_running(&id, state).await?;
        let folders = self.make_folders(&id, &*shell).await?;
        Ok(CloudMachine::new(self.cloud.clone(), id, shell, folders))
    }

    fn api(&self) -> &Api {
        self.cloud.api()
    }

    /// The default lifetime is more than a free plan allows, and no maker says beforehand which plan a key has.
    async fn create_within_plan(&self) -> Outcome<Sandbox> {
        let cap = self.api().profile.lifetime_cap.filter(|&cap| cap < self.spec.lifetime);
        match (self.create(self.spec).await, cap) {
            (Err(failure), Some(lifetime)) if failure.cause == Cause::Status(400) && failure.mentions(&["timeout"]) => {
                (self.progress)(&format!("The plan limits the sandbox to {} minutes", lifetime.as_secs() / 60));
                self.create(&Spec { lifetime, ..self.spec.clone() }).await
            }
            (outcome, _) => outcome,
        }
    }

    /// After a failure that may hide a success it looks for the sandbox, and asks again only if there cannot be one.
    async fn create(&self, spec: &Spec) -> Outcome<Sandbox> {
        let mut backoff = Backoff::default();
        loop {
            let failure = match self.request(spec).await {
                Err(failure) if may_have_succeeded(&failure) => failure,
                outcome => return outcome,
            };
            loop {
                if !backoff.wait(failure.retry_after).await {
                    return Err(failure);
                }
                match self.search().await {
                    Ok(Some(sandbox)) => return Ok(sandbox),
                    Ok(None) if self.is_safe_to_repeat(&failure) => break,
                    Ok(None) if self.api().profile.naming == Naming::Label => {}
                    _ => return Err(failure),
                }
            }
        }
    }

    /// The request is seen through even if the host gives up, or the removal could come before the sandbox does.
    async fn request(&self, spec: &Spec) -> Outcome<Sandbox> {
        let mut may_exist = self.may_exist.clone().lock_owned().await;
        let (cloud, name, spec) = (self.cloud.clone(), self.name.to_owned(), spec.clone());
        let request = tokio::spawn(async move {
            let outcome = cloud.create(&name, &spec).await;
            *may_exist |= !outcome.as_ref().is_err_and(is_refusal);
            outcome
        });
        request.await.unwrap_or_else(|_| Err(Failure::new(Cause::Broken, "the request was cut short")))
    }

    async fn search(&self) -> Outcome<Option<Sandbox>> {
        let Some(id) = self.cloud.search(self.name).await?.pop() else { return Ok(None) };
        let state = unless_missing(self.cloud.inspect(checked(&id)?, self.spec.is_root).await)?;
        Ok(state.map(|state| Sandbox { id, state }))
    }

    /// Given that a search found nothing.
    fn is_safe_to_repeat(&self, failure: &Failure) -> bool {
        match self.api().profile.naming {
            Naming::Unique => failure.cause != Cause::Status(409),
            // The server is done with a request that it answered itself. Behind a gateway it may still be at work.
            Naming::Label => matches!(failure.cause, Cause::Status(500 | 503)),
            Naming::Forgotten => failure.cause == Cause::Status(503),
        }
    }

    async fn wait_until_running(&self, id: &str, mut state: State) -> Result<Box<dyn Shell>> {
        let title = self.api().profile.title;
        let (deadline, mut pause, mut reported) = (Instant::now() + START_TIMEOUT, Duration::ZERO, String::new());
        loop {
            let stage = match state {
                State::Running(shell) => return Ok(shell),
                State::Ended(reason) => return Err(self.never_started(&reason)),
                State::Starting(stage) => self.api().quote(&stage),
            };
            if Instant::now() > deadline {
                let message = format!("The {title} sandbox is still not running ({stage}). Try a smaller image.");
                return Err(Error::new(Fault::TimedOut, message));
            }
            if stage != reported {
                (self.progress)(&format!("Waiting for the sandbox: {stage}"));
                reported = stage;
            }
            sleep(pause).await;
            pause = (pause * 3 / 2).clamp(FIRST_POLL, SLOWEST_POLL);
            state = self.cloud.inspect(id, self.spec.is_root).await.map_err(|failure| self.explain(&failure))?;
        }
    }

    async fn make_folders(&self, id: &str, shell: &dyn Shell) -> Result<Folders> {
        let profile = self.api().profile;
        let deadline = Instant::now() + DAEMON_TIMEOUT;
        let is_early = |failure: &Failure| {
            failure.is_missing() || matches!(failure.cause, Cause::Unsent | Cause::Broken | Cause::Status(502))
        };
        loop {
            let lack = match folders::visit(self.api(), shell, id, Purpose::Create).await {
                Ok(Found::Folders { is_root: false, .. }) if self.spec.is_root => "root as its user".into(),
                Ok(Found::Folders { folders, .. }) => return Ok(folders),
                Ok(Found::Lack(what)) => what,
                Ok(Found::Nothing) => "a POSIX shell".into(),
                Err(failure) if is_early(&failure) && Instant::now() < deadline => {
                    sleep(FIRST_POLL * 3).await;
                    continue;
                }
                Err(failure) => return Err(failure.explain(self.api(), "run sh in the new sandbox")),
            };
            return Err(unsupported(profile, format_args!("needs an image with {lack}. Set sandbox.provider.image")));
        }
    }

    fn never_started(&self, reason: &str) -> Error {
        let failure = self.api().failure(Cause::Broken, reason);
        if failure.mentions(IMAGE_WORDS) {
            return self.no_image(&failure);
        }
        let (title, reason) = (self.api().profile.title, failure.detail);
        let message = format!("The {title} sandbox ended before it ran ({reason}). Check its image and size.");
        Error::new(Fault::Unreachable, message)
    }

    /// Makers refuse a create with the same few statuses whatever is wrong, so only their words tell.
    fn explain(&self, failure: &Failure) -> Error {
        let (title, detail) = (self.api().profile.title, &failure.detail);
        match failure.cause {
            Cause::Status(400 | 403 | 422) if self.spec.network != Network::Open && failure.mentions(EGRESS_WORDS) => {
                let cure = "Mend that, or set sandbox.network to \"open\" if scripts may reach any host";
                Error::new(Fault::Unsupported, format_args!("{title} refused the egress rules ({detail}). {cure}."))
            }
            Cause::Status(400 | 403) if failure.mentions(QUOTA_WORDS) => {
                let cure = "Check the account's plan and quota";
                Error::new(Fault::ResourceLimit, format_args!("{title} has no room for a sandbox ({detail}). {cure}."))
            }
            Cause::Status(400 | 404 | 422) if failure.mentions(IMAGE_WORDS) => self.no_image(failure),
            _ => failure.explain(self.api(), "create a sandbox"),
        }
    }

    fn no_image(&self, failure: &Failure) -> Error {
        let image = self.spec.image.as_ref().map_or("its default image".into(), |image| format!("the image {image}"));
        let (title, detail) = (self.api().profile.title, &failure.detail);
        let message = format!("{title} could not start {image} ({detail}). Check sandbox.provider.image.");
        Error::new(Fault::ImageNotFound, message)
    }
}

/// A conflict may be with an earlier try of ours, since nobody else has the name.
fn may_have_succeeded(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Broken | Cause::Status(408 | 409 | 500..))
}

fn is_refusal(failure: &Failure) -> bool {
    failure.cause != Cause::Malformed && !may_have_succeeded(failure)
}
