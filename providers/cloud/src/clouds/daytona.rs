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
use crate::http::{Api, Chunks, Outcome, file_part};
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
        if spec.memory_bytes.is_some_and(|bytes| bytes % GIB != 0) {
            return Err(unsupported(&PROFILE, "has memory only in whole GiB. Round sandbox.provider.memory"));
        }
        if self.snapshot.is_some() && image_of(spec).is_some() {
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
            "buildInfo": image_of(spec).map(|image| json!({ "dockerfileContent": format!("FROM {image}\n") })),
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
        Ok(Sandbox { id: sandbox.id.clone(), state: self.state_of(sandbox)? })
    }

    async fn inspect(&self, id: &str, _is_root: bool) -> Outcome<State> {
        self.state_of(self.api.get(&["sandbox", id]).reply().await?)
    }

    async fn delete(&self, id: &str) -> Outcome<()> {
        self.api.delete(&["sandbox", id]).done().await
    }
}

impl Daytona {
    fn state_of(&self, sandbox: Described) -> Outcome<State> {
        let state = sandbox.state.unwrap_or_default();
        Ok(match (state.as_str(), sandbox.toolbox_proxy_url) {
            ("started", Some(proxy)) => {
                let api = self.api.beside(&proxy)?.under(&[checked(&sandbox.id)?]).with_bearer(&self.key);
                State::Running(Box::new(Toolbox { api }))
            }
            ("build_failed", _) => {
                State::Ended(format!("the image was not built: {}", sandbox.error_reason.unwrap_or_default()))
            }
            (word, _) if ENDED.contains(&word) => State::Ended(sandbox.error_reason.unwrap_or(state)),
            _ => State::Starting(state),
        })
    }
}

/// Only a sandbox that is built from an image can be given a size.
fn image_of(spec: &Spec) -> Option<&str> {
    spec.image.as_deref().or((spec.cpu.is_some() || spec.memory_bytes.is_some()).then_some(DEFAULT_IMAGE))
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
