//! What a command is given: arguments, streams, files and a way to run others.
//!
//! A [`Command`] is a function from a [`Context`] to an exit status. The context belongs to a [`Process`], which holds
//! what Unix hands from parent to child: a working directory, an environment and descriptors. Each descriptor is a
//! [`Stream`], which commands use through a [`Reader`] or a [`Writer`]. The processes of one call share a [`System`].
//! A command has no other way to reach anything.

pub mod characters;
mod choice;
mod context;
mod descriptors;
mod env;
mod error;
mod exec;
mod options;
mod pids;
mod pipe;
mod process;
mod reader;
mod registry;
pub mod signal;
mod stream;
mod writer;

pub use bytes::Bytes;
pub use choice::choose;
pub use context::Context;
pub use descriptors::Descriptors;
pub use env::{Env, is_utf8_locale};
pub use error::{Error, Result, Status, abridged};
pub use exec::{DEFAULT_PATH, Program, program_file};
pub use options::{Args, Usage};
pub use pids::{Pid, PidTable};
pub use process::{CommandGuard, Process, System};
pub use reader::Reader;
pub use registry::{Command, Registry, Runnable};
pub use stream::{Sink, Stream};
pub use tenantbox_budget::{self as budget, Budget, Stop};
pub use tenantbox_format::quote;
pub use tenantbox_fs::{self as fs, Errno, Files, OpenOptions};
pub use writer::Writer;
