//! E2B: a REST control plane, and a daemon in each sandbox that speaks Connect.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use std::{future, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use reqwest::multipart::Form;
use serde::Deserialize;
use serde_json::{Value, json};
use tenantbox_machine::{Capabilities, Kind, Network, Provider, Result, Settings, Spec, async_trait};
use url::Url;

use super::LABEL;
use crate::cloud::{CAPABILITIES, Cloud, Naming, Profile, Sandbox, State};
use crate::config::{Config, address, check_host_part, lifetime_in};
use crate::egress::Allowed;
use crate::http::{Api, Chunks, Outcome, envelopes, file_part};
use crate::provider::{checked, provider_of};
use crate::shell::{COMMAND_TIMEOUT, Command, Limits, Shell};

pub const KIND: Kind = Kind {
    name: PROFILE.name,
    alias: None,
    variables: PROFILE.key_variables,
    // A template has its size.
    capabilities: Capabilities { cpu: false, memory: false, ..CAPABILITIES },
    connect,
};

const PROFILE: Profile = Profile {
    name: "e2b",
    title: "E2B",
    key_variables: &["E2B_API_KEY"],
    url_variable: "E2B_API_URL",
    naming: Naming::Label,
    lifetime_cap: Some(Duration::from_secs(3600)),
};

const DAEMON_PORT: &str = "49983";
/// What the proxy in front of the daemons answers for a sandbox that is gone.
const NO_SANDBOX: u16 = 502;

fn connect(settings: Settings) -> Result<Arc<dyn Provider>> {
    let mut config = Config::new(&PROFILE, settings);
    let key = config.key()?;
    let domain = config.optional("domain", &["E2B_DOMAIN"])?.unwrap_or_else(|| "e2b.app".into());
    check_host_part(&domain, "domain")?;
    let server = config.server(&format!("api.{domain}"))?;
    let daemons = config.optional("sandboxUrl", &["E2B_SANDBOX_URL"])?;
    let daemons = daemons.map(|url| address(&url, "https", "sandboxUrl", "E2B_SANDBOX_URL")).transpose()?;
    config.finish()?;
    Ok(provider_of(E2b { api: Api::new(&PROFILE, server).with_key("x-api-key", &key), daemons }, &[]))
}

struct E2b {
    api: Api,
    daemons: Option<Url>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    #[serde(rename = "sandboxID")]
    id: String,
    state: Option<String>,
    domain: Option<String>,
    envd_access_token: Option<String>,
    metadata: Option<HashMap<String, String>>,
}

#[async_trait]
impl Cloud for E2b {
    fn api(&self) -> &Api {
        &self.api
    }

    async fn create(&self, name: &str, spec: &Spec) -> Outcome<Sandbox> {
        let body = json!({
            "templateID": spec.image.as_deref().unwrap_or("base"),
            "timeout": lifetime_in(Duration::from_secs(1), spec),
            "metadata": { LABEL: name },
            "allow_internet_access": spec.network != Network::None,
            "network": rules_of(&spec.network),
        });
        let call =
            self.api.post(&["v2", "sandboxes"]).json(body).with(|request| request.header("idempotency-key", name));
        let sandbox: Described = call.at_most_once().reply().await?;
        Ok(Sandbox { state: self.running(&sandbox, spec.is_root)?, id: sandbox.id })
    }

    async fn search(&self, name: &str) -> Outcome<Vec<String>> {
        let call = self.api.get(&["v2", "sandboxes"]).query("metadata", &format!("{LABEL}={name}"));
        let is_ours = |sandbox: &Described| {
            sandbox.metadata.as_ref().and_then(|labels| labels.get(LABEL)).is_some_and(|label| label == name)
        };
        Ok(call.reply::<Vec<Described>>().await?.into_iter().filter(is_ours).map(|sandbox| sandbox.id).collect())
    }

    /// Not by `connect`, which would put off the sandbox's expiry.
    async fn inspect(&self, id: &str, is_root: bool) -> Outcome<State> {
        let sandbox: Described = self.api.get(&["sandboxes", id]).reply().await?;
        match sandbox.state.as_deref() {
            None | Some("running") => self.running(&sandbox, is_root),
            Some(state) => Ok(State::Ended(state.into())),
        }
    }

    async fn delete(&self, id: &str) -> Outcome<()> {
        self.api.delete(&["sandboxes", id]).done().await
    }
}

impl E2b {
    fn running(&self, sandbox: &Described, is_root: bool) -> Outcome<State> {
        let mut api = self.api.beside(&self.daemon_address(sandbox)?)?;
        api = api.with_header("e2b-sandbox-id", &sandbox.id).with_header("e2b-sandbox-port", DAEMON_PORT);
        if let Some(token) = &sandbox.envd_access_token {
            api = api.with_key("x-access-token", token);
        }
        if is_root {
            api = api.with_header("authorization", &format!("Basic {}", BASE64_STANDARD.encode("root:")));
        }
        Ok(State::Running(Box::new(Daemon { api })))
    }

    /// A server that is not `api.` of some domain is taken to serve the sandboxes too.
    fn daemon_address(&self, sandbox: &Described) -> Outcome<String> {
        let own_domain = self.api.base.domain().and_then(|host| host.strip_prefix("api."));
        let (None, Some(own_domain)) = (&self.daemons, own_domain) else {
            return Ok(self.daemons.as_ref().unwrap_or(&self.api.base).to_string());
        };
        Ok(match sandbox.domain.as_deref().filter(|domain| !domain.is_empty()).unwrap_or(own_domain) {
            domain @ ("e2b.app" | "e2b.dev" | "e2b.pro") => format!("https://sandbox.{domain}"),
            domain => format!("https://{DAEMON_PORT}-{}.{domain}", checked(&sandbox.id)?),
        })
    }
}

/// Public traffic is what comes in: by default, anyone who knows a sandbox's id can reach a port that a script opens.
fn rules_of(network: &Network) -> Option<Value> {
    let Allowed { domains, ranges } = Allowed::of(network);
    let allowed = [domains, ranges].concat();
    match network {
        Network::None => Some(json!({ "allowPublicTraffic": false })),
        Network::Hosts(_) => {
            Some(json!({ "allowPublicTraffic": false, "allowOut": allowed, "denyOut": ["0.0.0.0/0"] }))
        }
        Network::Open => None,
    }
}

struct Daemon {
    api: Api,
}

#[async_trait]
impl Shell for Daemon {
    fn limits(&self) -> Limits {
        Limits::STREAMED
    }

    async fn run(&self, command: &Command) -> Outcome<Chunks> {
        let process = json!({ "cmd": "/bin/sh", "args": command.arguments(), "envs": command.variables() });
        let message = json!({ "process": process, "stdin": false }).to_string();
        let envelope = Bytes::from([&[0][..], &(message.len() as u32).to_be_bytes(), message.as_bytes()].concat());
        let call = self.api.post(&["process.Process", "Start"]).gone_if(NO_SANDBOX).with(|request| {
            request
                .header("content-type", "application/connect+json")
                .header("connect-protocol-version", "1")
                .header("connect-timeout-ms", COMMAND_TIMEOUT.as_millis().to_string())
                .body(envelope.clone())
        });
        let api = self.api.clone();
        Ok(envelopes(call.stream().await?).try_filter_map(move |event| future::ready(output_of(&api, &event))).boxed())
    }

    async fn upload(&self, path: &str, content: Bytes) -> Outcome<()> {
        let call = self.api.post(&["files"]).query("path", path).gone_if(NO_SANDBOX);
        call.with(|request| request.multipart(Form::new().part("file", file_part("input", &content)))).done().await
    }
}

fn output_of(api: &Api, message: &Value) -> io::Result<Option<Bytes>> {
    if let Some(words) = message["error"]["message"].as_str() {
        return Err(io::Error::other(api.quote(words)));
    }
    let stdout = message["event"]["data"]["stdout"].as_str();
    stdout.map(|text| BASE64_STANDARD.decode(text).map(Bytes::from).map_err(io::Error::other)).transpose()
}
