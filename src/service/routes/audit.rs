//! A tenant's audit. With no lease it is read from the file, so that asking does not create the tenant.

use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, TENANT};
use crate::audit::{Filter, Reader, Record, Verification};
use crate::input::{Input, Value};
use crate::service::ask::Ask;
use crate::service::refusal::Answer;
use crate::service::schemas::{AuditFilter, VerifyOptions};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit)).routes(routes!(verify_audit))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AuditQuery {
    #[schema(value_type = Option<AuditFilter>)]
    options: Value,
}

/// Lists records.
#[utoipa::path(post, context_path = TENANT, path = "/audit/list", request_body = AuditQuery,
    responses((status = 200, body = Vec<Record>))
)]
async fn list_audit(mut ask: Ask) -> Answer {
    let filter = Filter::read(Input::options(ask.json::<AuditQuery>()?.options))?;
    if ask.lease().is_none() {
        let reader = Reader::at(ask.location()?)?;
        return ask.read(move |reply| reader.list(filter, reply.json())).await;
    }
    let home = ask.home().await?;
    ask.read(move |reply| home.list_audit(filter, reply.json())).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct VerifyQuery {
    #[schema(value_type = Option<VerifyOptions>)]
    options: Value,
}

/// Checks the chain of hashes.
#[utoipa::path(post, context_path = TENANT, path = "/audit/verify", request_body = VerifyQuery,
    responses((status = 200, body = Verification))
)]
async fn verify_audit(mut ask: Ask) -> Answer {
    let [head] = Input::options(ask.json::<VerifyQuery>()?.options).fields(["includes"])?;
    let head = head.optional(Input::text)?;
    if ask.lease().is_none() {
        let reader = Reader::at(ask.location()?)?;
        return ask.read(move |reply| reader.verify(head, reply.json())).await;
    }
    let home = ask.home().await?;
    ask.read(move |reply| home.verify_audit(head, reply.json())).await
}
