//! The entries of `allowedHosts`, and the keys of `credentials`.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

const DEFAULT_PORTS: [u16; 2] = [80, 443];

/// A host in the one spelling by which hosts are compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// In lower case and Punycode, without a final dot.
    Domain(String),
    Address(IpAddr),
}

impl Name {
    fn new<S: AsRef<str>>(host: Host<S>) -> Self {
        match host {
            Host::Domain(domain) => Self::Domain(domain.as_ref().strip_suffix('.').unwrap_or(domain.as_ref()).into()),
            Host::Ipv4(address) => Self::Address(address.into()),
            Host::Ipv6(address) => Self::Address(address.to_canonical()),
        }
    }

    /// Its addresses, or else the domain to look up.
    pub fn addresses(&self) -> Result<Vec<IpAddr>, &str> {
        match self {
            Self::Address(address) => Ok(vec![*address]),
            _ if self.is_localhost() => Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]),
            Self::Domain(domain) => Err(domain),
        }
    }

    pub fn is_localhost(&self) -> bool {
        matches!(self, Self::Domain(domain) if domain == "localhost")
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Domain(domain) => f.write_str(domain),
            Self::Address(IpAddr::V4(address)) => address.fmt(f),
            Self::Address(IpAddr::V6(address)) => write!(f, "[{address}]"),
        }
    }
}

/// Where a URL leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub name: Name,
    pub port: u16,
    pub is_encrypted: bool,
}

impl Endpoint {
    /// `None` unless the scheme is `http` or `https`.
    pub fn of(url: &Url) -> Option<Self> {
        let is_encrypted = match url.scheme() {
            "http" => false,
            "https" => true,
            _ => return None,
        };
        Some(Self { name: Name::new(url.host()?), port: url.port_or_known_default()?, is_encrypted })
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if DEFAULT_PORTS.contains(&self.port) { self.name.fmt(f) } else { write!(f, "{}:{}", self.name, self.port) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern {
    name: Name,
    /// It stands for every name below `name`, and not for `name` itself.
    is_wildcard: bool,
    port: Option<u16>,
}

impl HostPattern {
    /// The error completes a sentence that starts with the entry's place in the options.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const MALFORMED: &str = "must be a host name or address, *.example.com, or host:port";
        if text.contains('/') {
            return Err("must be a host such as api.example.com, not a URL or a range of addresses");
        }
        if let Ok(address) = text.parse::<Ipv6Addr>() {
            return Ok(Self { name: Name::Address(address.to_canonical()), is_wildcard: false, port: None });
        }
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (
                host,
                Some(port.parse::<u16>().ok().filter(|&port| port != 0).ok_or("must have a port from 1 to 65535")?),
            ),
            None => (text, None),
        };
        let (is_wildcard, host) = host.strip_prefix("*.").map_or((false, host), |parent| (true, parent));
        let name = Name::new(Host::parse(host).map_err(|_| MALFORMED)?);
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        match &name {
            Name::Domain(domain) if !domain.split('.').all(is_label) => Err(MALFORMED),
            Name::Address(_) if is_wildcard => Err(MALFORMED),
            _ => Ok(Self { name, is_wildcard, port }),
        }
    }

    pub(super) fn matches(&self, name: &Name, port: u16) -> bool {
        self.has_port(port) && self.has_name(name)
    }

    /// Whether some request would match both.
    pub fn overlaps(&self, other: &Self) -> bool {
        let shares_port =
            self.port.map_or_else(|| other.port.is_none_or(|port| self.has_port(port)), |port| other.has_port(port));
        let covers = |wide: &Self, narrow: &Self| wide.is_wildcard && wide.has_name(&narrow.name);
        let is_same = self.name == other.name && self.is_wildcard == other.is_wildcard;
        shares_port && (is_same || covers(self, other) || covers(other, self))
    }

    /// Whether the host evidently meant a service that speaks plain HTTP.
    pub(super) fn expects_plain_http(&self) -> bool {
        let is_loopback = self.name.is_localhost() || matches!(self.name, Name::Address(ip) if ip.is_loopback());
        is_loopback || self.port.is_some_and(|port| port != 443)
    }

    fn has_port(&self, port: u16) -> bool {
        self.port.map_or(DEFAULT_PORTS.contains(&port), |own| own == port)
    }

    fn has_name(&self, name: &Name) -> bool {
        match (&self.name, name) {
            (Name::Domain(parent), Name::Domain(domain)) if self.is_wildcard => {
                domain.strip_suffix(parent).is_some_and(|labels| labels.len() > 1 && labels.ends_with('.'))
            }
            (own, name) => own == name,
        }
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_wildcard { "*." } else { "" }, self.name)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, url: &str) -> bool {
        let Endpoint { name, port, .. } = Endpoint::of(&url.parse().unwrap()).unwrap();
        HostPattern::parse(pattern).unwrap().matches(&name, port)
    }

    #[test]
    fn names_match_whole_and_in_any_case() {
        assert!(matches("API.example.test", "https://api.EXAMPLE.test./x"));
        assert!(matches("bücher.test", "http://xn--bcher-kva.test"));
        for url in ["http://xa.test", "http://a.test.b.test", "http://a.test@b.test", "http://b.test\\@a.test"] {
            assert!(!matches("a.test", url), "{url}");
        }
    }

    #[test]
    fn a_wildcard_matches_only_below_its_parent() {
        assert!(matches("*.a.test", "https://b.a.test") && matches("*.a.test", "https://c.b.a.test"));
        assert!(!matches("*.a.test", "https://a.test") && !matches("*.a.test", "https://ba.test"));
    }

    #[test]
    fn no_port_means_80_and_443() {
        assert!(matches("a.test", "http://a.test:443") && !matches("a.test", "http://a.test:8080"));
        assert!(matches("a.test:8080", "http://a.test:8080") && !matches("a.test:8080", "http://a.test"));
    }

    #[test]
    fn an_address_matches_in_every_spelling() {
        for host in ["127.0.0.1", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:7f00:1]"] {
            assert!(matches("127.0.0.1", &format!("http://{host}")), "{host}");
            assert!(!matches("*.test", &format!("http://{host}")), "{host}");
        }
        assert!(matches("::1", "http://[0::1]") && matches("[::1]:81", "http://[::1]:81"));
    }

    #[test]
    fn malformed_entries_are_errors() {
        for text in
            ["", "*", "a.*.test", "*a.test", ".a.test", "https://a.test", "a.test:0", "a b", "u@a.test", "*.1.2.3.4"]
        {
            assert!(HostPattern::parse(text).is_err(), "{text}");
        }
    }
}
