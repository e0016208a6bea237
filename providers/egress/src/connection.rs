//! One connection from the machine, from its first byte to its last.

use std::convert::Infallible;
use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request};
use hyper_util::rt::{TokioIo, TokioTimer};
use tenantbox_relay::{Broken, CHUNK_BYTES, Channel, Message, Receiver, Sender};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::{Semaphore, mpsc};

use crate::answer::{self, Answer, Problem};
use crate::forward::forward;
use crate::protocol::Protocol;
use crate::route::Route;
use crate::tunnel::Tunnel;

/// For a client that says nothing, since it holds one of its machine's few connections.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_HEAD_BYTES: usize = 128 << 10;

/// The relay's link bounds those of one machine.
static CONNECTIONS_IN_PROCESS: Semaphore = Semaphore::const_new(4096);

/// Whatever is opened for a connection ends with it, so a machine holds no more than its channels' worth.
pub async fn serve(route: Arc<Route>, Channel { sender, receiver }: Channel) {
    let _permits = (route.seats.acquire().await, CONNECTIONS_IN_PROCESS.acquire().await);
    let (near, far) = tokio::io::duplex(CHUNK_BYTES);
    let (answers, requests) = tokio::io::split(near);
    let conversation = async {
        converse(route.clone(), far).await;
        Ok(())
    };
    tokio::select! {
        _ = from_machine(receiver, requests) => {}
        _ = async { tokio::try_join!(conversation, to_machine(answers, sender)) } => {}
    }
}

/// Goes on after the client's last byte, to hear when it is gone.
async fn from_machine(mut receiver: Receiver, mut requests: impl AsyncWrite + Unpin) {
    while let Ok(message) = receiver.receive().await {
        // An answer may still be on its way to a client whose bytes are no longer read.
        _ = match message {
            Message::Data(bytes) => requests.write_all(&bytes).await,
            Message::End(_) | Message::Stderr(_) => requests.shutdown().await,
        };
    }
}

async fn to_machine(mut answers: impl AsyncRead + Unpin, sender: Sender) -> Result<(), Broken> {
    let mut buffer = vec![0; CHUNK_BYTES];
    while let Ok(count @ 1..) = answers.read(&mut buffer).await {
        sender.send(&buffer[..count]).await?;
    }
    Ok(())
}

async fn converse(route: Arc<Route>, stream: DuplexStream) -> Option<()> {
    let (opening, mut opened) = mpsc::unbounded_channel();
    let own_route = route.clone();
    let service = service_fn(move |request: Request<Incoming>| {
        let (route, opening) = (own_route.clone(), opening.clone());
        async move {
            let outcome = if request.method() == Method::CONNECT {
                Tunnel::open(&route, request.uri().clone()).await.map(|tunnel| {
                    _ = opening.send((tunnel, hyper::upgrade::on(request)));
                    answer::with_text(String::new())
                })
            } else {
                Ok(answer_plain(&route, request, None).await)
            };
            Ok::<_, Infallible>(outcome.unwrap_or_else(Problem::into_answer))
        }
    });
    server().serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok()?;

    let (mut tunnel, upgrade) = opened.try_recv().ok()?;
    let mut client = BufReader::with_capacity(CHUNK_BYTES, TokioIo::new(upgrade.await.ok()?));
    let mut taken = Vec::new();
    match tunnel.recognise(&route.policy, &mut client, &mut taken).await.ok()? {
        Protocol::Tls => tunnel.carry_tls(&route, client).await.ok(),
        Protocol::Other => tunnel.carry(client).await.ok(),
        Protocol::Http => {
            let (requests, answers) = tokio::io::split(client);
            let client = tokio::io::join(Cursor::new(taken).chain(requests), answers);
            forward_all(route, tunnel.into_target(), client).await
        }
    }
}

/// Otherwise a tunnel would take plain requests past the checks on methods and secrets.
async fn forward_all(route: Arc<Route>, origin: String, client: impl AsyncRead + AsyncWrite + Unpin) -> Option<()> {
    let service = service_fn(move |request| {
        let (route, origin) = (route.clone(), origin.clone());
        async move { Ok::<_, Infallible>(answer_plain(&route, request, Some(origin)).await) }
    });
    server().serve_connection(TokioIo::new(client), service).await.ok()
}

async fn answer_plain(route: &Arc<Route>, request: Request<Incoming>, origin: Option<String>) -> Answer {
    let mut answer = forward(route, request, origin).await.unwrap_or_else(Problem::into_answer);
    // Others may be waiting for its seat, which an idle connection would keep.
    if route.seats.available_permits() == 0 {
        answer.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    answer
}

fn server() -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(SILENCE_TIMEOUT).max_buf_size(MOST_HEAD_BYTES);
    builder.title_case_headers(true).auto_date_header(false);
    builder
}
