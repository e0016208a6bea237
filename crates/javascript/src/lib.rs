//! The `js-exec` command: QuickJS, with the parts of Node.js that scripts use.
//!
//! Nearly all of it is the TypeScript in `runtime/`. `build.mjs` evaluates that in QuickJS and saves the memory, so a
//! run starts with every module loaded. This crate serves what the runtime cannot do for itself: `imports` reaches
//! into QuickJS, and each `Request` reaches out to the sandbox.

mod child;
mod codecs;
mod descriptors;
mod files;
mod http;
mod imports;
mod jobs;
mod quickjs;
mod reply;
mod request;
mod system;
mod urls;
mod zones;

use std::io;

use tenantbox_command::{Context, Error, Result, Status};
use tenantbox_net::Client;
use tenantbox_wasm::{Cache, Guest, Instance, LoadError, STACK_OVERFLOW, Wasi};

use crate::quickjs::QuickJs;
use crate::system::System;

pub const COMMAND_NAMES: &[&str] = &["js-exec", "node"];

/// For the model.
pub const DESCRIPTION: &str = "js-exec (or node) runs JavaScript and TypeScript as Node.js 20 does: -e CODE, a file or \
    stdin; ES modules or CommonJS. It has fs, path, process, os, util, assert, events, url, crypto (hashes, random), \
    stream, readline, zlib, node:test, child_process, and fetch for allowed hosts. No npm, servers, sockets or workers.";

/// The compiled interpreter, shared by the whole process.
pub struct JavaScript(Guest);

impl JavaScript {
    /// `read` gives a file that `build.mjs` wrote.
    pub fn load(read: &dyn Fn(&str) -> io::Result<Vec<u8>>, cache: &Cache) -> std::result::Result<Self, LoadError> {
        Guest::load("javascript", &read("javascript.wasm")?, cache).map(Self)
    }

    /// `bootstrap` is code that runs ahead of the script.
    pub fn run(&self, context: &mut Context, client: &Client, bootstrap: Option<&str>) -> Result<Status> {
        let mut instance = Instance::new(&self.0, Wasi::new(context))?;
        let system = System::new(context, client, bootstrap);
        let outcome = QuickJs::run_main(&mut instance, &system);
        system.shut_down();
        match outcome {
            // QuickJS catches most overflows itself, but some of its recursions use only the native stack.
            Err(Error::Failed(cause)) if *cause == *STACK_OVERFLOW => {
                context.write_stderr(b"RangeError: Maximum call stack size exceeded\n");
                Ok(1)
            }
            other => other,
        }
    }
}
