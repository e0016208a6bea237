use std::time::Duration;

use bstr::ByteSlice;
use bytes::Bytes;
use tenantbox_command::{Args, Context, Error, Result, Usage};
use url::Url;

use crate::download::{FORM_TYPE, Refusals, number, refuse_options, seconds};
use crate::egress::MOST_HEADERS;
use crate::{Headers, Request};

const REFUSED: &str = "not available in this sandbox";

pub static USAGE: Usage = Usage::new(
    "[OPTION]... URL...",
    "Download files from the hosts that this sandbox allows.",
    &[
        ("-O, --output-document=FILE", "write everything to FILE; - is standard output"),
        ("-P, --directory-prefix=FOLDER", "save files in FOLDER"),
        ("-i, --input-file=FILE", "read URLs from FILE, one a line"),
        ("-c, --continue", "fetch only the rest of a file that is partly here"),
        ("--no-clobber", "skip a file that is here; also -nc"),
        ("--content-disposition", "take the name that the server suggests"),
        ("--content-on-error", "save the body of an HTTP error too"),
        ("--spider", "only check that each URL exists"),
        ("-q, --quiet", "print no log"),
        ("-v, --verbose", "print the whole log, which is the default"),
        ("--no-verbose", "print one line a file; also -nv"),
        ("-n LETTERS", "-nc or -nv"),
        ("-S, --server-response", "print the response's headers"),
        ("-o, --output-file=FILE", "write the log to FILE"),
        ("-a, --append-output=FILE", "append the log to FILE"),
        ("--header=LINE", "add or replace a header"),
        ("-U, --user-agent=TEXT", "the User-Agent header"),
        ("--referer=URL", "the Referer header"),
        ("--user, --http-user=USER", "basic authentication"),
        ("--password, --http-password=PASSWORD", "the password for it"),
        ("--auth-no-challenge", "always so: the password goes with the first request"),
        ("--post-data=DATA", "POST form data"),
        ("--post-file=FILE", "POST a file as form data"),
        ("--method=METHOD", "the method"),
        ("--body-data=DATA", "the body for --method"),
        ("--body-file=FILE", "the body for --method, from a file"),
        ("--max-redirect=NUMBER", "follow at most this many redirects (20)"),
        ("-t, --tries=NUMBER", "the attempts at each URL (20); 0 or inf for no limit"),
        ("--waitretry=SECONDS", "the longest wait between attempts (10)"),
        ("--retry-connrefused", "try again after a refused connection too"),
        ("-T, --timeout=SECONDS", "set both of the next two"),
        ("--connect-timeout=SECONDS", "the time to connect"),
        ("--read-timeout=SECONDS", "the longest that the server may be silent"),
        ("--show-progress", "no effect: progress is never shown"),
        ("--progress=STYLE", "no effect"),
        ("--no-proxy", "always so"),
        ("--no-check-certificate", REFUSED),
        ("--ca-certificate=FILE", REFUSED),
        ("-e, --execute=COMMAND", REFUSED),
        ("-r, --recursive", REFUSED),
        ("-m, --mirror", REFUSED),
        ("-p, --page-requisites", REFUSED),
    ],
);

const REFUSALS: Refusals = &[
    (
        &["--no-check-certificate", "--ca-certificate"],
        "certificates are always verified, against the authorities that the application trusts",
    ),
    (&["-e"], "there are no settings, and requests cannot go through a proxy"),
    (&["-r", "-m", "-p"], "links are not followed, so name each URL"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Verbosity {
    Quiet,
    Brief,
    Full,
}

pub struct Settings {
    pub verbosity: Verbosity,
    pub keeps_existing: bool,
    pub most_redirects: u64,
    pub tries: u64,
    pub longest_wait: Duration,
    connect_timeout: Option<Duration>,
    read_timeout: Option<Duration>,
    body: Option<Bytes>,
}

impl Settings {
    pub fn read(context: &Context, args: &Args) -> Result<Self> {
        refuse_options(args, REFUSALS)?;
        check_headers(args)?;
        let letters: Vec<u8> = args.values("-n").flatten().copied().collect();
        if let Some(&letter) = letters.iter().find(|letter| !b"cv".contains(letter)) {
            return Err(Error::usage(format_args!("illegal option -- `-n{}'", char::from(letter))));
        }
        let is_brief = letters.contains(&b'v') || args.has("--no-verbose");
        let verbosity = match (args.has("-q"), is_brief) {
            (true, _) => Verbosity::Quiet,
            (false, true) => Verbosity::Brief,
            (false, false) => Verbosity::Full,
        };
        let tries = if args.value("-t") == Some(b"inf") { 0 } else { number(args, "-t")?.unwrap_or(20) };
        let longest_wait =
            if args.has("--waitretry") { seconds(args, "--waitretry")? } else { Some(Duration::from_secs(10)) };
        let timeout = seconds(args, "-T")?;
        Ok(Self {
            verbosity,
            keeps_existing: letters.contains(&b'c') || args.has("--no-clobber"),
            most_redirects: number(args, "--max-redirect")?.unwrap_or(20),
            tries: if tries == 0 { u64::MAX } else { tries },
            longest_wait: longest_wait.unwrap_or_default(),
            connect_timeout: seconds(args, "--connect-timeout")?.or(timeout),
            read_timeout: seconds(args, "--read-timeout")?.or(timeout),
            body: read_body(context, args)?,
        })
    }

    pub fn request(&self, args: &Args, url: Url) -> Request {
        let mut request = Request::new(url);
        (request.connect_timeout, request.idle_timeout) = (self.connect_timeout, self.read_timeout);
        request.body.clone_from(&self.body);
        request.method = match args.value("--method") {
            Some(method) => method.to_str_lossy().to_ascii_uppercase(),
            None if self.body.is_some() => "POST".into(),
            None if args.has("--spider") => "HEAD".into(),
            None => "GET".into(),
        };
        if let Some(user) = args.value("--user") {
            request.authorize(&[user, b":", args.value("--password").unwrap_or_default()].concat());
        }
        let usual = [
            ("Referer", args.value("--referer")),
            ("User-Agent", args.value("-U").or(Some(b"Wget/1.21.3")).filter(|agent| !agent.is_empty())),
            ("Accept", Some("*/*".as_bytes())),
            ("Accept-Encoding", Some("identity".as_bytes())),
            ("Content-Type", self.body.as_ref().map(|_| FORM_TYPE.as_bytes())),
        ];
        let usual = usual.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        for (name, value) in usual.chain(args.values("--header").filter_map(Headers::split_line)) {
            request.headers.set(&name, value);
        }
        request
    }
}

fn check_headers(args: &Args) -> Result<()> {
    if args.values("--header").count() > MOST_HEADERS {
        return Err(Error::failed(format_args!("--header: More than {MOST_HEADERS} headers.")));
    }
    match args.values("--header").find(|line| !line.is_empty() && !line.contains(&b':')) {
        Some(line) => Err(Error::failed(format_args!("--header: Invalid header ‘{}’.", line.as_bstr()))),
        None => Ok(()),
    }
}

fn read_body(context: &Context, args: &Args) -> Result<Option<Bytes>> {
    if let Some(name) = args.value("--post-file").or(args.value("--body-file")) {
        return context.read_input(name).map(Some).map_err(|error| error.about(name.as_bstr()));
    }
    Ok(args.value("--post-data").or(args.value("--body-data")).map(Bytes::copy_from_slice))
}
