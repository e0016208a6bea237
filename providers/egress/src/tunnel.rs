//! `CONNECT`: a connection to an allowed host, whose content the proxy cannot read.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use hyper::Uri;
use rustls::server::Acceptor;
use tenantbox_net::{Endpoint, Failure, Policy, Refusal};
use tenantbox_relay::CHUNK_BYTES;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, copy_buf};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use url::Url;

use crate::answer::Problem;
use crate::connection::SILENCE_TIMEOUT;
use crate::protocol::Protocol;
use crate::route::Route;

const METHOD: &str = "CONNECT";
/// For each of a name's addresses.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_HELLO_BYTES: usize = 64 << 10;
const WEB_PORTS: [u16; 2] = [80, 443];

pub struct Tunnel {
    /// `host:port`, as the client wrote it.
    target: String,
    endpoint: Endpoint,
    server: TcpStream,
}

impl Tunnel {
    pub async fn open(route: &Arc<Route>, uri: Uri) -> Result<Self, Problem> {
        let malformed = || Problem::malformed("CONNECT takes a host and a port, such as example.com:443.");
        let (host, port) = uri.host().zip(uri.port_u16()).ok_or_else(malformed)?;
        let target = format!("{host}:{port}");
        let endpoint = endpoint_of(&target).ok_or_else(malformed)?;
        let (own_target, own_endpoint) = (target.clone(), endpoint.clone());
        let opening = async {
            let admitting = route.start(move |route| admit(route, &own_target, &own_endpoint)).await;
            let addresses = admitting.await.map_err(|_| Problem::unavailable("internal error"))??;
            connect(addresses, port).await.map_err(Problem::from)
        };
        let server = timeout(route.policy.limits.timeout, opening).await.map_err(|_| Failure::TimedOut)??;
        Ok(Self { target, endpoint, server })
    }

    /// Waits until it is clear what the tunnel is to carry. What it has read of `client` by then is in `taken`.
    pub async fn recognise(
        &mut self,
        policy: &Policy,
        client: &mut (impl AsyncBufRead + Unpin),
        taken: &mut Vec<u8>,
    ) -> io::Result<Protocol> {
        if self.is_for_the_web(policy) {
            let opening = timeout(SILENCE_TIMEOUT, client.fill_buf()).await??;
            return Ok(if let Some(Protocol::Tls) = Protocol::of(opening) { Protocol::Tls } else { Protocol::Http });
        }
        loop {
            let mut greeting = [0];
            let bytes = tokio::select! {
                bytes = client.fill_buf() => bytes?,
                // No server of HTTP speaks first.
                _ = self.server.peek(&mut greeting) => &[],
            };
            if bytes.is_empty() {
                return Ok(Protocol::Other);
            }
            if let Some(protocol) = Protocol::of(&[&taken[..], bytes].concat()) {
                return Ok(protocol);
            }
            // It is too little to be a request, and may be all that another protocol says before it waits.
            self.server.write_all(bytes).await?;
            taken.extend_from_slice(bytes);
            let count = bytes.len();
            client.consume(count);
        }
    }

    /// Whether it evidently leads to an HTTP server. Any other port may speak any protocol.
    fn is_for_the_web(&self, policy: &Policy) -> bool {
        WEB_PORTS.contains(&self.endpoint.port) || policy.credentials_for(&self.endpoint).next().is_some()
    }

    /// Ends with the server's last byte, or a while after the client's.
    pub async fn carry(mut self, client: impl AsyncRead + AsyncWrite) -> io::Result<()> {
        let (from_client, mut to_client) = tokio::io::split(client);
        let (from_server, mut to_server) = self.server.split();
        let mut from_client = BufReader::with_capacity(CHUNK_BYTES, from_client);
        let mut from_server = BufReader::with_capacity(CHUNK_BYTES, from_server);
        let outward = async {
            // A server that has stopped reading may still have an answer on its way.
            _ = copy_buf(&mut from_client, &mut to_server).await;
            _ = to_server.shutdown().await;
            sleep(SILENCE_TIMEOUT).await;
        };
        tokio::select! {
            () = outward => Ok(()),
            copied = copy_buf(&mut from_server, &mut to_client) => copied.map(drop),
        }
    }

    /// Closes the connection to the server.
    pub fn into_target(self) -> String {
        self.target
    }

    /// For a client that has begun a TLS handshake.
    pub async fn carry_tls(
        mut self,
        route: &Arc<Route>,
        mut client: impl AsyncBufRead + AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let mut hello = Vec::new();
        // A server that hosts many sites picks one by this name, so another name would reach another site.
        let reason = match timeout(SILENCE_TIMEOUT, read_server_name(&mut client, &mut hello)).await? {
            Ok(Some(name)) if endpoint_of(&name).is_none_or(|named| named.name != self.endpoint.name) => {
                format!("The TLS handshake names another host than {}.", self.endpoint)
            }
            Ok(_) => {
                self.server.write_all(&hello).await?;
                drop(hello);
                return self.carry(client).await;
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => "The TLS handshake cannot be read.".into(),
            Err(error) => return Err(error),
        };
        let target = self.into_target();
        route.start(move |route| drop(route.refuse(METHOD, &target, reason))).await.await.map_err(io::Error::other)
    }
}

fn endpoint_of(authority: &str) -> Option<Endpoint> {
    Endpoint::of(&Url::parse(&format!("https://{authority}")).ok()?)
}

/// Gives the addresses that were checked, so that a second, different answer from DNS is never asked for.
fn admit(route: &Route, target: &str, endpoint: &Endpoint) -> Result<Vec<IpAddr>, Problem> {
    let refuse = |(Refusal::Network(reason) | Refusal::Credential(reason))| route.refuse(METHOD, target, reason);
    if route.warden.contains_secret(target.as_bytes()) {
        return Err(refuse(Refusal::Credential(
            "The host's name holds a secret, which must not leave the sandbox.".into(),
        )));
    }
    route.policy.check_host(endpoint, false).map_err(refuse)?;
    // Ahead of the lookup, which already tells the name to others.
    route.warden.record(METHOD, target).map_err(Problem::unavailable)?;
    let addresses = endpoint.name.addresses().or_else(look_up)?;
    route.policy.check_addresses(endpoint, &addresses).map_err(refuse)?;
    Ok(addresses)
}

fn look_up(domain: &str) -> Result<Vec<IpAddr>, Failure> {
    Ok((domain, 0).to_socket_addrs().map_err(|_| Failure::Unresolved)?.map(|socket| socket.ip()).collect())
}

async fn connect(addresses: Vec<IpAddr>, port: u16) -> Result<TcpStream, Failure> {
    for address in addresses {
        if let Ok(Ok(server)) = timeout(CONNECT_TIMEOUT, TcpStream::connect((address, port))).await {
            _ = server.set_nodelay(true);
            return Ok(server);
        }
    }
    Err(Failure::Unreachable)
}

/// Reads a ClientHello, and keeps what it has read in `hello`.
async fn read_server_name(client: &mut (impl AsyncBufRead + Unpin), hello: &mut Vec<u8>) -> io::Result<Option<String>> {
    let mut acceptor = Acceptor::default();
    while hello.len() <= MOST_HELLO_BYTES {
        let bytes = client.fill_buf().await?;
        if bytes.is_empty() {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let count = acceptor.read_tls(&mut &*bytes)?;
        hello.extend_from_slice(&bytes[..count]);
        client.consume(count);
        if let Some(accepted) = acceptor.accept().map_err(|_| ErrorKind::InvalidData)? {
            return Ok(accepted.client_hello().server_name().map(String::from));
        }
    }
    Err(ErrorKind::InvalidData.into())
}
