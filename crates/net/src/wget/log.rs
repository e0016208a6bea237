//! What wget says as it goes.

use std::fmt::Display;
use std::time::Duration;

use bstr::ByteSlice;
use tenantbox_command::{Result, Writer};
use tenantbox_format::time::{self, TimeZone};

use super::options::Verbosity;
use crate::{Request, Response};

pub struct Log {
    pub writer: Writer,
    pub verbosity: Verbosity,
    pub shows_headers: bool,
    pub zone: TimeZone,
}

impl Log {
    /// Unless it is quiet.
    pub fn say(&mut self, line: impl Display) -> Result<()> {
        if self.verbosity == Verbosity::Quiet { Ok(()) } else { self.write(line) }
    }

    pub fn say_at(&mut self, verbosity: Verbosity, line: impl Display) -> Result<()> {
        if self.verbosity == verbosity { self.write(line) } else { Ok(()) }
    }

    pub fn detail(&mut self, line: impl Display) -> Result<()> {
        self.say_at(Verbosity::Full, line)
    }

    pub fn now(&self) -> String {
        time::strftime(b"%F %T", &time::now(&self.zone)).to_str_lossy().into_owned()
    }

    pub fn response(&mut self, request: &Request, response: &Response) -> Result<()> {
        self.detail(format_args!("Connecting to {}:{}... connected.", request.host(), request.port()))?;
        const AWAITING: &str = "HTTP request sent, awaiting response... ";
        if !self.shows_headers {
            return self.detail(format_args!("{AWAITING}{} {}", response.status, response.reason));
        }
        self.detail(AWAITING)?;
        self.write(format_args!("  {}", response.status_line()))?;
        response.headers.lines().try_for_each(|line| self.write(format_args!("  {}", line.as_bstr())))
    }

    /// `offset` is how much of the file was already here.
    pub fn length(&mut self, response: &Response, offset: u64) -> Result<()> {
        let length = match response.content_length() {
            Some(rest) if offset > 0 => format!("{}, {} remaining", size(rest.saturating_add(offset)), size(rest)),
            Some(length) => size(length),
            None => "unspecified".into(),
        };
        let content_type = response.headers.get("Content-Type").and_then(|value| value.split_str(";").next());
        let content_type = content_type.map(|name| format!(" [{}]", name.as_bstr())).unwrap_or_default();
        self.detail(format_args!("Length: {length}{content_type}"))
    }

    pub fn saved(&mut self, request: &Request, path: &[u8], saved: &Saved) -> Result<()> {
        let (now, name) = (self.now(), path.as_bstr());
        let total = saved.offset.saturating_add(saved.received);
        let bytes = if saved.had_length { format!("[{total}/{total}]") } else { format!("[{total}]") };
        let speed = saved.received as f64 / saved.duration.as_secs_f64().max(1e-6) / f64::from(1 << 20);
        let place = if path == b"-" { "written to stdout".into() } else { format!("‘{name}’ saved") };
        self.detail(format_args!("{now} ({speed:.2} MB/s) - {place} {bytes}\n"))?;
        self.say_at(Verbosity::Brief, format_args!("{now} URL:{} {bytes} -> \"{name}\" [1]", request.url))
    }

    fn write(&mut self, line: impl Display) -> Result<()> {
        writeln!(self.writer, "{line}")?;
        self.writer.flush()
    }
}

pub struct Saved {
    pub offset: u64,
    pub received: u64,
    pub had_length: bool,
    pub duration: Duration,
}

fn size(bytes: u64) -> String {
    let mut amount = bytes as f64;
    for unit in ['K', 'M', 'G', 'T'].into_iter().filter(|_| bytes >= 1024) {
        amount /= 1024.0;
        if amount < 1024.0 {
            return format!("{bytes} ({amount:.*}{unit})", usize::from(amount < 10.0));
        }
    }
    bytes.to_string()
}
