//! The WHATWG `URL`, by the parser that the egress policy uses.

use serde_json::json;
use tenantbox_command::Errno;
use url::{Url, quirks};

use crate::reply::{Answer, json};

/// Gives null for a URL that is not valid.
pub fn parse(input: &str, base: Option<&str>) -> Answer {
    let parsed = match base {
        Some(base) => Url::parse(base).and_then(|base| base.join(input)),
        None => Url::parse(input),
    };
    parsed.map_or_else(|_| json(()), |url| describe(&url))
}

/// A value that does not fit leaves the URL as it was, as the standard's setters do.
pub fn change(href: &str, part: &str, value: &str) -> Answer {
    let url = &mut Url::parse(href).map_err(|_| Errno::Invalid)?;
    match part {
        "protocol" => _ = quirks::set_protocol(url, value),
        "username" => _ = quirks::set_username(url, value),
        "password" => _ = quirks::set_password(url, value),
        "host" => _ = quirks::set_host(url, value),
        "hostname" => _ = quirks::set_hostname(url, value),
        "port" => _ = quirks::set_port(url, value),
        "pathname" => quirks::set_pathname(url, value),
        "search" => quirks::set_search(url, value),
        "hash" => quirks::set_hash(url, value),
        _ => {}
    }
    describe(url)
}

fn describe(url: &Url) -> Answer {
    json(json!({
        "href": quirks::href(url),
        "origin": quirks::origin(url),
        "protocol": quirks::protocol(url),
        "username": quirks::username(url),
        "password": quirks::password(url),
        "host": quirks::host(url),
        "hostname": quirks::hostname(url),
        "port": quirks::port(url),
        "pathname": quirks::pathname(url),
        "search": quirks::search(url),
        "hash": quirks::hash(url),
    }))
}
