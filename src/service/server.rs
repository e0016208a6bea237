//! The service's life: it checks its settings, listens, and when it is told to stop, drains.

use std::net::ToSocketAddrs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use futures_util::future::join_all;
use tenantbox_budget::Interrupt;
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{Builder, Runtime};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::config::Config;
use super::listener::{Listener, tls_acceptor};
use super::mcp::{Dispatch, Exchanges};
use super::{Service, logs, parcel};
use crate::diagnostics::contain;
use crate::error::{Code, Error, Reply, Result};
use crate::input::Input;

/// They only parse and move bytes, and one that is woken wakes another. Calls run on the workers.
const CORES_PER_IO_THREAD: usize = 2;
const MOST_IO_THREADS: usize = 8;
const BACKLOG: u32 = 4096;
const SWEEP_INTERVAL: Duration = Duration::from_millis(500);
const DRAIN_INTERVAL: Duration = Duration::from_millis(10);
/// After the last call, for clients to fetch its audit records or its parcel.
const COLLECTION_TIME: Duration = Duration::from_secs(1);

/// One that listens, and does not answer yet.
pub struct Server {
    pub url: String,
    service: Arc<Service>,
    listener: Arc<Listener>,
    socket: TcpListener,
    runtime: Runtime,
}

impl Server {
    pub fn bind(settings: Input, dispatch: Dispatch) -> Result<Self> {
        let [address, data_dir, token, config, certificates, key, log_level] =
            settings.fields(["listen", "dataDir", "token", "config", "certificates", "key", "logLevel"])?;
        let (address, data_dir) = (address.text()?, data_dir.path()?);
        let tls = certificates.optional(|certificates| tls_acceptor(&certificates.text()?, &key.text()?))?;
        let level = log_level.text()?.parse().map_err(|_| Error::invalid("logLevel is not a level."))?;
        let mut config = Config::read(&config.text()?, data_dir)
            .map_err(|error| Error::new(error.code, format_args!("The config cannot be used. {error}")))?;

        let threads = thread::available_parallelism()
            .map_or(1, |cores| (cores.get() / CORES_PER_IO_THREAD).clamp(1, MOST_IO_THREADS));
        let runtime =
            Builder::new_multi_thread().worker_threads(threads).thread_name("tenantbox-http").enable_all().build();
        let runtime = runtime.map_err(no_threads)?;
        let (socket, local) = listen(&address, &runtime)
            .map_err(|error| Error::invalid(format_args!("Cannot listen on {address}: {error}. Check --listen.")))?;
        config.data_dir = prepare_folder(&config.data_dir).map_err(|error| {
            Error::invalid(format_args!("{}: {error}. Give a dataDir that this process can write.", config.data_dir))
        })?;
        logs::install(level).map_err(no_threads)?;

        let url = format!("{}://{local}", if tls.is_some() { "https" } else { "http" });
        tracing::info!(url, data_dir = config.data_dir, "listening");
        if tls.is_none() && !local.ip().is_loopback() {
            tracing::warn!("tokens and files cross the network in the clear, unless a proxy in front has TLS");
        }
        let service = Arc::new(Service::new(config, &token.text()?, Exchanges::new(dispatch))?);
        Ok(Self { url, listener: Listener::new(&service, tls), service, socket, runtime })
    }

    pub fn exchanges(&self) -> Arc<Exchanges> {
        self.service.mcp.clone()
    }

    /// Serves on threads of its own until `interrupt` is aborted, and replies when it has drained.
    pub fn start(self, interrupt: &Interrupt, reply: Reply<()>) {
        let Self { service, listener, socket, runtime, .. } = self;
        let stop = CancellationToken::new();
        let stopper = stop.clone();
        interrupt.on_abort(move || stopper.cancel());
        crate::workers::spawn(move || {
            let life = async {
                while stop.run_until_cancelled(sleep(SWEEP_INTERVAL)).await.is_some() {
                    service.sweep();
                }
                drain(&service).await;
            };
            let outcome = contain(|| {
                runtime.block_on(listener.serve_until(socket, life));
                Ok(())
            });
            runtime.shutdown_background();
            tracing::info!("stopped");
            logs::flush();
            reply(outcome);
        });
    }
}

fn listen(address: &str, runtime: &Runtime) -> io::Result<(TcpListener, std::net::SocketAddr)> {
    let _context = runtime.enter();
    let address = address.to_socket_addrs()?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows it would let another process take a port that is in use.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    let local = socket.local_addr()?;
    Ok((socket.listen(BACKLOG)?, local))
}

/// Clears the parcels that a crash has left, and gives the folder's canonical path.
fn prepare_folder(data_dir: &str) -> io::Result<String> {
    let parcels = parcel::folder(data_dir);
    _ = fs::remove_dir_all(&parcels);
    fs::create_dir_all(parcels)?;
    Path::new(data_dir)
        .canonicalize()?
        .into_os_string()
        .into_string()
        .map_err(|_| io::ErrorKind::InvalidFilename.into())
}

fn no_threads(error: io::Error) -> Error {
    Error::new(Code::ResourceLimit, format_args!("The service cannot start its threads: {error}. Check the limits."))
}

/// The port stays open meanwhile, since a running call may need its client for input or for a custom command.
async fn drain(service: &Service) {
    service.is_draining.store(true, Ordering::SeqCst);
    let calls = || service.totals.calls.used();
    tracing::info!(calls = calls(), "draining");
    let (started, mut last_call) = (Instant::now(), Instant::now());
    let is_owing = || service.all_accounts().iter().any(|account| account.has_uncollected());
    while started.elapsed() < service.config.caps.drain {
        if calls() > 0 {
            last_call = Instant::now();
        } else if last_call.elapsed() > COLLECTION_TIME || !is_owing() {
            break;
        }
        sleep(DRAIN_INTERVAL).await;
    }
    if calls() > 0 {
        tracing::warn!(calls = calls(), "calls are aborted, since caps.drainMs has passed");
    }
    let accounts = service.all_accounts();
    accounts.iter().for_each(|account| account.ledger.abort_all());
    join_all(accounts.iter().map(|account| account.close_where(|_| true))).await;
    if let Err(error) = service.run.hand_on(accounts.iter().flat_map(|account| account.ledger.keys())) {
        tracing::warn!(%error, "the next run will not know which requests have run");
    }
}
