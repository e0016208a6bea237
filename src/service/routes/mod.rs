//! The routes. Each is declared once, for the router and for the OpenAPI description.

mod attachments;
mod audit;
mod calls;
mod files;
mod history;
mod homes;
mod mcp;
mod service;
mod sessions;
mod transfers;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::{Router, middleware};
use utoipa_axum::router::OpenApiRouter;

use super::refusal::Refusal;
use super::{Service, admission, openapi};
use crate::error::Code;

const TENANT: &str = "/v1/tenants/{tenant}";
const SESSION: &str = "/v1/tenants/{tenant}/sessions/{session}";

type Routes = OpenApiRouter<Arc<Service>>;

pub fn router(service: &Arc<Service>) -> Router {
    let groups = [
        service::routes(),
        homes::routes(),
        sessions::routes(),
        files::routes(),
        calls::routes(),
        audit::routes(),
        history::routes(),
        attachments::routes(),
        transfers::routes(),
        mcp::routes(),
    ];
    let (router, api) = groups.into_iter().fold(Routes::new(), Routes::merge).split_for_parts();
    service.openapi.get_or_init(|| openapi::complete(&api));
    router
        .method_not_allowed_fallback(wrong_method)
        .layer(middleware::from_fn_with_state(service.clone(), admission::admit))
        .with_state(service.clone())
}

async fn wrong_method() -> Refusal {
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, Code::Unsupported, "This route has no such method. See /openapi.json.")
}
