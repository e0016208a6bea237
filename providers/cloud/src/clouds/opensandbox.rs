//! OpenSandbox: a control plane that the host runs itself, and a daemon in each sandbox.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use std::{future, io};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use reqwest::multipart::Form;
use serde::Deserialize;
use serde_json::{Value, json};
use tenantbox_machine::{Kind, Network, Provider, Result, Settings, Spec, async_trait};

use super::{DEFAULT_IMAGE, LABEL};
use crate::cloud::{CAPABILITIES, Cloud, Naming, Profile, Sandbox, State};
use crate::config::{Config, address, lifetime_in, unsupported};
use crate::egress::Allowed;
use crate::http::{Api, Cause, Chunks, Failure, Outcome, file_part, json_lines};
use crate::provider::provider_of;
use crate::shell::{COMMAND_TIMEOUT, Command, Limits, Shell};

pub const KIND: Kind = Kind {
    name: PROFILE.name,
    alias: None,
    variables: &["OPEN_SANDBOX_API_KEY", PROFILE.url_variable],
    capabilities: CAPABILITIES,
    connect,
};

const PROFILE: Profile = Profile {
    name: "opensandbox",
    title: "OpenSandbox",
    key_variables: &["OPEN_SANDBOX_API_KEY"],
    url_variable: "OPEN_SANDBOX_DOMAIN",
    naming: Naming::Label,
    lifetime_cap: None,
};

const KEY_HEADER: &str = "open-sandbox-api-key";
const DAEMON_PORT: &str = "44772";
const SHORTEST_LIFETIME_SECONDS: u64 = 60;
/// The server answers a create only when it has pulled the image.
const CREATE_TIMEOUT: Duration = Duration::from_secs(600);

fn connect(settings: Settings) -> Result<Arc<dyn Provider>> {
    let mut config = Config::new(&PROFILE, settings);
    // A server may be run without one.
    let key = config.optional_key()?;
    let server = config.required("serverUrl", &[PROFILE.url_variable])?;
    let is_proxied = config.switch("useServerProxy")?;
    config.finish()?;
    let server = server.trim_end_matches('/').trim_end_matches("/v1");
    let mut api = Api::new(&PROFILE, address(server, "http", "serverUrl", PROFILE.url_variable)?).under(&["v1"]);
    if let Some(key) = &key {
        api = api.with_key(KEY_HEADER, key);
    }
    Ok(provider_of(OpenSandbox { api, key, is_proxied }, &[]))
}

struct OpenSandbox {
    api: Api,
    key: Option<String>,
    /// Whether the daemons are reached through the server.
    is_proxied: bool,
}

#[derive(Deserialize)]
struct Described {
    id: String,
    status: Status,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Status {
    state: String,
    message: Option<String>,
}

#[derive(Deserialize)]
struct Listed {
    items: Vec<Described>,
}

#[derive(Deserialize)]
struct Endpoint {
    endpoint: String,
    headers: Option<HashMap<String, String>>,
}

#[async_trait]
impl Cloud for OpenSandbox {
    fn api(&self) -> &Api {
        &self.api
    }

    fn check(&self, spec: &Spec) -> Result<()> {
        if Allowed::of(&spec.network).ranges.is_empty() {
            return Ok(());
        }
        Err(unsupported(&PROFILE, "allows hosts by name, not by address. Give names in sandbox.allowedHosts"))
    }

    async fn create(&self, name: &str, spec: &Spec) -> Outcome<Sandbox> {
        let allow = |target| json!({ "action": "allow", "target": target });
        let rules: Vec<_> = Allowed::of(&spec.network).domains.into_iter().map(allow).collect();
        let body = json!({
            "image": { "uri": spec.image.as_deref().unwrap_or(DEFAULT_IMAGE) },
            "entrypoint": ["tail", "-f", "/dev/null"],
            "resourceLimits": {
                "cpu": spec.cpu.unwrap_or(1.0).to_string(),
                "memory": spec.memory_bytes.map_or("2Gi".into(), quantity),
            },
            "timeout": lifetime_in(Duration::from_secs(1), spec).max(SHORTEST_LIFETIME_SECONDS),
            "metadata": { LABEL: name },
            "networkPolicy": (spec.network != Network::Open).then(|| json!({ "defaultAction": "deny", "egress": rules })),
        });
        let call = self.api.post(&["sandboxes"]).json(body).with(|request| request.timeout(CREATE_TIMEOUT));
        let Described { id, status, .. } = call.at_most_once().reply().await.map_err(by_its_code)?;
        // A failure to find its daemon must not look like a failure to create it.
        Ok(Sandbox { id, state: State::Starting(status.state.to_lowercase()) })
    }

    async fn search(&self, name: &str) -> Outcome<Vec<String>> {
        let Listed { items } =
            self.api.get(&["sandboxes"]).query("metadata", &format!("{LABEL}={name}")).reply().await?;
        Ok(items.into_iter().filter(|sandbox| sandbox.metadata[LABEL] == name).map(|sandbox| sandbox.id).collect())
    }

    async fn inspect(&self, id: &str, is_root: bool) -> Outcome<State> {
        let Described { status: Status { state, message }, .. } = self.api.get(&["sandboxes", id]).reply().await?;
        Ok(match state.as_str() {
            "Running" => State::Running(Box::new(Daemon { api: self.daemon(id).await?, is_root })),
            "Pending" | "Creating" | "Allocated" | "Resuming" => State::Starting(state.to_lowercase()),
            _ => State::Ended(message.unwrap_or(state)),
        })
    }

    async fn delete(&self, id: &str) -> Outcome<()> {
        self.api.delete(&["sandboxes", id]).done().await
    }
}

impl OpenSandbox {
    async fn daemon(&self, id: &str) -> Outcome<Api> {
        let call = self.api.get(&["sandboxes", id, "endpoints", DAEMON_PORT]);
        let Endpoint { endpoint, headers } =
            call.query("use_server_proxy", &self.is_proxied.to_string()).reply().await?;
        let api = self.api.beside(&format!("{}://{endpoint}", self.api.base.scheme()))?;
        let api = headers.iter().flatten().fold(api, |api, (name, value)| api.with_key(name, value));
        // The daemon is inside the sandbox, so the key goes only to the server's own proxy.
        Ok(match &self.key {
            Some(key) if self.is_proxied && api.base.origin() == self.api.base.origin() => {
                api.with_key(KEY_HEADER, key)
            }
            _ => api,
        })
    }
}

/// An image that cannot be pulled is a 500, though nothing was made and another try would fare no better.
fn by_its_code(failure: Failure) -> Failure {
    if failure.mentions(&["image_pull_failed", "failed to pull image"]) {
        Failure { cause: Cause::Status(404), ..failure }
    } else {
        failure
    }
}

fn quantity(bytes: u64) -> String {
    if bytes.is_multiple_of(1 << 30) { format!("{}Gi", bytes >> 30) } else { format!("{}Mi", bytes.div_ceil(1 << 20)) }
}

struct Daemon {
    api: Api,
    is_root: bool,
}

#[async_trait]
impl Shell for Daemon {
    fn limits(&self) -> Limits {
        Limits::STREAMED
    }

    async fn run(&self, command: &Command) -> Outcome<Chunks> {
        let body = json!({
            "command": command.line(),
            "envs": command.variables(),
            "timeout": COMMAND_TIMEOUT.as_millis(),
            "uid": self.is_root.then_some(0),
        });
        let call = self.api.post(&["command"]).json(body).with(|request| request.header("accept", "text/event-stream"));
        let api = self.api.clone();
        Ok(json_lines(call.stream().await?).try_filter_map(move |event| future::ready(line_of(&api, &event))).boxed())
    }

    async fn upload(&self, path: &str, content: Bytes) -> Outcome<()> {
        // Its modes are decimal numbers whose digits are read as octal.
        let metadata = Bytes::from(json!({ "path": path, "mode": 644 }).to_string());
        let form = || {
            Form::new().part("metadata", file_part("metadata", &metadata)).part("file", file_part("input", &content))
        };
        self.api.post(&["files", "upload"]).with(|request| request.multipart(form())).done().await
    }
}

/// Each event is one line, without its end.
fn line_of(api: &Api, event: &Value) -> io::Result<Option<Bytes>> {
    match event["type"].as_str() {
        Some("stdout") => Ok(event["text"].as_str().map(|text| format!("{text}\n").into())),
        Some("error") => Err(io::Error::other(api.quote(event["error"]["evalue"].as_str().unwrap_or_default()))),
        _ => Ok(None),
    }
}
