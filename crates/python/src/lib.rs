//! The `python3` command: CPython as a WebAssembly guest.
//!
//! The guest is a snapshot of a started interpreter, which `build.mjs` makes. Its command line, and whatever else makes
//! it behave as on Linux, is the Python in `guest/`. This crate runs it, and serves what WASI has no call for.

mod children;
mod http;
mod request;
mod system;

use std::io;

use tenantbox_command::{Bytes, Context, Error, Result, Status};
use tenantbox_net::Client;
use tenantbox_wasm::{Cache, Guest, Host, Instance, LoadError, Wasi};

use self::children::Children;
use self::request::Request;

pub const COMMAND_NAMES: &[&str] = &["python", "python3"];
/// A line for the model.
pub const DESCRIPTION: &str = "python3 is CPython 3.14 with the standard library, including json, re, csv, sqlite3, \
    datetime, zoneinfo, decimal, hashlib, zlib, pathlib, argparse, asyncio, unittest and subprocess. urllib.request, \
    requests and httpx reach only the allowed hosts, if there are any. There is no pip and no other package (no \
    numpy, pandas or yaml), and no sockets, ctypes, multiprocessing, bz2 or lzma.";
const LIBRARY_PATH: &str = "/usr/local/lib/python314.zip";

/// The interpreter, ready to be run any number of times.
pub struct Python {
    guest: Guest,
    library: Bytes,
}

impl Python {
    /// `read` gives a file of the guest's folder.
    pub fn load(read: &dyn Fn(&str) -> io::Result<Vec<u8>>, cache: &Cache) -> std::result::Result<Self, LoadError> {
        Ok(Self { library: read("python314.zip")?.into(), guest: Guest::load("python", &read("python.wasm")?, cache)? })
    }

    pub fn run(&self, context: &mut Context, client: &Client) -> Result<Status> {
        let mut wasi = Wasi::new(context);
        wasi.set_library(LIBRARY_PATH, self.library.clone());
        let mut services = Services { client, children: Children::of(context.process), unread_reply: Vec::new() };
        Ok(Instance::new(&self.guest, wasi)?.call(&mut services, "bashkit_run", &[])? as Status)
    }
}

/// The guest has two imports of its own: one sends a request, and the other fetches the reply once there is room.
struct Services<'a> {
    client: &'a Client,
    children: Children,
    unread_reply: Vec<u8>,
}

impl Host for Services<'_> {
    fn import(&mut self, instance: &mut Instance, name: &str, arguments: &[u64; 12]) -> Result<u64> {
        let [buffer, length, timeout_ms, reply_length, ..] = *arguments;
        match name {
            "http_request" => {
                let budget = instance.wasi().process().budget().clone();
                let request = Request::decode(instance.memory().get(buffer, length)?, &budget)?;
                let reply = if request.method.is_empty() {
                    system::serve(&request, instance.wasi(), &mut self.children)?
                } else {
                    http::send(request, timeout_ms, self.client, &budget)?
                };
                let outcome = reply.outcome();
                self.unread_reply = reply.encode(&budget)?;
                instance.memory().write_u32(reply_length, self.unread_reply.len() as u64)?;
                Ok(outcome)
            }
            "http_take" => instance.memory().write(buffer, &std::mem::take(&mut self.unread_reply)).map(|()| 0),
            _ => Err(Error::failed(format_args!("the interpreter asked for {name}, which is unknown"))),
        }
    }
}
