//! `wget`.

mod fetch;
mod log;
mod options;

use std::time::Duration;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, OpenOptions, Result, Status, Writer};
use tenantbox_format::time;

use self::fetch::Partial;
use self::log::Log;
use self::options::{Settings, USAGE, Verbosity};
use crate::cookies::Jar;
use crate::{Client, Failure, Request};

const GENERIC_ERROR: Status = 1;
const FILE_ERROR: Status = 3;
const NETWORK_ERROR: Status = 4;
const CERTIFICATE_ERROR: Status = 5;
const AUTHENTICATION_ERROR: Status = 6;
const SERVER_ERROR: Status = 8;

struct Wget<'s, 'a> {
    context: &'s mut Context<'a>,
    client: &'s Client,
    args: &'s Args<'a>,
    settings: Settings,
    log: Log,
    jar: Jar,
    /// The file of `-O`, which every URL shares.
    document: Option<Writer>,
}

pub fn main(context: &mut Context, client: &Client) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let settings = Settings::read(context, &args)?;
    if args.operands.is_empty() && !args.has("-i") {
        context.warn("missing URL");
        return Ok(GENERIC_ERROR);
    }
    let log = open_log(context, &args, settings.verbosity)?;
    Wget { context, client, args: &args, settings, log, jar: Jar::default(), document: None }.run()
}

fn open_log(context: &Context, args: &Args, verbosity: Verbosity) -> Result<Log> {
    let writer = match (args.value("-o"), args.value("-a")) {
        (Some(name), _) => open(context, name, OpenOptions::WRITE).map_err(|error| error.about(name.as_bstr()))?,
        (_, Some(name)) => open(context, name, OpenOptions::APPEND).map_err(|error| error.about(name.as_bstr()))?,
        _ => Writer::new(context.process.stream(2), context.budget),
    };
    Ok(Log { writer, verbosity, shows_headers: args.has("-S"), zone: time::zone(context.env.get(b"TZ")) })
}

/// `-` is standard output.
fn open(context: &Context, name: &[u8], options: OpenOptions) -> Result<Writer> {
    Ok(if name == b"-" {
        Writer::new(context.process.stream(1), context.budget)
    } else {
        context.open_writer(name, options)?
    })
}

impl Wget<'_, '_> {
    fn run(mut self) -> Result<Status> {
        let list = self
            .args
            .value("-i")
            .map(|name| self.context.read_input(name).map_err(|error| error.about(name.as_bstr())));
        let list = list.transpose()?.unwrap_or_default();
        if !self.open_document()? {
            return Ok(GENERIC_ERROR);
        }
        let listed = list.lines().map(<[u8]>::trim_ascii).filter(|url| !url.is_empty());
        let mut status = 0;
        for url in self.args.operands.iter().copied().chain(listed) {
            let next = self.download(url)?;
            // The lowest code wins, apart from 0 and 1.
            status = if status <= GENERIC_ERROR || next <= GENERIC_ERROR { status.max(next) } else { status.min(next) };
        }
        Ok(status)
    }

    /// Says whether to go on.
    fn open_document(&mut self) -> Result<bool> {
        let Some(name) = self.args.value("-O") else { return Ok(true) };
        if self.settings.keeps_existing && self.size_of(name).is_some() {
            self.log.detail(format_args!("File ‘{}’ already there; not retrieving.", name.as_bstr()))?;
            return Ok(false);
        }
        match open(self.context, name, if self.args.has("-c") { OpenOptions::APPEND } else { OpenOptions::WRITE }) {
            Ok(document) => self.document = Some(document),
            Err(error) => self.context.write_stderr(format!("{}: {}\n", name.as_bstr(), error.errno()?).as_bytes()),
        }
        Ok(self.document.is_some())
    }

    fn size_of(&self, path: &[u8]) -> Option<u64> {
        self.context.files.stat(path).ok().filter(|_| path != b"-").map(|file| file.size)
    }

    fn download(&mut self, url: &[u8]) -> Result<Status> {
        let first = match self.client.parse_url(url) {
            Ok(url) => self.settings.request(self.args, url),
            Err(failure) => return self.report_url(url, failure),
        };
        let mut partial = Partial::default();
        let mut attempt = 1;
        loop {
            let mut request = first.clone();
            let failure = match self.fetch(&mut request, &mut partial) {
                Ok(status) => return Ok(status),
                Err(failure) => failure,
            };
            let may_pass = match failure {
                Failure::TimedOut | Failure::EmptyReply | Failure::Reset | Failure::CutShort => true,
                Failure::Unreachable => self.args.has("--retry-connrefused"),
                _ => false,
            };
            let status = self.report(&request, failure, &partial)?;
            if !may_pass {
                return Ok(status);
            }
            if attempt == self.settings.tries {
                self.log.detail("Giving up.\n")?;
                return Ok(status);
            }
            self.log.detail("Retrying.\n")?;
            self.context.budget.sleep(Duration::from_secs(attempt).min(self.settings.longest_wait))?;
            attempt += 1;
        }
    }

    fn report_url(&mut self, url: &[u8], failure: Failure) -> Result<Status> {
        let complaint = match failure {
            Failure::Command(error) => return Err(error),
            Failure::UnsupportedScheme(scheme) => format!("Unsupported scheme ‘{scheme}’"),
            _ => "Invalid host name".into(),
        };
        self.log.say(format_args!("{}: {complaint}.", url.as_bstr()))?;
        Ok(GENERIC_ERROR)
    }

    fn report(&mut self, request: &Request, failure: Failure, partial: &Partial) -> Result<Status> {
        let (host, port) = (request.host(), request.port());
        let (status, message) = match failure {
            Failure::Command(Error::Os(errno) | Error::Write(errno)) => {
                (FILE_ERROR, format!("Cannot write to ‘{}’ ({errno}).", partial.path.as_bstr()))
            }
            Failure::Command(_) | Failure::UnsupportedScheme(_) | Failure::MalformedUrl => {
                return self.report_url(request.url.as_str().as_bytes(), failure);
            }
            Failure::Unresolved => (NETWORK_ERROR, format!("wget: unable to resolve host address ‘{host}’")),
            Failure::Unreachable => {
                (NETWORK_ERROR, format!("Connecting to {host}:{port}... failed: Connection refused."))
            }
            Failure::Certificate(cause) => {
                (CERTIFICATE_ERROR, format!("ERROR: cannot verify {host}'s certificate: {cause}"))
            }
            Failure::Handshake(cause) => (NETWORK_ERROR, format!("Unable to establish SSL connection: {cause}")),
            Failure::TimedOut => (NETWORK_ERROR, "Read error (Connection timed out).".into()),
            Failure::EmptyReply => (NETWORK_ERROR, "No data received.".into()),
            Failure::CutShort => (NETWORK_ERROR, format!("Connection closed at byte {}.", partial.bytes)),
            other => (NETWORK_ERROR, format!("wget: {other}")),
        };
        self.log.say(message)?;
        Ok(status)
    }
}
