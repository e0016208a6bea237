//! A memory cgroup for one machine, of version 1 or 2.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::unix::os;

const ROOT: &str = "/sys/fs/cgroup";
/// In the machine's folder. It leads whoever removes the folder to the cgroup.
const LINK: &str = "cgroup";
const MEMBERS: &str = "cgroup.procs";
const REMOVAL_ATTEMPTS: usize = 200;

struct Version {
    limit: &'static str,
    /// Missing if the kernel does not count swap.
    swap_limit: &'static str,
    swap_limit_includes_memory: bool,
    events: &'static str,
}

const V1: Version = Version {
    limit: "memory.limit_in_bytes",
    swap_limit: "memory.memsw.limit_in_bytes",
    swap_limit_includes_memory: true,
    events: "memory.oom_control",
};
const V2: Version = Version {
    limit: "memory.max",
    swap_limit: "memory.swap.max",
    swap_limit_includes_memory: false,
    events: "memory.events",
};

pub struct Cgroup {
    path: PathBuf,
    version: Version,
    members: Arc<File>,
    is_entered: AtomicBool,
}

impl Cgroup {
    /// It has the name of `folder`, and is removed with it.
    pub fn create(bytes: u64, folder: &Path) -> io::Result<Self> {
        let (parent, version) = find_parent().ok_or(ErrorKind::NotFound)?;
        let path = parent.join(folder.file_name().unwrap_or_default());
        symlink(&path, folder.join(LINK))?;
        fs::create_dir(&path)?;
        let open = |name| File::options().write(true).open(path.join(name));
        let set = |name, bytes: u64| open(name)?.write_all(bytes.to_string().as_bytes());
        set(version.limit, bytes)?;
        _ = set(version.swap_limit, if version.swap_limit_includes_memory { bytes } else { 0 });
        Ok(Self { members: Arc::new(open(MEMBERS)?), path, version, is_entered: false.into() })
    }

    /// The process moves in before it can fork. If it may not, [`is_entered`](Self::is_entered) tells.
    #[expect(unsafe_code, reason = "nothing else runs between fork and exec")]
    pub fn admit(&self, command: &mut Command) {
        let members = self.members.clone();
        let enter = move || {
            _ = (&*members).write(b"0");
            Ok(())
        };
        // SAFETY: it makes one system call, and neither allocates nor locks.
        unsafe { command.pre_exec(enter) };
    }

    pub fn is_entered(&self) -> bool {
        let is_entered = self.is_entered.load(Ordering::Relaxed) || !members(&self.path).is_empty();
        self.is_entered.store(is_entered, Ordering::Relaxed);
        is_entered
    }

    pub fn kills(&self) -> u64 {
        let events = fs::read_to_string(self.path.join(self.version.events)).unwrap_or_default();
        events.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok()).unwrap_or(0)
    }
}

/// Version 2 gives controllers only to the children of a group with no process, so there it is mostly the host's parent.
fn find_parent() -> Option<(PathBuf, Version)> {
    let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = |controller: &str| {
        let mut fields = memberships.lines().filter_map(|line| line.split_once(':')?.1.split_once(":/"));
        fields.find(|(controllers, _)| controllers.split(',').any(|name| name == controller)).map(|(_, path)| path)
    };
    if let Some(path) = own("memory") {
        return Some((Path::new(ROOT).join("memory").join(path), V1));
    }
    let shares_memory = |group: &&Path| {
        let controllers = fs::read_to_string(group.join("cgroup.subtree_control")).unwrap_or_default();
        controllers.split_whitespace().any(|name| name == "memory")
    };
    Path::new(ROOT).join(own("")?).ancestors().take(2).find(shares_memory).map(|group| (group.into(), V2))
}

/// Removes the cgroup of the machine whose folder this is, if it has one, and kills what is left in it.
pub fn remove(folder: &Path) -> io::Result<()> {
    let is_its_own = |path: &PathBuf| path.starts_with(ROOT) && path.file_name() == folder.file_name();
    let Some(path) = fs::read_link(folder.join(LINK)).ok().filter(is_its_own) else { return Ok(()) };
    for _ in 0..REMOVAL_ATTEMPTS {
        if !path.exists() || fs::remove_dir(&path).is_ok() {
            return Ok(());
        }
        members(&path).into_iter().for_each(os::kill);
        thread::sleep(Duration::from_millis(10));
    }
    fs::remove_dir(path)
}

fn members(cgroup: &Path) -> Vec<u32> {
    fs::read_to_string(cgroup.join(MEMBERS)).unwrap_or_default().lines().filter_map(|id| id.parse().ok()).collect()
}
