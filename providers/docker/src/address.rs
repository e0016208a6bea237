//! Where the engine is, read as the `docker` command reads it.

use std::fmt::{self, Display};
use std::path::PathBuf;

use bollard::errors::Error as DockerError;
use bollard::{API_DEFAULT_VERSION, Docker};
use tenantbox_machine::{Error, Fault, Result, Settings};

const SOCKET_SCHEME: &str = if cfg!(windows) { "npipe" } else { "unix" };
const DEFAULT_SOCKET: &str = if cfg!(windows) { "//./pipe/docker_engine" } else { "/var/run/docker.sock" };
const REQUEST_SECONDS: u64 = 120;

#[derive(Clone)]
pub enum Address {
    /// A Unix socket, or a named pipe on Windows.
    Socket(String),
    Tcp(String),
    /// The folder has `ca.pem`, `cert.pem` and `key.pem`.
    Tls {
        host: String,
        certificates: PathBuf,
    },
}

impl Address {
    pub fn take(settings: &mut Settings) -> Result<Self> {
        let url = settings.text_or_variable("serverUrl", &["DOCKER_HOST"])?;
        let cert_path = settings.text("certPath")?;
        let url = url.unwrap_or_else(|| format!("{SOCKET_SCHEME}://{DEFAULT_SOCKET}"));
        let wants_tls = cert_path.is_some() || Settings::variable("DOCKER_TLS_VERIFY").is_some();
        match url.split_once("://") {
            Some(("https", rest)) => Self::tls(rest, cert_path),
            Some(("tcp", rest)) if wants_tls => Self::tls(rest, cert_path),
            _ if cert_path.is_some() => {
                Err(invalid("sandbox.provider.certPath needs a tcp:// or https:// address in serverUrl."))
            }
            Some(("tcp" | "http", rest)) => Ok(Self::Tcp(host_and_port(rest, 2375)?)),
            Some((SOCKET_SCHEME, path)) if !path.is_empty() => Ok(Self::Socket(path.into())),
            Some(("ssh", _)) => Err(Error::new(
                Fault::Unsupported,
                "The docker provider does not speak ssh://. Forward the engine's socket with ssh -L, and name that.",
            )),
            _ => Err(malformed()),
        }
    }

    fn tls(rest: &str, cert_path: Option<String>) -> Result<Self> {
        let named = cert_path.or_else(|| Settings::variable("DOCKER_CERT_PATH")).map(PathBuf::from);
        let certificates = named.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".docker"));
        Ok(Self::Tls { host: host_and_port(rest, 2376)?, certificates })
    }

    /// Reads files, and connects to nothing yet.
    pub fn client(&self) -> std::result::Result<Docker, DockerError> {
        match self {
            Self::Socket(path) => {
                // bollard would call a socket missing whose folder the host may not enter.
                if cfg!(unix) {
                    std::fs::metadata(path)?;
                }
                Docker::connect_with_local(path, REQUEST_SECONDS, API_DEFAULT_VERSION)
            }
            Self::Tcp(host) => Docker::connect_with_http(host, REQUEST_SECONDS, API_DEFAULT_VERSION),
            Self::Tls { host, certificates } => {
                let [key, cert, ca] = ["key.pem", "cert.pem", "ca.pem"].map(|name| certificates.join(name));
                // bollard would go on without them, and the engine would only hang up.
                for path in [&key, &cert] {
                    std::fs::File::open(path).map_err(|_| DockerError::CertPathError { path: path.clone() })?;
                }
                Docker::connect_with_ssl(host, &key, &cert, &ca, REQUEST_SECONDS, API_DEFAULT_VERSION)
            }
        }
    }
}

impl Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Socket(path) => write!(formatter, "{SOCKET_SCHEME}://{path}"),
            Self::Tcp(host) | Self::Tls { host, .. } => write!(formatter, "tcp://{host}"),
        }
    }
}

/// Refuses a path, which would be dropped, and a password, which would be shown and stored.
fn host_and_port(text: &str, default_port: u16) -> Result<String> {
    let text = text.trim_end_matches('/');
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => (host, port.parse().map_err(|_| malformed())?),
        _ => (text, default_port),
    };
    let is_plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_[:]".contains(&byte));
    if is_plain && !host.is_empty() { Ok(format!("{host}:{port}")) } else { Err(malformed()) }
}

fn malformed() -> Error {
    invalid(format_args!(
        "The Docker engine's address, from sandbox.provider.serverUrl or DOCKER_HOST, must be like \
         {SOCKET_SCHEME}://{DEFAULT_SOCKET}, tcp://host:2375 or https://host:2376."
    ))
}

fn invalid(message: impl Display) -> Error {
    Error::new(Fault::InvalidSetting, message)
}
