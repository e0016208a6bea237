//! What Prometheus is told. No label names a tenant, so the number of series does not grow with theirs.

use std::time::Duration;

use axum::http::Method;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use tenantbox_budget::Resource;

use super::account::Totals;
use super::logs;

pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const METHODS: [&str; 4] = ["GET", "POST", "PUT", "DELETE"];
const BUCKET_SECONDS: [f64; 11] = [0.0005, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0, 300.0];

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Outcome {
    method: &'static str,
    route: String,
    status: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Route {
    route: String,
}

pub struct Metrics {
    requests: Family<Outcome, Counter>,
    durations: Family<Route, Histogram>,
}

impl Metrics {
    pub fn new() -> Self {
        Self { requests: Family::default(), durations: Family::new_with_constructor(|| Histogram::new(BUCKET_SECONDS)) }
    }

    pub fn count_request(&self, method: &Method, route: &str, status: u16, elapsed: Duration) {
        let method = METHODS.into_iter().find(|known| *known == method.as_str()).unwrap_or("other");
        let outcome = Outcome { method, route: route.into(), status };
        self.requests.get_or_create(&outcome).inc();
        self.durations.get_or_create(&Route { route: outcome.route }).observe(elapsed.as_secs_f64());
    }

    pub fn encode(&self, totals: &Totals) -> String {
        let mut registry = Registry::with_prefix("tenantbox");
        registry.register("requests", "Requests that have been answered", self.requests.clone());
        registry.register("request_duration_seconds", "Time until an answer begins", self.durations.clone());
        registry.register("dropped_log_lines", "Lines that stderr was too slow for", logs::DROPPED.clone());
        for (name, help, value) in [
            ("calls", "Calls that run or wait for their turn", totals.calls.used()),
            ("homes", "Open homes", totals.homes.used()),
            ("connections", "Open connections", totals.connections.used()),
            ("buffer_bytes", "Large bodies on their way in or out", totals.buffers.used()),
            ("memory_bytes", "What scripts and sessions hold", Resource::Memory.held() as u64),
            ("memory_limit_bytes", "The most that they may hold", Resource::Memory.limit() as u64),
        ] {
            registry.register(name, help, ConstGauge::new(value as f64));
        }
        let mut page = String::new();
        text::encode(&mut page, &registry).expect("a string takes any write");
        page
    }
}
