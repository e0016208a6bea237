//! One attempt at one URL: the request, its redirects, and the body.

use std::time::{Duration, Instant};

use bstr::ByteSlice;
use bytes::Bytes;
use tenantbox_command::OpenOptions;

use super::output::Output;
use super::problem::{HTTP_ERROR, Problem, RANGE_ERROR, TOO_LARGE, TOO_MANY_REDIRECTS, WRITE_ERROR};
use super::{Curl, Target};
use crate::download::{self, in_folder};
use crate::{Failure, Request, Response};

/// How far an attempt came, for `-w` and for messages.
pub struct Progress {
    pub started: Instant,
    /// The last of each.
    pub request: Option<Request>,
    pub response: Option<Response>,
    pub redirects: u64,
    pub time_in_redirects: Duration,
    pub time_to_response: Duration,
    pub header_bytes: usize,
    pub body_bytes: u64,
    pub file: Option<Vec<u8>>,
}

impl Progress {
    pub fn start() -> Self {
        Self {
            started: Instant::now(),
            request: None,
            response: None,
            redirects: 0,
            time_in_redirects: Duration::ZERO,
            time_to_response: Duration::ZERO,
            header_bytes: 0,
            body_bytes: 0,
            file: None,
        }
    }
}

impl Curl<'_, '_> {
    pub fn transfer(&mut self, mut request: Request, target: Target, progress: &mut Progress) -> Result<(), Problem> {
        request.deadline = self.bounds.timeout.map(|timeout| progress.started + timeout);
        request.connect_timeout = self.bounds.connect_timeout;
        let mut output = self.output_for(&request, target)?;
        let offset = self.resume_offset(&output)?;
        if offset > 0 {
            request.headers.set("Range", format!("bytes={offset}-"));
            output.options = OpenOptions::APPEND;
        }
        loop {
            progress.response = None;
            let response = self.send(progress.request.insert(self.with_cookies(&request)))?;
            progress.time_to_response = progress.started.elapsed();
            let response = progress.response.insert(response);
            if target == Target::RemoteName && self.args.has("-J") {
                self.take_suggested_name(response, &mut output);
            }
            progress.file.clone_from(&output.path);
            progress.header_bytes += self.show_head(response, &mut output)?;
            let Some(location) = response.location().filter(|_| self.args.has("-L")) else {
                return self.receive(response, offset, &mut output, &mut progress.body_bytes);
            };
            if progress.redirects == self.bounds.most_redirects {
                let message = format!("Maximum ({}) redirects followed", progress.redirects);
                return Err(Problem::new(TOO_MANY_REDIRECTS, message));
            }
            self.follow(&mut request, response.status, location)?;
            progress.redirects += 1;
            progress.time_in_redirects = progress.started.elapsed();
        }
    }

    fn output_for(&self, request: &Request, target: Target) -> Result<Output, Problem> {
        let name = match target {
            Target::Stdout | Target::File(b"-") => return Ok(Output::new(None)),
            Target::File(name) => name,
            Target::RemoteName => download::name_in_url(&request.url).as_bytes(),
        };
        if name.is_empty() && !self.args.has("-J") {
            return Err(Problem::new(WRITE_ERROR, "Remote file name has no length"));
        }
        let mut output = Output::new(Some(in_folder(self.args.value("--output-dir"), name)));
        output.creates_folders = self.args.has("--create-dirs");
        Ok(output)
    }

    /// A server must not choose which file is overwritten.
    fn take_suggested_name(&self, response: &Response, output: &mut Output) {
        if let Some(name) = download::suggested_name(response) {
            output.path = Some(in_folder(self.args.value("--output-dir"), name));
            output.options = OpenOptions::CREATE_NEW;
        }
    }

    fn resume_offset(&self, output: &Output) -> Result<u64, Problem> {
        if self.args.value("-C") != Some(b"-") {
            return Ok(download::number(self.args, "-C")?.unwrap_or(0));
        }
        Ok(output.path.as_ref().and_then(|path| self.context.files.stat(path).ok()).map_or(0, |file| file.size))
    }

    fn with_cookies(&self, request: &Request) -> Request {
        self.jar.as_ref().map_or_else(|| request.clone(), |jar| jar.attach(request))
    }

    fn send(&mut self, request: &Request) -> Result<Response, Problem> {
        if !self.accepts_scheme(request.url.scheme()) {
            return Err(Failure::UnsupportedScheme(request.url.scheme().into()).into());
        }
        let response = self.client.send(request)?;
        if self.args.has("-v") {
            self.show_request(request, &response);
        }
        if let Some(jar) = &mut self.jar {
            jar.store(&request.url, &response);
        }
        Ok(response)
    }

    fn accepts_scheme(&self, scheme: &str) -> bool {
        let names = |name: &[u8]| name == b"all" || name.eq_ignore_ascii_case(scheme.as_bytes());
        let rules = self.args.values("--proto").flat_map(|list| list.split_str(","));
        rules.fold(true, |is_accepted, rule| match rule {
            [b'=', name @ ..] => names(name),
            [b'-', name @ ..] => is_accepted && !names(name),
            [b'+', name @ ..] | name => is_accepted || names(name),
        })
    }

    /// As the script made it, so without the host's credentials.
    fn show_request(&mut self, request: &Request, response: &Response) {
        let url = &request.url;
        let address = response.peer.map(|peer| peer.ip().to_string()).unwrap_or_default();
        let connected = format!("* Connected to {} ({address}) port {} (#0)\n", request.host(), request.port());
        let target = &url[url::Position::BeforePath..url::Position::AfterQuery];
        let start = [format!("{} {target} HTTP/1.1", request.method), format!("Host: {}", url.authority())];
        let length = request.body.as_ref().map(|body| format!("Content-Length: {}", body.len()).into_bytes());
        let lines = start.into_iter().map(String::into_bytes).chain(request.headers.lines()).chain(length);
        self.context.write_stderr(&[connected.into_bytes(), head_text("> ", lines)].concat());
    }

    /// Returns its size.
    fn show_head(&mut self, response: &Response, output: &mut Output) -> Result<usize, Problem> {
        let lines = || [response.status_line().into_bytes()].into_iter().chain(response.headers.lines());
        if self.args.has("-v") {
            self.context.write_stderr(&head_text("< ", lines()));
        }
        let head = Bytes::from(head_text("", lines()));
        if let Some(dump) = &mut self.header_dump {
            dump.write(self.context, head.clone())?;
        }
        if self.args.has("-i") || self.args.has("-I") {
            output.write(self.context, head.clone())?;
        }
        Ok(head.len())
    }

    fn follow(&self, request: &mut Request, status: u16, location: &[u8]) -> Result<(), Failure> {
        // curl keeps the word that -X gave, and in all else acts as if it were not there.
        let posts = request.body.is_some() && !self.args.has("-T");
        if request.becomes_get_after(status) || posts && matches!(status, 301 | 302) {
            request.drop_body();
            if !self.args.has("-X") {
                request.method = "GET".into();
            }
        }
        if self.args.value("-e").is_some_and(|referer| referer.ends_with(b";auto")) {
            request.headers.set("Referer", &request.url[..url::Position::AfterQuery]);
        }
        request.redirect(location)
    }

    fn receive(
        &mut self,
        response: &mut Response,
        offset: u64,
        output: &mut Output,
        received: &mut u64,
    ) -> Result<(), Problem> {
        let status = response.status;
        let http_error = || Problem::new(HTTP_ERROR, format_args!("The requested URL returned error: {status}"));
        match status {
            416 if offset > 0 => return Ok(()),
            400.. if self.args.has("-f") => return Err(http_error()),
            _ if offset > 0 && status != 206 => {
                return Err(Problem::new(
                    RANGE_ERROR,
                    "HTTP server doesn't seem to support byte ranges. Cannot resume.",
                ));
            }
            _ => {}
        }
        self.check_size(response.content_length().unwrap_or(0))?;
        while let Some(chunk) = response.chunk()? {
            self.check_size(*received + chunk.len() as u64)?;
            *received += chunk.len() as u64;
            output.write(self.context, chunk)?;
        }
        if status >= 400 && self.args.has("--fail-with-body") {
            return Err(http_error());
        }
        if status == 304 { Ok(()) } else { output.write(self.context, Bytes::new()) }
    }

    fn check_size(&self, bytes: u64) -> Result<(), Problem> {
        let is_too_large = self.bounds.most_bytes.is_some_and(|most| bytes > most);
        if is_too_large { Err(Problem::new(TOO_LARGE, "Maximum file size exceeded")) } else { Ok(()) }
    }
}

fn head_text(prefix: &str, lines: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    lines.chain([Vec::new()]).flat_map(|line| [prefix.as_bytes(), &line, b"\r\n"].concat()).collect()
}
