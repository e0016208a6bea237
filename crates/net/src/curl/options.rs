use std::time::Duration;

use tenantbox_command::{Args, Result, Usage};
use tenantbox_format::size;

use crate::download::{Refusals, not_a_number, number, refuse_options, seconds};

const REFUSED: &str = "not available in this sandbox";

pub static USAGE: Usage = Usage::new(
    "[OPTION]... URL...",
    "Send HTTP requests to the hosts that this sandbox allows.",
    &[
        ("--url=URL", "another way to give a URL"),
        ("--url-query=DATA", "add to the query, encoded as by --data-urlencode"),
        ("-X, --request=METHOD", "the method"),
        ("-I, --head", "ask for the headers only, and show them"),
        ("-G, --get", "put the data in the query of a GET"),
        ("-H, --header=LINE", "add or replace a header; 'Name:' removes it, and @FILE reads many"),
        ("-A, --user-agent=TEXT", "the User-Agent header"),
        ("-e, --referer=URL", "the Referer header"),
        ("-u, --user=USER:PASSWORD", "basic authentication"),
        ("--basic", "the only kind that -u does"),
        ("--oauth2-bearer=TOKEN", "bearer authentication"),
        ("-b, --cookie=DATA", "send NAME=VALUE, or the cookies in a file"),
        ("-c, --cookie-jar=FILE", "save the cookies"),
        ("-r, --range=RANGE", "ask for these bytes only"),
        ("-C, --continue-at=OFFSET", "resume at OFFSET; - is the size of the output file"),
        ("--compressed", "ask for gzip or deflate, and decode it"),
        ("-d, --data, --data-ascii=DATA", "POST form data; @FILE is read without its line breaks"),
        ("--data-binary=DATA", "the same, but @FILE is read as it is"),
        ("--data-raw=DATA", "the same, but @ is not special"),
        ("--data-urlencode=DATA", "the same, encoded: TEXT, NAME=TEXT, @FILE or NAME@FILE"),
        ("--json=DATA", "POST JSON, or @FILE"),
        ("-F, --form=NAME=DATA", "POST a multipart field: TEXT, @FILE or <FILE, then ;type= or ;filename="),
        ("--form-string=NAME=TEXT", "the same, with nothing special in TEXT"),
        ("-T, --upload-file=FILE", "PUT a file"),
        ("-L, --location", "follow redirects"),
        ("--max-redirs=NUMBER", "follow at most this many (50)"),
        ("--proto=LIST", "the schemes to accept, such as =https"),
        ("-o, --output=FILE", "write to FILE"),
        ("-O, --remote-name", "write to a file named as in the URL"),
        ("--remote-name-all", "-O for every URL"),
        ("-J, --remote-header-name", "with -O, take the name that the server suggests"),
        ("--output-dir=FOLDER", "where -o and -O write"),
        ("--create-dirs", "make the output's folders"),
        ("-i, --include, --show-headers", "put the response's headers in the output"),
        ("-D, --dump-header=FILE", "write the response's headers to FILE"),
        ("-w, --write-out=FORMAT", "print FORMAT after each transfer, with variables such as %{http_code}"),
        ("-f, --fail", "exit 22 on an HTTP error, without its body"),
        ("--fail-with-body", "the same, with its body"),
        ("--fail-early", "stop at the first URL that fails"),
        ("-s, --silent", "show no errors or warnings"),
        ("-S, --show-error", "with -s, still show errors"),
        ("-v, --verbose", "show both sides' headers on stderr"),
        ("-m, --max-time=SECONDS", "the time for each attempt"),
        ("--connect-timeout=SECONDS", "the time to connect"),
        ("--max-filesize=BYTES", "refuse a larger body"),
        ("--retry=NUMBER", "try again after a timeout, or HTTP 408, 429, 500, 502, 503 or 504"),
        ("--retry-delay=SECONDS", "wait this long between attempts, not twice as long each time"),
        ("--retry-max-time=SECONDS", "start no attempt after this long"),
        ("--retry-connrefused", "try again after a refused connection too"),
        ("--retry-all-errors", "try again after any error"),
        ("-g, --globoff", "take {a,b} and [1-9] in a URL literally"),
        ("-N, --no-buffer", "always so: output is passed on as it comes"),
        ("-#, --progress-bar, --no-progress-meter", "no effect: progress is never shown"),
        ("-q, --disable", "always so: .curlrc is not read"),
        ("--http1.1, --tlsv1.2", "always so: HTTP/1.1, and TLS 1.2 or later"),
        ("--noproxy=HOSTS", "always so: no proxy is used"),
        ("-h", "the same as --help"),
        ("-V", "the same as --version"),
        ("-k, --insecure", REFUSED),
        ("--cacert=FILE", REFUSED),
        ("-x, --proxy=URL", REFUSED),
        ("--preproxy=URL", REFUSED),
        ("--socks5, --socks4, --socks4a, --socks5-hostname=HOST", REFUSED),
        ("--resolve=ENTRY", REFUSED),
        ("--connect-to=ENTRY", REFUSED),
        ("--dns-servers=LIST", REFUSED),
        ("--doh-url=URL", REFUSED),
        ("--interface=NAME", REFUSED),
        ("--unix-socket, --abstract-unix-socket=PATH", REFUSED),
        ("-n, --netrc", REFUSED),
        ("--location-trusted", REFUSED),
    ],
);

const REFUSALS: Refusals = &[
    (&["-k", "--cacert"], "certificates are always verified, against the authorities that the application trusts"),
    (&["-x", "--preproxy", "--socks5"], "requests cannot go through a proxy"),
    (
        &["--resolve", "--connect-to", "--dns-servers", "--doh-url", "--interface", "--unix-socket"],
        "a request goes only to the host in its URL",
    ),
    (&["-n", "--location-trusted"], "credentials go only to the host that they are given for"),
];

/// The options that are numbers.
pub struct Bounds {
    pub most_redirects: u64,
    pub most_bytes: Option<u64>,
    pub timeout: Option<Duration>,
    pub connect_timeout: Option<Duration>,
    pub retries: u64,
    pub retry_delay: Option<Duration>,
    pub retry_time: Option<Duration>,
}

impl Bounds {
    pub fn read(args: &Args) -> Result<Self> {
        refuse_options(args, REFUSALS)?;
        let most_bytes = args.value("--max-filesize").map(size::parse).transpose();
        Ok(Self {
            most_redirects: number::<i64>(args, "--max-redirs")?.map_or(50, |most| most.try_into().unwrap_or(u64::MAX)),
            most_bytes: most_bytes.map_err(|_| not_a_number("--max-filesize"))?.filter(|&most| most > 0),
            timeout: seconds(args, "-m")?,
            connect_timeout: seconds(args, "--connect-timeout")?,
            retries: number(args, "--retry")?.unwrap_or(0),
            retry_delay: seconds(args, "--retry-delay")?,
            retry_time: seconds(args, "--retry-max-time")?,
        })
    }
}
