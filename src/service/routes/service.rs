//! The routes that are about no tenant's files: health, metrics, the description and tokens.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::input::{Input, Value};
use crate::service::admission::Admitted;
use crate::service::refusal::{Answer, Refusal};
use crate::service::tokens::{Minted, Scope};
use crate::service::wire::{self, Payload};
use crate::service::{Service, metrics};

const DEFAULT_TTL_SECONDS: u64 = 3600;
/// A tenant's token cannot be revoked, short of changing the service's own.
const LONGEST_TTL_SECONDS: u64 = 30 * 24 * 3600;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(health))
        .routes(routes!(read_metrics))
        .routes(routes!(describe_api))
        .routes(routes!(describe_token))
        .routes(routes!(mint_token))
}

/// Whether the service takes calls. It needs no token, and answers 503 while the service drains.
#[utoipa::path(get, path = "/healthz", responses((status = 200, body = Object)))]
async fn health(State(service): State<Arc<Service>>) -> Answer<Payload> {
    if service.is_draining() { Err(Refusal::draining()) } else { Ok(Payload::encoded(r#"{"ok":true}"#)) }
}

/// Metrics for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((status = 200, body = String, content_type = "application/openmetrics-text")))]
async fn read_metrics(State(service): State<Arc<Service>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, metrics::MEDIA_TYPE)], service.metrics.encode(&service.totals))
}

/// This description.
#[utoipa::path(get, path = "/openapi.json", responses((status = 200, body = Object)))]
async fn describe_api(State(service): State<Arc<Service>>) -> Payload {
    Payload::encoded(service.openapi.get().cloned().unwrap_or_default())
}

/// What the request's token reaches.
#[utoipa::path(get, path = "/v1/token", responses((status = 200, body = Scope)))]
async fn describe_token(Extension(admitted): Extension<Admitted>) -> Payload {
    Payload::json(admitted.scope)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct TokenRequest {
    #[schema(value_type = String, min_length = 1, max_length = 200)]
    tenant_id: Value,
    /// An hour by default, and 30 days at most.
    #[schema(value_type = Option<u32>, minimum = 1)]
    ttl_seconds: Value,
}

/// Mints a token that reaches one tenant, and expires.
#[utoipa::path(post, path = "/v1/tokens", request_body = TokenRequest, responses((status = 200, body = Minted)))]
async fn mint_token(State(service): State<Arc<Service>>, Extension(admitted): Extension<Admitted>) -> Answer<Payload> {
    let TokenRequest { tenant_id, ttl_seconds } = wire::parse(&admitted.body)?;
    let tenant_id = Input::new("tenantId", tenant_id).id()?;
    let ttl = Input::new("ttlSeconds", ttl_seconds).optional(|ttl| ttl.integer(1, LONGEST_TTL_SECONDS))?;
    let ttl_seconds = ttl.unwrap_or(DEFAULT_TTL_SECONDS);
    tracing::info!(tenant = tenant_id, ttl_seconds, "token minted");
    Ok(Payload::json(service.tokens.mint(tenant_id, ttl_seconds)))
}
