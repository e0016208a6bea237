//! A session: holding it, letting it go, and running scripts and tools in it.

use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, SESSION};
use crate::error::Error;
use crate::input::{Input, Value};
use crate::service::ask::Ask;
use crate::service::call::NDJSON;
use crate::service::refusal::Answer;
use crate::service::schemas::{Event, ScriptOptions};
use crate::service::wire::Payload;
use crate::service::{narrow, see_through};
use crate::session::{BashOptions, BashResult};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(hold_session, let_session_go))
        .routes(routes!(release_session))
        .routes(routes!(exec))
        .routes(routes!(read_cwd))
        .routes(routes!(record_tool))
        .routes(routes!(call_provider_tool))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Holding {
    /// From now on the shells and machines of this lease's sessions outlive it, until they are released or idle.
    keep: Option<bool>,
}

/// Opens a session. Any call on it does so too.
#[utoipa::path(put, path = SESSION, request_body = Holding)]
async fn hold_session(mut ask: Ask) -> Answer<Payload> {
    let (id, Holding { keep }) = (ask.session_id()?, ask.json()?);
    ask.handle().await?.session(&id, keep.unwrap_or(false), &ask.service.config.caps)?;
    Ok(Payload::json(()))
}

/// Lets go of a lease's hold on a session.
#[utoipa::path(delete, path = SESSION)]
async fn let_session_go(ask: Ask) -> Answer<Payload> {
    let id = ask.session_id()?;
    let lease =
        ask.lease().ok_or_else(|| Error::invalid("Give the lease as Tenantbox-Home, or release the session."))?;
    if let Some(closing) = ask.account.leased(lease).and_then(|handle| ask.account.let_go(&handle, &id)) {
        _ = closing.await;
    }
    Ok(Payload::json(()))
}

/// Ends a session's shell and machine, whoever holds it. Its files in /workspace stay.
#[utoipa::path(post, context_path = SESSION, path = "/release")]
async fn release_session(ask: Ask) -> Answer<Payload> {
    let (id, account) = (ask.session_id()?, ask.account);
    see_through(async move { account.release(&id).await }).await;
    Ok(Payload::json(()))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Exec {
    #[schema(value_type = String, example = "echo hello")]
    command: Value,
    #[schema(value_type = Option<ScriptOptions>)]
    options: Value,
    /// The script asks for each piece of its stdin with an `input` event.
    streams_input: Option<bool>,
    /// It only leaves its record.
    aborted: Option<bool>,
}

/// Runs a script. With `Accept: application/x-ndjson` the answer is a line for each event.
#[utoipa::path(post, context_path = SESSION, path = "/exec", request_body = Exec, responses(
    (status = 200, content((BashResult = "application/json"), (Event = "application/x-ndjson")))
))]
async fn exec(mut ask: Ask) -> Answer {
    let Exec { command, options, streams_input, aborted } = ask.json()?;
    let streams_input = streams_input.unwrap_or(false);
    if streams_input && !ask.can_be_called_back() {
        return Err(Error::invalid(format_args!("streamsInput needs an Idempotency-Key, and Accept: {NDJSON}.")).into());
    }
    let options = BashOptions::read(Input::new("command", command), Input::options(options), streams_input)?;
    let (handle, session) = ask.home_and_session().await?;
    if options.timeout_ms > Some(handle.longest_call_ms) {
        return Err(narrow::beyond(format_args!("timeoutMs, which may be {} at most,", handle.longest_call_ms)).into());
    }
    ask.run(move |call, reply| {
        if aborted == Some(true) {
            call.interrupt.abort();
        }
        session.bash(options, call.interrupt.clone(), call.clone(), reply.json());
    })
    .await
}

/// Where the session's next script will start.
#[utoipa::path(get, context_path = SESSION, path = "/cwd", responses((status = 200, body = String, content_type = "application/json")))]
async fn read_cwd(mut ask: Ask) -> Answer {
    let session = ask.session().await?;
    ask.read(move |reply| session.cwd(reply.json())).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ToolCall {
    name: String,
    /// As JSON.
    input: String,
}

/// Records in the audit that one of the client's own tools is about to run.
#[utoipa::path(post, context_path = SESSION, path = "/tool-records", request_body = ToolCall)]
async fn record_tool(mut ask: Ask) -> Answer {
    let ToolCall { name, input } = ask.json()?;
    let session = ask.session().await?;
    ask.change(move |reply| session.record_tool(format!("{name} {input}"), reply.json())).await
}

/// Calls a tool that the provider has on the session's machine. The result is a string of JSON.
#[utoipa::path(post, context_path = SESSION, path = "/provider-tools", request_body = ToolCall, responses(
    (status = 200, body = String, content_type = "application/json")
))]
async fn call_provider_tool(mut ask: Ask) -> Answer {
    let ToolCall { name, input } = ask.json()?;
    let session = ask.session().await?;
    ask.change(move |reply| session.call_provider_tool(name, input, reply.json())).await
}
