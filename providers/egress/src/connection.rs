//! One connection from the machine, from its first byte to its last.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request};
use hyper_util::rt::{TokioIo, TokioTimer};
use tenantbox_relay::{Broken, CHUNK_BYTES, Channel, Message, Receiver, Sender};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::{Semaphore, mpsc};
use tokio::time::sleep;

use crate::answer::{self, Problem};
use crate::forward::forward;
use crate::route::Route;
use crate::tunnel::Tunnel;

/// For a client that says nothing, since it holds one of its machine's few connections.
pub const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_HEAD_BYTES: usize = 128 << 10;
/// The first byte of a TLS handshake.
const TLS_RECORD: u8 = 22;

/// The relay's link bounds those of one machine.
static CONNECTIONS_IN_PROCESS: Semaphore = Semaphore::const_new(4096);

/// Whatever is opened for a connection ends with it, so a machine holds no more than its channels' worth.
pub async fn serve(route: Arc<Route>, Channel { sender, receiver }: Channel) {
    let _permit = CONNECTIONS_IN_PROCESS.acquire().await;
    let (near, far) = tokio::io::duplex(CHUNK_BYTES);
    let (answers, requests) = tokio::io::split(near);
    let conversation = async {
        converse(route, far).await;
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
                forward(&route, request, None).await
            };
            Ok::<_, Infallible>(outcome.unwrap_or_else(Problem::into_answer))
        }
    });
    server().serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok()?;

    let (tunnel, upgrade) = opened.try_recv().ok()?;
    let mut client = BufReader::with_capacity(CHUNK_BYTES, TokioIo::new(upgrade.await.ok()?));
    let is_for_the_web = tunnel.is_for_the_web(&route.policy);
    let first_byte = tokio::select! {
        bytes = client.fill_buf() => bytes.ok()?.first().copied(),
        _ = tunnel.server_speaks(), if !is_for_the_web => None,
        () = sleep(SILENCE_TIMEOUT), if is_for_the_web => return None,
    };
    if first_byte == Some(TLS_RECORD) {
        return tunnel.carry_tls(&route, client).await.ok();
    }
    if !is_for_the_web {
        return tunnel.carry(client).await.ok();
    }
    // Otherwise a tunnel would take plain requests past the checks on methods and secrets.
    let origin = tunnel.into_target();
    let service = service_fn(move |request| {
        let (route, origin) = (route.clone(), origin.clone());
        async move { Ok::<_, Infallible>(forward(&route, request, Some(origin)).await.unwrap_or_else(Problem::into_answer)) }
    });
    server().serve_connection(TokioIo::new(client), service).await.ok()
}

fn server() -> http1::Builder {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(SILENCE_TIMEOUT).max_buf_size(MOST_HEAD_BYTES);
    builder.title_case_headers(true).auto_date_header(false);
    builder
}
