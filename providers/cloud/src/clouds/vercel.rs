//! Vercel Sandbox: one REST API. A sandbox has a name, and each of its boots is a session.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{StreamExt, TryStreamExt, future};
use serde::Deserialize;
use serde_json::{Value, json};
use tenantbox_machine::{Capabilities, Kind, Network, Provider, Result, Settings, Spec, async_trait};

use crate::cloud::{CAPABILITIES, Cloud, Naming, Profile, Sandbox, State};
use crate::config::{Config, check_whole_cores, lifetime_in, whole_cores};
use crate::egress::Allowed;
use crate::http::{Api, Chunks, Failure, Outcome, json_lines};
use crate::provider::{checked, provider_of};
use crate::shell::{COMMAND_TIMEOUT, Command, Limits, Shell};

pub const KIND: Kind = Kind {
    name: PROFILE.name,
    alias: Some("vercel_sandbox"),
    variables: &["VERCEL_TOKEN", "VERCEL_OIDC_TOKEN", "VERCEL_TEAM_ID", "VERCEL_PROJECT_ID"],
    // Each core comes with 2 GB.
    capabilities: Capabilities { memory: false, ..CAPABILITIES },
    connect,
};

const PROFILE: Profile = Profile {
    name: "vercel",
    title: "Vercel",
    key_variables: &["VERCEL_TOKEN", "VERCEL_OIDC_TOKEN"],
    url_variable: "VERCEL_API_URL",
    naming: Naming::Unique,
    lifetime_cap: Some(Duration::from_secs(45 * 60)),
};

fn connect(settings: Settings) -> Result<Arc<dyn Provider>> {
    let mut config = Config::new(&PROFILE, settings);
    let key = config.key()?;
    let claims = claims_of(&key).unwrap_or_default();
    let mut scope = |name, variable, claim: &str| -> Result<String> {
        let value = config.optional(name, &[variable])?.or_else(|| claims[claim].as_str().map(String::from));
        Ok(config.or_missing(value, name, &[variable]))
    };
    let team = scope("teamId", "VERCEL_TEAM_ID", "owner_id")?;
    let project = scope("projectId", "VERCEL_PROJECT_ID", "project_id")?;
    let mut server = config.server("api.vercel.com")?;
    server.query_pairs_mut().append_pair("teamId", &team);
    let region = config.optional("region", &[])?;
    config.finish()?;
    let api = Api::new(&PROFILE, server).with_bearer(&key);
    Ok(provider_of(Vercel { api, project: project.clone(), region }, &[&project]))
}

/// An OIDC token says whose it is. It is for Vercel to verify that.
fn claims_of(token: &str) -> Option<Value> {
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()
}

struct Vercel {
    api: Api,
    project: String,
    region: Option<String>,
}

#[derive(Deserialize)]
struct Described {
    session: Boot,
}

#[derive(Deserialize)]
struct Boot {
    id: String,
    status: String,
}

#[async_trait]
impl Cloud for Vercel {
    fn api(&self) -> &Api {
        &self.api
    }

    fn check(&self, spec: &Spec) -> Result<()> {
        check_whole_cores(&PROFILE, spec)
    }

    async fn create(&self, name: &str, spec: &Spec) -> Outcome<Sandbox> {
        let body = json!({
            "projectId": self.project,
            "name": name,
            "image": spec.image,
            "region": self.region,
            "timeout": lifetime_in(Duration::from_millis(1), spec),
            "resources": whole_cores(spec).map(|cores| json!({ "vcpus": cores })),
            // Otherwise its disk is kept, and billed, after it has stopped.
            "persistent": false,
            "networkPolicy": policy_of(&spec.network),
        });
        let sandbox = self.api.post(&["v3", "sandboxes"]).json(body).at_most_once().reply().await?;
        Ok(Sandbox { id: name.into(), state: self.state_of(sandbox, spec.is_root)? })
    }

    async fn inspect(&self, name: &str, is_root: bool) -> Outcome<State> {
        let call = self.api.get(&["v2", "sandboxes", name]).query("projectId", &self.project).query("resume", "false");
        self.state_of(call.reply().await?, is_root)
    }

    async fn delete(&self, name: &str) -> Outcome<()> {
        self.api.delete(&["v2", "sandboxes", name]).query("projectId", &self.project).done().await
    }
}

impl Vercel {
    fn state_of(&self, Described { session }: Described, is_root: bool) -> Outcome<State> {
        let api = self.api.clone().under(&["v2", "sandboxes", "sessions", checked(&session.id)?]);
        Ok(match session.status.as_str() {
            "running" => State::Running(Box::new(Session { api, is_root })),
            "pending" => State::Starting(session.status),
            _ => State::Ended(session.status),
        })
    }
}

fn policy_of(network: &Network) -> Value {
    let Allowed { domains, ranges } = Allowed::of(network);
    match network {
        Network::None => json!({ "mode": "deny-all" }),
        Network::Open => json!({ "mode": "allow-all" }),
        Network::Hosts(_) if ranges.is_empty() => json!({ "allow": domains }),
        Network::Hosts(_) => json!({ "allow": domains, "subnets": { "allow": ranges } }),
    }
}

struct Session {
    api: Api,
    is_root: bool,
}

#[async_trait]
impl Shell for Session {
    fn limits(&self) -> Limits {
        Limits::STREAMED
    }

    async fn run(&self, command: &Command) -> Outcome<Chunks> {
        let body = json!({
            "command": "sh",
            "args": command.arguments(),
            "env": command.variables(),
            "sudo": self.is_root,
            "timeout": COMMAND_TIMEOUT.as_millis(),
            "wait": true,
            "logs": true,
        });
        let records = json_lines(self.api.post(&["cmd"]).json(body).stream().await?);
        Ok(records.try_filter_map(|record| future::ready(output_of(&record))).boxed())
    }

    async fn upload(&self, path: &str, content: Bytes) -> Outcome<()> {
        let name = path.trim_start_matches('/').to_owned();
        let packed = tokio::task::spawn_blocking(move || pack(&name, &content).ok()).await.ok().flatten();
        let archive = packed.ok_or_else(|| Failure::malformed("the sandbox's folder cannot be named in an archive"))?;
        let call = self.api.post(&["fs", "write"]);
        call.with(|request| {
            request.header("content-type", "application/gzip").header("x-cwd", "/").body(archive.clone())
        })
        .done()
        .await
    }
}

fn output_of(record: &Value) -> io::Result<Option<Bytes>> {
    match record["stream"].as_str() {
        Some("stdout") => Ok(record["data"].as_str().map(|text| text.to_owned().into())),
        Some("error") => Err(io::Error::other(record["data"]["message"].as_str().unwrap_or_default())),
        _ => Ok(None),
    }
}

fn pack(name: &str, content: &[u8]) -> io::Result<Bytes> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let mut header = tar::Header::new_ustar();
    header.set_size(content.len() as u64);
    header.set_mode(0o644);
    header.set_uid(0);
    header.set_gid(0);
    archive.append_data(&mut header, name, content)?;
    Ok(archive.into_inner()?.finish()?.into())
}
