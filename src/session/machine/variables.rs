//! The variables that a script on a machine starts with, and those that it leaves for the next.

use bstr::ByteSlice;
use tenantbox_command::Env;

use crate::error::{Error, Result};
use crate::mirror::quote;

/// Each shell sets these for itself.
const SHELLS_OWN: [&str; 3] = ["_", "PWD", "SHLVL"];

/// From the weakest to the strongest.
pub struct Variables<'a> {
    /// What holds for this machine alone: its home, and where its proxy is.
    pub machines: Env,
    pub sessions: Env,
    pub calls: &'a Env,
}

impl Variables<'_> {
    /// Shell code that sets them all, and puts the script where the machine looks for it.
    pub fn job(&self, script: &[u8]) -> Vec<u8> {
        let mut job = b"unset LC_ALL OLDPWD\n".to_vec();
        for (name, value) in self.machines.iter().chain(self.sessions.iter()).chain(self.calls.iter()) {
            if is_name(name) {
                // Without `command`, a read-only name would end the shell.
                job.extend([b"command export ", name, b"=", &quote(value), b"\n"].concat());
            }
        }
        [&job[..], b"tenantbox_script=", &quote(script)].concat()
    }

    /// The session's, from those that the script ended with. What the machine or its image gave is left out, since the
    /// next machine has its own.
    pub fn after(&self, exported: &Env, images: &Env) -> Env {
        let is_kept = |&(name, value): &(&[u8], &[u8])| {
            is_name(name)
                && !name.starts_with(b"tenantbox_")
                && !SHELLS_OWN.iter().any(|own| own.as_bytes() == name)
                && self.calls.get(name).is_none()
                && (self.sessions.get(name).is_some() || self.machines.get(name).or(images.get(name)) != Some(value))
        };
        let shadowed = self.sessions.iter().filter(|(name, _)| self.calls.get(name).is_some());
        exported.iter().filter(is_kept).chain(shadowed).map(|(name, value)| (name.into(), value.into())).collect()
    }
}

pub fn check_names(variables: &Env) -> Result<()> {
    let Some((name, _)) = variables.iter().find(|(name, _)| !is_name(name)) else { return Ok(()) };
    let cure = "Use letters, digits and underscores.";
    Err(Error::invalid(format_args!("A machine's shell cannot set the variable {}. {cure}", name.as_bstr())))
}

fn is_name(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
