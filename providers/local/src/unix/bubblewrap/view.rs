//! The files that a confined script sees, as bubblewrap's arguments.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use tenantbox_machine::{Error, Fault, Result};

use super::account::Account;
use crate::unix::folder::Folder;

pub const USER_ID: &str = "1000";
pub const HOST_NAME: &str = "sandbox";
pub const RELAY: &str = "/.tenantbox/relay";

/// Of each of [`PREFIXES`]. Not all of `/usr`, since applications and their data are often in `/usr/src`.
const PROGRAM_FOLDERS: [&str; 10] =
    ["bin", "sbin", "lib", "lib32", "lib64", "libx32", "libexec", "include", "share", "games"];
const PREFIXES: [&str; 3] = ["/", "/usr", "/usr/local"];
/// What programs need to start, and no file where a host keeps keys, such as `npmrc`, `pip.conf` or `gitconfig`.
const SETTINGS: [&str; 25] = [
    "/etc/alternatives",
    "/etc/ca-certificates",
    "/etc/chromium",
    "/etc/chromium.d",
    "/etc/crypto-policies",
    "/etc/debian_version",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/magic",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/cert.pem",
    "/etc/pki/tls/certs",
    "/etc/pki/tls/openssl.cnf",
    "/etc/protocols",
    "/etc/services",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/etc/terminfo",
    "/var/cache/fontconfig",
    "/var/lib/ca-certificates",
];
/// Folders of `/etc` whose names go on with a version.
const VERSIONED_SETTINGS: [&str; 3] = ["ImageMagick", "java", "python3"];
/// A sandbox has its own of these, or none.
const HOSTS_OWN: [&str; 3] = ["/proc", "/dev", "/sys"];
/// Names in the machine's folder, and where scripts see them.
const OWN_FOLDERS: [(&str, &str); 5] =
    [("workspace", "/workspace"), ("agent", "/agent"), ("home", "/home/user"), ("tmp", "/tmp"), ("shm", "/dev/shm")];

pub struct View<'a> {
    account: &'a mut Account,
    arguments: Vec<OsString>,
}

impl<'a> View<'a> {
    pub fn new(account: &'a mut Account) -> Self {
        Self { account, arguments: ["--proc", "/proc", "--dev", "/dev"].map(OsString::from).into() }
    }

    pub fn add_system(&mut self, is_online: bool) -> io::Result<()> {
        for path in program_folders() {
            match fs::read_link(&path) {
                Ok(target) => self.push("--symlink", target, path),
                Err(_) => self.show_if_present(&path)?,
            }
        }
        let is_versioned = |name: &str| VERSIONED_SETTINGS.iter().any(|start| name.starts_with(start));
        let versioned =
            fs::read_dir("/etc")?.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_versioned));
        let named = SETTINGS.into_iter().chain(is_online.then_some("/etc/resolv.conf")).map(Into::into);
        named.chain(versioned.map(|entry| entry.path())).try_for_each(|path| self.show_if_present(&path))
    }

    pub fn add_own(&mut self, folder: &Folder, is_online: bool) -> io::Result<()> {
        let reached = self.account.reach(folder.path())?;
        for (name, place) in OWN_FOLDERS {
            self.push("--bind", reached.join(name), place);
        }
        self.push("--ro-bind", reached.join(folder.relay().file_name().unwrap_or_default()), RELAY);
        for (name, content) in generated_settings(is_online) {
            let file = folder.path().join(name);
            fs::write(&file, content)?;
            fs::set_permissions(file, Permissions::from_mode(0o444))?;
            self.push("--ro-bind", reached.join(name), Path::new("/etc").join(name));
        }
        Ok(())
    }

    pub fn add_read_only(&mut self, path: &Path) -> Result<()> {
        let real_path = path.canonicalize().map_err(|error| invalid(path, &format!("cannot be shown: {error}")))?;
        if HOSTS_OWN.iter().any(|own| real_path.starts_with(own)) {
            return Err(invalid(path, "leads to the host's processes or devices"));
        }
        if !self.account.may_read(&real_path) {
            return Err(invalid(path, "is not readable by other users, and a root host's sandboxes run as one"));
        }
        let reached = self.account.reach(&real_path).map_err(|error| invalid(path, &error.to_string()))?;
        self.push("--ro-bind", reached, path);
        Ok(())
    }

    /// The root and `/dev` are held in memory, so they must not be filled.
    pub fn finish(mut self) -> Vec<OsString> {
        self.arguments
            .extend(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/workspace"].map(OsString::from));
        self.arguments
    }

    fn show_if_present(&mut self, path: &Path) -> io::Result<()> {
        if path.exists() {
            let reached = self.account.reach(path)?;
            self.push("--ro-bind", reached, path);
        }
        Ok(())
    }

    fn push(&mut self, option: &str, source: impl AsRef<OsStr>, place: impl AsRef<OsStr>) {
        self.arguments.extend([option.into(), source.as_ref().into(), place.as_ref().into()]);
    }
}

pub fn program_folders() -> impl Iterator<Item = PathBuf> {
    PREFIXES.into_iter().flat_map(|prefix| PROGRAM_FOLDERS.map(|name| Path::new(prefix).join(name)))
}

pub fn check_read_only_path(path: &Path) -> Result<()> {
    if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
        return Err(invalid(path, "must be absolute, with no `..`"));
    }
    let is_within = HOSTS_OWN.iter().chain(&["/workspace", "/agent"]).any(|reserved| path.starts_with(reserved));
    let hides = OWN_FOLDERS.iter().any(|(_, place)| Path::new(place).starts_with(path));
    if is_within || hides { Err(invalid(path, "would take the place of the sandbox's own files")) } else { Ok(()) }
}

fn invalid(path: &Path, problem: &str) -> Error {
    let message = format!("{} in sandbox.provider.readOnlyPaths {problem}. Name another path.", path.display());
    Error::new(Fault::InvalidSetting, message)
}

/// In place of the host's, which name its users and its network.
fn generated_settings(is_online: bool) -> [(&'static str, String); 4] {
    let known_hosts = is_online.then(|| fs::read_to_string("/etc/hosts").ok()).flatten().unwrap_or_default();
    let nobody = "nobody:x:65534:65534::/nonexistent:/bin/false";
    [
        ("passwd", format!("user:x:{USER_ID}:{USER_ID}::/home/user:/bin/bash\n{nobody}\n")),
        ("group", format!("user:x:{USER_ID}:\nnogroup:x:65534:\n")),
        ("hosts", format!("127.0.0.1 localhost {HOST_NAME}\n::1 localhost\n{known_hosts}")),
        ("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n".into()),
    ]
}
