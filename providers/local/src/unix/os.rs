//! The calls that the standard library lacks.
#![expect(unsafe_code, reason = "calls into the C library")]

use std::io::{self, ErrorKind};

use tenantbox_machine::{Error, Fault};

pub fn own_user() -> u32 {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

pub fn kill(process: u32) {
    // Zero and what is below it would name whole groups.
    if let Ok(process @ 1..) = process.try_into() {
        // SAFETY: it takes only numbers.
        unsafe { libc::kill(process, libc::SIGKILL) };
    }
}

/// `action` completes "could not".
pub fn failure(action: &str, error: &io::Error) -> Error {
    let (fault, cure) = match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::NotFound => {
            (Fault::PermissionDenied, "Set TMPDIR to a folder where the host may write and run programs.")
        }
        _ => {
            (Fault::ResourceLimit, "Check the host's free disk space in TMPDIR, and its limits on files and processes.")
        }
    };
    Error::new(fault, format_args!("Could not {action}: {error}. {cure}"))
}

#[cfg(target_os = "linux")]
pub fn check(result: libc::c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
