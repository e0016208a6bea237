//! The options of `createTenantHome`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::ByteSlice;
use serde::Serialize;
use tenantbox_command::{DEFAULT_PATH, Env};
use tenantbox_fs::{Quotas, path};

use super::tenant;
use crate::audit::Retention;
use crate::error::{Code, Error, Result};
use crate::file_methods::{self, WORKSPACE};
use crate::guard::Policy;
use crate::input::{Input, Value};
use crate::network::Network;
use crate::redact::Redactor;

const MIB: u64 = 1 << 20;
/// What is read has to fit in a JavaScript string.
pub const MOST_TEXT_BYTES: u64 = 256 * MIB;
/// As on Linux.
const MOST_PATH_BYTES: usize = 4096;
const MOST_NAME_BYTES: usize = 255;

const DEFAULT_ENV: [(&str, &str); 8] = [
    ("HOME", "/home/user"),
    ("HOSTNAME", "sandbox"),
    ("LC_ALL", "C.UTF-8"),
    ("LOGNAME", "user"),
    ("PATH", DEFAULT_PATH),
    ("SHELL", "/bin/bash"),
    ("TZ", "UTC"),
    ("USER", "user"),
];

pub struct HomeOptions {
    pub tenant_id: String,
    /// `None` for a volume that is kept in memory.
    pub volume_path: Option<PathBuf>,
    /// Absolute paths, and contents.
    pub workspace_files: Vec<(Vec<u8>, Vec<u8>)>,
    pub sandbox: Sandbox,
    pub retention: Retention,
    pub has_audit_hook: bool,
}

pub struct Sandbox {
    pub has_shell: bool,
    pub env: Env,
    pub redactor: Redactor,
    pub policy: Policy,
    pub custom_commands: Vec<String>,
    pub network: Option<Arc<Network>>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub timeout_ms: u64,
    pub max_timeout_ms: u64,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub volume_bytes: u64,
    pub read_file_bytes: u64,
    pub write_file_bytes: u64,
    pub request_timeout_ms: u64,
    pub request_bytes: u64,
    pub response_bytes: u64,
}

impl HomeOptions {
    pub fn read(options: Input) -> Result<Self> {
        let [tenant_id, data_dir, volume_path, workspace_files, sandbox, audit, on_audit] =
            options.fields(["tenantId", "dataDir", "volumePath", "workspaceFiles", "sandbox", "audit", "onAudit"])?;
        let tenant_id = tenant_id.id()?;
        let data_dir = data_dir.optional(Input::path)?;
        let volume_path = match volume_path.optional(Input::path)? {
            Some(path) if path == ":memory:" => None,
            Some(path) => Some(path.into()),
            None => Some(tenant::volume_path(data_dir.as_deref().unwrap_or("data").as_ref(), &tenant_id)),
        };
        Ok(Self {
            tenant_id,
            // Settled now, since the host may change its directory before a worker opens the file.
            volume_path: volume_path.map(|path| std::path::absolute(&path).unwrap_or(path)),
            workspace_files: read_workspace_files(workspace_files)?,
            sandbox: Sandbox::read(sandbox)?,
            retention: Retention::read(audit)?,
            has_audit_hook: on_audit.is_callback()?,
        })
    }
}

fn read_workspace_files(workspace_files: Input) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
    let files = workspace_files.entries()?.into_iter().map(read_workspace_file).collect::<Result<Vec<_>>>()?;
    let paths: HashSet<&[u8]> = files.iter().map(|(path, _)| &path[..]).collect();
    let mut folders = files.iter().flat_map(|(path, _)| path.find_iter("/").map(|slash| &path[..slash]));
    match folders.find(|folder| paths.contains(folder)) {
        Some(both) => {
            Err(Error::invalid(format_args!("workspaceFiles has {} as a file and a folder.", both.as_bstr())))
        }
        None => Ok(files),
    }
}

fn read_workspace_file((name, content): (String, Input)) -> Result<(Vec<u8>, Vec<u8>)> {
    let path = path::normalize(&file_methods::absolute(&name));
    let is_relative_file = !name.starts_with('/') && !name.ends_with('/') && !name.contains('\0');
    let fits = path.len() < MOST_PATH_BYTES && path::components(&path).all(|part| part.len() <= MOST_NAME_BYTES);
    if !is_relative_file || !fits || path == WORKSPACE || !file_methods::is_in_workspace(&path) {
        let rule = "must be a valid relative path of a file inside /workspace";
        return Err(Error::invalid(format_args!("The key {name:?} of workspaceFiles {rule}.")));
    }
    Ok((path, content.bytes()?))
}

impl Sandbox {
    fn read(mut sandbox: Input) -> Result<Self> {
        let has_shell = !matches!(sandbox.value, Value::Boolean(false));
        match sandbox.value {
            Value::Boolean(_) => sandbox.value = Value::Missing,
            Value::Missing | Value::Record(_) => {}
            _ => return Err(sandbox.must_be("true, false or an object")),
        }
        let [provider, env, secrets, custom_commands, limits, rules @ ..] = sandbox.fields([
            "provider",
            "env",
            "secrets",
            "customCommands",
            "limits",
            "blockedCommands",
            "blockedPatterns",
            "protectedPaths",
            "unprotectedPaths",
            "approve",
            "approveCommands",
            "allowedHosts",
            "allowedMethods",
            "credentials",
            "allowPrivateAddresses",
            "trustedCertificates",
        ])?;
        let [policy @ .., hosts, methods, credentials, private_addresses, certificates] = rules;
        if provider.optional(Input::text)?.is_some_and(|name| name != "virtual") {
            return Err(Error::new(Code::Unsupported, "sandbox.provider must be \"virtual\", the only provider."));
        }
        let secrets = secrets.list()?.into_iter().filter_map(|secret| secret.optional(Input::text).transpose());
        let default_env = DEFAULT_ENV.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let limits = Limits::read(limits)?;
        Ok(Self {
            has_shell,
            env: env.extend_env(default_env)?,
            redactor: Redactor::new(secrets.collect::<Result<_>>()?)?,
            policy: Policy::read(policy)?,
            custom_commands: read_command_names(custom_commands)?,
            network: Network::read([hosts, methods, credentials, private_addresses, certificates], &limits)?,
            limits,
        })
    }

    pub fn quotas(&self) -> Quotas {
        Quotas { volume_bytes: self.limits.volume_bytes, scratch_bytes: self.limits.memory_bytes }
    }

    /// Whether a session's variables and tree, made under one, will do for the other.
    pub fn starts_like(&self, other: &Self) -> bool {
        let quotas = |sandbox: &Self| (sandbox.limits.volume_bytes, sandbox.limits.memory_bytes);
        self.network.is_some() == other.network.is_some()
            && self.env == other.env
            && self.custom_commands == other.custom_commands
            && quotas(self) == quotas(other)
    }
}

fn read_command_names(commands: Input) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for command in commands.list()? {
        let place = command.name().to_owned();
        let [name, _, execute] = command.fields(["name", "description", "execute"])?;
        let (Value::Text(name), Value::Other("a function")) = (name.value, execute.value) else {
            return Err(Error::invalid(format_args!("{place} must come from defineCommand.")));
        };
        if names.contains(&name) {
            return Err(Error::invalid(format_args!("{place} is a second command called {name}. Remove one.")));
        }
        names.push(name);
    }
    Ok(names)
}

impl Limits {
    fn read(limits: Input) -> Result<Self> {
        let [timeout, max_timeout, memory, output, volume, read_file, write_file, request_timeout, request, response] =
            limits.fields([
                "timeoutMs",
                "maxTimeoutMs",
                "memoryBytes",
                "outputBytes",
                "volumeBytes",
                "readFileBytes",
                "writeFileBytes",
                "requestTimeoutMs",
                "requestBytes",
                "responseBytes",
            ])?;
        let or = |limit: Input, default: u64| limit.optional(Input::positive).map(|limit| limit.unwrap_or(default));
        Ok(Self {
            timeout_ms: or(timeout, 30_000)?,
            max_timeout_ms: or(max_timeout, 300_000)?,
            memory_bytes: or(memory, 512 * MIB)?,
            output_bytes: or(output, MIB)?.min(MOST_TEXT_BYTES),
            volume_bytes: or(volume, 1024 * MIB)?,
            read_file_bytes: or(read_file, MIB)?.min(MOST_TEXT_BYTES),
            write_file_bytes: or(write_file, 10 * MIB)?,
            request_timeout_ms: or(request_timeout, 120_000)?,
            request_bytes: or(request, 32 * MIB)?,
            response_bytes: or(response, 100 * MIB)?,
        })
    }
}
