//! The Node.js addon: homes, sessions, and the guard, redaction and audit on the path of every call.
//!
//! A [`home`] is a handle on one tenant's volume, with the host's options. A [`session`] runs its calls in order on
//! [`workers`]. Each call passes the [`guard`], has its output [`redact`]ed, and is stored together with its [`audit`]
//! record before it returns. Only [`binding`] knows N-API.

mod attachments;
mod audit;
mod binding;
mod clock;
mod diagnostics;
mod edit;
mod error;
mod file_methods;
mod gate;
mod guard;
mod guests;
mod history;
mod home;
mod idle;
mod input;
mod machines;
mod memory;
mod mirror;
mod network;
mod programs;
mod redact;
mod sandbox;
mod seed;
mod service;
mod session;
mod sync;
mod transfer;
mod workers;
