//! Turns the options into a request for each URL.

use bstr::ByteSlice;
use percent_encoding::percent_encode;
use tenantbox_command::fs::path;
use tenantbox_command::{Args, Error, Result};
use url::Url;

use super::body::{Body, RESERVED, Sources};
use super::problem::{MALFORMED_URL, Problem};
use crate::{Headers, Request};

pub const VERSION: &str = "7.88.1";

/// What every URL's request has. Files are read once, since one may be standard input.
pub struct Template {
    body: Option<Body>,
    query: Vec<Vec<u8>>,
    header_lines: Vec<Vec<u8>>,
}

impl Template {
    pub fn read(args: &Args, sources: &mut Sources) -> Result<Self> {
        let (mut data, form) = (sources.data(args)?, sources.form(args)?);
        let mut query = Vec::new();
        query.extend(data.take_if(|_| args.has("-G")).map(|data| data.content.to_vec()));
        for value in args.values("--url-query") {
            query.push(value.strip_prefix(b"+").map_or_else(|| sources.url_encoded(value), |raw| Ok(raw.to_vec()))?);
        }
        if [data.is_some(), form.is_some(), args.has("-T"), args.has("-I")].into_iter().filter(|&has| has).count() > 1 {
            return Err(Error::usage("You can only select one HTTP request method!"));
        }
        let mut header_lines = Vec::new();
        for value in args.values("-H") {
            match value.strip_prefix(b"@") {
                Some(name) => {
                    let text = sources.read(name)?;
                    sources.context.budget.reserve(text.len().saturating_mul(size_of::<Vec<u8>>()))?;
                    header_lines.extend(text.lines().map(<[u8]>::to_vec));
                }
                None => header_lines.push(value.to_vec()),
            }
        }
        Ok(Self { body: data.or(form), query, header_lines })
    }

    pub fn request(
        &self,
        args: &Args,
        sources: &mut Sources,
        url: &[u8],
        upload: Option<&[u8]>,
    ) -> std::result::Result<Request, Problem> {
        if !args.has("-g") && has_glob(url) {
            let advice = "URL globbing is not supported: use a loop, or -g to take the URL literally";
            return Err(Problem::new(MALFORMED_URL, advice));
        }
        let mut request = Request::new(sources.client.parse_url(url)?);
        // Encoding may triple the query, and it is copied twice.
        sources.context.budget.reserve(self.query.iter().map(Vec::len).sum::<usize>().saturating_mul(8))?;
        self.add_query(&mut request.url);
        if let Some(name) = upload {
            (request.method, request.body) = ("PUT".into(), Some(sources.read(name)?));
            if name != b"-" && request.url.path().ends_with('/') {
                let path = format!("{}{}", request.url.path(), percent_encode(path::basename(name), RESERVED));
                request.url.set_path(&path);
            }
        } else if let Some(body) = &self.body {
            (request.method, request.body) = ("POST".into(), Some(body.content.clone()));
        } else if args.has("-I") {
            request.method = "HEAD".into();
        }
        if let Some(method) = args.value("-X") {
            request.method = method.to_str_lossy().into_owned();
        }
        request.decompresses = args.has("--compressed");
        self.add_usual_headers(args, &mut request);
        self.add_given_headers(&mut request.headers);
        Ok(request)
    }

    fn add_query(&self, url: &mut Url) {
        let own = url.query().filter(|query| !query.is_empty()).map(str::as_bytes);
        let parts: Vec<_> = own.into_iter().chain(self.query.iter().map(Vec::as_slice)).collect();
        if !self.query.is_empty() {
            let query = percent_encode(&parts.join(&b'&'), percent_encoding::CONTROLS).to_string();
            url.set_query(Some(&query));
        }
    }

    fn add_usual_headers(&self, args: &Args, request: &mut Request) {
        if let Some(login) = args.value("-u") {
            let no_password = if login.contains(&b':') { "" } else { ":" };
            request.authorize(&[login, no_password.as_bytes()].concat());
        }
        let prefixed = |prefix: &str, option| args.value(option).map(|value| [prefix.as_bytes(), value].concat());
        let cookies = bstr::join(";", args.values("-b").filter(|cookie| cookie.contains(&b'=')));
        let referer = args.value("-e").map(|referer| referer.strip_suffix(b";auto").unwrap_or(referer).to_vec());
        let headers = [
            ("Authorization", prefixed("Bearer ", "--oauth2-bearer")),
            ("Range", prefixed("bytes=", "-r")),
            ("User-Agent", prefixed("", "-A").or_else(|| Some(format!("curl/{VERSION}").into()))),
            ("Accept", Some(if args.has("--json") { "application/json" } else { "*/*" }.into())),
            ("Accept-Encoding", request.decompresses.then(|| "deflate, gzip".into())),
            ("Referer", referer),
            ("Cookie", Some(cookies)),
            ("Content-Type", self.body.as_ref().map(|body| body.content_type.clone().into())),
        ];
        for (name, value) in headers {
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                request.headers.set(name, value);
            }
        }
    }

    fn add_given_headers(&self, headers: &mut Headers) {
        let mut given = Headers::default();
        for line in &self.header_lines {
            if let Some((name, value)) = Headers::split_line(line) {
                headers.remove(&name);
                if !value.is_empty() {
                    given.add(name, value);
                }
            } else if let Some(name) = line.trim_ascii_end().strip_suffix(b";") {
                given.add(name.to_str_lossy(), "");
            }
        }
        let boundary = self.body.as_ref().and_then(|body| body.content_type.strip_prefix("multipart/form-data"));
        for (name, value) in given.iter() {
            let suffix = boundary.filter(|_| name.eq_ignore_ascii_case("Content-Type")).unwrap_or_default();
            headers.add(name, [value, suffix.as_bytes()].concat());
        }
    }
}

/// Whether real curl would make several URLs of it. Sending it as one would be a wrong answer.
fn has_glob(url: &[u8]) -> bool {
    let inside = |open: &'static str, close: &'static str| {
        url.split_str(open).skip(1).filter_map(move |rest| rest.split_once_str(close)).map(|(inside, _)| inside)
    };
    let is_end = |end: &[u8]| {
        matches!(end, [letter] if letter.is_ascii_alphabetic()) || end.first().is_some_and(u8::is_ascii_digit)
    };
    let is_range = |range: &[u8]| range.split_once_str("-").is_some_and(|(from, to)| is_end(from) && is_end(to));
    inside("{", "}").any(|set| set.contains(&b',')) || inside("[", "]").any(is_range)
}
