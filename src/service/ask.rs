//! A request about a tenant, as a route sees it: its arguments, its home and session, and the ways to start its work.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, Query, RawPathParams};
use axum::http::HeaderMap;
use axum::http::header::ACCEPT;
use axum::http::request::Parts;
use bytes::Bytes;
use serde::Serialize;
use serde::de::{self, DeserializeOwned};
use tokio::sync::oneshot;
use tokio::task::block_in_place;

use super::Service;
use super::account::Account;
use super::admission::{self, Admitted};
use super::call::{self, Call};
use super::handle::{Handle, Holder};
use super::heard::Heard;
use super::meter::Charge;
use super::narrow::Terms;
use super::refusal::{Answer, Refusal};
use super::replier::Replier;
use super::run::Key;
use super::tokens::Scope;
use super::wire::{self, Payload};
use crate::error::{Code, Error, Result};
use crate::home::{Home, Location};
use crate::input::{Input, Value};
use crate::session::Session;

/// A larger body is parsed aside, so that the thread's other connections do not wait for it.
const MOST_QUICK_BYTES: usize = 256 << 10;

pub struct Ask {
    pub service: Arc<Service>,
    pub account: Arc<Account>,
    pub scope: Scope,
    pub body: Bytes,
    identity: Option<(Key, blake3::Hash)>,
    parts: Parts,
    params: RawPathParams,
    holds: Holds,
}

/// What must not expire or come free while the work runs.
#[derive(Default)]
pub struct Holds {
    handle: Option<Arc<Handle>>,
    session: Option<Arc<Session>>,
    call: Option<Charge>,
    /// The work has a copy of what is in it, so it goes on counting against the tenant's buffers.
    _body: Bytes,
}

impl FromRequestParts<Arc<Service>> for Ask {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Answer<Self> {
        let params = admission::path_params(parts).await?;
        let Some(Admitted { scope, account: Some(account), body, identity }) = parts.extensions.remove() else {
            return Err(Error::new(Code::NotFound, "This route has no tenant.").into());
        };
        let holds = Holds { _body: body.clone(), ..Holds::default() };
        let (mut own, ()) = axum::http::Request::new(()).into_parts();
        std::mem::swap(parts, &mut own);
        Ok(Self { service: service.clone(), account, scope, body, identity, parts: own, params, holds })
    }
}

/// Its arguments.
impl Ask {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let parse = || wire::parse(&self.body);
        if self.body.len() > MOST_QUICK_BYTES { block_in_place(parse) } else { parse() }
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T> {
        let query = Query::try_from_uri(&self.parts.uri);
        query.map(|Query(query)| query).map_err(|error| Error::invalid(format_args!("{}.", error.body_text())))
    }

    pub fn param(&self, name: &str) -> &str {
        self.params.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| value)
    }

    /// A parameter that is one of the variants of `T`.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let chosen = T::deserialize(de::value::StrDeserializer::<de::value::Error>::new(self.param(name)));
        chosen.map_err(|error| Error::new(Code::NotFound, format_args!("There is no such {name}: {error}.")))
    }

    /// `known_as` is what the library calls it.
    pub fn id(&self, name: &str, known_as: &'static str) -> Result<String> {
        Input::new(known_as, Value::Text(self.param(name).into())).id()
    }

    pub fn session_id(&self) -> Result<String> {
        self.id("session", "The session's id")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        admission::header(&self.parts, name)
    }

    pub fn headers(&self) -> &HeaderMap {
        &self.parts.headers
    }

    pub fn accepts(&self, media_type: &str) -> bool {
        self.header(ACCEPT.as_str()).is_some_and(|accepted| accepted.contains(media_type))
    }

    /// Whether its client will hear a call's events, and has a key to answer them under.
    pub fn can_be_called_back(&self) -> bool {
        self.identity.is_some() && self.accepts(call::NDJSON)
    }

    /// Of the tenant's volume.
    pub fn location(&self) -> Result<Location> {
        let text = |name, text: &str| Input::new(name, Value::Text(text.into()));
        let (tenant_id, data_dir) = (&self.account.tenant_id, &self.service.config.data_dir);
        Location::read(text("tenantId", tenant_id), text("dataDir", data_dir), Input::new("volumePath", Value::Missing))
    }
}

/// What it is made through.
impl Ask {
    pub fn lease(&self) -> Option<&str> {
        self.header("tenantbox-home")
    }

    pub fn profile(&self) -> Option<&str> {
        self.header("tenantbox-profile")
    }

    /// Reading options compiles their patterns, which may take a while.
    pub fn terms(&self, options: Value, profile: Option<&str>) -> Answer<Terms> {
        block_in_place(|| Terms::read(&self.service.config, &self.scope, &self.account.tenant_id, options, profile))
    }

    pub async fn handle(&mut self) -> Answer<Arc<Handle>> {
        self.refuse_if_draining()?;
        let handle = match self.lease() {
            Some(lease) => self.account.leased(lease).ok_or_else(|| self.lease_gone(lease))?,
            None => self.standing_handle().await?,
        };
        Ok(self.holds.handle.insert(handle).clone())
    }

    pub async fn home(&mut self) -> Answer<Arc<Home>> {
        Ok(self.handle().await?.home.clone())
    }

    pub async fn session(&mut self) -> Answer<Arc<Session>> {
        Ok(self.home_and_session().await?.1)
    }

    pub async fn home_and_session(&mut self) -> Answer<(Arc<Handle>, Arc<Session>)> {
        let (id, handle) = (self.session_id()?, self.handle().await?);
        let session = handle.session(&id, false, &self.service.config.caps)?;
        Ok((handle, self.holds.session.insert(session).clone()))
    }

    fn lease_gone(&self, lease: &str) -> Refusal {
        // Asked again, since an earlier attempt may have come in after admission looked.
        let is_unused =
            |(key, fingerprint): (Key, _)| matches!(self.account.ledger.earlier(key, &fingerprint), Ok(None));
        Refusal::home_gone()
            .with_unused_key(self.service.run.knows_keys_of(lease) && self.identity.is_some_and(is_unused))
    }

    /// The service's own home for the tenant, with a profile's options as they are.
    async fn standing_handle(&self) -> Answer<Arc<Handle>> {
        let profile = self.profile();
        let name = format!("standing {profile:?}");
        if let Some(handle) = self.account.handle(&name) {
            return Ok(handle);
        }
        let _turn = self.account.upkeep.lock().await;
        if let Some(handle) = self.account.handle(&name) {
            return Ok(handle);
        }
        let (_call, place) = (self.count_call()?, self.account.count_home(0)?);
        let Terms { options, longest_call_ms, .. } = self.terms(Value::Missing, profile)?;
        let (heard, (opened, opening)) = (Arc::<Heard>::default(), oneshot::channel());
        Home::open(options, heard.listener(), Box::new(|home| _ = opened.send(home)));
        let home = opening.await.unwrap_or_else(|_| Err(call::command_ended()));
        let home = home.map_err(|error| Refusal::from(error).hiding(&self.service.config.data_dir))?;
        let handle = Handle::new(home, heard, longest_call_ms, Holder::Service, place);
        self.account.add(name, handle.clone());
        Ok(handle)
    }
}

/// The ways to start its work.
impl Ask {
    pub fn refuse_if_draining(&self) -> Answer<()> {
        if self.service.is_draining() { Err(Refusal::draining()) } else { Ok(()) }
    }

    /// Counted first, so that a drain either sees the call or is seen by it.
    fn count_call(&self) -> Answer<Charge> {
        let call = self.account.count_call()?;
        self.refuse_if_draining().map(|()| call)
    }

    /// For work that the route sees to its end by itself.
    pub fn hold(&mut self) -> Answer<Holds> {
        self.holds.call = Some(self.count_call()?);
        Ok(std::mem::take(&mut self.holds))
    }

    /// For what changes nothing, and so is simply run again for a retry.
    pub async fn read(mut self, start: impl FnOnce(Replier)) -> Answer {
        let (heard, holds) = (self.heard(), self.hold()?);
        let (account, (answered, answer)) = (self.account.clone(), oneshot::channel());
        let count = move |mut payload: Payload| {
            if let Some(charge) = account.count_buffer(payload.bytes.len() as u64)? {
                payload.bytes = charge.attach(payload.bytes);
            }
            Ok(payload)
        };
        start(Replier::new(&self.service, move |outcome| {
            drop(holds);
            _ = answered.send(outcome.and_then(count));
        }));
        let outcome = answer.await.unwrap_or_else(|_| Err(call::command_ended().into()));
        Ok(call::with_audit_seq(outcome, heard.as_deref()))
    }

    /// For what must not run twice.
    pub async fn change(mut self, start: impl FnOnce(Replier)) -> Answer {
        self.holds.call = Some(self.count_call()?);
        self.start(false, |_, reply| start(reply)).await
    }

    /// [`read`](Self::read), for work in the home's own lane.
    pub async fn read_home<T: Serialize + 'static>(
        mut self,
        work: impl FnOnce(&Home) -> Result<T> + Send + 'static,
    ) -> Answer {
        let home = self.home().await?;
        self.read(move |reply| home.run(reply.json(), work)).await
    }

    /// [`change`](Self::change), for work in the home's own lane.
    pub async fn change_home<T: Serialize + 'static>(
        mut self,
        work: impl FnOnce(&Home) -> Result<T> + Send + 'static,
    ) -> Answer {
        let home = self.home().await?;
        self.change(move |reply| home.run(reply.json(), work)).await
    }

    /// [`change`](Self::change), for work that can be aborted, and that has events for a client which accepts them.
    pub async fn run(mut self, start: impl FnOnce(&Arc<Call>, Replier)) -> Answer {
        self.holds.call = Some(self.count_call()?);
        let is_streamed = self.accepts(call::NDJSON);
        self.start(is_streamed, start).await
    }

    /// [`change`](Self::change), for a part of a call that is running. That call waits for it, so no cap or drain may hold it up.
    pub async fn assist(self, start: impl FnOnce(Replier)) -> Answer {
        self.start(false, |_, reply| start(reply)).await
    }

    async fn start(mut self, is_streamed: bool, start: impl FnOnce(&Arc<Call>, Replier)) -> Answer {
        let events_heard = admission::events_heard(&self.parts)?;
        let (key, fingerprint) = self.identity.unzip();
        // With no key, a client has no way to come back.
        let patience = key.map_or(Duration::ZERO, |_| self.service.config.caps.reconnect);
        let call = Call::new(fingerprint, is_streamed, patience, self.heard(), self.account.buffers.clone());
        if let Some((key, fingerprint)) = &self.identity
            && let Some(earlier) = self.account.ledger.enter(*key, fingerprint, &call)?
        {
            drop(self);
            return earlier.respond(events_heard).await;
        }
        let (holds, account, ending) = (std::mem::take(&mut self.holds), self.account.clone(), call.clone());
        let reply = Replier::new(&self.service, move |outcome| {
            // First, so that the client's next call finds this one's place free.
            drop(holds);
            let bytes = ending.end(outcome);
            key.into_iter().for_each(|key| account.ledger.note_end(key, bytes));
        });
        start(&call, reply);
        call.respond(0).await
    }

    fn heard(&self) -> Option<Arc<Heard>> {
        self.holds.handle.as_ref().map(|handle| handle.heard.clone())
    }
}
