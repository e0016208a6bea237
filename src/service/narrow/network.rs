//! The rules for hosts, methods and credentials.

use std::net::IpAddr;

use tenantbox_net::HostPattern;

use super::grants::Allowed;
use super::sandbox::Options;
use super::texts;
use crate::input::Value;

const DEFAULT_METHODS: [&str; 2] = ["GET", "HEAD"];
const DEFAULT_PORTS: [u16; 2] = [80, 443];

/// How far a client may go beyond the hosts that the config lists.
#[derive(Clone, Copy)]
pub enum Leeway {
    None,
    /// A name reaches only public addresses, but an entry that is an address opens even the service's own network.
    Names,
    Any,
}

pub fn has_hosts(asked: &Value, own: &Value, granted: &Allowed, leeway: Leeway) -> bool {
    patterns(texts(asked)).all(|asked| {
        let is_covered_by = |wide: &str| HostPattern::parse(wide).is_ok_and(|wide| covers(&wide, &asked));
        let is_listed = texts(own).chain(granted.listed()).any(is_covered_by);
        is_listed || matches!((leeway, is_address(&asked)), (Leeway::Any, _) | (Leeway::Names, false))
    })
}

fn is_address(pattern: &HostPattern) -> bool {
    let (name, _) = parts(pattern);
    name == "localhost" || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

/// Whether every request that matches `narrow` matches `wide`.
fn covers(wide: &HostPattern, narrow: &HostPattern) -> bool {
    let [(wide_name, wide_ports), (name, ports)] = [wide, narrow].map(parts);
    let has_name = wide_name == name || wide_name.strip_prefix('*').is_some_and(|parent| name.ends_with(parent));
    has_name && ports.iter().all(|port| wide_ports.contains(port))
}

/// The name in its one spelling, and the ports.
fn parts(pattern: &HostPattern) -> (String, Vec<u16>) {
    let text = pattern.to_string();
    let with_port = text.rsplit_once(':').and_then(|(name, port)| Some((name.to_owned(), vec![port.parse().ok()?])));
    with_port.unwrap_or((text, DEFAULT_PORTS.into()))
}

pub fn has_methods(asked: &Value, own: &Value, granted: &Allowed) -> bool {
    let own = if matches!(own, Value::Missing) { DEFAULT_METHODS.into() } else { Vec::from_iter(texts(own)) };
    texts(asked).all(|asked| {
        let is_asked = |method: &str| method.eq_ignore_ascii_case(asked);
        own.iter().copied().any(is_asked) || granted.any(is_asked)
    })
}

/// A client's headers must not ride along with the service's key.
pub fn share_a_host(credentials: &Value, others: &Value) -> bool {
    patterns(keys(credentials)).any(|host| patterns(keys(others)).any(|other| host.overlaps(&other)))
}

/// A list of hosts replaces an open network, and leaves out the service's credentials for other hosts.
pub fn fit_to_hosts(options: &mut Options) {
    options.remove("network");
    let hosts = Vec::from_iter(options.get("allowedHosts").into_iter().flat_map(|hosts| patterns(texts(hosts))));
    if let Some(Value::Record(credentials)) = options.get_mut("credentials") {
        let is_reached = |host: HostPattern| hosts.iter().any(|allowed| allowed.overlaps(&host));
        credentials.retain(|(host, _)| HostPattern::parse(host).is_ok_and(is_reached));
    }
}

fn keys(record: &Value) -> impl Iterator<Item = &str> {
    let entries = if let Value::Record(entries) = record { &entries[..] } else { &[] };
    entries.iter().map(|(key, _)| key.as_str())
}

fn patterns<'a>(texts: impl Iterator<Item = &'a str>) -> impl Iterator<Item = HostPattern> {
    texts.filter_map(|text| HostPattern::parse(text).ok())
}
