//! `curl`.

mod body;
mod options;
mod output;
mod problem;
mod request;
mod transfer;
mod write_out;

use std::time::{Duration, Instant};

use bstr::ByteSlice;
use bytes::Bytes;
use tenantbox_command::{Args, Context, Error, Result, Status};

use self::body::Sources;
use self::options::{Bounds, USAGE};
use self::output::Output;
use self::problem::{HTTP_ERROR, Problem, TIMED_OUT, UNREACHABLE, UNRESOLVED};
use self::request::{Template, VERSION};
use self::transfer::Progress;
use self::write_out::Summary;
use crate::cookies::Jar;
use crate::{Client, Request};

const LONGEST_RETRY_DELAY: Duration = Duration::from_secs(600);

/// Where the body of one URL goes.
#[derive(Clone, Copy, PartialEq)]
enum Target<'a> {
    Stdout,
    File(&'a [u8]),
    RemoteName,
}

struct Curl<'s, 'a> {
    context: &'s mut Context<'a>,
    client: &'s Client,
    args: &'s Args<'a>,
    bounds: Bounds,
    /// There is none unless `-b` or `-c` names a file.
    jar: Option<Jar>,
    header_dump: Option<Output>,
}

/// How an attempt ended: how far it came, and the exit code and message if it failed.
type Outcome = (Progress, Option<(Status, String)>);

pub fn main(context: &mut Context, client: &Client) -> Result<Status> {
    if context.args.iter().any(|arg| arg == b"--version" || arg == b"-V") {
        writeln!(context.stdout, "curl {VERSION} (tenantbox, curl-compatible)\nProtocols: http https")?;
        return Ok(0);
    }
    let args = context.parse(&USAGE)?;
    if args.has("-h") {
        context.stdout.write(USAGE.help("curl").as_bytes())?;
        return Ok(0);
    }
    let bounds = Bounds::read(&args)?;
    let jar = load_jar(context, &args)?;
    let header_dump = args.value("-D").map(Output::named);
    Curl { context, client, args: &args, bounds, jar, header_dump }.run()
}

fn load_jar(context: &Context, args: &Args) -> Result<Option<Jar>> {
    let mut jar = args.has("-c").then(Jar::default);
    for name in args.values("-b").filter(|value| !value.contains(&b'=')) {
        let jar = jar.get_or_insert_default();
        // A jar that does not exist yet is an empty one.
        let Ok(mut file) = context.open_input(name) else { continue };
        while let Some(line) = file.line(b'\n')? {
            context.budget.poll()?;
            jar.load_line(line);
        }
    }
    Ok(jar)
}

impl<'a> Curl<'_, 'a> {
    fn run(mut self) -> Result<Status> {
        let args = self.args;
        let urls: Vec<_> = args.values("--url").chain(args.operands.iter().copied()).collect();
        if urls.is_empty() {
            return Err(Error::usage("no URL specified!"));
        }
        let template = Template::read(args, &mut self.sources())?;
        let format = args.value("-w").map(|format| self.sources().text_or_file(format)).transpose()?;
        let mut targets = args.options().filter_map(|(option, value)| match option {
            "-o" => value.map(Target::File),
            "-O" => Some(Target::RemoteName),
            _ => None,
        });
        let usual_target = if args.has("--remote-name-all") { Target::RemoteName } else { Target::Stdout };
        let mut uploads = args.values("-T");
        let mut status = 0;
        for (index, url) in urls.into_iter().enumerate() {
            let target = targets.next().unwrap_or(usual_target);
            let (progress, failure) = match template.request(args, &mut self.sources(), url, uploads.next()) {
                Ok(request) => self.transfer_with_retries(&request, target)?,
                Err(problem) => self.conclude(Progress::start(), Err(problem))?,
            };
            if let Some(format) = &format {
                Summary { url, index, progress: &progress, failure: failure.as_ref() }.write(self.context, format)?;
            }
            status = failure.map_or(0, |(status, _)| status);
            if status != 0 && args.has("--fail-early") {
                break;
            }
        }
        self.save_jar()?;
        Ok(status)
    }

    fn sources(&mut self) -> Sources<'_, 'a> {
        Sources { context: self.context, client: self.client }
    }

    fn transfer_with_retries(&mut self, request: &Request, target: Target) -> Result<Outcome> {
        let started = Instant::now();
        let (mut retries_left, mut backoff) = (self.bounds.retries, Duration::from_secs(1));
        loop {
            let mut progress = Progress::start();
            let result = self.transfer(request.clone(), target, &mut progress);
            let outcome = self.conclude(progress, result)?;
            let may_retry = retries_left > 0 && self.bounds.retry_time.is_none_or(|most| started.elapsed() < most);
            let Some(cause) = self.cause_to_retry(&outcome).filter(|_| may_retry) else { return Ok(outcome) };
            let delay = delay_asked_for(&outcome.0).or(self.bounds.retry_delay).unwrap_or(backoff);
            let seconds = delay.as_secs();
            self.warn(&format!("Problem {cause}. Will retry in {seconds} seconds. {retries_left} retries left."));
            drop(outcome);
            self.context.budget.sleep(delay)?;
            (retries_left, backoff) = (retries_left - 1, (backoff * 2).min(LONGEST_RETRY_DELAY));
        }
    }

    fn cause_to_retry(&self, (progress, failure): &Outcome) -> Option<&'static str> {
        let http_status = progress.response.as_ref().map(|response| response.status);
        match failure.as_ref().map(|(status, _)| *status) {
            Some(TIMED_OUT | UNRESOLVED) => Some(": timeout"),
            Some(UNREACHABLE) if self.args.has("--retry-connrefused") => Some(": connection refused"),
            None | Some(HTTP_ERROR) if matches!(http_status, Some(408 | 429 | 500 | 502..=504)) => Some(": HTTP error"),
            Some(_) if self.args.has("--retry-all-errors") => Some("(retrying all errors)"),
            _ => None,
        }
    }

    fn conclude(&mut self, progress: Progress, result: std::result::Result<(), Problem>) -> Result<Outcome> {
        let failure = result.err().map(|problem| problem.explain(&progress)).transpose()?;
        if let Some((status, message)) = &failure
            && (!self.args.has("-s") || self.args.has("-S"))
        {
            self.context.warn(format_args!("({status}) {message}"));
        }
        Ok((progress, failure))
    }

    fn warn(&mut self, message: &str) {
        if !self.args.has("-s") {
            self.context.write_stderr(format!("Warning: {message}\n").as_bytes());
        }
    }

    fn save_jar(&mut self) -> Result<()> {
        let Some((name, jar)) = self.args.value("-c").zip(self.jar.as_ref()) else { return Ok(()) };
        if let Err(problem) = Output::named(name).write(self.context, Bytes::from(jar.to_file())) {
            let (_, message) = problem.explain(&Progress::start())?;
            self.warn(&message);
        }
        Ok(())
    }
}

fn delay_asked_for(progress: &Progress) -> Option<Duration> {
    let seconds = progress.response.as_ref()?.headers.get("Retry-After")?.to_str().ok()?.parse().ok()?;
    (seconds > 0).then(|| Duration::from_secs(seconds))
}
