//! Sends the guest's requests through the egress policy. The guest follows redirects itself, so each hop comes here.

use std::time::Duration;

use tenantbox_command::{Budget, Result};
use tenantbox_net::{self as net, Client, Failure};

use crate::request::{Reply, Request};

/// `timeout_ms` is negative if there is none. As a socket's does, it bounds each wait and not the whole exchange.
pub fn send(request: Request, timeout_ms: u64, client: &Client, budget: &Budget) -> Result<Reply> {
    let timeout = (timeout_ms.cast_signed() >= 0).then(|| Duration::from_millis(timeout_ms));
    exchange(request, timeout, client, budget).or_else(|failure| match failure {
        Failure::Command(error) => Err(error),
        Failure::TimedOut => Ok(Reply::TimeoutError(failure.to_string())),
        Failure::MalformedUrl | Failure::UnsupportedScheme(_) | Failure::MalformedHeader(_) => {
            Ok(Reply::ValueError(failure.to_string()))
        }
        _ => Ok(Reply::ConnectionError(failure.to_string())),
    })
}

fn exchange(
    Request { method, target, headers, body }: Request,
    timeout: Option<Duration>,
    client: &Client,
    budget: &Budget,
) -> std::result::Result<Reply, Failure> {
    let mut request = net::Request::new(client.parse_url(&target)?);
    headers.iter().for_each(|(name, value)| request.headers.add(name, value));
    request.body = (!body.is_empty() || matches!(&*method, "POST" | "PUT" | "PATCH")).then_some(body);
    request.method = method;
    request.idle_timeout = timeout;
    let mut response = client.send(&request)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk()? {
        budget.grow(&mut body, chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    Ok(Reply::Answer { status: response.status.into(), headers: response.headers, body })
}
