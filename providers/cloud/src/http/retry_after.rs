//! How long a server asks to be left alone. Only some makers say so in `Retry-After`.

use std::time::{Duration, SystemTime};

use reqwest::{Response, StatusCode};

/// More than this in `x-ratelimit-reset` is a point in time, which is what some makers put there.
const LONGEST_WINDOW: Duration = Duration::from_secs(24 * 3600);

pub fn retry_after(response: &Response) -> Option<Duration> {
    let headers = response.headers();
    let waits = headers.iter().filter_map(|(name, value)| wait_in(name.as_str(), value.to_str().ok()?));
    waits.max().or_else(|| {
        // Northflank's. It is on every reply, whether or not the limit was reached.
        let reset = seconds(headers.get("x-ratelimit-reset")?.to_str().ok()?)?;
        (response.status() == StatusCode::TOO_MANY_REQUESTS && reset <= LONGEST_WINDOW).then_some(reset)
    })
}

fn wait_in(header: &str, text: &str) -> Option<Duration> {
    match header {
        "retry-after" => seconds(text).or_else(|| time_until(text)),
        // Together's and AgentBay's, in milliseconds.
        "retry-after-ms" | "x-acs-retry-after" => Some(seconds(text)? / 1000),
        // Daytona has one for each of its limits.
        _ if header.starts_with("retry-after-") => seconds(text),
        _ => None,
    }
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

fn time_until(date: &str) -> Option<Duration> {
    httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).ok()
}
