//! Which paths are guarded. All are absolute and normal.

use bstr::ByteSlice;
use tenantbox_fs::{TreeChange, path};

use super::{Blocked, Check};
use crate::transfer::STAGING_PREFIX;

const CREDENTIAL_NAMES: &[&str] = &[".git-credentials", ".my.cnf", ".netrc", ".npmrc", ".pgpass", ".pypirc", "_netrc"];
const SSH_KEY_NAMES: &[&str] = &["id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", "id_rsa"];
const CREDENTIAL_ENDINGS: &[&str] = &[
    "/.aws/credentials",
    "/.cargo/credentials.toml",
    "/.config/gcloud/application_default_credentials.json",
    "/.config/gh/hosts.yml",
    "/.docker/config.json",
    "/.kube/config",
];
/// `.env.example` and its like hold names, not values.
const TEMPLATE_WORDS: &[&str] = &["defaults", "dist", "example", "sample", "schema", "template", "tmpl", "tpl"];

/// Those of any Linux system, whether or not the sandbox has them: a script that removes one means harm.
const SYSTEM_FOLDERS: &[&str] = &[
    "/", "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/media", "/mnt", "/opt", "/proc", "/root",
    "/run", "/sbin", "/srv", "/sys", "/usr", "/var",
];
const USER_FOLDERS: &[&str] = &["/home/user", "/tmp", "/workspace"];
const BLOCK_DEVICE_PREFIXES: &[&str] =
    &["disk", "dm-", "hd", "kmem", "loop", "mapper/", "md", "mem", "mmcblk", "nvme", "sd", "vd", "xvd"];

pub fn is_among(text: &[u8], list: &[&str]) -> bool {
    list.iter().any(|entry| entry.as_bytes() == text)
}

pub fn is_protected(path: &[u8]) -> bool {
    let name = path::basename(path);
    is_env_file(name)
        || is_among(name, CREDENTIAL_NAMES)
        || is_among(name, SSH_KEY_NAMES)
        || (path::dirname(path).ends_with(b"/.ssh") && is_private_key(name))
        // What an import has gathered there may be bound for a protected path.
        || path.starts_with(STAGING_PREFIX)
        || CREDENTIAL_ENDINGS.iter().any(|ending| path.ends_with_str(ending))
}

fn is_env_file(name: &[u8]) -> bool {
    let is_template = |suffix: &[u8]| suffix.split_str(".").any(|word| is_among(word, TEMPLATE_WORDS));
    name == b".env" || name.strip_prefix(b".env.").is_some_and(|suffix| !is_template(suffix))
}

fn is_private_key(name: &[u8]) -> bool {
    let is_key =
        name.starts_with(b"id_") || [".pem", "key", "_rsa", "_ed25519"].iter().any(|end| name.ends_with_str(end));
    is_key && !name.ends_with(b".pub")
}

pub fn check_device_write(path: &[u8]) -> Check {
    let device = path.strip_prefix(b"/dev/").unwrap_or_default();
    if !BLOCK_DEVICE_PREFIXES.iter().any(|prefix| device.starts_with_str(prefix)) {
        return Ok(());
    }
    let advice = "Write to a file under /workspace or /tmp instead.";
    Err(Blocked::destructive(format_args!("{} is a block device, and cannot be written. {advice}", path.as_bstr())))
}

pub fn check_tree_change(path: &[u8], change: TreeChange) -> Check {
    if !is_among(path, SYSTEM_FOLDERS) && (change == TreeChange::Partial || !is_among(path, USER_FOLDERS)) {
        return Ok(());
    }
    Err(Blocked::destructive(format_args!(
        "{} cannot be removed, moved or have its permissions changed as a whole. \
         Name the files or folders inside /workspace that you mean.",
        path.as_bstr()
    )))
}
