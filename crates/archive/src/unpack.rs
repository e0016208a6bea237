//! What `tar` and `unzip` share in turning members into files.

use tenantbox_command::fs::{self, Metadata, Timestamp, path};
use tenantbox_command::{Errno, OpenOptions, Process, Result, Writer};

/// Runs `create`, and if the parent directories are missing, makes them and runs it again.
pub fn with_parents<T>(process: &Process, name: &[u8], create: impl Fn() -> fs::Result<T>) -> fs::Result<T> {
    match create() {
        Err(Errno::NotFound) => process.files.mkdir_all(path::dirname(name)).and_then(|()| create()),
        outcome => outcome,
    }
}

/// Makes a file that does not exist yet. The script did not name it, so a guard refuses only this one file.
pub fn create_file(process: &Process, name: &[u8], mode: u32) -> fs::Result<Writer> {
    let options = OpenOptions { mode, found_by_walk: true, ..OpenOptions::CREATE_NEW };
    Ok(Writer::new(with_parents(process, name, || process.open(name, options))?, process.budget()))
}

/// What must wait until all members are out.
#[derive(Default)]
pub struct Postponed(Vec<(Process, Vec<u8>, Change)>);

enum Change {
    /// Its time would change, and its mode might forbid it, as the directory is filled.
    Directory { mode: u32, modified: Option<Timestamp> },
    /// Until then an empty file holds its place, so that no later member is written through it.
    Symlink { target: Vec<u8>, placeholder: Metadata, modified: Option<Timestamp> },
}

impl Postponed {
    pub fn directory(&mut self, process: &Process, name: &[u8], mode: u32, modified: Option<Timestamp>) {
        self.0.push((process.clone(), name.to_vec(), Change::Directory { mode, modified }));
    }

    pub fn symlink(
        &mut self,
        process: &Process,
        name: &[u8],
        target: &[u8],
        modified: Option<Timestamp>,
    ) -> fs::Result<()> {
        create_file(process, name, 0)?;
        let change = Change::Symlink { target: target.to_vec(), placeholder: process.files.lstat(name)?, modified };
        self.0.push((process.clone(), name.to_vec(), change));
        Ok(())
    }

    /// Makes the changes, a directory's content before the directory. Returns those that failed.
    pub fn apply(self) -> Result<Vec<(Vec<u8>, Errno)>> {
        let mut failures = Vec::new();
        for (process, name, change) in self.0.into_iter().rev() {
            process.budget().poll()?;
            if let Err(errno) = change.apply(&process, &name) {
                failures.push((name, errno));
            }
        }
        Ok(failures)
    }
}

impl Change {
    /// Leaves alone whatever a later member has put there instead.
    fn apply(self, process: &Process, name: &[u8]) -> fs::Result<()> {
        let files = &process.files;
        let Ok(present) = files.lstat(name) else { return Ok(()) };
        match self {
            Self::Directory { mode, modified } if present.is_dir() => {
                files.set_times(name, None, modified, false)?;
                files.chmod(name, mode)
            }
            Self::Symlink { target, placeholder, modified }
                if present.is_same_file(&placeholder) && present.mode == 0 =>
            {
                files.unlink(name)?;
                files.symlink(&target, name)?;
                files.set_times(name, None, modified, false)
            }
            _ => Ok(()),
        }
    }
}
