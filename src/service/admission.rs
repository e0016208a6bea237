//! What every request passes before its route, so that no route can forget it: the token, the rate and the body.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::{FromRequestParts, MatchedPath, RawPathParams, Request, State};
use axum::http::HeaderValue;
use axum::http::header::{AUTHORIZATION, CONNECTION};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;

use super::Service;
use super::account::Account;
use super::body::Upload;
use super::call::Call;
use super::refusal::{Answer, Refusal, Refused};
use super::run::Key;
use super::tokens::Scope;
use crate::error::{Code, Error, Result};
use crate::input::{Input, Value};

pub const OPEN_ROUTE: &str = "/healthz";
/// The other routes that have no tenant in their path are for the service's own token.
const ROUTES_FOR_ANY_TOKEN: [&str; 2] = ["/v1/token", "/openapi.json"];
/// It writes its body to a file as it comes.
const STREAMING_ROUTE: &str = "/v1/tenants/{tenant}/parcels";
/// For a route that has no tenant to count its body against.
const SMALL_BODY_BYTES: u64 = 64 << 10;

/// What a route is told of its request.
#[derive(Clone)]
pub struct Admitted {
    pub scope: Scope,
    /// Of the tenant in the path.
    pub account: Option<Arc<Account>>,
    pub body: Bytes,
    /// The idempotency key, and a hash of the request that has it.
    pub identity: Option<(Key, blake3::Hash)>,
}

pub async fn admit(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let mut response = admit_and_report(&service, request, next).await;
    if service.is_draining() {
        // Otherwise the client's next request could meet the connection as it closes, and not know if it had run.
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

async fn admit_and_report(service: &Service, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let (method, route) = (request.method().clone(), request.extensions().get::<MatchedPath>().cloned());
    let route = route.as_ref().map(MatchedPath::as_str);
    if route == Some(OPEN_ROUTE) {
        return next.run(request).await;
    }
    let mut account = None;
    let response = pass(service, route, request, next, &mut account).await.into_response();

    let (route, elapsed, status) = (route.unwrap_or("unknown"), started.elapsed(), response.status().as_u16());
    service.metrics.count_request(&method, route, status, elapsed);
    let (tenant, ms) = (account.as_ref().map(|account| account.tenant_id.as_str()), elapsed.as_micros() as f64 / 1e3);
    let method = method.as_str();
    match response.extensions().get::<Refused>() {
        Some(Refused(code)) if status >= 500 && status != 503 => {
            tracing::error!(method, route, tenant, status, ms, ?code, "request failed");
        }
        Some(Refused(code)) => tracing::info!(method, route, tenant, status, ms, ?code, "request refused"),
        None => tracing::debug!(method, route, tenant, status, ms, "request served"),
    }
    response
}

/// `account` is set as soon as it is known, for the log.
async fn pass(
    service: &Service,
    route: Option<&str>,
    request: Request,
    next: Next,
    account: &mut Option<Arc<Account>>,
) -> Answer {
    let (mut parts, body) = request.into_parts();
    let mut upload = Upload::new(body, &parts.headers, service.config.caps.stall);
    let admitted = match examine(service, route, &mut parts, &mut upload, account).await {
        Ok(admitted) => admitted,
        Err(refusal) => {
            upload.discard().await;
            return Err(refusal);
        }
    };
    // Ahead of the route, since the call's home may have closed since, or the service begun to drain.
    if let Some(call) = earlier_call(&admitted)? {
        return call.respond(events_heard(&parts)?).await;
    }
    parts.extensions.insert(admitted);
    let body = if route == Some(STREAMING_ROUTE) { upload.into_body() } else { Body::empty() };
    Ok(next.run(Request::from_parts(parts, body)).await)
}

async fn examine(
    service: &Service,
    route: Option<&str>,
    parts: &mut Parts,
    upload: &mut Upload,
    account: &mut Option<Arc<Account>>,
) -> Answer<Admitted> {
    let scope = service.tokens.check(header(parts, AUTHORIZATION.as_str()))?;
    let route = route.ok_or_else(|| Error::new(Code::NotFound, "There is no such route. See /openapi.json."))?;
    match tenant_of(parts).await? {
        Some(tenant_id) => {
            scope.require_tenant(&tenant_id)?;
            account.insert(service.account(&tenant_id)).count_request()?;
        }
        None if ROUTES_FOR_ANY_TOKEN.contains(&route) => {
            scope.tenant_id.iter().try_for_each(|own| service.account(own).count_request())?;
        }
        None => scope.require_service("use this route")?,
    }
    let cap = match account {
        Some(_) => (service.config.caps.body_bytes, "Send less, or raise caps.bodyBytes in the service's config."),
        None => (SMALL_BODY_BYTES, "Send less."),
    };
    let body = if route == STREAMING_ROUTE { Bytes::new() } else { upload.read(cap, account.as_deref()).await? };
    let key = account.as_ref().zip(parts.headers.get("idempotency-key").filter(|key| !key.is_empty()));
    let key = key.map(|(account, key)| service.run.key(&account.tenant_id, key.as_bytes()));
    if key.is_some_and(|key| service.run.has_inherited(key)) {
        return Err(Refusal::already_run());
    }
    let identity = key.map(|key| (key, fingerprint(parts, &body)));
    Ok(Admitted { scope, account: account.clone(), body, identity })
}

async fn tenant_of(parts: &mut Parts) -> Result<Option<String>> {
    let params = path_params(parts).await?;
    let tenant = params.iter().find(|(name, _)| *name == "tenant");
    tenant.map(|(_, id)| Input::new("tenantId", Value::Text(id.into())).id()).transpose()
}

pub async fn path_params(parts: &mut Parts) -> Result<RawPathParams> {
    let params = RawPathParams::from_request_parts(parts, &()).await;
    params.map_err(|_| Error::invalid("An id in the path is not UTF-8. Percent-encode it as that."))
}

fn fingerprint(parts: &Parts, body: &[u8]) -> blake3::Hash {
    let target = parts.uri.path_and_query().map_or("", |target| target.as_str());
    let mut hasher = blake3::Hasher::new();
    hasher.update(parts.method.as_str().as_bytes()).update(target.as_bytes()).update(b"\n").update(body).finalize()
}

fn earlier_call(admitted: &Admitted) -> Answer<Option<Arc<Call>>> {
    let known = admitted.account.as_ref().zip(admitted.identity.as_ref());
    known.map_or(Ok(None), |(account, (key, fingerprint))| account.ledger.earlier(*key, fingerprint))
}

pub fn events_heard(parts: &Parts) -> Result<usize> {
    let count = header(parts, "last-event-id").map_or(Ok(0), str::parse);
    count.map_err(|_| Error::invalid("Last-Event-ID must be the number of events that have arrived."))
}

/// One that is not text is read as empty, which is no header's good value.
pub fn header<'a>(parts: &'a Parts, name: &str) -> Option<&'a str> {
    parts.headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
