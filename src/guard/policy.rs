//! The rules that a host adds to the default guardrails.

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexSet};
use tenantbox_fs::path;

use super::{Blocked, Check, paths};
use crate::error::{Error, Result};
use crate::input::{Input, Value};

pub struct Policy {
    blocked_commands: Vec<String>,
    blocked_patterns: Vec<Regex>,
    protected_paths: Option<RegexSet>,
    unprotected_paths: Option<RegexSet>,
    approval: Approval,
}

enum Approval {
    Never,
    Always,
    For(Vec<String>),
}

impl Policy {
    pub fn read([commands, patterns, protected, unprotected, approve, approve_commands]: [Input; 6]) -> Result<Self> {
        let approval = match (approve.is_callback()?, &approve_commands.value) {
            (false, Value::Missing) => Approval::Never,
            (false, _) => return Err(Error::invalid("sandbox.approveCommands needs sandbox.approve.")),
            (true, Value::Missing) => Approval::Always,
            (true, _) => Approval::For(read_names(approve_commands)?),
        };
        Ok(Self {
            blocked_commands: read_names(commands)?,
            blocked_patterns: patterns.list()?.into_iter().map(read_pattern).collect::<Result<_>>()?,
            protected_paths: read_paths(protected)?,
            unprotected_paths: read_paths(unprotected)?,
            approval,
        })
    }

    pub fn is_protected(&self, path: &[u8]) -> bool {
        let is_in = |paths: &Option<RegexSet>| paths.as_ref().is_some_and(|paths| paths.is_match(path));
        (paths::is_protected(path) || is_in(&self.protected_paths)) && !is_in(&self.unprotected_paths)
    }

    pub fn needs_approval(&self, command: &[u8]) -> bool {
        match &self.approval {
            Approval::Never => false,
            Approval::Always => true,
            Approval::For(names) => is_named(command, names),
        }
    }

    /// Runs before every command, builtins too.
    #[inline]
    pub fn check_command(&self, argv: &[Vec<u8>]) -> Check {
        argv.first().map_or(Ok(()), |command| self.check_name(command))?;
        if self.blocked_patterns.is_empty() { Ok(()) } else { self.check_text(&bstr::join(" ", argv)) }
    }

    #[inline]
    pub fn check_name(&self, command: &[u8]) -> Check {
        if !is_named(command, &self.blocked_commands) {
            return Ok(());
        }
        let name = path::basename(command).as_bstr();
        Err(Blocked::policy(format_args!("{name} is not allowed here. Do without it, or ask the user.")))
    }

    pub fn check_text(&self, text: &[u8]) -> Check {
        let Some(pattern) = self.blocked_patterns.iter().find(|pattern| pattern.is_match(text)) else { return Ok(()) };
        Err(Blocked::policy(format_args!(
            "Commands that match /{pattern}/ are not allowed here. Do without, or ask the user."
        )))
    }
}

#[inline]
fn is_named(command: &[u8], names: &[String]) -> bool {
    names.iter().any(|name| name.as_bytes() == path::basename(command))
}

fn read_names(names: Input) -> Result<Vec<String>> {
    let read = |name: Input| match name.value {
        Value::Text(text) if !text.is_empty() && !text.contains(['/', ' ']) => Ok(text),
        _ => Err(name.must_be("a command's name, with no slash or space (blockedPatterns can match arguments)")),
    };
    names.list()?.into_iter().map(read).collect()
}

fn read_pattern(pattern: Input) -> Result<Regex> {
    let source = match &pattern.value {
        Value::Text(source) if !source.is_empty() => source.clone(),
        Value::RegExp { source, flags } => match flags.replace(|flag| !"ims".contains(flag), "").as_str() {
            "" => source.clone(),
            flags => format!("(?{flags}){source}"),
        },
        _ => return Err(pattern.must_be("a RegExp, or its source as a string")),
    };
    Regex::new(&source).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::invalid(format_args!("{} cannot be used: {cause}.", pattern.name()))
    })
}

fn read_paths(globs: Input) -> Result<Option<RegexSet>> {
    let name = globs.name().to_owned();
    let patterns: Vec<_> =
        globs.list()?.into_iter().map(|glob| glob.path().map(|glob| path_pattern(&glob))).collect::<Result<_>>()?;
    let compiled = (!patterns.is_empty()).then(|| RegexSet::new(patterns)).transpose();
    compiled.map_err(|_| Error::invalid(format_args!("{name} is too large.")))
}

/// As in `.gitignore`: a bare name matches at any depth, and a folder stands for all that is in it.
fn path_pattern(glob: &str) -> String {
    let glob = glob.trim_end_matches('/');
    let absolute = match glob.strip_prefix("~/") {
        Some(in_home) => format!("/home/user/{in_home}"),
        None if glob.starts_with('/') || glob.is_empty() => format!("/{glob}"),
        None if glob.contains('/') && !glob.starts_with("**/") => format!("/workspace/{glob}"),
        None => format!("/**/{glob}"),
    };
    let component = |name: &[u8]| match name {
        b"**" => "(?:/[^/]+)*".into(),
        _ => name.iter().fold(String::from("/"), |pattern, &byte| match byte {
            b'*' => pattern + "[^/]*",
            b'?' => pattern + "(?u:[^/])",
            _ => format!("{pattern}\\x{byte:02x}"),
        }),
    };
    let pattern: String = path::components(&path::normalize(absolute.as_bytes())).map(component).collect();
    format!("(?-u)^{pattern}(?:/|$)")
}
