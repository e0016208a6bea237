//! A response as a script may see it: bounded, decoded if need be, and without the host's credentials.

use std::io::{self, BufRead, Read};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use bytes::{Buf, Bytes};
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use hyper::ext::ReasonPhrase;
use tenantbox_command::Budget;

use super::runtime::{self, Foreign};
use super::{Failure, Headers, Request, Scrubber};

const CHUNK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub deadline: Instant,
    pub idle_timeout: Option<Duration>,
}

impl Patience {
    pub fn next_deadline(self) -> Instant {
        let idle = self.idle_timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        idle.map_or(self.deadline, |idle| idle.min(self.deadline))
    }
}

pub struct Response {
    /// `1.0` or `1.1`.
    pub version: &'static str,
    pub status: u16,
    pub reason: String,
    pub headers: Headers,
    pub peer: Option<SocketAddr>,
    /// `None` once it has ended.
    body: Option<Body>,
    scrubber: Option<Box<dyn Scrubber>>,
    bytes_read: u64,
    most_bytes: u64,
    budget: Budget,
}

enum Body {
    Plain(Wire),
    /// Which decoder it needs shows only in its first bytes.
    Encoded(Wire, Vec<u8>),
    Decoding(Box<dyn Read>),
}

impl Response {
    pub(super) fn new(
        incoming: Foreign<reqwest::Response>,
        request: &Request,
        patience: Patience,
        most_bytes: u64,
        new_scrubber: impl Fn() -> Option<Box<dyn Scrubber>>,
        budget: &Budget,
    ) -> Result<Self, Failure> {
        let head = incoming.get().ok_or(Failure::EmptyReply)?;
        let scrub = |text: &[u8]| new_scrubber().map_or_else(|| text.to_vec(), |scrubber| scrub_whole(scrubber, text));
        let mut headers = Headers::default();
        for (name, value) in head.headers() {
            headers.add(usual_case(&scrub(name.as_str().as_bytes())), scrub(value.as_bytes()));
        }
        let usual_reason = head.status().canonical_reason().unwrap_or_default().as_bytes();
        let reason = scrub(head.extensions().get().map_or(usual_reason, ReasonPhrase::as_bytes));
        let version = if head.version() == reqwest::Version::HTTP_10 { "1.0" } else { "1.1" };
        let (status, peer) = (head.status().as_u16(), head.remote_addr());

        let scrubber = new_scrubber();
        let encodings: Vec<_> = headers.all("Content-Encoding").collect();
        let encoding = encodings.join(&b',').to_ascii_lowercase();
        let decodes = (request.decompresses || scrubber.is_some()) && !matches!(&encoding[..], b"" | b"identity");
        if decodes && !request.decompresses {
            headers.remove("Content-Encoding");
            headers.remove("Content-Length");
        }
        let wire = Wire { incoming, unread: Bytes::new(), bytes_read: 0, most_bytes, patience, budget: budget.clone() };
        let body = Some(if decodes { Body::Encoded(wire, encoding) } else { Body::Plain(wire) });
        let (reason, budget) = (reason.to_str_lossy().into_owned(), budget.clone());
        Ok(Self { version, status, reason, headers, peer, body, scrubber, bytes_read: 0, most_bytes, budget })
    }

    pub fn status_line(&self) -> String {
        format!("HTTP/{} {} {}", self.version, self.status, self.reason)
    }

    pub fn content_length(&self) -> Option<u64> {
        self.headers.get("Content-Length")?.to_str().ok()?.parse().ok()
    }

    /// Where it redirects to, if it does.
    pub fn location(&self) -> Option<&[u8]> {
        self.headers.get("Location").filter(|_| (300..400).contains(&self.status))
    }

    /// The next piece of the body. Nothing is read ahead, so a slow reader slows the server.
    pub fn chunk(&mut self) -> Result<Option<Bytes>, Failure> {
        while self.body.is_some() {
            self.budget.poll()?;
            let mut chunk = self.decoded_chunk()?;
            self.bytes_read += chunk.len() as u64;
            if self.bytes_read > self.most_bytes {
                self.body = None;
                return Err(Failure::ResponseTooLarge(self.most_bytes));
            }
            if let Some(scrubber) = &mut self.scrubber {
                let mut clean = Vec::with_capacity(chunk.len());
                if chunk.is_empty() {
                    scrubber.finish(&mut clean)
                } else {
                    scrubber.push(&chunk, &mut clean)
                }
                chunk = clean.into();
            }
            if !chunk.is_empty() {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    /// Empty only at the end. The end or a failure leaves no body.
    fn decoded_chunk(&mut self) -> Result<Bytes, Failure> {
        let (chunk, body) = match self.body.take() {
            None => return Ok(Bytes::new()),
            Some(Body::Plain(mut wire)) => (wire.receive()?, Body::Plain(wire)),
            Some(Body::Encoded(wire, encoding)) => {
                self.body = decoder(wire, &encoding)?.map(Body::Decoding);
                return self.decoded_chunk();
            }
            Some(Body::Decoding(mut decoder)) => {
                let mut chunk = vec![0; CHUNK_BYTES];
                let length = decoder.read(&mut chunk)?;
                chunk.truncate(length);
                (chunk.into(), Body::Decoding(decoder))
            }
        };
        self.body = (!chunk.is_empty()).then_some(body);
        Ok(chunk)
    }
}

/// `None` for an empty body, such as that of a HEAD, which may name any encoding.
fn decoder(mut wire: Wire, encoding: &[u8]) -> Result<Option<Box<dyn Read>>, Failure> {
    let Some(&first) = wire.fill_buf()?.first() else { return Ok(None) };
    Ok(Some(match encoding {
        b"gzip" | b"x-gzip" => Box::new(MultiGzDecoder::new(wire)),
        b"deflate" if first & 0x0f == 8 => Box::new(ZlibDecoder::new(wire)),
        // Some servers leave out zlib's wrapper.
        b"deflate" => Box::new(DeflateDecoder::new(wire)),
        _ => return Err(Failure::Undecodable),
    }))
}

fn scrub_whole(mut scrubber: Box<dyn Scrubber>, text: &[u8]) -> Vec<u8> {
    let mut clean = Vec::new();
    scrubber.push(text, &mut clean);
    scrubber.finish(&mut clean);
    clean
}

/// The HTTP library keeps names in lower case. Scripts that search headers expect what most servers send.
fn usual_case(name: &[u8]) -> String {
    let word = |word: &[u8]| match word {
        b"etag" => b"ETag".to_vec(),
        b"www" | b"xss" | b"md5" => word.to_ascii_uppercase(),
        b"ratelimit" => b"RateLimit".to_vec(),
        [first, rest @ ..] => [&[first.to_ascii_uppercase()], rest].concat(),
        [] => Vec::new(),
    };
    name.split_str("-").map(word).collect::<Vec<_>>().join(&b'-').to_str_lossy().into_owned()
}

/// The body as the server sends it.
struct Wire {
    incoming: Foreign<reqwest::Response>,
    unread: Bytes,
    bytes_read: u64,
    most_bytes: u64,
    patience: Patience,
    budget: Budget,
}

impl Wire {
    /// Empty at the end.
    fn receive(&mut self) -> Result<Bytes, Failure> {
        if self.incoming.get().is_none() {
            return Ok(Bytes::new());
        }
        let received = runtime::wait(&self.budget, self.patience.next_deadline(), || {
            let incoming = self.incoming.take();
            async move {
                let Some(mut incoming) = incoming else { return Ok(None) };
                Ok(incoming.chunk().await.map_err(|_| Failure::CutShort)?.map(|chunk| (incoming, chunk)))
            }
        })?;
        let Some(Some((_, chunk))) = received.get() else { return Ok(Bytes::new()) };
        let chunk = Bytes::copy_from_slice(chunk);
        self.incoming = received.map(|received| received.map(|(incoming, _)| incoming));
        self.bytes_read += chunk.len() as u64;
        if self.bytes_read > self.most_bytes { Err(Failure::ResponseTooLarge(self.most_bytes)) } else { Ok(chunk) }
    }
}

impl BufRead for Wire {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unread.is_empty() {
            self.unread = self.receive().map_err(io::Error::other)?;
        }
        Ok(&self.unread)
    }

    fn consume(&mut self, count: usize) {
        self.unread.advance(count);
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
