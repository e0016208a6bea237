//! The limits of the whole process, and how much of them is in use.

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use serde::Serialize;
use tenantbox_budget::Resource;

use super::Engine;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Usage {
    memory_bytes: f64,
    memory_limit_bytes: f64,
    running_calls: f64,
}

#[napi]
impl Engine {
    #[napi(catch_unwind)]
    pub fn set_memory_limit(&self, bytes: f64) {
        Resource::Memory.set_limit(bytes as usize);
    }

    #[napi(catch_unwind)]
    pub fn process_usage(&self, env: &Env) -> napi::Result<Unknown<'static>> {
        env.to_js_value(&Usage {
            memory_bytes: Resource::Memory.held() as f64,
            memory_limit_bytes: Resource::Memory.limit() as f64,
            running_calls: Resource::Calls.held() as f64,
        })
    }
}
