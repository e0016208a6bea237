//! What a provider with a real OS must do, and the words that all of them share.
//!
//! A [`Kind`] of provider connects with the host's [`Settings`], which gives a [`Provider`]. That creates a [`Machine`]
//! to a [`Spec`], and a machine does one thing: it runs a script for `sh`, with exact bytes in and out. The workspace's
//! sync, timeouts, the carried directory and the lifecycle are built on that once, above this crate.

pub mod container;
mod error;
mod machine;
mod provider;
mod runtime;
mod settings;
mod shell;

pub use async_trait::async_trait;

pub use self::error::{Error, Fault, Result};
pub use self::machine::{Condition, Event, Events, Finished, Folders, Input, Machine, input_of, run};
pub use self::provider::{Capabilities, Egress, Kind, Network, Progress, Provider, Spec};
pub use self::runtime::{lock, random_name, runtime};
pub use self::settings::Settings;
pub use self::shell::quote;
