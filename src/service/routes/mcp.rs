//! MCP's streamable HTTP transport, for one session's tools.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::de::IgnoredAny;
use utoipa_axum::routes;

use super::{Routes, SESSION};
use crate::error::{Code, Error, Result};
use crate::service::ask::Ask;
use crate::service::mcp::{Exchange, Message, Said};
use crate::service::random_name;
use crate::service::refusal::Answer;
use crate::service::wire::Payload;

const EVENT_STREAM: &str = "text/event-stream";
/// It only keeps the request ids of two clients apart, so the service remembers none.
const CLIENT_HEADER: &str = "mcp-session-id";
/// A batch counts as one call.
const MOST_BATCHED: usize = 64;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(mcp))
}

/// Takes a message of the Model Context Protocol, which offers the session's tools.
#[utoipa::path(post, context_path = SESSION, path = "/mcp", request_body = Object, responses(
    (status = 200, content((serde_json::Value = "application/json"), (String = "text/event-stream"))),
    (status = 202, description = "The message calls for no response."),
))]
async fn mcp(mut ask: Ask) -> Answer {
    if ask.header("origin").is_some() {
        return Err(Error::new(Code::PermissionDenied, "MCP is not served to web pages. Send no Origin header.").into());
    }
    let json = read_json(&ask)?;
    let known_client = ask.header(CLIENT_HEADER).map(String::from);
    let is_new = known_client.is_none();
    let client = known_client.map_or_else(random_name, Ok)?;
    let (handle, _) = ask.home_and_session().await?;
    let (tenant_id, session_id) = (ask.account.tenant_id.clone(), ask.session_id()?);
    let message = Message {
        conversation: format!("{:?}", (&tenant_id, &session_id, ask.lease(), ask.profile(), &client)),
        revision: ask.header("mcp-protocol-version").map(String::from),
        tenant_id,
        session_id,
        json,
    };
    let holds = ask.hold()?;
    let exchange = ask.service.mcp.begin(message, handle.home.clone(), holds);
    let mut response = respond(exchange, ask.accepts(EVENT_STREAM)).await;
    if is_new && let Ok(client) = HeaderValue::try_from(client) {
        response.headers_mut().insert(CLIENT_HEADER, client);
    }
    Ok(response)
}

fn read_json(ask: &Ask) -> Result<String> {
    if !ask.body.trim_ascii_start().starts_with(b"[") {
        ask.json::<IgnoredAny>()?;
    } else if ask.json::<Vec<IgnoredAny>>()?.len() > MOST_BATCHED {
        return Err(Error::invalid(format_args!("A batch may have {MOST_BATCHED} messages at most. Send fewer.")));
    }
    Ok(String::from_utf8_lossy(&ask.body).into())
}

/// The answer becomes a stream with the first notification.
async fn respond(mut exchange: Exchange, accepts_stream: bool) -> Response {
    let first = loop {
        match exchange.next().await {
            Said::Notification(json) if accepts_stream => break json,
            Said::Notification(_) => {}
            Said::Response(json) => return Payload::encoded(json).into_response(),
            Said::Rejection(json) => return (StatusCode::BAD_REQUEST, Payload::encoded(json)).into_response(),
            Said::Nothing => return StatusCode::ACCEPTED.into_response(),
        }
    };
    let rest = stream::unfold(exchange, |mut exchange| async move {
        match exchange.next().await {
            Said::Notification(json) | Said::Response(json) | Said::Rejection(json) => Some((json, exchange)),
            Said::Nothing => None,
        }
    });
    let event = |json| Ok::<_, Infallible>(format!("event: message\ndata: {json}\n\n"));
    let events = stream::iter([first]).chain(rest).map(event);
    ([(CONTENT_TYPE.as_str(), EVENT_STREAM), ("x-accel-buffering", "no")], Body::from_stream(events)).into_response()
}
