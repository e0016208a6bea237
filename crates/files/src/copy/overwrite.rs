//! What `cp`, `mv` and `install` check before they replace a file.

use std::collections::HashSet;

use tenantbox_command::fs::{Metadata, path};
use tenantbox_command::{Args, Context, Error, Files, Result, quote};
use tenantbox_format::mode;

use super::backup::Backup;
use crate::prompt::Prompt;
use crate::report::pair;

/// A path with what is there.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub path: &'a [u8],
    pub metadata: Metadata,
}

#[derive(Default)]
pub struct Overwrite {
    pub never: bool,
    only_older: bool,
    prompt: Option<Prompt>,
    pub backup: Option<Backup>,
    /// Two sources of the same name must not end up as one file.
    just_created: HashSet<Vec<u8>>,
}

impl Overwrite {
    /// `overriding` are the options of which only the last counts.
    pub fn from_args(context: &Context, args: &Args, overriding: &[&str]) -> Result<Self> {
        let last = args.last_of(overriding);
        let backup = Backup::from_args(args, context.env)?;
        if last == Some("-n") && backup.is_some() {
            return Err(Error::usage("options --backup and --no-clobber are mutually exclusive"));
        }
        Ok(Self {
            never: last == Some("-n"),
            only_older: args.last_of(&["-u"]).is_some(),
            prompt: (last == Some("-i")).then(|| Prompt::new(context)),
            backup,
            just_created: HashSet::new(),
        })
    }

    pub fn remember_created(&mut self, destination: &[u8]) {
        self.just_created.insert(destination.to_vec());
    }

    /// Whether `-n`, `-u` and `-i` let `old` go. `unlinks` says that it would be removed, not written to.
    pub fn is_wanted(&mut self, context: &mut Context, source: Found, old: Found, unlinks: bool) -> Result<bool> {
        let is_up_to_date = !source.metadata.is_dir() && old.metadata.modified >= source.metadata.modified;
        if self.never || (self.only_older && is_up_to_date) {
            return Ok(false);
        }
        let Some(prompt) = &mut self.prompt else { return Ok(true) };
        let name = quote::always(old.path);
        let (bits, letters) = (old.metadata.mode, mode::render(old.metadata.mode));
        let question = match (old.metadata.permits(2), unlinks) {
            (true, _) => format!("overwrite {name}"),
            (false, true) => format!("replace {name}, overriding mode {bits:04o} ({letters})"),
            (false, false) => format!("unwritable {name} (mode {bits:04o}, {letters}); try anyway"),
        };
        prompt.confirm(context, question)
    }

    pub fn check_kinds(&self, source: Found, old: Found) -> Result<()> {
        Err(Error::failed(match (source.metadata.is_dir(), old.metadata.is_dir()) {
            (true, false) => pair("cannot overwrite non-directory ", old.path, " with directory ", source.path),
            (false, true) => format!("cannot overwrite directory {} with non-directory", quote::always(old.path)),
            (false, false) if self.just_created.contains(old.path) && !self.keeps_every_version() => {
                pair("will not overwrite just-created ", old.path, " with ", source.path)
            }
            _ => return Ok(()),
        }))
    }

    fn keeps_every_version(&self) -> bool {
        self.backup.as_ref().is_some_and(Backup::is_numbered)
    }

    /// Returns the backup's name, if one is wanted. `done` is "copied" or "moved".
    pub fn back_up(&self, files: &Files, source: Found, old: &[u8], done: &str) -> Result<Option<Vec<u8>>> {
        let Some(backup) = &self.backup else { return Ok(None) };
        if is_same_entry(files, source.path, &backup.name_for(files, old)) {
            let warning = pair("backing up ", old, " might destroy source;  ", source.path);
            return Err(Error::failed(format_args!("{warning} not {done}")));
        }
        backup.make(files, old).map(Some)
    }

    /// Refuses to replace `old` if the source's content would go with it.
    pub fn check_distinct(&self, files: &Files, source: Found, old: Found, unlinks: bool) -> Result<()> {
        let is_source = |metadata: Metadata| metadata.is_same_file(&source.metadata);
        let is_at_risk = if self.backup.is_some() || unlinks {
            let target = files.realpath(source.path).ok();
            is_same_entry(files, source.path, old.path) || target.is_some_and(|it| is_same_entry(files, &it, old.path))
        } else {
            is_source(old.metadata) || files.stat(source.path).is_ok_and(|target| target.is_same_file(&old.metadata))
        };
        if is_at_risk { Err(same_file(source.path, old.path)) } else { Ok(()) }
    }
}

pub fn same_file(first: &[u8], second: &[u8]) -> Error {
    Error::failed(pair("", first, " and ", second) + " are the same file")
}

/// Whether the two paths are one name in one directory.
pub fn is_same_entry(files: &Files, first: &[u8], second: &[u8]) -> bool {
    path::basename(first) == path::basename(second)
        && is_same_directory(files, path::dirname(first), path::dirname(second))
}

pub fn is_same_directory(files: &Files, first: &[u8], second: &[u8]) -> bool {
    matches!((files.stat(first), files.stat(second)), (Ok(first), Ok(second)) if first.is_same_file(&second))
}
