//! Adds to the routes' own descriptions what admission makes true of them all.

use bytes::Bytes;
use serde_json::{Value, json};
use utoipa::PartialSchema;
use utoipa::openapi::OpenApi;

use super::admission::OPEN_ROUTE;
use super::refusal::{Reason, Refusal};
use super::wire;

const PATH_PARAMETERS: [(&str, &str, &str); 8] = [
    ("tenant", "Any id of up to 200 bytes.", "acme"),
    ("session", "Any id of up to 200 bytes.", "chat-1"),
    ("home", "A lease.", "0123456789abcdef01234567"),
    ("call", "The Idempotency-Key of the call's request.", "call-1"),
    ("command", "The number in its startCommand event.", "1"),
    ("snapshot", "A snapshot's id.", "0123456789abcdef"),
    ("attachment", "An attachment's id.", "0123456789abcdef"),
    ("parcel", "A parcel's id.", "0123456789abcdef01234567"),
];
/// For the routes of a tenant.
const HEADERS: [(&str, &str); 4] = [
    ("Tenantbox-Home", "The lease of the home to use. Without one, a home with the config's own options is used."),
    ("Tenantbox-Profile", "Without a lease: which of the config's profiles to use."),
    ("Idempotency-Key", "A request that changes something runs once for each key, and a retry gets the same answer."),
    ("Last-Event-ID", "In the retry of a stream: how many events have arrived."),
];

pub fn complete(routes: &OpenApi) -> Bytes {
    let mut api = json!(routes);
    api["info"] = json!({
        "title": "tenantbox",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "A bash sandbox with a durable home for each tenant.",
    });
    api["security"] = json!([{ "token": [] }]);
    api["components"]["securitySchemes"] = json!({ "token": { "type": "http", "scheme": "bearer" } });
    api["components"]["schemas"]["Refusal"] = json!(Refusal::schema());
    api["components"]["schemas"]["Reason"] = json!(Reason::schema());
    for (path, item) in api["paths"].as_object_mut().into_iter().flatten() {
        for (_, operation) in item.as_object_mut().into_iter().flatten() {
            add_parameters(path, operation);
            add_responses(&mut operation["responses"]);
            if path == OPEN_ROUTE {
                operation["security"] = json!([]);
            }
        }
    }
    wire::to_json(&api).into()
}

fn add_parameters(path: &str, operation: &mut Value) {
    let has = |name: &str| path.contains(&format!("{{{name}}}"));
    let in_path = PATH_PARAMETERS.into_iter().filter(|(name, ..)| has(name)).map(|(name, description, example)| {
        let schema = json!({ "type": "string", "minLength": 1, "maxLength": 200, "examples": [example] });
        json!({ "name": name, "in": "path", "required": true, "description": description, "schema": schema })
    });
    let headers = HEADERS.into_iter().filter(|_| has("tenant")).map(|(name, description)| {
        json!({ "name": name, "in": "header", "description": description, "schema": { "type": "string" } })
    });
    let own = operation["parameters"].as_array().cloned().unwrap_or_default();
    operation["parameters"] = in_path.chain(own).chain(headers).collect();
}

fn add_responses(responses: &mut Value) {
    let content = |schema| json!({ "application/json": { "schema": schema } });
    if responses["200"].is_null() {
        responses["200"] = json!({ "content": content(json!({ "type": "null" })) });
    }
    responses["200"]["description"] = "It has succeeded.".into();
    responses["default"] = json!({
        "description": "It was refused, or has failed.",
        "content": content(json!({ "$ref": "#/components/schemas/Refusal" })),
    });
}
