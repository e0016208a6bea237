//! The variables by which programs find a proxy.

use tenantbox_net::Policy;

const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// In both cases, since programs disagree on which they read.
pub fn for_scripts(port: u16, policy: &Policy) -> Vec<(String, String)> {
    let (address, bypassed) = (format!("http://127.0.0.1:{port}"), own_loopback_names(policy).join(","));
    [("http_proxy", &address), ("https_proxy", &address), ("no_proxy", &bypassed)]
        .into_iter()
        .flat_map(|(name, value)| [(name.into(), value.clone()), (name.to_ascii_uppercase(), value.clone())])
        .chain([("NODE_USE_ENV_PROXY".into(), "1".into())])
        .collect()
}

/// They stand for the machine's own servers. One that is an allowed host stands for the host's.
fn own_loopback_names(policy: &Policy) -> Vec<&'static str> {
    let entries: Vec<String> = policy.hosts.iter().map(ToString::to_string).collect();
    let is_allowed = |name: &str| {
        let name = if name.contains(':') { format!("[{name}]") } else { name.into() };
        entries
            .iter()
            .filter_map(|entry| entry.strip_prefix(&name))
            .any(|rest| rest.is_empty() || rest.starts_with(':'))
    };
    LOOPBACK_NAMES.into_iter().filter(|name| !is_allowed(name)).collect()
}
