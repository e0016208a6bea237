//! The files that `patch` reads and writes.

use hashbrown::{HashMap, HashSet};
use tenantbox_command::fs::{Metadata, path};
use tenantbox_command::{Bytes, Errno, Error, OpenOptions, Process, Reader, Result, quote};

use super::fatal;
use super::options::Options;

pub struct Store<'a> {
    /// Our own, since `-d` moves it.
    process: Process,
    options: &'a Options<'a>,
    appended: HashSet<Vec<u8>>,
    backed_up: HashSet<Vec<u8>>,
    /// Each patched file as this run first found it, since that is what a copy in a git patch starts from.
    originals: HashMap<Vec<u8>, Bytes>,
}

/// Words a failure as "Can't ACTION NAME : cause".
pub fn explain(error: impl Into<Error>, action: &str, name: &[u8]) -> Error {
    match error.into() {
        Error::Os(errno) | Error::Write(errno) => {
            fatal(format_args!("Can't {action} {} : {errno}", quote::for_shell(name)))
        }
        other => other,
    }
}

impl<'a> Store<'a> {
    pub fn new(process: &Process, directory: Option<&[u8]>, options: &'a Options<'a>) -> Result<Self> {
        let mut process = process.clone();
        if let Some(directory) = directory {
            process.files.chdir(directory).map_err(|errno| explain(errno, "change to directory", directory))?;
        }
        Ok(Self { process, options, appended: HashSet::new(), backed_up: HashSet::new(), originals: HashMap::new() })
    }

    pub fn stat(&self, name: &[u8]) -> Option<Metadata> {
        self.process.files.lstat(name).ok()
    }

    /// Whether a name stays below the working directory, both as it is spelt and through any links on the way.
    pub fn is_within_reach(&self, name: &[u8]) -> bool {
        let files = &self.process.files;
        let is_plain = !name.starts_with(b"/") && path::components(name).all(|component| component != b"..");
        let home = path::join(files.cwd(), b"");
        let resolved = parents(name).find_map(|parent| files.realpath(parent).ok());
        home == b"/" || (is_plain && resolved.is_none_or(|directory| path::join(&directory, b"").starts_with(&home)))
    }

    pub fn read(&self, name: &[u8]) -> Result<Bytes> {
        Reader::new(self.process.open(name, OpenOptions::READ)?, self.process.budget()).read_to_end()
    }

    /// The text that a file's hunks apply to.
    pub fn read_source(&mut self, name: &[u8], is_copied: bool) -> Result<Bytes> {
        let current = self.read_or_empty(name)?;
        let original = self.originals.entry_ref(name).or_insert_with(|| current.clone());
        Ok(if is_copied { original.clone() } else { current })
    }

    fn read_or_empty(&self, name: &[u8]) -> Result<Bytes> {
        match self.read(name) {
            Err(Error::Os(Errno::NotFound)) => Ok(Bytes::new()),
            read => read.map_err(|error| explain(error, "open file", name)),
        }
    }

    /// Where the failed hunks for a file go, if anywhere.
    pub fn reject_file(&self, name: &[u8]) -> Option<Vec<u8>> {
        match (self.options.reject_file, self.options.output) {
            _ if self.options.is_dry_run => None,
            (Some(b"-"), _) => None,
            (Some(chosen), _) => Some(chosen.to_vec()),
            (None, output) => Some([output.unwrap_or(name), b".rej"].concat()),
        }
    }

    /// Starts the file afresh the first time, and adds to it after that.
    pub fn append(&mut self, name: &[u8], text: &[u8]) -> Result<()> {
        let options = if self.appended.insert(name.to_vec()) { OpenOptions::WRITE } else { OpenOptions::APPEND };
        self.write(name, text, options).map_err(|error| explain(error, "create file", name))
    }

    /// Writes beside the file and then renames, so that a failure leaves the old version whole.
    pub fn replace(&self, name: &[u8], text: &[u8], mode: Option<u32>) -> Result<()> {
        let files = &self.process.files;
        let temporary =
            self.first_unused(|number| path::join(path::dirname(name), format!(".patch{number}").as_bytes()))?;
        self.write(&temporary, text, OpenOptions::CREATE_NEW)
            .and_then(|()| Ok(mode.map_or(Ok(()), |mode| files.chmod(&temporary, mode & 0o7777))?))
            .and_then(|()| Ok(files.rename(&temporary, name)?))
            .map_err(|error| {
                _ = files.unlink(&temporary);
                explain(error, "create file", name)
            })
    }

    pub fn back_up(&mut self, name: &[u8]) -> Result<()> {
        if !self.backed_up.insert(name.to_vec()) {
            return Ok(());
        }
        let [prefix, suffix] = self.options.backup_affixes;
        let backup = match self.options.numbers_backups {
            true => self.first_unused(|number| [name, format!(".~{number}~").as_bytes()].concat())?,
            false => [prefix, name, suffix].concat(),
        };
        self.replace(&backup, &self.read_or_empty(name)?, self.stat(name).map(|metadata| metadata.mode))
    }

    /// Also removes the directories that this leaves empty.
    pub fn remove(&self, name: &[u8]) -> Result<()> {
        match self.process.files.unlink(name) {
            Ok(()) | Err(Errno::NotFound) => _ = parents(name).try_for_each(|parent| self.process.files.rmdir(parent)),
            Err(errno) => return Err(explain(errno, "remove file", name)),
        }
        Ok(())
    }

    fn write(&self, name: &[u8], text: &[u8], options: OpenOptions) -> Result<()> {
        self.process.files.mkdir_all(path::dirname(name))?;
        self.process.open(name, options)?.write(text)
    }

    fn first_unused(&self, name_with: impl Fn(u64) -> Vec<u8>) -> Result<Vec<u8>> {
        let mut number = 1;
        while self.stat(&name_with(number)).is_some() {
            self.process.budget().poll()?;
            number += 1;
        }
        Ok(name_with(number))
    }
}

/// The directories that a name spells out, the innermost first.
fn parents(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(path::dirname(name)), |parent| Some(path::dirname(parent)))
        .take_while(|parent| !matches!(*parent, b"." | b"/"))
}
