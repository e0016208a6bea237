//! The service's own token, and those that it signs for one tenant. Nothing is stored, so they outlast a restart.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::refusal::{Answer, Refusal};
use super::wire;
use crate::clock::now_ms;

const PREFIX: &str = "tbx1.";

/// What a token reaches. The service's own has neither field.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tenant_id: Option<String>,
    /// Milliseconds since the Unix epoch.
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<i64>,
}

impl Scope {
    /// `what` completes "may".
    pub fn require_service(&self, what: &str) -> Answer<()> {
        match self.tenant_id {
            None => Ok(()),
            Some(_) => Err(Refusal::out_of_scope(format!("Only the service's own token may {what}."))),
        }
    }

    pub fn require_tenant(&self, tenant_id: &str) -> Answer<()> {
        match &self.tenant_id {
            Some(own) if own != tenant_id => {
                Err(Refusal::out_of_scope("This token is for another tenant. Mint one for this tenant."))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Minted {
    token: String,
    #[serde(flatten)]
    scope: Scope,
}

pub struct Tokens {
    /// Hashes are compared in constant time.
    own: blake3::Hash,
    signing_key: [u8; 32],
}

impl Tokens {
    pub fn new(own: &str) -> Self {
        let signing_key = blake3::derive_key("tenantbox serve: tokens for one tenant, version 1", own.as_bytes());
        Self { own: blake3::hash(own.as_bytes()), signing_key }
    }

    pub fn mint(&self, tenant_id: String, ttl_seconds: u64) -> Minted {
        let scope = Scope { tenant_id: Some(tenant_id), expires_at: Some(now_ms() + ttl_seconds.cast_signed() * 1000) };
        let claims = BASE64_URL_SAFE_NO_PAD.encode(wire::to_json(&scope));
        Minted { token: format!("{PREFIX}{claims}.{}", self.sign(&claims).to_hex()), scope }
    }

    pub fn check(&self, authorization: Option<&str>) -> Answer<Scope> {
        let bearer = authorization.and_then(|header| header.split_once(' '));
        let Some((_, token)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(Refusal::unauthenticated("No token was given. Send it as Authorization: Bearer TOKEN."));
        };
        if blake3::hash(token.as_bytes()) == self.own {
            return Ok(Scope::default());
        }
        match self.read_signed(token) {
            Some(scope) if scope.expires_at > Some(now_ms()) => Ok(scope),
            Some(_) => Err(Refusal::unauthenticated("This token has expired. Mint another.")),
            None => Err(Refusal::unauthenticated(
                "The service does not know this token. Give its TENANTBOX_TOKEN, or a tenant's token.",
            )),
        }
    }

    fn read_signed(&self, token: &str) -> Option<Scope> {
        let (claims, signature) = token.strip_prefix(PREFIX)?.split_once('.')?;
        blake3::Hash::from_hex(signature).ok().filter(|signature| *signature == self.sign(claims))?;
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(claims).ok()?).ok()
    }

    fn sign(&self, claims: &str) -> blake3::Hash {
        blake3::keyed_hash(&self.signing_key, claims.as_bytes())
    }
}
