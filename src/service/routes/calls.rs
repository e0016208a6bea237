//! What a client says to a call that is running: an abort, a piece of stdin, and the requests of a custom command.

use std::sync::Arc;

use serde::Deserialize;
use tenantbox_budget::Sender;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::files::{FileArguments, SessionMethod};
use crate::error::{Error, Result};
use crate::input::{Input, Value};
use crate::service::ask::Ask;
use crate::service::call::{self, Call};
use crate::service::refusal::Answer;
use crate::service::run::Key;
use crate::service::schemas::{Binary, FileResult};
use crate::service::wire::Payload;
use crate::session::{self, ExecResult, Request, Script};

const CALL: &str = "/v1/tenants/{tenant}/calls/{call}";
const COMMAND: &str = "/v1/tenants/{tenant}/calls/{call}/commands/{command}";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(abort))
        .routes(routes!(feed_stdin))
        .routes(routes!(command_files))
        .routes(routes!(command_stdin))
        .routes(routes!(command_exec))
        .routes(routes!(command_result))
}

fn key(ask: &Ask) -> Key {
    ask.service.run.key(&ask.account.tenant_id, ask.param("call").as_bytes())
}

fn running(ask: &Ask) -> Option<Arc<Call>> {
    ask.account.ledger.call(key(ask))
}

fn command(ask: &Ask) -> Result<Sender<Request>> {
    let number = ask.param("command").parse().map_err(|_| Error::invalid("A command goes by its number."))?;
    running(ask).ok_or_else(call::command_ended)?.command(number)
}

/// Aborts a script or a transfer, even one whose request has yet to arrive.
#[utoipa::path(post, context_path = CALL, path = "/abort")]
async fn abort(ask: Ask) -> Payload {
    ask.account.ledger.abort(key(&ask));
    Payload::json(())
}

/// Answers an `input` event with the next piece of a script's stdin. An empty one ends it.
#[utoipa::path(post, context_path = CALL, path = "/stdin",
    request_body(content = Binary, content_type = "application/octet-stream")
)]
async fn feed_stdin(ask: Ask) -> Answer {
    let (call, piece) = (running(&ask), ask.body.to_vec());
    ask.assist(move |reply| {
        if let Some(call) = call {
            call.feed_stdin(piece);
        }
        reply.json()(Ok(()));
    })
    .await
}

/// One of the file methods of a custom command's `ctx.fs`.
#[utoipa::path(post, context_path = COMMAND, path = "/files/{method}", params(("method" = inline(SessionMethod), Path)),
    request_body = FileArguments,
    responses((status = 200, content((FileResult = "application/json"), (Binary = "application/octet-stream"))))
)]
async fn command_files(ask: Ask) -> Answer {
    ask.choice::<SessionMethod>("method")?;
    let (request, command) = (ask.json::<FileArguments>()?.read(ask.param("method"))?, command(&ask)?);
    ask.assist(move |reply| _ = command.send(Request::Files(request, reply.with(Payload::files)))).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct StdinRequest {
    /// All the rest, and not only the next piece.
    to_end: Option<bool>,
}

/// Reads a custom command's stdin. The answer is empty at its end.
#[utoipa::path(post, context_path = COMMAND, path = "/stdin", request_body = StdinRequest,
    responses((status = 200, body = Binary, content_type = "application/octet-stream"))
)]
async fn command_stdin(ask: Ask) -> Answer {
    let (StdinRequest { to_end }, command) = (ask.json()?, command(&ask)?);
    let to_end = to_end.unwrap_or(false);
    ask.assist(move |reply| _ = command.send(Request::Stdin { to_end, reply: reply.with(Payload::content) })).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ChildScript {
    #[schema(value_type = String)]
    command: Value,
    /// `cwd`, `env` and `stdin`.
    #[schema(value_type = Option<Object>)]
    options: Value,
}

/// Runs a script for a custom command's `ctx.exec`.
#[utoipa::path(post, context_path = COMMAND, path = "/exec", request_body = ChildScript,
    responses((status = 200, body = ExecResult))
)]
async fn command_exec(ask: Ask) -> Answer {
    let ChildScript { command: text, options } = ask.json()?;
    let [cwd, env, stdin] = Input::options(options).fields(["cwd", "env", "stdin"])?;
    let (script, command) = (Script::read(Input::new("command", text), cwd, env, stdin)?, command(&ask)?);
    ask.assist(move |reply| _ = command.send(Request::Exec(script, reply.json()))).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CommandOutcome {
    /// `stdout`, `stderr` and `exitCode`.
    #[schema(value_type = Option<Object>)]
    result: Value,
    /// The message, if the callback threw.
    thrown: Option<String>,
}

/// Ends a custom command.
#[utoipa::path(post, context_path = COMMAND, path = "/result", request_body = CommandOutcome)]
async fn command_result(ask: Ask) -> Answer {
    let (CommandOutcome { result, thrown }, command) = (ask.json()?, command(&ask)?);
    let returned = || session::Answer::read(Input::new("result", result)).map_err(|error| error.message);
    let outcome = thrown.map_or_else(returned, Err);
    ask.assist(move |reply| {
        _ = command.send(Request::Finish(outcome));
        reply.json()(Ok(()));
    })
    .await
}
