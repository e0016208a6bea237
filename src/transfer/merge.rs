//! Moves what an import has staged into `/workspace`. Folders are merged, and anything else is replaced.

use bstr::ByteSlice;
use tenantbox_fs::{self as fs, ENTRY_WEIGHT, Errno, FileKind, Files, Metadata, OpenOptions, path};

use super::Job;
use crate::error::{Error, Result};
use crate::file_methods::{self, WORKSPACE};

/// A staged path, and the place that it goes to.
struct Move {
    from: Vec<u8>,
    to: Vec<u8>,
    is_folder: bool,
    /// What is in that place now.
    present: Option<Metadata>,
}

impl Move {
    fn merges(&self) -> bool {
        self.is_folder && self.present.is_some_and(|present| present.is_dir())
    }
}

/// Fails if something is in the way. Returns how much of the quota [`apply`] will give back, at least.
pub fn check(files: &Files, staged: &[u8], job: &Job) -> Result<u64> {
    let mut freed = ENTRY_WEIGHT;
    for_each_move(files, staged, |step| {
        job.poll()?;
        let Some(present) = &step.present else { return Ok(()) };
        if present.is_dir() != step.is_folder {
            let (has, lacks) = if step.is_folder { ("source", "volume") } else { ("volume", "source") };
            return Err(Error::invalid(format_args!(
                "{:?} is a folder in the {has} but not in the {lacks}, so nothing was imported. \
                 Remove it, or import into another folder.",
                step.to.as_bstr()
            )));
        }
        freed += ENTRY_WEIGHT + sole_weight(files, &step.to, present).map_err(|errno| Error::file(&step.to, errno))?;
        Ok(())
    })?;
    Ok(freed)
}

/// It only renames, and cannot be aborted. It fails if a script has put something in the way since the [`check`].
pub fn apply(files: &Files, staged: &[u8]) -> Result<()> {
    let rename = |step: &Move| files.rename(&step.from, &step.to).map_err(|errno| Error::file(&step.to, errno));
    for_each_move(files, staged, |step| if step.merges() { Ok(()) } else { rename(step) }).map_err(|error| {
        Error::new(error.code, format_args!("{error} The import's audit record lists the files that it had changed."))
    })
}

/// What goes with this name: nothing, if the file has another.
fn sole_weight(files: &Files, path: &[u8], metadata: &Metadata) -> fs::Result<u64> {
    if metadata.is_file() && metadata.links == 1 {
        file_methods::open(files, path, OpenOptions::READ)?.weight()
    } else {
        Ok(0)
    }
}

/// Goes into a folder only if both sides have it. Any other moves whole.
fn for_each_move(files: &Files, staged: &[u8], mut visit: impl FnMut(&Move) -> Result<()>) -> Result<()> {
    let mut pending = vec![(staged.to_vec(), WORKSPACE.to_vec())];
    while let Some((from, to)) = pending.pop() {
        for entry in files.read_dir(&from).map_err(|errno| Error::file(&from, errno))? {
            let (from, to) = (path::join(&from, &entry.name), path::join(&to, &entry.name));
            let present = match files.lstat(&to) {
                Err(Errno::NotFound) => None,
                found => Some(found.map_err(|errno| Error::file(&to, errno))?),
            };
            let step = Move { from, to, is_folder: entry.kind == FileKind::Directory, present };
            visit(&step)?;
            if step.merges() {
                pending.push((step.from, step.to));
            }
        }
    }
    Ok(())
}
