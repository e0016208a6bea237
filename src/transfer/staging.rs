//! Gathers an import in a hidden folder of the volume, so that one that fails has changed nothing.
//!
//! The folder stands for `/workspace`. Every name is checked here, whatever the source, and nothing is reached through
//! a symlink.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::io::SeekFrom;
use std::sync::Mutex;

use bstr::ByteSlice;
use tenantbox_fs::{self as fs, Call, Errno, File, Files, Mounts, OpenOptions, Quotas, Timestamp, path};

use super::options::{Exclusions, in_workspace};
use super::{Job, host, merge};
use crate::error::{Code, Error, Result};
use crate::file_methods::{self, WORKSPACE};
use crate::home::Home;
use crate::programs;
use crate::sync::lock;

pub const STAGING_PREFIX: &[u8] = b"/workspace/.tenantbox-import-";
pub const SPECIAL_FILE: &str = "a volume holds no devices, named pipes or sockets";

/// Any other staging folder was left by a process that was killed, since one process at a time owns a volume.
static IN_USE: Mutex<BTreeSet<Vec<u8>>> = Mutex::new(BTreeSet::new());

#[derive(Clone, Copy)]
pub struct Attributes {
    pub mode: u32,
    pub modified: Timestamp,
}

pub struct Staging<'a> {
    pub job: &'a Job,
    pub exclusions: Exclusions<'a>,
    files: Files,
    root: Vec<u8>,
    /// The folder in `root` that stands for the one to import into.
    top: Vec<u8>,
    quota: u64,
}

impl<'a> Staging<'a> {
    pub fn create(home: &Home, call: &Call, into: &[u8], exclusions: Exclusions<'a>, job: &'a Job) -> Result<Self> {
        let (quotas, files) = (home.sandbox.quotas(), home.files(&Call::default()));
        remove_abandoned(&files)?;
        let into = in_workspace("into", &follow_symlinks(&files, into))?;
        // Until the import has replaced them, the files that are there now must not count against it.
        let used = files.usage(WORKSPACE).map_err(|errno| Error::file(WORKSPACE, errno))?.used_bytes;
        let lent = Quotas { volume_bytes: quotas.volume_bytes.saturating_add(used + fs::ENTRY_WEIGHT), ..quotas };
        let files = Files::new(&Mounts::new(&home.tenant().volume, &programs::files(&home.sandbox), lent), call, None);

        let root = [STAGING_PREFIX, host::unique_word().as_bytes()].concat();
        let top = [&root, &into[WORKSPACE.len()..]].concat();
        lock(&IN_USE).insert(root.clone());
        let staging = Self { job, exclusions, files, root, top, quota: quotas.volume_bytes };
        staging.files.mkdir_all(&staging.top).map_err(|errno| staging.failed(&into, errno))?;
        Ok(staging)
    }

    pub fn add_folder(&self, name: &[u8], attributes: Attributes) -> Result<()> {
        self.add(name, |path| {
            if !self.files.lstat(path).is_ok_and(|earlier| earlier.is_dir()) {
                self.replacing(path, || self.files.mkdir(path, 0o777))?;
            }
            Ok(())
        })?;
        self.set_attributes(name, attributes)
    }

    /// What `fill` does not write is a hole.
    pub fn add_file(
        &self,
        name: &[u8],
        size: u64,
        attributes: Attributes,
        fill: impl FnOnce(&Content) -> Result<()>,
    ) -> Result<()> {
        let create =
            |path: &[u8]| self.replacing(path, || file_methods::open(&self.files, path, OpenOptions::CREATE_NEW));
        let content = Content { file: self.add(name, create)?, name, staging: self };
        content.file.set_len(size).map_err(|errno| self.failed(name, errno))?;
        fill(&content)?;
        self.set_attributes(name, attributes)
    }

    pub fn add_symlink(&self, name: &[u8], target: &[u8], modified: Timestamp) -> Result<()> {
        self.add(name, |path| {
            self.replacing(path, || self.files.symlink(target, path))?;
            self.files.set_times(path, None, Some(modified), false)
        })
    }

    pub fn add_hard_link(&self, name: &[u8], first_name: &[u8]) -> Result<()> {
        let first = self.path_of(first_name)?;
        if !self.is_real_folder(path::dirname(&first)) || !self.files.lstat(&first).is_ok_and(|first| !first.is_dir()) {
            let fault = format!("is a hard link to {:?}, which is not among the files imported", first_name.as_bstr());
            return Err(refusal(name, &fault));
        }
        self.add(
            name,
            |path| if path == first { Ok(()) } else { self.replacing(path, || self.files.link(&first, path)) },
        )
    }

    /// Refuses at once what could never fit.
    pub fn check_fits(&self, name: &[u8], bytes: u64) -> Result<()> {
        if bytes > self.quota { Err(self.failed(name, Errno::NoSpace)) } else { Ok(()) }
    }

    /// Moves all that was added into place.
    pub fn finish(self) -> Result<()> {
        let freed = merge::check(&self.files, &self.root, self.job)?;
        let used = self.files.usage(WORKSPACE).map_err(|errno| self.failed(WORKSPACE, errno))?.used_bytes;
        if used.saturating_sub(freed) > self.quota {
            return Err(self.failed(WORKSPACE, Errno::NoSpace));
        }
        merge::apply(&self.files, &self.root)
    }

    fn add<T>(&self, name: &[u8], create: impl FnOnce(&[u8]) -> fs::Result<T>) -> Result<T> {
        let path = self.path_of(name)?;
        let folder = path::dirname(&path);
        if !self.is_real_folder(folder) {
            self.make_folders(name)?;
        }
        self.job.count_entry()?;
        self.keeping_time(folder, || create(&path)).map_err(|errno| self.failed(name, errno))
    }

    /// An archive need not list the folders above `name`.
    fn make_folders(&self, name: &[u8]) -> Result<()> {
        for slash in name.find_iter("/") {
            let folder = self.path_of(&name[..slash])?;
            match self.files.lstat(&folder) {
                Ok(found) if found.is_dir() => {}
                Ok(_) => {
                    return Err(refusal(name, &format!("is under {:?}, which is no folder", name[..slash].as_bstr())));
                }
                Err(_) => self
                    .keeping_time(path::dirname(&folder), || self.files.mkdir(&folder, 0o777))
                    .map_err(|errno| self.failed(name, errno))?,
            }
        }
        Ok(())
    }

    /// A folder gets its time before its content, so that none has to be remembered until the end.
    fn keeping_time<T>(&self, folder: &[u8], change: impl FnOnce() -> fs::Result<T>) -> fs::Result<T> {
        let modified = self.files.lstat(folder)?.modified;
        let value = change()?;
        self.files.set_times(folder, None, Some(modified), false).map(|()| value)
    }

    /// An archive may have a name twice, and the later member wins.
    fn replacing<T>(&self, path: &[u8], create: impl Fn() -> fs::Result<T>) -> fs::Result<T> {
        match create() {
            Err(Errno::Exists) => self.files.unlink(path).or_else(|_| self.files.rmdir(path)).and_then(|()| create()),
            created => created,
        }
    }

    fn set_attributes(&self, name: &[u8], Attributes { mode, modified }: Attributes) -> Result<()> {
        let path = self.path_of(name)?;
        let set = self.files.chmod(&path, mode).and_then(|()| self.files.set_times(&path, None, Some(modified), false));
        set.map_err(|errno| self.failed(name, errno))
    }

    fn is_real_folder(&self, path: &[u8]) -> bool {
        self.files.realpath(&[path, b"/"].concat()).is_ok_and(|real| real == path)
    }

    fn path_of(&self, name: &[u8]) -> Result<Vec<u8>> {
        if name.split_str("/").any(|part| matches!(part, b"" | b"." | b"..")) {
            return Err(refusal(name, "is not a path inside the folder to import into"));
        }
        Ok(path::join(&self.top, name))
    }

    fn failed(&self, name: &[u8], errno: Errno) -> Error {
        let (code, cure) = match errno {
            Errno::NoSpace => (Code::QuotaExceeded, "Import less, or raise sandbox.limits.volumeBytes"),
            Errno::FileTooLarge => (Code::TooLarge, "Exclude it"),
            Errno::Io => (Code::VolumeCorrupt, "Check the disk that holds the volume"),
            _ => (Code::InvalidArgument, "Exclude it"),
        };
        Error::new(code, format_args!("{:?}: {errno}, so nothing was imported. {cure}.", name.as_bstr()))
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // If this fails, the next import finds the folder abandoned.
        _ = file_methods::remove(&self.files, &self.root);
        lock(&IN_USE).remove(&self.root);
    }
}

/// A file that is being added.
pub struct Content<'a> {
    file: File,
    name: &'a [u8],
    staging: &'a Staging<'a>,
}

impl Content<'_> {
    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        let written = self.file.seek(SeekFrom::Start(offset)).and_then(|_| self.file.write(bytes));
        written.map_err(|errno| self.staging.failed(self.name, errno))?;
        self.staging.job.poll()
    }
}

/// The name under which each file that has several was first met.
pub struct FirstNames<Id>(HashMap<Id, Vec<u8>>);

impl<Id: Eq + Hash> FirstNames<Id> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    /// `id` is `None` for a file that has one name.
    pub fn earlier(&mut self, id: Option<Id>, name: &[u8]) -> Option<&[u8]> {
        Some(self.0.entry(id?).or_insert_with(|| name.to_vec()).as_slice()).filter(|first| *first != name)
    }
}

pub fn refusal(name: &[u8], fault: &str) -> Error {
    Error::invalid(format_args!(
        "{:?} {fault}, so nothing was imported. Exclude it, or mend the source.",
        name.as_bstr()
    ))
}

pub fn is_staging_folder(path: &[u8]) -> bool {
    path.strip_prefix(STAGING_PREFIX).is_some_and(|word| word.len() == 16 && word.iter().all(u8::is_ascii_hexdigit))
}

fn remove_abandoned(files: &Files) -> Result<()> {
    let entries = files.read_dir(WORKSPACE).map_err(|errno| Error::file(WORKSPACE, errno))?;
    let paths = entries.iter().map(|entry| path::join(WORKSPACE, &entry.name));
    for abandoned in paths.filter(|path| is_staging_folder(path) && !lock(&IN_USE).contains(path)) {
        // Another import may be removing it too.
        _ = file_methods::remove(files, &abandoned);
    }
    Ok(())
}

/// Resolves as much of a normal path as exists.
fn follow_symlinks(files: &Files, path: &[u8]) -> Vec<u8> {
    let mut ends = path.find_iter("/").chain([path.len()]).collect::<Vec<_>>().into_iter().rev();
    let resolved = |end| Some([&files.realpath(&path[..end]).ok()?, &path[end..]].concat());
    ends.find_map(resolved).unwrap_or_else(|| path.to_vec())
}
