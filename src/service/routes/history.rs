//! Snapshots, diffs and undo.

use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, TENANT};
use crate::error::Result;
use crate::history::{self, CallName, Snapshot, Undone};
use crate::home::Home;
use crate::input::{Input, Value};
use crate::service::ask::Ask;
use crate::service::refusal::Answer;

const SNAPSHOT_ID: &str = "The snapshot's id";

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(take_snapshot, list_snapshots))
        .routes(routes!(delete_snapshot))
        .routes(routes!(restore))
        .routes(routes!(diff))
        .routes(routes!(diff_call))
        .routes(routes!(undo))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Labelled {
    #[schema(value_type = Option<String>)]
    label: Value,
}

/// Takes a snapshot of /workspace.
#[utoipa::path(post, context_path = TENANT, path = "/snapshots", request_body = Labelled, responses((status = 200, body = Snapshot)))]
async fn take_snapshot(ask: Ask) -> Answer {
    let label = Input::new("label", ask.json::<Labelled>()?.label).optional(history::read_label)?;
    ask.change_home(|home| home.snapshot(label)).await
}

/// Lists the snapshots.
#[utoipa::path(get, context_path = TENANT, path = "/snapshots", responses((status = 200, body = Vec<Snapshot>)))]
async fn list_snapshots(ask: Ask) -> Answer {
    ask.read_home(Home::list_snapshots).await
}

/// Deletes a snapshot.
#[utoipa::path(delete, context_path = TENANT, path = "/snapshots/{snapshot}")]
async fn delete_snapshot(ask: Ask) -> Answer {
    let id = ask.id("snapshot", SNAPSHOT_ID)?;
    ask.change_home(move |home| home.delete_snapshot(&id)).await
}

/// Puts /workspace back as it was at a snapshot.
#[utoipa::path(post, context_path = TENANT, path = "/snapshots/{snapshot}/restore")]
async fn restore(ask: Ask) -> Answer {
    let id = ask.id("snapshot", SNAPSHOT_ID)?;
    ask.change_home(move |home| home.restore(&id)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Span {
    #[schema(value_type = String)]
    from: Value,
    /// By default, the files as they are.
    #[schema(value_type = Option<String>)]
    to: Value,
}

/// A patch from one snapshot to another.
#[utoipa::path(post, context_path = TENANT, path = "/diff", request_body = Span,
    responses((status = 200, body = String, content_type = "application/json"))
)]
async fn diff(ask: Ask) -> Answer {
    let Span { from, to } = ask.json()?;
    let from = Input::new(SNAPSHOT_ID, from).id()?;
    let to = Input::new("The second snapshot's id", to).optional(Input::id)?;
    ask.read_home(move |home| home.diff(&from, to.as_deref())).await
}

/// A call, by its audit record.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RecordName {
    #[schema(value_type = u32, minimum = 1)]
    seq: Value,
    #[schema(value_type = Option<String>)]
    hash: Value,
}

fn read_call(ask: &Ask) -> Result<CallName> {
    let RecordName { seq, hash } = ask.json()?;
    CallName::read(Input::new("The record's seq", seq), Input::new("The record's hash", hash))
}

/// A patch of what one call changed.
#[utoipa::path(post, context_path = TENANT, path = "/diff-call", request_body = RecordName,
    responses((status = 200, body = String, content_type = "application/json"))
)]
async fn diff_call(ask: Ask) -> Answer {
    let call = read_call(&ask)?;
    ask.read_home(move |home| home.diff_call(&call)).await
}

/// Takes back what one call changed.
#[utoipa::path(post, context_path = TENANT, path = "/undo", request_body = RecordName, responses((status = 200, body = Undone)))]
async fn undo(ask: Ask) -> Answer {
    let call = read_call(&ask)?;
    ask.change_home(move |home| home.undo(&call)).await
}
