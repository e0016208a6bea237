//! A session's MCP tools, which are reached through the control plane, or directly if it has a link.

use std::collections::HashMap;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};
use tenantbox_machine::{Error, Fault, Result, async_trait};

use super::rpc::{Rpc, nonce};
use crate::http::{Api, Cause, Chunks, Failure, Outcome, Repeat, retry};
use crate::shell::{Command, Limits, Shell, whole};

/// The maker's own default, and so one that it is known to take.
const SHELL_TIMEOUT: Duration = Duration::from_secs(50);

/// Waits are short, in case a session serves one tool at a time.
const LINKED: Limits =
    Limits { upload_bytes: 1 << 20, reply_bytes: 512 << 10, wait: Duration::from_secs(1), ..Limits::POLLED };

/// The control plane passes on messages of up to 63 KB.
const RELAYED: Limits = Limits { inline_bytes: 16 << 10, upload_bytes: 36 << 10, reply_bytes: 36 << 10, ..LINKED };

/// Actions of the control plane that are offered as tools, since a session's browser has no others.
const ACTIONS: [&str; 2] = ["InitBrowser", "GetCdpLink"];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Described {
    pub session_id: Option<String>,
    pub status: Option<String>,
    link_url: Option<String>,
    token: Option<String>,
    #[serde(default)]
    tool_list: Value,
}

pub struct Tools {
    rpc: Rpc,
    session: String,
    /// The name of each tool's server.
    servers: HashMap<String, String>,
    /// With its token.
    link: Option<(Api, String)>,
}

impl Tools {
    pub fn new(mut rpc: Rpc, id: &str, session: Described) -> Outcome<Self> {
        let server_of = |tool: &Value| {
            let server = ["server", "serverName", "Server"].into_iter().find_map(|field| tool[field].as_str())?;
            Some((tool["name"].as_str()?.to_owned(), server.to_owned()))
        };
        let servers = unwrapped(session.tool_list).as_array().into_iter().flatten().filter_map(server_of).collect();
        let (url, token) = (session.link_url.unwrap_or_default(), session.token.unwrap_or_default());
        rpc.api = rpc.api.with_secret(&token);
        let api = (!url.is_empty() && !token.is_empty()).then(|| rpc.api.beside(&url)).transpose()?;
        let link = api.map(|api| (api.with_header("x-access-token", &token), token));
        Ok(Self { rpc, session: id.into(), servers, link })
    }

    async fn call(&self, name: &str, arguments: &Value, repeat: Repeat) -> Outcome<Value> {
        let server = self.servers.get(name);
        let result = if let (Some((api, token)), Some(server)) = (&self.link, server) {
            let body =
                json!({ "tool": name, "server": server, "args": arguments, "token": token, "requestId": nonce()? });
            let call = api.post(&["callTool"]).json(body);
            let reply: Value = retry(repeat, || call.try_reply()).await?;
            field(unwrapped(field(reply, "data")), "result")
        } else {
            let arguments = arguments.to_string();
            let mut fields = vec![("SessionId", self.session.as_str()), ("Name", name), ("Args", &arguments)];
            fields.extend(server.map(|server| ("Server", server.as_str())));
            unwrapped(self.rpc.call("CallMcpTool", &fields, repeat).await?)
        };
        if result.is_object() { Ok(result) } else { Err(Failure::malformed("it has no tool's result")) }
    }

    /// Each argument is a field of the form, and the result's text is the reply's data.
    async fn act(&self, action: &str, arguments: &Value) -> Outcome<Value> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let given: Vec<_> = (arguments.as_object().into_iter().flatten())
            .filter(|(name, _)| !matches!(name.as_str(), "SessionId" | "Authorization"))
            .map(|(name, value)| (name.as_str(), text(value)))
            .collect();
        let mut fields = vec![("SessionId", self.session.as_str())];
        fields.extend(given.iter().map(|(name, value)| (*name, value.as_str())));
        let data: Value = self.rpc.call(action, &fields, Repeat::IfUnheard).await?;
        Ok(json!({ "content": [{ "type": "text", "text": text(&data) }], "isError": false }))
    }
}

#[async_trait]
impl Shell for Tools {
    fn limits(&self) -> Limits {
        let is_linked =
            self.link.is_some() && ["shell", "write_file"].iter().all(|&tool| self.servers.contains_key(tool));
        if is_linked { LINKED } else { RELAYED }
    }

    async fn run(&self, command: &Command) -> Outcome<Chunks> {
        let arguments =
            json!({ "command": command.line(), "envs": command.variables(), "timeout_ms": SHELL_TIMEOUT.as_millis() });
        let result = self.call("shell", &arguments, Repeat::Freely).await?;
        // Some images give the bare output, and others JSON that holds it.
        Ok(whole(match serde_json::from_str::<Value>(text_of(&result)) {
            Ok(streams) => ["stdout", "stderr"].map(|name| streams[name].as_str().unwrap_or_default()).join("\n"),
            Err(_) => text_of(&result).into(),
        }))
    }

    async fn upload(&self, path: &str, content: Bytes) -> Outcome<()> {
        let arguments = json!({ "path": format!("{path}.base64"), "content": BASE64_STANDARD.encode(content), "mode": "overwrite" });
        let result = self.call("write_file", &arguments, Repeat::Freely).await?;
        if result["isError"] == true { Err(self.rpc.api.failure(Cause::Status(507), text_of(&result))) } else { Ok(()) }
    }

    async fn call_tool(&self, name: &str, arguments: Value) -> Result<Value> {
        let outcome = if ACTIONS.contains(&name) {
            self.act(name, &arguments).await
        } else {
            self.call(name, &arguments, Repeat::IfUnheard).await
        };
        outcome.map_err(|failure| {
            if failure.is_missing() && failure.mentions(&["session"]) {
                return Error::new(Fault::Gone, "The AgentBay session has ended. The next call gets a new one.");
            }
            failure.explain(&self.rpc.api, &format!("call the tool {name}"))
        })
    }
}

fn text_of(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_default()
}

fn field(mut object: Value, name: &str) -> Value {
    object.get_mut(name).map(Value::take).unwrap_or_default()
}

/// JSON comes as itself, or as a string that holds it.
fn unwrapped(value: Value) -> Value {
    match value {
        Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
        value => value,
    }
}
