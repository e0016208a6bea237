//! Runs WebAssembly guests as commands.
//!
//! A [`Guest`] is a compiled module, shared by the whole process. Each run of a command makes a fresh [`Instance`] of
//! it and calls its exports. What the guest imports from WASI is served by [`Wasi`], over the command's own streams
//! and files. Its other imports go to the command's [`Host`].
//!
//! All of that is ordinary blocking code on the command's task, though wasmtime must never have its stack switched
//! under it. The guest runs on a fiber, and every import and every tick of the clock suspends that fiber first: see
//! `bridge`. So a host may read a pipe, sleep, run another guest, or call back into this one.
//!
//! Numbers cross as their bits in a `u64`: an `i32` is zero-extended, and an `f64` is its `to_bits`.

mod bridge;
mod cache;
mod engine;
mod footprint;
mod guest;
mod instance;
mod memory;
#[cfg(unix)]
mod stacks;
mod wasi;

pub use cache::Cache;
pub use guest::{Guest, LoadError};
pub use instance::{Host, Instance, STACK_OVERFLOW};
pub use memory::Memory;
pub use wasi::{Wasi, error_number};
