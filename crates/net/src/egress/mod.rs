//! The egress policy, and the client that applies it.

mod address;
mod client;
mod failure;
mod headers;
mod hosts;
mod policy;
mod request;
mod response;
mod runtime;
mod transport;

pub use self::client::{Client, Overseer, Scrubber};
pub use self::failure::Failure;
pub use self::headers::{Headers, MOST_HEADERS};
pub use self::hosts::{Endpoint, HostPattern, Name};
pub use self::policy::{Credential, Limits, Policy, Refusal};
pub use self::request::Request;
pub use self::response::Response;
pub use self::transport::{Connections, Trust};
