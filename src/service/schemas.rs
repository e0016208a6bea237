//! For the OpenAPI description alone: the shapes of what the library reads field by field, and so has no type for.

#![expect(dead_code, reason = "only their schemas are used")]

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::file_methods::FileEntry;

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(Vec<u8>);

/// Text, or bytes in base64.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Data {
    Text(String),
    Bytes {
        #[serde(rename = "$bytes")]
        #[schema(format = Byte)]
        base64: String,
    },
}

/// Stands for a function that the client has.
#[derive(Serialize, ToSchema)]
pub struct Callback {
    #[serde(rename = "$other")]
    #[schema(pattern = "^a function$")]
    other: String,
}

/// Those of `createTenantHome`. They may narrow the service's config, and never widen it.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
pub struct HomeOptions {
    tenant_id: Option<String>,
    workspace_files: Option<BTreeMap<String, Data>>,
    sandbox: Option<Sandbox>,
    #[schema(value_type = Option<Object>)]
    agent: (),
    #[schema(pattern = "^(normal|full)$")]
    durability: Option<String>,
    on_audit: Option<Callback>,
}

/// The commonest of the `sandbox` options. The library's others are taken too.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
pub struct Sandbox {
    env: Option<BTreeMap<String, String>>,
    secrets: Option<Vec<String>>,
    limits: Option<BTreeMap<String, u64>>,
    allowed_hosts: Option<Vec<String>>,
    blocked_commands: Option<Vec<String>>,
    protected_paths: Option<Vec<String>>,
    javascript: Option<bool>,
    python: Option<bool>,
}

#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
pub struct ScriptOptions {
    cwd: Option<String>,
    env: Option<BTreeMap<String, String>>,
    stdin: Option<Data>,
    #[schema(minimum = 1)]
    timeout_ms: Option<u32>,
    /// Asks for `output` events with text.
    on_output: Option<Callback>,
    /// Asks for `output` events with bytes.
    on_output_bytes: Option<Callback>,
}

/// A line of a stream. An empty line is a heartbeat. `resolve` has the result and `reject` the error, and either is last.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
pub struct Event {
    #[schema(pattern = "^(output|input|progress|startCommand|stopCommand|resolve|reject)$")]
    event: String,
    data: serde_json::Value,
    audit_seq: Option<i64>,
}

/// A file's text, a listing, or after a write `null`.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum FileResult {
    Text(String),
    Listing(Vec<FileEntry>),
    Written,
}

#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
pub struct AuditFilter {
    session_id: Option<String>,
    kind: Option<Vec<String>>,
    /// A seq.
    after: Option<u64>,
    before: Option<u64>,
    /// Milliseconds since the Unix epoch.
    since: Option<u64>,
    until: Option<u64>,
    #[schema(pattern = "^(oldest|newest)$")]
    order: Option<String>,
    #[schema(minimum = 1)]
    limit: Option<u64>,
}

#[derive(ToSchema)]
pub struct VerifyOptions {
    /// An earlier head, which the chain must still have.
    includes: Option<String>,
}
