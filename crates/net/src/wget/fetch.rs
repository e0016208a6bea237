//! One attempt at one URL: the request, its redirects, and the file.

use std::time::Instant;

use bstr::ByteSlice;
use percent_encoding::percent_decode_str;
use tenantbox_command::{OpenOptions, Result, Status, Writer};
use url::Url;

use super::log::Saved;
use super::options::Verbosity;
use super::{AUTHENTICATION_ERROR, SERVER_ERROR, Wget};
use crate::download::{self, in_folder};
use crate::{Failure, Request, Response};

/// What earlier attempts, or an earlier run, have saved of a file.
#[derive(Default)]
pub struct Partial {
    /// Empty until the first attempt.
    pub path: Vec<u8>,
    pub bytes: u64,
    writer: Option<Writer>,
}

impl Wget<'_, '_> {
    pub fn fetch(&mut self, request: &mut Request, partial: &mut Partial) -> std::result::Result<Status, Failure> {
        if partial.path.is_empty() && !self.choose_path(&request.url, partial)? {
            return Ok(0);
        }
        if partial.bytes > 0 {
            request.headers.set("Range", format!("bytes={}-", partial.bytes));
        }
        let Some(mut response) = self.send_and_follow(request)? else { return Ok(SERVER_ERROR) };
        if response.status == 416 && partial.bytes > 0 {
            self.log.detail("\n    The file is already fully retrieved; nothing to do.\n")?;
            return Ok(0);
        }
        let is_error = response.status >= 300;
        if !self.args.has("--spider") && (!is_error || self.args.has("--content-on-error")) {
            self.save(request, &mut response, partial)?;
        } else if !is_error {
            self.log.length(&response, 0)?;
            self.log.detail("Remote file exists.\n")?;
            let line = format!("{} URL: {} {} {}", self.log.now(), request.url, response.status, response.reason);
            self.log.say_at(Verbosity::Brief, line)?;
        }
        Ok(if is_error { self.report_status(request, &response)? } else { 0 })
    }

    /// Says whether to go on.
    fn choose_path(&mut self, url: &Url, partial: &mut Partial) -> Result<bool> {
        partial.path =
            self.args.value("-O").map_or_else(|| in_folder(self.args.value("-P"), &local_name(url)), <[u8]>::to_vec);
        match self.size_of(&partial.path) {
            Some(size) if self.args.has("-c") => partial.bytes = size,
            Some(_) if self.settings.keeps_existing && self.document.is_none() => {
                self.log.detail(format_args!("File ‘{}’ already there; not retrieving.\n", partial.path.as_bstr()))?;
                return Ok(false);
            }
            _ => {}
        }
        Ok(true)
    }

    /// `None` after too many redirects.
    fn send_and_follow(&mut self, request: &mut Request) -> std::result::Result<Option<Response>, Failure> {
        for _ in 0..=self.settings.most_redirects {
            self.log.detail(format!("--{}--  {}", self.log.now(), request.url))?;
            let response = self.client.send(&self.jar.attach(request))?;
            self.jar.store(&request.url, &response);
            self.log.response(request, &response)?;
            let Some(location) = response.location() else { return Ok(Some(response)) };
            self.log.detail(format_args!("Location: {} [following]", location.as_bstr()))?;
            if request.becomes_get_after(response.status) {
                request.drop_body();
                request.method = "GET".into();
            }
            request.redirect(location)?;
        }
        self.log.say(format_args!("{} redirections exceeded.", self.settings.most_redirects))?;
        Ok(None)
    }

    fn report_status(&mut self, request: &Request, response: &Response) -> Result<Status> {
        if response.status == 401 {
            self.log.say("\nUsername/Password Authentication Failed.")?;
            return Ok(AUTHENTICATION_ERROR);
        }
        self.log.say_at(Verbosity::Brief, format_args!("{}:", request.url))?;
        if self.args.has("--spider") {
            self.log.say("Remote file does not exist -- broken link!!!")?;
        } else {
            self.log.say(format!("{} ERROR {}: {}.", self.log.now(), response.status, response.reason))?;
        }
        self.log.detail("")?;
        Ok(SERVER_ERROR)
    }

    fn save(
        &mut self,
        request: &Request,
        response: &mut Response,
        partial: &mut Partial,
    ) -> std::result::Result<(), Failure> {
        let (started, offset) = (Instant::now(), partial.bytes);
        self.log.length(response, if response.status == 206 { offset } else { 0 })?;
        if self.document.is_none() && partial.writer.is_none() {
            partial.writer = Some(self.create(response, partial)?);
        }
        let shown = if partial.path == b"-" { b"STDOUT" } else { &partial.path[..] };
        self.log.detail(format_args!("Saving to: ‘{}’\n", shown.as_bstr()))?;
        // A server that ignores the range sends again what is already here.
        let mut to_skip = if response.status == 206 { 0 } else { offset };
        while let Some(chunk) = response.chunk()? {
            let skipped = to_skip.min(chunk.len() as u64);
            to_skip -= skipped;
            let chunk = chunk.slice(skipped as usize..);
            partial.bytes += chunk.len() as u64;
            if let Some(writer) = self.document.as_mut().or(partial.writer.as_mut()).filter(|_| !chunk.is_empty()) {
                writer.write_chunk(chunk)?;
            }
        }
        let had_length = response.content_length().is_some();
        let saved = Saved { offset, received: partial.bytes - offset, had_length, duration: started.elapsed() };
        Ok(self.log.saved(request, &partial.path, &saved)?)
    }

    /// A file that is already here is continued with `-c`, and otherwise left alone for `NAME.1`, `NAME.2` and so on.
    fn create(&self, response: &Response, partial: &mut Partial) -> Result<Writer> {
        let folder = self.args.value("-P");
        if let Some(folder) = folder {
            self.context.files.mkdir_all(folder)?;
        }
        if partial.bytes == 0
            && self.args.has("--content-disposition")
            && let Some(name) = download::suggested_name(response)
        {
            partial.path = in_folder(folder, name);
        } else if self.args.has("-c") {
            return Ok(self.context.open_writer(&partial.path, OpenOptions::APPEND)?);
        }
        let (wanted, mut copies) = (partial.path.clone(), 0_u64);
        while self.context.files.lstat(&partial.path).is_ok() {
            self.context.budget.poll()?;
            copies += 1;
            partial.path = [&wanted[..], format!(".{copies}").as_bytes()].concat();
        }
        Ok(self.context.open_writer(&partial.path, OpenOptions::CREATE_NEW)?)
    }
}

fn local_name(url: &Url) -> Vec<u8> {
    let name = Some(download::name_in_url(url)).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let name = url.query().map_or_else(|| name.to_owned(), |query| format!("{name}?{query}"));
    let escape = |byte: u8| {
        if byte == b'/' || byte.is_ascii_control() { format!("%{byte:02X}").into_bytes() } else { vec![byte] }
    };
    percent_decode_str(&name).flat_map(escape).collect()
}
