//! A plain request, made by the client that `curl` uses. That client waits, so each request has a thread.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::rc::Rc;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, stream};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::header::{CONTENT_LENGTH, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode, Uri};
use tenantbox_command::budget::{self, Interrupt, Mailbox, uncharged};
use tenantbox_command::{self as command, Budget, Stop};
use tenantbox_net::{Client, Endpoint, Failure, Overseer, Policy, Refusal, Request, Response, Scrubber};
use tokio::sync::{mpsc, oneshot};
use url::Url;

use crate::answer::{self, Answer, Problem};
use crate::route::Route;

/// They are about one connection, and go no further than it.
const HOP_HEADERS: [&str; 9] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "proxy-status",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// `origin` is the `host:port` of the tunnel that the request came through, if it did.
pub async fn forward(
    route: &Arc<Route>,
    request: hyper::Request<Incoming>,
    origin: Option<String>,
) -> Result<Answer, Problem> {
    let (head, body) = request.into_parts();
    let target = Target::of(&head.uri, origin)
        .ok_or_else(|| Problem::malformed("Give the whole URL, as a client does that reads $http_proxy."))?;
    let upload = route.uploads.read(body).await?;
    let (body, interrupt) = (upload.bytes.clone(), AbortOnDrop(Interrupt::default()));
    let (reply, replied) = oneshot::channel();
    let own_interrupt = interrupt.0.clone();
    let work = move |route: &Arc<Route>| {
        // The policy's limits bound its memory.
        let limits = budget::Limits { timeout: route.policy.limits.timeout, memory_bytes: usize::MAX };
        let exchange = Rc::new(Exchange { route: route.clone(), head, target, refusal: Cell::new(None) });
        budget::run(limits, own_interrupt, move |budget| exchange.run(body, reply, &budget));
    };
    drop(route.start(work).await);
    let (answer, download) = replied.await.map_err(|_| Problem::unavailable("the host is too busy"))??;
    Ok(answer.map(|_| StreamBody::new(download.into_frames(interrupt)).boxed_unsync()))
}

/// As the client wrote it, but for a login.
struct Target {
    origin: String,
    path: String,
}

impl Target {
    fn of(uri: &Uri, tunnel: Option<String>) -> Option<Self> {
        let port = uri.port().map(|port| format!(":{port}")).unwrap_or_default();
        let origin = match uri.scheme().zip(uri.host()) {
            Some((scheme, host)) => format!("{scheme}://{host}{port}"),
            None => format!("http://{}", tunnel?),
        };
        let (path, query) = (uri.path(), uri.query().map(|query| format!("?{query}")).unwrap_or_default());
        path.starts_with('/').then(|| Self { origin, path: format!("{path}{query}") })
    }

    fn url(&self) -> String {
        format!("{}{}", self.origin, self.path)
    }
}

type Reply = oneshot::Sender<Result<(Answer, Download), Problem>>;

struct Exchange {
    route: Arc<Route>,
    head: Parts,
    target: Target,
    refusal: Cell<Option<Problem>>,
}

impl Exchange {
    fn run(self: Rc<Self>, body: Bytes, reply: Reply, budget: &Budget) -> Result<(), Failure> {
        let (mut response, answer) = match self.send(body, budget) {
            Ok(sent) => sent,
            Err(failure) => {
                _ = reply.send(Err(self.refusal.take().unwrap_or_else(|| match failure {
                    Failure::Command(command::Error::Stopped(Stop::TimedOut)) => Failure::TimedOut.into(),
                    failure => failure.into(),
                })));
                return Ok(());
            }
        };
        let ((sender, chunks), wishes) = (mpsc::unbounded_channel(), Mailbox::new(budget));
        _ = reply.send(Ok((answer, Download { chunks, wishes: wishes.sender() })));
        while let Some(chunk) = response.chunk()? {
            // Another thread frees it.
            _ = uncharged(|| sender.send(Some(Bytes::copy_from_slice(&chunk))));
            wishes.receive()?;
        }
        _ = sender.send(None);
        Ok(())
    }

    fn send(self: &Rc<Self>, body: Bytes, budget: &Budget) -> Result<(Response, Answer), Failure> {
        let policy = &self.route.policy;
        let client = Client::new(policy.clone(), self.clone(), budget);
        let url = client.parse_url(self.target.url().as_bytes())?;
        let mut request = Request::new(secured(&url, policy).unwrap_or(url));
        request.method = self.head.method.to_string();
        request.body = Some(body).filter(|body| !body.is_empty() || self.head.headers.contains_key(CONTENT_LENGTH));
        for (name, value) in self.head.headers.iter().filter(|(name, _)| !HOP_HEADERS.contains(&name.as_str())) {
            request.headers.add(name.as_str(), value.as_bytes());
        }
        let response = client.send(&request)?;
        let has_body = self.head.method != Method::HEAD;
        if has_body && response.content_length().is_some_and(|length| length > policy.limits.response_bytes) {
            return Err(Failure::ResponseTooLarge(policy.limits.response_bytes));
        }
        // Taking a credential out of the body changes its length.
        let is_reshaped = has_credentials(&request.url, policy) || response.headers.get("Transfer-Encoding").is_some();
        let mut answer = head_of(&response)?;
        if has_body && is_reshaped {
            answer.headers_mut().remove(CONTENT_LENGTH);
        }
        Ok((response, answer))
    }
}

impl Overseer for Exchange {
    fn contains_secret(&self, data: &[u8]) -> bool {
        self.route.warden.contains_secret(data)
    }

    fn record(&self, method: &str, url: &str) -> command::Result<()> {
        self.route.warden.record(method, url).map_err(command::Error::failed)
    }

    fn block(&self, refusal: Refusal) -> Stop {
        let (subject, reason) = match refusal {
            Refusal::Network(reason) => (self.target.url(), reason),
            // The path may hold the secret in an encoding that redaction would miss.
            Refusal::Credential(reason) => (self.target.origin.clone(), reason),
        };
        self.refusal.set(Some(self.route.refuse(self.head.method.as_str(), &subject, reason)));
        Stop::Blocked
    }

    fn credential_scrubber(&self) -> Box<dyn Scrubber> {
        self.route.warden.credential_scrubber()
    }
}

/// A credential cannot be added inside a script's own TLS. So a script writes `http:`, and the proxy does the TLS.
fn secured(url: &Url, policy: &Policy) -> Option<Url> {
    let mut secure = url.clone();
    secure.set_scheme("https").ok()?;
    (!has_credentials(url, policy) && has_credentials(&secure, policy)).then_some(secure)
}

fn has_credentials(url: &Url, policy: &Policy) -> bool {
    Endpoint::of(url).is_some_and(|endpoint| policy.credentials_for(&endpoint).next().is_some())
}

fn head_of(response: &Response) -> Result<Answer, Failure> {
    let mut answer = answer::with_text(String::new());
    let status = StatusCode::from_u16(response.status).ok().filter(|status| !status.is_informational());
    *answer.status_mut() = status.ok_or(Failure::MalformedReply)?;
    answer::set_phrase(&mut answer, response.reason.clone());
    for (name, value) in response.headers.iter() {
        if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), HeaderValue::from_bytes(value))
            && !HOP_HEADERS.contains(&name.as_str())
        {
            answer.headers_mut().append(name, value);
        }
    }
    Ok(answer)
}

/// A response's body on its way from the thread, which reads one chunk ahead and no more.
struct Download {
    /// `None` is the end. Without it, the body was cut short.
    chunks: mpsc::UnboundedReceiver<Option<Bytes>>,
    wishes: budget::Sender<()>,
}

impl Download {
    fn into_frames(mut self, interrupt: AbortOnDrop) -> impl Stream<Item = io::Result<Frame<Bytes>>> {
        stream::poll_fn(move |context| {
            let _held = &interrupt;
            self.chunks.poll_recv(context).map(|received| {
                _ = self.wishes.send(());
                let chunk = received.ok_or_else(|| io::Error::from(ErrorKind::UnexpectedEof));
                chunk.map(|chunk| chunk.map(Frame::data)).transpose()
            })
        })
    }
}

/// Ends the request when its client has gone.
struct AbortOnDrop(Interrupt);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}
