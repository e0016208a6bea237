//! A small program that carries many streams over its stdin and stdout, and the host's end of them.
//!
//! The program, in `program/`, needs nothing of the system that it runs on. As `relay listen` it gives a machine with
//! no network a port that leads to the host's proxy. As `relay run` it is the first process of a local sandbox, and
//! starts its scripts. Either ends with its stdin, and so with the host.
//!
//! The host speaks to it through a [`Link`], which trusts nothing that it reads.

mod channel;
mod frame;
mod link;
mod tree;

pub use self::channel::{Broken, Channel, Message, Receiver, Sender};
pub use self::frame::{CHUNK_BYTES, MOST_CHANNELS, MOST_SCRIPT_BYTES};
pub use self::link::Link;
pub use self::tree::descendants;

static LINUX_X86_64: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/linux-x86_64"));
static LINUX_AARCH64: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/linux-aarch64"));

/// The program for what `uname -m` prints, if this build has it.
pub fn program_for_linux(architecture: &str) -> Option<&'static [u8]> {
    let program = match architecture {
        "x86_64" => LINUX_X86_64,
        "aarch64" => LINUX_AARCH64,
        _ => return None,
    };
    (!program.is_empty()).then_some(program)
}

/// The program for the host's own system, if this build has it.
pub fn program_for_host() -> Option<&'static [u8]> {
    #[cfg(target_os = "macos")]
    return Some(include_bytes!(concat!(env!("OUT_DIR"), "/macos")));
    #[cfg(not(target_os = "macos"))]
    program_for_linux(std::env::consts::ARCH).filter(|_| cfg!(target_os = "linux"))
}
