//! AgentBay: sessions behind Alibaba Cloud's form-encoded RPC. All that a session does is an MCP tool.

mod rpc;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tenantbox_machine::{Capabilities, Egress, Kind, Provider, Result, Settings, Spec, async_trait};

use self::rpc::Rpc;
use self::tools::{Described, Tools};
use super::LABEL;
use crate::cloud::{CAPABILITIES, Cloud, Naming, Profile, Sandbox, State};
use crate::config::{Config, check_host_part, lifetime_in};
use crate::http::{Api, Outcome, Repeat};
use crate::provider::provider_of;

pub const KIND: Kind = Kind {
    name: PROFILE.name,
    alias: None,
    variables: PROFILE.key_variables,
    // A policy that is made in its console may restrict the network, but what it does cannot be read from here.
    capabilities: Capabilities { cpu: false, memory: false, egress: Egress::Open, ..CAPABILITIES },
    connect,
};

const PROFILE: Profile = Profile {
    name: "agentbay",
    title: "AgentBay",
    key_variables: &["AGENTBAY_API_KEY"],
    url_variable: "AGENTBAY_ENDPOINT",
    naming: Naming::Label,
    lifetime_cap: None,
};

fn connect(settings: Settings) -> Result<Arc<dyn Provider>> {
    let mut config = Config::new(&PROFILE, settings);
    let key = config.key()?;
    let region = config.optional("region", &["AGENTBAY_REGION_ID"])?.unwrap_or_else(|| "cn-hangzhou".into());
    check_host_part(&region, "region")?;
    let api = Api::new(&PROFILE, config.server(&format!("agentbay.{region}.aliyuncs.com"))?).with_secret(&key);
    let policy = config.optional("policyId", &[])?;
    config.finish()?;
    Ok(provider_of(AgentBay { rpc: Rpc { api, key }, region, policy }, &[]))
}

struct AgentBay {
    rpc: Rpc,
    region: String,
    policy: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    session_id: String,
}

#[async_trait]
impl Cloud for AgentBay {
    fn api(&self) -> &Api {
        &self.rpc.api
    }

    async fn create(&self, name: &str, spec: &Spec) -> Outcome<Sandbox> {
        let (labels, minutes) = (labels_of(name), lifetime_in(Duration::from_secs(60), spec).to_string());
        let mut fields = vec![
            ("ImageId", spec.image.as_deref().unwrap_or("linux_latest")),
            ("LoginRegionId", &self.region),
            ("Labels", &labels),
            ("MaxRuntime", &minutes),
            // For being idle, which the host sees to. The default is 5 minutes.
            ("Timeout", &minutes),
        ];
        fields.extend(self.policy.as_deref().map(|policy| ("McpPolicyId", policy)));
        let session: Described = self.rpc.call("CreateMcpSession", &fields, Repeat::IfUnheard).await?;
        let id = session.session_id.clone().unwrap_or_default();
        Ok(Sandbox { state: self.state_of(&id, session)?, id })
    }

    async fn search(&self, name: &str) -> Outcome<Vec<String>> {
        let fields = [("Labels", &*labels_of(name)), ("MaxResults", "10")];
        let sessions: Option<Vec<Listed>> = self.rpc.call("ListSession", &fields, Repeat::Freely).await?;
        Ok(sessions.into_iter().flatten().map(|session| session.session_id).collect())
    }

    async fn inspect(&self, id: &str, _is_root: bool) -> Outcome<State> {
        self.state_of(id, self.rpc.call("GetSession", &[("SessionId", id)], Repeat::Freely).await?)
    }

    async fn delete(&self, id: &str) -> Outcome<()> {
        self.rpc.call::<serde_json::Value>("DeleteSessionAsync", &[("SessionId", id)], Repeat::Freely).await.map(drop)
    }
}

impl AgentBay {
    fn state_of(&self, id: &str, session: Described) -> Outcome<State> {
        Ok(match session.status.as_deref() {
            Some(status @ ("FINISH" | "DELETING" | "DELETED" | "PAUSING" | "PAUSED")) => State::Ended(status.into()),
            _ => State::Running(Box::new(Tools::new(self.rpc.clone(), id, session)?)),
        })
    }
}

fn labels_of(name: &str) -> String {
    json!({ LABEL: name }).to_string()
}
