//! Accepts connections, and speaks HTTP/1.1 on them, over TLS if there is a certificate.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::stall::Impatient;
use super::{Service, routes};
use crate::error::{Error, Result};

/// It bounds a request's headers too.
const MOST_BUFFERED_BYTES: usize = 256 << 10;
/// After a failure to accept, which is most often a lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// For the last answers to leave.
const PARTING: Duration = Duration::from_secs(2);

pub struct Listener {
    service: Arc<Service>,
    router: TowerToHyperService<Router>,
    tls: Option<TlsAcceptor>,
    connections: TaskTracker,
    closing: CancellationToken,
}

impl Listener {
    pub fn new(service: &Arc<Service>, tls: Option<TlsAcceptor>) -> Arc<Self> {
        let (router, (connections, closing)) = (TowerToHyperService::new(routes::router(service)), Default::default());
        Arc::new(Self { service: service.clone(), router, tls, connections, closing })
    }

    pub async fn serve_until(self: Arc<Self>, socket: TcpListener, end: impl Future<Output = ()>) {
        tokio::select! {
            () = self.accept_all(&socket) => {}
            () = end => {}
        }
        // A client that is cut off cannot tell whether its request has run. One that is told to come back can.
        while let Some(Ok((stream, _))) = socket.accept().now_or_never() {
            self.take(stream);
        }
        drop(socket);
        self.closing.cancel();
        self.connections.close();
        _ = timeout(PARTING, self.connections.wait()).await;
    }

    async fn accept_all(self: &Arc<Self>, socket: &TcpListener) {
        loop {
            match socket.accept().await {
                Ok((stream, _)) => self.take(stream),
                Err(error) => {
                    tracing::warn!(%error, "a connection could not be accepted");
                    sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }

    fn take(self: &Arc<Self>, stream: TcpStream) {
        let Some(place) = self.service.totals.connections.charge(1) else {
            return tracing::warn!("a connection is turned away, since caps.connections are open");
        };
        _ = stream.set_nodelay(true);
        let (listener, stall) = (self.clone(), self.service.config.caps.stall);
        let stream = Impatient::new(stream, stall);
        self.connections.spawn(async move {
            let _place = place;
            let Some(tls) = &listener.tls else { return listener.converse(stream).await };
            if let Ok(Ok(stream)) = timeout(stall, tls.accept(stream)).await {
                listener.converse(stream).await;
            }
        });
    }

    async fn converse(&self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let (caps, has_asked) = (&self.service.config.caps, AtomicBool::new(false));
        let answer = service_fn(|request| {
            has_asked.store(true, Ordering::Relaxed);
            self.router.call(request)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(caps.keep_alive).max_buf_size(MOST_BUFFERED_BYTES);
        let mut connection = pin!(http.serve_connection(TokioIo::new(stream), answer));
        let never_asks = async {
            sleep(caps.stall).await;
            if has_asked.load(Ordering::Relaxed) {
                std::future::pending::<()>().await;
            }
        };
        tokio::select! {
            biased;
            _ = &mut connection => return,
            () = never_asks => return,
            () = self.closing.cancelled() => {}
        }
        // One that has yet to ask is closed by the answer that it gets.
        if has_asked.load(Ordering::Relaxed) {
            connection.as_mut().graceful_shutdown();
        }
        _ = connection.await;
    }
}

/// Both are in PEM format.
pub fn tls_acceptor(certificates: &str, key: &str) -> Result<TlsAcceptor> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(certificates.as_bytes()).map_while(|one| one.ok()).collect();
    if chain.is_empty() {
        return Err(Error::invalid("--tls-cert must be a file of certificates in PEM format."));
    }
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
        .map_err(|_| Error::invalid("--tls-key must be a file with a private key in PEM format, and no password."))?;
    #[expect(deprecated, reason = "the other provider would need CMake and a long build")]
    let provider = rustls::crypto::ring::default_provider();
    let mut config = ServerConfig::builder_with_provider(Arc::new(provider))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|error| Error::invalid(format_args!("--tls-cert and --tls-key cannot be used together: {error}.")))?;
    config.alpn_protocols = vec![b"http/1.1".into()];
    Ok(Arc::new(config).into())
}
