//! A cookie jar after RFC 6265, stored in Netscape's format.

use std::cmp::Reverse;
use std::fmt::Write;

use bstr::ByteSlice;
use tenantbox_format::time::{self, TimeZone, ZonedDateTime};
use url::Url;

use crate::{Request, Response};

const MOST_COOKIES: usize = 3000;
const MOST_COOKIE_BYTES: usize = 8192;
const HTTP_ONLY_PREFIX: &str = "#HttpOnly_";

#[derive(Default)]
pub struct Jar(Vec<Cookie>);

#[derive(Default)]
struct Cookie {
    domain: String,
    has_subdomains: bool,
    path: String,
    is_secure: bool,
    is_http_only: bool,
    /// In seconds since 1970, or 0 for a cookie of the session.
    expires: i64,
    name: String,
    value: String,
}

impl Jar {
    pub fn load_line(&mut self, line: &[u8]) {
        let line = line.to_str_lossy();
        let line = line.trim_end_matches(['\r', '\n']);
        let (is_http_only, line) = line.strip_prefix(HTTP_ONLY_PREFIX).map_or((false, line), |rest| (true, rest));
        if !line.starts_with('#')
            && line.len() <= MOST_COOKIE_BYTES
            && let [domain, subdomains, path, secure, expires, name, value] = line.split('\t').collect::<Vec<_>>()[..]
        {
            self.insert(Cookie {
                domain: domain.trim_start_matches('.').to_ascii_lowercase(),
                has_subdomains: subdomains == "TRUE",
                path: path.into(),
                is_secure: secure == "TRUE",
                is_http_only,
                expires: expires.parse().unwrap_or(0),
                name: name.into(),
                value: value.into(),
            });
        }
    }

    pub fn to_file(&self) -> String {
        let mut text = String::from("# Netscape HTTP Cookie File\n\n");
        let flag = |is_set| if is_set { "TRUE" } else { "FALSE" };
        for cookie in self.0.iter().rev() {
            let Cookie { domain, path, expires, name, value, .. } = cookie;
            let prefix = if cookie.is_http_only { HTTP_ONLY_PREFIX } else { "" };
            let dot = if cookie.has_subdomains { "." } else { "" };
            let (subdomains, secure) = (flag(cookie.has_subdomains), flag(cookie.is_secure));
            _ = writeln!(text, "{prefix}{dot}{domain}\t{subdomains}\t{path}\t{secure}\t{expires}\t{name}\t{value}");
        }
        text
    }

    pub fn store(&mut self, url: &Url, response: &Response) {
        let lines = response.headers.all("Set-Cookie").filter(|line| line.len() <= MOST_COOKIE_BYTES);
        lines.filter_map(|line| Cookie::parse(&line.to_str_lossy(), url)).for_each(|cookie| self.insert(cookie));
    }

    /// `request` with the cookies for its URL, ahead of any that it has.
    pub fn attach(&self, request: &Request) -> Request {
        let mut cookies: Vec<_> = self.0.iter().rev().filter(|cookie| cookie.is_for(&request.url)).collect();
        cookies.sort_by_key(|cookie| Reverse((cookie.path.len(), cookie.domain.len(), cookie.name.len())));
        let mut with_cookies = request.clone();
        if !cookies.is_empty() {
            let pairs = cookies.iter().map(|cookie| format!("{}={}", cookie.name, cookie.value).into_bytes());
            let all = pairs.chain(request.headers.all("Cookie").map(<[u8]>::to_vec));
            with_cookies.headers.set("Cookie", bstr::join("; ", all));
        }
        with_cookies
    }

    fn insert(&mut self, cookie: Cookie) {
        self.0.retain(|old| (&old.name, &old.domain, &old.path) != (&cookie.name, &cookie.domain, &cookie.path));
        if (cookie.expires == 0 || cookie.expires > now()) && self.0.len() < MOST_COOKIES {
            self.0.push(cookie);
        }
    }
}

impl Cookie {
    fn parse(line: &str, url: &Url) -> Option<Self> {
        let mut parts = line.split(';').map(|part| part.split_once('=').unwrap_or((part, "")));
        let (name, value) = parts.next().filter(|(name, value)| !name.is_empty() && !value.contains('\t'))?;
        let folder = url.path().rsplit_once('/').map_or("", |(folder, _)| folder);
        let mut cookie = Self {
            domain: url.host_str()?.into(),
            path: format!("{folder}/"),
            name: name.trim().into(),
            value: value.trim().into(),
            ..Self::default()
        };
        let mut max_age = None;
        for (attribute, value) in parts {
            let value = value.trim();
            match attribute.trim().to_ascii_lowercase().as_str() {
                "domain" => {
                    cookie.domain = value.trim_start_matches('.').to_ascii_lowercase();
                    cookie.has_subdomains = url.domain().is_some() && cookie.domain.contains('.');
                }
                "path" if value.starts_with('/') => cookie.path = value.into(),
                "secure" => cookie.is_secure = true,
                "httponly" => cookie.is_http_only = true,
                "max-age" => max_age = value.parse::<i64>().ok(),
                "expires" => cookie.expires = parse_date(value).map_or(0, |seconds| seconds.max(1)),
                _ => {}
            }
        }
        if let Some(seconds) = max_age {
            cookie.expires = now().saturating_add(seconds).max(1);
        }
        cookie.has_domain(url).then_some(cookie)
    }

    fn is_for(&self, url: &Url) -> bool {
        let is_below = |rest: &str| rest.is_empty() || rest.starts_with('/');
        self.has_domain(url)
            && url.path().strip_prefix(self.path.trim_end_matches('/')).is_some_and(is_below)
            && (!self.is_secure || url.scheme() == "https")
    }

    fn has_domain(&self, url: &Url) -> bool {
        let labels = url.host_str().and_then(|host| host.strip_suffix(&self.domain));
        labels.is_some_and(|labels| labels.is_empty() || self.has_subdomains && labels.ends_with('.'))
    }
}

fn now() -> i64 {
    seconds(&time::now(&TimeZone::UTC))
}

fn seconds(time: &ZonedDateTime) -> i64 {
    time::to_nanoseconds(time) / 1_000_000_000
}

fn parse_date(text: &str) -> Option<i64> {
    Some(seconds(&time::parse(text.as_bytes(), &time::now(&TimeZone::UTC))?))
}
