//! Together's code interpreter: a session that runs Python for an hour. It has no name, no size and no way to end it.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};
use tenantbox_machine::{Capabilities, Egress, Kind, Provider, Result, Settings, Spec, async_trait};
use tokio::sync::Mutex;

use crate::cloud::{CAPABILITIES, Cloud, Naming, Profile, Sandbox, State};
use crate::config::Config;
use crate::folders::{self, Purpose};
use crate::http::{Api, Call, Cause, Chunks, Failure, Outcome, Repeat, retry};
use crate::provider::provider_of;
use crate::shell::{COMMAND_TIMEOUT, Command, Limits, Shell, whole};

pub const KIND: Kind = Kind {
    name: PROFILE.name,
    alias: None,
    variables: PROFILE.key_variables,
    capabilities: Capabilities {
        image: false,
        cpu: false,
        memory: false,
        root: false,
        egress: Egress::Open,
        ..CAPABILITIES
    },
    connect,
};

const PROFILE: Profile = Profile {
    name: "together",
    title: "Together",
    key_variables: &["TOGETHER_API_KEY"],
    url_variable: "TOGETHER_BASE_URL",
    naming: Naming::Forgotten,
    lifetime_cap: None,
};

const RUN: &str = r#"import os, subprocess
print(subprocess.run(
    given["words"], env={**os.environ, **given["variables"]}, timeout=given["timeout"],
    stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
).stdout.decode("ascii", "replace"))"#;

const MOVE: &str = r#"import shutil
shutil.move(given["name"], given["path"])"#;

fn connect(settings: Settings) -> Result<Arc<dyn Provider>> {
    let mut config = Config::new(&PROFILE, settings);
    let key = config.key()?;
    let api = Api::new(&PROFILE, config.server("api.together.ai/v1")?).with_bearer(&key);
    config.finish()?;
    Ok(provider_of(Together { api }, &[]))
}

struct Together {
    api: Api,
}

#[derive(Deserialize)]
struct Reply<T> {
    data: Option<T>,
    #[serde(default)]
    errors: Value,
}

#[derive(Deserialize)]
struct Executed {
    session_id: String,
    #[serde(default)]
    outputs: Vec<Value>,
}

#[derive(Deserialize)]
struct Sessions {
    sessions: Vec<Value>,
}

#[async_trait]
impl Cloud for Together {
    fn api(&self) -> &Api {
        &self.api
    }

    async fn create(&self, _name: &str, _spec: &Spec) -> Outcome<Sandbox> {
        let call = self.api.post(&["tci", "execute"]).json(json!({ "language": "python", "code": "pass" }));
        let Executed { session_id: id, .. } = data_of(&self.api, call.at_most_once()).await?;
        Ok(Sandbox { state: State::Running(Box::new(self.interpreter(&id))), id })
    }

    async fn inspect(&self, id: &str, _is_root: bool) -> Outcome<State> {
        let Sessions { sessions } = data_of(&self.api, self.api.get(&["tci", "sessions"])).await?;
        let is_listed = sessions.iter().any(|session| session["id"] == id);
        Ok(if is_listed { State::Running(Box::new(self.interpreter(id))) } else { State::Ended("expired".into()) })
    }

    /// All that can be done is to take the tenant's files out of it.
    async fn delete(&self, id: &str) -> Outcome<()> {
        let State::Running(shell) = self.inspect(id, false).await? else { return Ok(()) };
        retry(Repeat::Freely, || folders::visit(&self.api, &*shell, id, Purpose::Wipe)).await.map(drop)
    }
}

impl Together {
    fn interpreter(&self, id: &str) -> Interpreter {
        Interpreter { api: self.api.clone(), id: id.into(), turn: Mutex::new(()) }
    }
}

async fn data_of<T: serde::de::DeserializeOwned>(api: &Api, call: Call<'_>) -> Outcome<T> {
    let Reply { data, errors } = call.reply().await?;
    data.ok_or_else(|| api.failure(Cause::Malformed, &errors.to_string()))
}

struct Interpreter {
    api: Api,
    id: String,
    /// A session runs one piece of code at a time. The lock is fair, so a kill gets in after one short wait.
    turn: Mutex<()>,
}

#[async_trait]
impl Shell for Interpreter {
    fn limits(&self) -> Limits {
        Limits { upload_bytes: 1 << 20, reply_bytes: 512 << 10, wait: Duration::from_millis(500), ..Limits::POLLED }
    }

    async fn run(&self, command: &Command) -> Outcome<Chunks> {
        let given =
            json!({ "words": command.words, "variables": command.variables(), "timeout": COMMAND_TIMEOUT.as_secs() });
        self.execute(RUN, &given, Value::Null).await.map(whole)
    }

    /// A file is uploaded to the session's own folder.
    async fn upload(&self, path: &str, content: Bytes) -> Outcome<()> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let files = json!([{ "name": name, "encoding": "base64", "content": BASE64_STANDARD.encode(content) }]);
        self.execute(MOVE, &json!({ "name": name, "path": path }), files).await.map(drop)
    }
}

impl Interpreter {
    /// `given` reaches the program as data, and neither leaves a name behind in the session.
    async fn execute(&self, program: &str, given: &Value, files: Value) -> Outcome<String> {
        let (program, given) = (json!(program), BASE64_STANDARD.encode(given.to_string()));
        let code = format!(
            r#"exec({program}, {{"given": __import__("json").loads(__import__("base64").b64decode("{given}"))}})"#
        );
        let body = json!({ "language": "python", "code": code, "session_id": self.id, "files": files });
        let _turn = self.turn.lock().await;
        let Executed { session_id, outputs } =
            data_of(&self.api, self.api.post(&["tci", "execute"]).json(body)).await?;
        if session_id != self.id {
            return Err(Failure::new(Cause::Status(410), "another session answered"));
        }
        let text_of = |kind: &str| -> String {
            outputs
                .iter()
                .filter(|output| output["type"] == kind)
                .filter_map(|output| output["data"].as_str())
                .collect()
        };
        // A traceback's last line says what went wrong.
        match text_of("error").trim_end().lines().last() {
            Some(error) => Err(self.api.failure(Cause::Broken, error)),
            None => Ok(text_of("stdout")),
        }
    }
}
