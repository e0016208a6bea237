//! All that a script can ask of the sandbox. `runtime/core/host.ts` is the other side.

use serde::Deserialize;

use crate::child::Command;
use crate::codecs::{Algorithm, Format};
use crate::descriptors::Open;
use crate::http::Fetch;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Invocation {},
    Exit { status: u8 },

    Open(Open),
    Close { fd: i32 },
    Read { fd: i32, length: usize, position: Option<u64> },
    ReadToEnd { fd: i32 },
    Write { fd: i32, position: Option<u64> },
    Truncate { fd: i32, size: u64 },
    Copy { from: i32, to: i32 },
    Pipe {},
    Fstat { fd: i32 },

    Stat { path: String, follow: bool },
    ReadDir { path: String },
    ReadLink { path: String },
    RealPath { path: String },
    Mkdir { path: String, mode: u32 },
    Rmdir { path: String },
    Unlink { path: String },
    Rename { from: String, to: String },
    Symlink { from: String, to: String },
    Link { from: String, to: String },
    Chmod { path: String, mode: u32 },
    SetTimes { path: String, accessed: f64, modified: f64, follow: bool },
    AnnounceRemoval { path: String },
    Chdir { path: String },
    Umask { mask: Option<u32> },

    Run(Command),
    Fetch(Fetch),
    ReadBody { body: u64 },
    DropBody { body: u64 },

    Start { request: Box<Request> },
    Wait { jobs: Vec<u64>, timeout_ms: Option<f64> },
    Finish { job: u64 },
    Signal { job: u64, signal: u8 },
    Cancel { job: u64 },

    Hash { algorithm: Algorithm },
    Random { length: usize },
    Compress { format: Format, level: u32 },
    Decompress { format: Format },
    ParseUrl { input: String, base: Option<String> },
    ChangeUrl { href: String, part: String, value: String },
    ZoneAt { zone: Option<String>, seconds: i64 },
    SetZone { zone: Option<String> },
}
