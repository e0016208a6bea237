//! A client's lease on a home, from its opening to its end, and the deletion of a tenant.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, TENANT};
use crate::audit::Record;
use crate::error::{Error, Reply};
use crate::home::{Description, Home};
use crate::input::{Input, Value};
use crate::service::account::{Account, Place};
use crate::service::ask::Ask;
use crate::service::handle::{Handle, Holder};
use crate::service::heard::Heard;
use crate::service::narrow::{self, Terms};
use crate::service::refusal::{Answer, Refusal};
use crate::service::replier::Replier;
use crate::service::schemas::HomeOptions;
use crate::service::see_through;
use crate::service::wire::Payload;
use crate::transfer;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(open_home))
        .routes(routes!(fork))
        .routes(routes!(renew_home))
        .routes(routes!(fetch_audit))
        .routes(routes!(close_home))
        .routes(routes!(delete_tenant))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Opening {
    #[schema(value_type = Option<HomeOptions>)]
    options: Value,
    /// One of the config's `profiles`.
    profile: Option<String>,
    /// A type of sandbox. The profile of this name applies, if there is one.
    r#type: Option<String>,
    /// For a fork: `{"volumePath": ":memory:"}`, or nothing.
    #[schema(value_type = Option<Object>)]
    place: Value,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Opened {
    /// The lease, for the Tenantbox-Home header.
    home: String,
    /// The limits and the commands that the home has.
    #[schema(value_type = Object)]
    description: Description,
    /// How long the lease lasts after its last use.
    expires_in_ms: u64,
}

/// Opens a home with options that narrow the service's, and gives a lease on it.
#[utoipa::path(post, context_path = TENANT, path = "/homes", request_body = Opening, responses((status = 200, body = Opened)))]
async fn open_home(ask: Ask) -> Answer {
    let (terms, place) = read_opening(&ask)?;
    place.fields([])?;
    if terms.options.location.tenant_id != ask.account.tenant_id {
        return Err(Error::invalid("tenantId must be that of the path.").into());
    }
    let lease = NewLease::new(&ask, ask.account.clone(), &terms)?;
    ask.change(|reply| Home::open(terms.options, lease.heard.listener(), lease.grant(reply))).await
}

/// Creates the tenant `options.tenantId` with this one's files, and gives a lease on its home.
#[utoipa::path(post, context_path = TENANT, path = "/fork", request_body = Opening, responses((status = 200, body = Opened)))]
async fn fork(mut ask: Ask) -> Answer {
    let (terms, place) = read_opening(&ask)?;
    let [data_dir, volume_path] = Input::options(place.value.clone()).fields(["dataDir", "volumePath"])?;
    narrow::check_place(&ask.scope, &data_dir, &volume_path)?;
    let home = ask.home().await?;
    let lease = NewLease::new(&ask, ask.service.account(&terms.options.location.tenant_id), &terms)?;
    let options = home.place_fork(terms.options, Input::options(place.value))?;
    ask.change(|reply| home.fork(options, lease.heard.listener(), lease.grant(reply))).await
}

/// Also gives the place that was asked for.
fn read_opening(ask: &Ask) -> Answer<(Terms, Input)> {
    ask.refuse_if_draining()?;
    let Opening { options, profile, r#type, place } = ask.json()?;
    let profile = profile.or(r#type.filter(|name| ask.service.config.profile(Some(name)).is_ok()));
    Ok((ask.terms(options, profile.as_deref())?, Input::new("place", place)))
}

/// All that a lease needs but its home.
struct NewLease {
    id: String,
    account: Arc<Account>,
    heard: Arc<Heard>,
    place: Place,
    longest_call_ms: u64,
    expires_in_ms: u64,
}

impl NewLease {
    fn new(ask: &Ask, account: Arc<Account>, terms: &Terms) -> Answer<Self> {
        let (id, place, longest_call_ms) =
            (ask.service.run.new_lease()?, account.count_home(terms.kept_bytes)?, terms.longest_call_ms);
        let expires_in_ms = ask.service.config.caps.lease.as_millis() as u64;
        Ok(Self { id, account, heard: Arc::default(), place, longest_call_ms, expires_in_ms })
    }

    fn grant(self, reply: Replier) -> Reply<Arc<Home>> {
        let Self { id, account, heard, place, longest_call_ms, expires_in_ms } = self;
        reply.with(move |home: Arc<Home>| {
            let description = home.describe();
            account.add(id.clone(), Handle::new(home, heard, longest_call_ms, Holder::Client, place));
            Payload::json(Opened { home: id, description, expires_in_ms })
        })
    }
}

fn leased(ask: &Ask) -> Answer<Arc<Handle>> {
    ask.account.leased(ask.param("home")).ok_or_else(Refusal::home_gone)
}

/// Keeps a lease from expiring, as any use of it does.
#[utoipa::path(post, context_path = TENANT, path = "/homes/{home}/renew")]
async fn renew_home(ask: Ask) -> Answer<Payload> {
    leased(&ask).map(|_| Payload::json(()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Fetched {
    /// The seq of the last record that the client has.
    after: Option<i64>,
}

/// The new records of a home that has `onAudit`. The header Tenantbox-Audit-Seq announces them.
#[utoipa::path(get, context_path = TENANT, path = "/homes/{home}/audit", params(Fetched), responses((status = 200, body = Vec<Record>)))]
async fn fetch_audit(ask: Ask) -> Answer<Payload> {
    let Fetched { after } = ask.query()?;
    Ok(leased(&ask)?.heard.after(after.unwrap_or(0)))
}

/// Ends a lease, and gives the last records for `onAudit`.
#[utoipa::path(delete, context_path = TENANT, path = "/homes/{home}", responses((status = 200, body = Vec<Record>)))]
async fn close_home(ask: Ask) -> Payload {
    let Ok(handle) = leased(&ask) else { return Payload::encoded("[]") };
    let (account, heard) = (ask.account, handle.heard.clone());
    see_through(async move { account.end_lease(&handle).await }).await;
    heard.after(0)
}

/// Deletes a tenant's volume, and says whether there was one. No client may have it open.
#[utoipa::path(delete, path = TENANT, responses((status = 200, body = bool, content_type = "application/json")))]
async fn delete_tenant(ask: Ask) -> Answer {
    // The audit goes with the volume.
    ask.scope.require_service("delete a tenant")?;
    ask.refuse_if_draining()?;
    let (location, account) = (ask.location()?, ask.account.clone());
    see_through(async move { account.vacate().await }).await;
    ask.change(|reply| transfer::delete_tenant(location, reply.json())).await
}
