//! One HTTP exchange with addresses that were already checked. It makes no decision.

use std::error::Error;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{future, io, iter};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{redirect, retry};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio::sync::Semaphore;

use super::Failure;

/// Each takes one of the host's file descriptors.
const MOST_CONNECTIONS: usize = 64;

/// Makes a home's requests wait while it has too many connections open.
#[derive(Clone)]
pub struct Connections(Arc<Semaphore>);

impl Default for Connections {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(MOST_CONNECTIONS)))
    }
}

/// The authorities that may vouch for a server: Mozilla's, and any that the host adds.
pub struct Trust {
    added: RootCertStore,
    config: OnceLock<Option<ClientConfig>>,
}

impl Default for Trust {
    fn default() -> Self {
        Self { added: RootCertStore::empty(), config: OnceLock::new() }
    }
}

impl Trust {
    /// `None` unless `pem` holds at least one certificate, and only valid ones.
    pub fn with_authorities(mut self, pem: &[u8]) -> Option<Self> {
        let before = self.added.len();
        for certificate in CertificateDer::pem_slice_iter(pem) {
            self.added.add(certificate.ok()?).ok()?;
        }
        (self.added.len() > before).then_some(self)
    }

    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc takes far longer to build")]
    pub(super) fn config(&self) -> Option<ClientConfig> {
        let build = || {
            let mut roots = self.added.clone();
            roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
            let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
            Some(
                builder.with_safe_default_protocol_versions().ok()?.with_root_certificates(roots).with_no_client_auth(),
            )
        };
        self.config.get_or_init(build).clone()
    }
}

/// Answers every lookup with the checked addresses, so that a second, different answer from DNS is never asked for.
struct Checked(Vec<IpAddr>);

impl Resolve for Checked {
    fn resolve(&self, _: Name) -> Resolving {
        // The URL's port takes the place of 0.
        let addresses: Addrs = Box::new(self.0.clone().into_iter().map(|address| SocketAddr::new(address, 0)));
        Box::pin(future::ready(Ok(addresses)))
    }
}

pub fn look_up(domain: &str) -> io::Result<Vec<IpAddr>> {
    Ok(std::net::ToSocketAddrs::to_socket_addrs(&(domain, 0))?.map(|socket| socket.ip()).collect())
}

/// Each exchange has a client and a connection of its own, so tenants share nothing.
pub async fn exchange(
    request: reqwest::Request,
    addresses: Vec<IpAddr>,
    tls: Option<ClientConfig>,
    connect_timeout: Option<Duration>,
    connections: Connections,
) -> Result<reqwest::Response, Failure> {
    let turn = connections.0.acquire_owned().await.map_err(|_| Failure::Unreachable)?;
    let tls = tls.ok_or_else(|| Failure::Handshake("TLS is not available".into()))?;
    let mut builder = reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .dns_resolver(Checked(addresses))
        .no_proxy()
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .pool_max_idle_per_host(0)
        .http1_title_case_headers();
    if let Some(timeout) = connect_timeout {
        builder = builder.connect_timeout(timeout);
    }
    let client = builder.build().map_err(|error| classify(&error))?;
    let mut response = client.execute(request).await.map_err(|error| classify(&error))?;
    // The connection lasts as long as the response.
    response.extensions_mut().insert(Arc::new(turn));
    Ok(response)
}

fn classify(error: &reqwest::Error) -> Failure {
    match (cause::<rustls::Error>(error), cause::<hyper::Error>(error)) {
        (Some(rustls::Error::InvalidCertificate(problem)), _) => Failure::Certificate(problem.to_string()),
        (Some(problem), _) => Failure::Handshake(problem.to_string()),
        _ if error.is_timeout() => Failure::TimedOut,
        _ if error.is_connect() => Failure::Unreachable,
        _ if error.is_builder() => Failure::MalformedUrl,
        (_, Some(http)) if http.is_incomplete_message() => Failure::EmptyReply,
        (_, Some(http)) if http.is_parse() => Failure::MalformedReply,
        _ => Failure::Reset,
    }
}

fn cause<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    // The `source` of an I/O error skips the error that it wraps.
    let next = |&error: &&'a (dyn Error + 'static)| match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn Error + 'static)),
        None => error.source(),
    };
    iter::successors(Some(error), next).find_map(|error| error.downcast_ref())
}
