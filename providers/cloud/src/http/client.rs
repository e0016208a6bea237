//! The connection pools, which all tenants share.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use reqwest::{Client, redirect, retry};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tenantbox_machine::Settings;
use url::{Host, Url};

use super::{Cause, Failure, Outcome};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Less than the minute after which load balancers tend to close theirs.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// Goes through `HTTPS_PROXY` if that is set, except to this machine.
pub fn client_for(url: &Url) -> Outcome<&'static Client> {
    static DIRECT: LazyLock<Option<Client>> = LazyLock::new(|| build(true));
    static PROXIED: LazyLock<Option<Client>> = LazyLock::new(|| build(false));
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    let client = if is_loopback { &*DIRECT } else { &*PROXIED };
    client.as_ref().ok_or_else(|| Failure::new(Cause::Unsent, "TLS is not available"))
}

fn build(is_direct: bool) -> Option<Client> {
    let builder = Client::builder()
        .tls_backend_preconfigured(tls()?)
        .user_agent(concat!("tenantbox/", env!("CARGO_PKG_VERSION")))
        // A redirect would take the key along, in a header or a body that reqwest does not know to be one.
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_TIMEOUT);
    if is_direct { builder.no_proxy() } else { builder }.build().ok()
}

/// Trusts what Node.js does: Mozilla's authorities, and those in `NODE_EXTRA_CA_CERTS`.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc takes far longer to build")]
fn tls() -> Option<ClientConfig> {
    let mut roots: RootCertStore = webpki_roots::TLS_SERVER_ROOTS.iter().cloned().collect();
    // Node.js has already warned of a file that cannot be read.
    let pem = Settings::variable("NODE_EXTRA_CA_CERTS").and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&pem).map_while(Result::ok));
    let builder = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Some(builder.with_safe_default_protocol_versions().ok()?.with_root_certificates(roots).with_no_client_auth())
}
