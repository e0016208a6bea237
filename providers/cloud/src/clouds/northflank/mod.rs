//! Northflank: a sandbox is an ordinary service in a project, which runs until it is deleted.

mod exec;

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use tenantbox_machine::{Capabilities, Egress, Kind, Provider, Result, Settings, Spec, async_trait};

use self::exec::Exec;
use super::DEFAULT_IMAGE;
use crate::cloud::{CAPABILITIES, Cloud, Naming, Profile, Sandbox, State};
use crate::config::Config;
use crate::http::{Api, Outcome};
use crate::provider::provider_of;

pub const KIND: Kind = Kind {
    name: PROFILE.name,
    alias: None,
    variables: &["NORTHFLANK_API_TOKEN", "NORTHFLANK_PROJECT_ID"],
    // A plan has its size.
    capabilities: Capabilities { cpu: false, memory: false, egress: Egress::Open, ..CAPABILITIES },
    connect,
};

const PROFILE: Profile = Profile {
    name: "northflank",
    title: "Northflank",
    key_variables: &["NORTHFLANK_API_TOKEN"],
    url_variable: "NORTHFLANK_API_URL",
    naming: Naming::Unique,
    lifetime_cap: None,
};

/// There is no expiry, so a service's description says when any host may delete it, in seconds since the epoch.
const EXPIRY_PREFIX: &str = "A tenantbox sandbox that expires at ";
const MOST_PAGES: usize = 100;

fn connect(settings: Settings) -> Result<Arc<dyn Provider>> {
    let mut config = Config::new(&PROFILE, settings);
    let key = config.key()?;
    let project = config.required("projectId", &["NORTHFLANK_PROJECT_ID"])?;
    let team = config.optional("teamId", &["NORTHFLANK_TEAM_ID"])?;
    let plan = config.optional("plan", &[])?.unwrap_or_else(|| "nf-compute-200".into());
    let server = Api::new(&PROFILE, config.server("api.northflank.com")?).with_secret(&key);
    config.finish()?;
    let team = team.iter().flat_map(|team| ["teams", team]);
    let services: Vec<_> = team.chain(["projects", &project, "services"]).collect();
    let api = server.clone().under(&["v1"]).under(&services).with_bearer(&key);
    let exec = server.under(&["v1", "command-exec"]).under(&services);
    Ok(provider_of(Northflank { api, exec, key, plan }, &[]))
}

struct Northflank {
    /// Both lead to the project's services.
    api: Api,
    exec: Api,
    key: String,
    plan: String,
}

#[derive(Deserialize)]
struct Reply<T> {
    data: T,
    #[serde(default)]
    pagination: Value,
}

#[derive(Deserialize)]
struct Service {
    id: String,
    description: Option<String>,
    #[serde(default)]
    status: Value,
}

#[derive(Deserialize)]
struct Services {
    services: Vec<Service>,
}

#[async_trait]
impl Cloud for Northflank {
    fn api(&self) -> &Api {
        &self.api
    }

    async fn create(&self, name: &str, spec: &Spec) -> Outcome<Sandbox> {
        let expiry = Timestamp::now().as_second().saturating_add_unsigned(spec.lifetime.as_secs());
        let body = json!({
            "name": name,
            "description": format!("{EXPIRY_PREFIX}{expiry}"),
            "billing": { "deploymentPlan": self.plan },
            "deployment": {
                "instances": 1,
                "external": { "imagePath": spec.image.as_deref().unwrap_or(DEFAULT_IMAGE) },
                "docker": {
                    "configType": "customEntrypointCustomCommand",
                    "customEntrypoint": "tail",
                    "customCommand": "-f /dev/null",
                },
            },
        });
        let reply: Reply<Service> = self.api.post(&["deployment"]).json(body).at_most_once().reply().await?;
        Ok(Sandbox { state: self.state_of(&reply.data, spec.is_root), id: reply.data.id })
    }

    async fn inspect(&self, id: &str, is_root: bool) -> Outcome<State> {
        Ok(self.state_of(&self.api.get(&[id]).reply::<Reply<Service>>().await?.data, is_root))
    }

    async fn delete(&self, id: &str) -> Outcome<()> {
        self.api.delete(&[id]).done().await
    }

    async fn overdue(&self) -> Outcome<Vec<String>> {
        let mut ids = Vec::new();
        for page in 1..=MOST_PAGES {
            let call = self.api.get(&[]).query("per_page", "100").query("page", &page.to_string());
            let Reply::<Services> { data, pagination } = call.reply().await?;
            ids.extend(data.services.into_iter().filter(Service::is_overdue).map(|service| service.id));
            if pagination["hasNextPage"] != true {
                break;
            }
        }
        Ok(ids)
    }
}

impl Northflank {
    fn state_of(&self, service: &Service, is_root: bool) -> State {
        match service.status["deployment"]["status"].as_str().unwrap_or("PENDING") {
            "COMPLETED" => {
                let api = self.exec.clone().under(&[&service.id]);
                State::Running(Box::new(Exec { api, key: self.key.clone(), is_root }))
            }
            "FAILED" => State::Ended("its deployment failed, as it does when the image cannot be pulled".into()),
            stage => State::Starting(stage.to_lowercase()),
        }
    }
}

impl Service {
    fn is_overdue(&self) -> bool {
        let expiry = self.description.as_ref().and_then(|text| text.strip_prefix(EXPIRY_PREFIX)?.parse::<i64>().ok());
        expiry.is_some_and(|expiry| expiry < Timestamp::now().as_second())
    }
}
