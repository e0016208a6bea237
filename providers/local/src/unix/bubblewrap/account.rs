//! Whom a sandbox runs as on the host.
//!
//! A user namespace only renames its maker, so a sandbox that root made would own all of root's files. A root host
//! therefore starts bubblewrap as a user that exists for this one machine.
#![expect(unsafe_code, reason = "nothing else runs between fork and exec")]

use std::ffi::{CStr, CString};
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{io, ptr};

use tenantbox_machine::{Error, Fault, Result, random_name};

use crate::unix::folder::{self, Folder};
use crate::unix::os::{self, check};

/// The start of a range that neither distributions nor systemd hand out. It has room for six hexadecimal digits.
const FIRST_ID: u32 = 0x7100_0000;
/// For a host in a container that has few ids.
const NOBODY: u32 = 65534;
/// Hidden from bubblewrap alone, by a place for the shortcuts. It is always there, and never shown to a sandbox.
const STAGE: &CStr = c"/sys";

pub struct Account {
    /// Both the user and the group. `None` is the host's own.
    id: Option<u32>,
    shortcuts: Vec<Shortcut>,
}

/// A mount that leads the account to a path behind a folder that it may not enter, such as `/root`.
struct Shortcut {
    source: CString,
    place: CString,
    is_folder: bool,
}

impl Account {
    pub fn choose() -> Result<Self> {
        if os::own_user() != 0 {
            return Ok(Self { id: None, shortcuts: Vec::new() });
        }
        let digits =
            random_name()?.chars().take(6).filter_map(|digit| digit.to_digit(16)).fold(0, |id, digit| id << 4 | digit);
        let id = [FIRST_ID + digits, NOBODY].into_iter().find(|&id| exists(id, "uid_map") && exists(id, "gid_map"));
        let id = id.ok_or_else(|| {
            let message = "The host runs as root in a user namespace that has no other user for a local sandbox. \
                Run it as an ordinary user, or use the docker provider.";
            Error::new(Fault::Unsupported, message)
        })?;
        Ok(Self { id: Some(id), shortcuts: Vec::new() })
    }

    pub fn may_read(&self, path: &Path) -> bool {
        self.id.is_none() || grants_others(path, if path.is_dir() { 0o5 } else { 0o4 })
    }

    /// A path by which bubblewrap can get to `path`.
    pub fn reach(&mut self, path: &Path) -> io::Result<PathBuf> {
        let real_path = path.canonicalize()?;
        if self.id.is_none() || real_path.ancestors().skip(1).all(|folder| grants_others(folder, 0o1)) {
            return Ok(real_path);
        }
        let place = Path::new(&*STAGE.to_string_lossy()).join(self.shortcuts.len().to_string());
        let text = |path: &Path| CString::new(path.as_os_str().as_bytes());
        self.shortcuts.push(Shortcut {
            source: text(&real_path)?,
            place: text(&place)?,
            is_folder: real_path.is_dir(),
        });
        Ok(place)
    }

    /// The top stays root's, so the account can pass through it and change nothing there.
    pub fn hand_over(&self, folder: &Folder) -> io::Result<()> {
        if self.id.is_some() {
            folder::WRITABLE.iter().try_for_each(|name| chown(folder.path().join(name), self.id, self.id))?;
            chown(folder.path(), None, self.id)?;
            fs::set_permissions(folder.path(), Permissions::from_mode(0o710))?;
        }
        Ok(())
    }

    pub fn assume(self, command: &mut Command) {
        let Self { id: Some(id), shortcuts } = self else { return };
        let switch = move || {
            mount_all(&shortcuts)?;
            // SAFETY: they take only numbers, and an empty list.
            unsafe {
                check(libc::setgroups(0, ptr::null()))?;
                check(libc::setgid(id))?;
                check(libc::setuid(id))
            }
        };
        // SAFETY: it makes only system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(switch) };
    }
}

/// In a namespace of the child's own, so the host never sees these mounts.
fn mount_all(shortcuts: &[Shortcut]) -> io::Result<()> {
    if shortcuts.is_empty() {
        return Ok(());
    }
    let mount = |source: &CStr, place: &CStr, flags| {
        // SAFETY: the strings end in NUL, and no data is a null pointer.
        check(unsafe { libc::mount(source.as_ptr(), place.as_ptr(), c"tmpfs".as_ptr(), flags, ptr::null()) })
    };
    // SAFETY: it takes only a number.
    check(unsafe { libc::unshare(libc::CLONE_NEWNS) })?;
    mount(c"none", c"/", libc::MS_REC | libc::MS_SLAVE)?;
    mount(c"tmpfs", STAGE, 0)?;
    shortcuts.iter().try_for_each(|Shortcut { source, place, is_folder }| {
        // SAFETY: the string ends in NUL.
        check(unsafe {
            if *is_folder { libc::mkdir(place.as_ptr(), 0) } else { libc::mknod(place.as_ptr(), libc::S_IFREG, 0) }
        })?;
        mount(source, place, libc::MS_BIND | libc::MS_REC)
    })
}

fn grants_others(path: &Path, rights: u32) -> bool {
    path.metadata().is_ok_and(|file| file.mode() & rights == rights)
}

/// Whether the host's own user namespace has this id.
fn exists(id: u32, map: &str) -> bool {
    fs::read_to_string(format!("/proc/self/{map}")).unwrap_or_default().lines().any(|line| {
        let numbers: Vec<u64> = line.split_whitespace().filter_map(|number| number.parse().ok()).collect();
        matches!(numbers[..], [first, _, count] if (first..first + count).contains(&id.into()))
    })
}
