//! What the host asked to have moved.

use std::path::PathBuf;

use bstr::ByteSlice;
use tenantbox_fs::path;
use tenantbox_pattern::IgnoreRules;

use super::Job;
use crate::error::{Error, Result};
use crate::file_methods::{self, WORKSPACE};
use crate::input::{Input, Value};

pub struct Transfer {
    /// On the host, and absolute.
    pub path: PathBuf,
    /// What a service's client calls the file, for the audit and for messages.
    pub(super) alias: Option<String>,
    pub(super) action: Action,
}

pub enum Action {
    Backup,
    Export { selection: Selection, is_gzip: bool },
    Import { source: Source, selection: Selection, into: Vec<u8> },
}

pub enum Source {
    Tar,
    Folder,
    AgentFs,
}

/// The part of a tree that is wanted.
pub struct Selection {
    pub from: Option<String>,
    exclude: Vec<String>,
}

impl Transfer {
    /// `method` is the name of one of a home's methods, and the others are its arguments.
    pub fn read(method: &str, path: Input, options: Input) -> Result<Self> {
        let path = path.path()?;
        let action = match method {
            "backup" => options.fields(["onProgress", "signal"])?[0].is_callback().map(|_| Action::Backup),
            "exportTar" => Action::read_export(&path, options),
            "importTar" => Action::read_import(Source::Tar, options),
            "importFolder" => Action::read_import(Source::Folder, options),
            _ => Action::read_import(Source::AgentFs, options),
        }?;
        // Settled now, since the host may change its directory before a worker opens the file.
        Ok(Self { path: std::path::absolute(&path).unwrap_or_else(|_| path.into()), alias: None, action })
    }

    /// Uses `path` in place of the file that a service's client has named.
    pub fn by_way_of(self, path: PathBuf, alias: String) -> Self {
        Self { path, alias: Some(alias), ..self }
    }
}

impl Action {
    fn read_export(path: &str, options: Input) -> Result<Self> {
        let [from, exclude, gzip, on_progress, _] =
            options.fields(["from", "exclude", "gzip", "onProgress", "signal"])?;
        on_progress.is_callback()?;
        let has_ending = |endings: &[&str]| endings.iter().any(|ending| path.to_ascii_lowercase().ends_with(ending));
        let is_gzip = match gzip.value {
            Value::Boolean(is_gzip) => is_gzip,
            Value::Missing if has_ending(&[".bz2", ".tbz2", ".xz", ".txz", ".zst", ".zip"]) => {
                return Err(Error::invalid(format_args!("{path} names another format. End it in .tar or .tar.gz.")));
            }
            Value::Missing => has_ending(&[".gz", ".tgz"]),
            _ => return Err(gzip.must_be("true or false")),
        };
        Ok(Self::Export { selection: Selection::read(from, exclude)?, is_gzip })
    }

    fn read_import(source: Source, options: Input) -> Result<Self> {
        let [into, from, exclude, on_progress, _] =
            options.fields(["into", "from", "exclude", "onProgress", "signal"])?;
        on_progress.is_callback()?;
        let into = into.optional(Input::path)?.map_or(WORKSPACE.to_vec(), |into| file_methods::absolute(&into));
        Ok(Self::Import { source, selection: Selection::read(from, exclude)?, into: in_workspace("into", &into)? })
    }

    /// Of its audit record.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Backup => "backup",
            Self::Export { .. } => "export",
            Self::Import { .. } => "import",
        }
    }
}

impl Selection {
    fn read(from: Input, exclude: Input) -> Result<Self> {
        let exclude = exclude.list()?.into_iter().map(Input::path).collect::<Result<_>>()?;
        Ok(Self { from: from.optional(Input::path)?, exclude })
    }

    pub fn exclusions<'a>(&self, job: &'a Job) -> Result<Exclusions<'a>> {
        let mut rules = IgnoreRules::default();
        for rule in &self.exclude {
            // A shell completes a name to `./name`, which as a rule would match nothing.
            let rule = rule.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(rule);
            rules.add(rule.as_bytes(), false).map_err(|fault| Error::invalid(format_args!("exclude: {fault}.")))?;
        }
        Ok(Exclusions { rules, job })
    }
}

pub struct Exclusions<'a> {
    rules: IgnoreRules,
    job: &'a Job,
}

impl Exclusions<'_> {
    /// Whether the relative `name` is left out, itself or with a folder above it.
    pub fn cover(&self, name: &[u8], is_folder: bool) -> Result<bool> {
        if !self.rules.has_plain_rule() {
            return Ok(false);
        }
        let folders = name.find_iter("/").map(|slash| (&name[..slash], true));
        for (name, is_folder) in folders.chain([(name, is_folder)]) {
            if self.rules.verdict(name, is_folder, self.job.budget()).map_err(super::job::stopped)? == Some(true) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The normal form of the absolute path that `option` names.
pub fn in_workspace(option: &str, absolute: &[u8]) -> Result<Vec<u8>> {
    if file_methods::is_in_workspace(absolute) {
        return Ok(path::normalize(absolute));
    }
    Err(Error::invalid(format_args!(
        "{option} must be a folder under /workspace, but it leads to {}.",
        absolute.as_bstr()
    )))
}
