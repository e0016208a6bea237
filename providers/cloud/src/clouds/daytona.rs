//! Daytona: a REST control plane, and a toolbox in each sandbox behind its proxy.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use reqwest::multipart::Form;
use serde::Deserialize;
use serde_json::json;
use tenantbox_machine::{Kind, Network, Provider, Result, Settings, Spec, async_trait};

use super::{DEFAULT_IMAGE, LABEL};
use crate::cloud::{CAPABILITIES, Cloud, Naming, Profile, Sandbox, State};
use crate::config::{Config, check_whole_cores, invalid, lifetime_in, unsupported, whole_cores};
use crate::egress::Allowed;
use crate::http::{Api, Backoff, Cause, Chunks, Outcome, file_part};
use crate::provider::{checked, provider_of};
use crate::shell::{COMMAND_TIMEOUT, Command, Limits, Shell, whole};

pub const KIND: Kind =
    Kind { name: PROFILE.name, alias: None, variables: PROFILE.key_variables, capabilities: CAPABILITIES, connect };

const PROFILE: Profile = Profile {
    name: "daytona",
    title: "Daytona",
    key_variables: &["DAYTONA_API_KEY"],
    url_variable: "DAYTONA_API_URL",
    naming: Naming::Unique,
    lifetime_cap: None,
};

const GIB: u64 = 1 << 30;
const ENDED: &[&str] =
    &["error", "destroying", "destroyed", "stopping", "stopped", "archiving", "archived", "pausing", "paused"];

fn connect(settings: Settings) -> Result<Arc<dyn Provider>> {
    let mut config = Config::new(&PROFILE, settings);
    let key = config.key()?;
    let api = Api::new(&PROFILE, config.server("app.daytona.io/api")?).with_bearer(&key);
    let region = config.optional("region", &["DAYTONA_TARGET"])?;
    let snapshot = config.optional("snapshot", &[])?;
    config.finish()?;
    Ok(provider_of(Daytona { api, key, region, snapshot }, &[]))
}

struct Daytona {
    api: Api,
    key: String,
    region: Option<String>,
    snapshot: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    id: String,
    state: Option<String>,
    error_reason: Option<String>,
    toolbox_proxy_url: Option<String>,
}

#[async_trait]
impl Cloud for Daytona {
    fn api(&self) -> &Api {
        &self.api
    }

    fn check(&self, spec: &Spec) -> Result<()> {
        check_whole_cores(&PROFILE, spec)?;
        check_hosts(&spec.network)?;
        if spec.memory_bytes.is_some_and(|bytes| bytes % GIB != 0) {
            return Err(unsupported(&PROFILE, "has memory only in whole GiB. Round sandbox.provider.memory"));
        }
        if self.snapshot.is_some() && has_own_image_or_size(spec) {
            return Err(invalid("A snapshot has its own image and size. Give sandbox.provider.snapshot or those."));
        }
        // It becomes a line of a Dockerfile.
        if spec.image.as_ref().is_some_and(|image| image.contains(char::is_whitespace)) {
            return Err(invalid("sandbox.provider.image must be the name of an image, with no space in it."));
        }
        Ok(())
    }

    async fn create(&self, name: &str, spec: &Spec) -> Outcome<Sandbox> {
        let Allowed { domains, ranges } = Allowed::of(&spec.network);
        let list = |entries: Vec<String>| (!entries.is_empty()).then(|| entries.join(","));
        let body = json!({
            "name": name,
            "labels": { LABEL: name },
            "target": self.region,
            "snapshot": self.snapshot,
            "buildInfo": self.dockerfile(spec).map(|content| json!({ "dockerfileContent": content })),
            "user": spec.is_root.then_some("root"),
            "cpu": whole_cores(spec),
            "memory": spec.memory_bytes.map(|bytes| bytes / GIB),
            "ttlMinutes": lifetime_in(Duration::from_secs(60), spec),
            // The host ends an idle sandbox. One that stops all the same is of no more use, and its disk is billed.
            "autoStopInterval": lifetime_in(Duration::from_secs(60), spec),
            "autoDeleteInterval": 0,
            "networkBlockAll": spec.network == Network::None,
            "domainAllowList": list(domains),
            "networkAllowList": list(ranges),
        });
        let sandbox: Described = self.api.post(&["sandbox"]).json(body).at_most_once().reply().await?;
        // A failure to find its toolbox must not look like a failure to create it.
        Ok(Sandbox { id: sandbox.id, state: State::Starting(sandbox.state.unwrap_or_default()) })
    }

    async fn inspect(&self, id: &str, _is_root: bool) -> Outcome<State> {
        let sandbox = self.describe(id).await?;
        Ok(match sandbox.state.as_deref().unwrap_or_default() {
            "started" | "snapshotting" | "forking" | "resizing" => {
                State::Running(Box::new(self.toolbox(sandbox).await?))
            }
            "build_failed" => {
                State::Ended(format!("the image was not built: {}", sandbox.error_reason.unwrap_or_default()))
            }
            state if ENDED.contains(&state) => State::Ended(sandbox.error_reason.unwrap_or_else(|| state.into())),
            state => State::Starting(state.into()),
        })
    }

    /// It is refused for as long as the sandbox is starting, stopping or being deleted.
    async fn delete(&self, id: &str) -> Outcome<()> {
        let mut backoff = Backoff::default();
        loop {
            let failure = match self.api.delete(&["sandbox", id]).done().await {
                Err(failure) if matches!(failure.cause, Cause::Status(400 | 409)) => failure,
                outcome => return outcome,
            };
            if matches!(self.describe(id).await?.state.as_deref(), Some("destroying" | "destroyed")) {
                return Ok(());
            }
            if !backoff.wait(failure.retry_after).await {
                return Err(failure);
            }
        }
    }
}

impl Daytona {
    /// Only a sandbox that is built from an image can be given a size, and commands run as that image's user.
    fn dockerfile(&self, spec: &Spec) -> Option<String> {
        let is_built = self.snapshot.is_none() && (has_own_image_or_size(spec) || spec.is_root);
        let user = if spec.is_root { "USER root\n" } else { "" };
        is_built.then(|| format!("FROM {}\n{user}", spec.image.as_deref().unwrap_or(DEFAULT_IMAGE)))
    }

    async fn describe(&self, id: &str) -> Outcome<Described> {
        self.api.get(&["sandbox", id]).reply().await
    }

    async fn toolbox(&self, sandbox: Described) -> Outcome<Toolbox> {
        #[derive(Deserialize)]
        struct Proxy {
            url: String,
        }
        let id = checked(&sandbox.id)?;
        let proxy = match sandbox.toolbox_proxy_url.filter(|url| !url.is_empty()) {
            Some(url) => url,
            None => self.api.get(&["sandbox", id, "toolbox-proxy-url"]).reply::<Proxy>().await?.url,
        };
        Ok(Toolbox { api: self.api.beside(&proxy)?.under(&[id]).with_bearer(&self.key) })
    }
}

fn check_hosts(network: &Network) -> Result<()> {
    let Allowed { domains, ranges } = Allowed::of(network);
    if !domains.is_empty() && !ranges.is_empty() {
        return Err(unsupported(
            &PROFILE,
            "allows names or addresses, not both. Give one kind in sandbox.allowedHosts",
        ));
    }
    if ranges.iter().any(|range| range.contains(':')) {
        return Err(unsupported(&PROFILE, "has no rules for IPv6. Remove those addresses from sandbox.allowedHosts"));
    }
    Ok(())
}

fn has_own_image_or_size(spec: &Spec) -> bool {
    spec.image.is_some() || spec.cpu.is_some() || spec.memory_bytes.is_some()
}

struct Toolbox {
    api: Api,
}

#[async_trait]
impl Shell for Toolbox {
    /// It can stream only from a process session, which takes three more requests and has no variables.
    fn limits(&self) -> Limits {
        Limits::POLLED
    }

    async fn run(&self, command: &Command) -> Outcome<Chunks> {
        #[derive(Deserialize)]
        struct Executed {
            result: Option<String>,
        }
        let body =
            json!({ "command": command.line(), "envs": command.variables(), "timeout": COMMAND_TIMEOUT.as_secs() });
        let executed: Executed = self.api.post(&["process", "execute"]).json(body).reply().await?;
        Ok(whole(executed.result.unwrap_or_default()))
    }

    async fn upload(&self, path: &str, content: Bytes) -> Outcome<()> {
        let form = || {
            let form = Form::new().percent_encode_noop().text("files[0].path", path.to_owned());
            form.part("files[0].file", file_part("input", &content))
        };
        self.api.post(&["files", "bulk-upload"]).with(|request| request.multipart(form())).done().await
    }
}
