//! The few calls that the standard library lacks, for 64-bit Linux and macOS.
#![expect(unsafe_code, reason = "the program is built without Cargo, and so without the libc crate")]

use std::ffi::{c_int, c_short};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;
use std::{fs, io};

const SIGKILL: c_int = 9;
const SIGXFSZ: c_int = 25;
const SIG_DFL: usize = 0;
const POLLIN: c_short = 1;
const RLIMIT_CORE: c_int = 4;
const RLIMIT_NPROC: c_int = if cfg!(target_os = "linux") { 6 } else { 7 };

#[cfg(target_os = "linux")]
type PollCount = std::ffi::c_ulong;
#[cfg(not(target_os = "linux"))]
type PollCount = std::ffi::c_uint;

#[cfg(target_os = "linux")]
type Mode = u32;
#[cfg(not(target_os = "linux"))]
type Mode = u16;

#[repr(C)]
struct Poll {
    descriptor: c_int,
    wanted: c_short,
    happened: c_short,
}

// SAFETY: these are the C library's signatures. Each pointer is a reference here, to all that the call touches.
unsafe extern "C" {
    safe fn kill(process: c_int, signal: c_int) -> c_int;
    safe fn setsid() -> c_int;
    safe fn umask(mask: Mode) -> Mode;
    safe fn waitpid(process: c_int, status: &mut c_int, options: c_int) -> c_int;
    safe fn setrlimit(resource: c_int, soft_and_hard: &[u64; 2]) -> c_int;
    fn poll(polls: &mut Poll, count: PollCount, timeout_ms: c_int) -> c_int;
    fn signal(signal: c_int, handler: usize) -> usize;
    fn close(descriptor: c_int) -> c_int;
    #[cfg(target_os = "linux")]
    fn prctl(option: c_int, ...) -> c_int;
}

/// Whatever the host's process has open without `O_CLOEXEC` must not reach a script. Call it before opening anything.
pub fn close_inherited_descriptors() {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let descriptors: Vec<c_int> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in descriptors.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this program owns a descriptor yet, and it has one thread.
        unsafe { close(descriptor) };
    }
}

/// Makes this process the parent of orphans, and keeps scripts from tracing it or opening its descriptors.
pub fn become_supervisor() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        const PR_SET_DUMPABLE: c_int = 4;
        const PR_SET_CHILD_SUBREAPER: c_int = 36;
        for (option, value) in [(PR_SET_DUMPABLE, 0_u64), (PR_SET_CHILD_SUBREAPER, 1)] {
            // SAFETY: both options take one integer.
            check(unsafe { prctl(option, value, 0_u64, 0_u64, 0_u64) })?;
        }
    }
    Ok(())
}

/// Scripts must not depend on the host's umask, nor ignore the signal that Node.js does.
pub fn restore_defaults() {
    umask(0o022);
    // SAFETY: it installs no handler.
    unsafe { signal(SIGXFSZ, SIG_DFL) };
}

pub fn lead_new_session() -> io::Result<()> {
    check(setsid())
}

/// Also turns off core dumps, which would land in the workspace.
pub fn limit_tasks(count: u64) -> io::Result<()> {
    check(setrlimit(RLIMIT_CORE, &[0; 2]))?;
    match check(setrlimit(RLIMIT_NPROC, &[count; 2])) {
        // The limit is lower already.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        outcome => outcome,
    }
}

/// `None` if there is no child.
pub fn wait_for_any_child() -> Option<(u32, ExitStatus)> {
    let mut status = 0;
    let id = waitpid(-1, &mut status, 0).try_into().ok()?;
    Some((id, ExitStatus::from_raw(status)))
}

pub fn kill_process(id: u32) {
    kill(id.cast_signed(), SIGKILL);
}

pub fn kill_group(leader: u32) {
    kill(-leader.cast_signed(), SIGKILL);
}

/// The end of the file counts as readable.
pub fn is_readable_within(descriptor: BorrowedFd, timeout: Duration) -> bool {
    let mut request = Poll { descriptor: descriptor.as_raw_fd(), wanted: POLLIN, happened: 0 };
    // SAFETY: the count is that of the one request.
    unsafe { poll(&mut request, 1, timeout.as_millis().try_into().unwrap_or(c_int::MAX)) > 0 }
}

fn check(result: c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
