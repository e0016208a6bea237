//! The system calls that a sandbox may not make: those that namespaces do not contain, and those that no ordinary
//! program needs and that open much of the kernel to attack.

use std::ffi::c_long;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, ENOSYS, EPERM};

use crate::unix::os::check;

/// Linux's `AUDIT_ARCH_*`. There is a relay for no other processor.
const ARCHITECTURE: u32 = if cfg!(target_arch = "aarch64") { 0xc000_00b7 } else { 0xc000_003e };
/// The calls of the x32 ABI have other numbers, from here on.
const FIRST_FOREIGN_CALL: u32 = 0x4000_0000;
/// In `struct seccomp_data`.
const CALL_OFFSET: u32 = 0;
const ARCHITECTURE_OFFSET: u32 = 4;
const FIRST_ARGUMENT_OFFSET: u32 = 16;

/// Programs take these for missing, and do without.
const ABSENT: [c_long; 10] = [
    // A process inherits the host's keyrings.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // A filter cannot read what these two are asked to do.
    libc::SYS_clone3,
    libc::SYS_io_uring_setup,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_syslog,
    libc::SYS_userfaultfd,
    libc::SYS_open_by_handle_at,
];

/// Calls that are refused by a test of their first argument.
const RESTRICTED: [(c_long, u32, i32); 3] = [
    // A user namespace would give a script capabilities again.
    (libc::SYS_clone, BPF_JSET, libc::CLONE_NEWUSER),
    (libc::SYS_unshare, BPF_JSET, libc::CLONE_NEWUSER),
    // It leads to the hypervisor from any network namespace.
    (libc::SYS_socket, BPF_JEQ, libc::AF_VSOCK),
];

/// A `struct sock_filter`.
type Instruction = [u8; 8];

#[expect(unsafe_code, reason = "nothing else runs between fork and exec")]
pub fn pass_filter(command: &mut Command) -> io::Result<()> {
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(filter().as_flattened())?;
    command.arg("--seccomp").arg(reader.as_raw_fd().to_string());
    // SAFETY: the descriptor is open, as the closure owns it.
    let keep_open = move || check(unsafe { libc::fcntl(reader.as_raw_fd(), libc::F_SETFD, 0) });
    // SAFETY: it makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(keep_open) };
    Ok(())
}

fn filter() -> Vec<Instruction> {
    let allow = instruction(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0);
    let fail = |errno: i32| instruction(BPF_RET, libc::SECCOMP_RET_ERRNO | errno.cast_unsigned(), 0, 0);
    let load = |offset| instruction(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    let skip_unless = |test, value, count| instruction(BPF_JMP | test, value, 0, count);

    let skip_if_native = instruction(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0);
    let mut program = vec![load(ARCHITECTURE_OFFSET), skip_if_native, fail(ENOSYS)];
    program.extend([load(CALL_OFFSET), skip_unless(BPF_JGE, FIRST_FOREIGN_CALL, 1), fail(ENOSYS)]);
    for call in ABSENT {
        program.extend([skip_unless(BPF_JEQ, call as u32, 1), fail(ENOSYS)]);
    }
    for (call, test, value) in RESTRICTED {
        program.extend([skip_unless(BPF_JEQ, call as u32, 4), load(FIRST_ARGUMENT_OFFSET)]);
        program.extend([skip_unless(test, value.cast_unsigned(), 1), fail(EPERM), allow]);
    }
    program.push(allow);
    program
}

fn instruction(code: u32, operand: u32, skip_if_true: u8, skip_if_false: u8) -> Instruction {
    let ([c0, c1], [k0, k1, k2, k3]) = ((code as u16).to_ne_bytes(), operand.to_ne_bytes());
    [c0, c1, skip_if_true, skip_if_false, k0, k1, k2, k3]
}
