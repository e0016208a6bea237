//! The volume's side of a sync. It follows no link, so a path that a machine names is the path that changes.

use std::io::{self, Read, Write};
use std::sync::{Arc, LazyLock};

use blake3::{Hash, Hasher};
use bytes::{Buf, Bytes};
use tenantbox_fs::{
    self as fs, ENTRY_WEIGHT, Errno, File, FileKind, Files, Metadata, Mounts, OpenOptions, Programs, Quotas, Timestamp,
    Volume, path,
};
use tenantbox_machine::random_name;

use super::ledger::{MODE_BITS, Version, folders_above};
use crate::file_methods::{self, WORKSPACE};
use crate::sandbox::Sandbox;
use crate::transfer::STAGING_PREFIX;

/// A larger file is gathered in the volume, under no name.
const MOST_HELD_BYTES: u64 = 1 << 20;

static NO_PROGRAMS: LazyLock<Programs> = LazyLock::new(|| Programs::new([]));

pub struct Store {
    pub files: Files,
    pub sandbox: Arc<Sandbox>,
    volume: Volume,
    /// Without a quota, which is checked here: a file's old and new content may not fit side by side.
    mounts: Mounts,
}

/// A file's whole content, before it has a name.
pub enum Content {
    Held(Vec<u8>),
    Staged(File),
}

impl Store {
    /// What it changes counts as `call`'s doing.
    pub fn new(volume: &Volume, call: &fs::Call, sandbox: &Arc<Sandbox>) -> Self {
        let mounts = Mounts::new(volume, &NO_PROGRAMS, Quotas { volume_bytes: i64::MAX as u64, scratch_bytes: 0 });
        let mut files = Files::new(&mounts, call, None);
        files.set_umask(0);
        Self { files, sandbox: sandbox.clone(), volume: volume.clone(), mounts }
    }

    pub fn revision(&self) -> u64 {
        self.volume.revision()
    }

    pub fn quota(&self) -> u64 {
        self.sandbox.limits.volume_bytes
    }

    fn used(&self) -> u64 {
        self.files.usage(WORKSPACE).map_or(u64::MAX, |usage| usage.used_bytes)
    }

    pub fn room(&self) -> u64 {
        self.quota().saturating_sub(self.used())
    }

    /// More than all real content. Only holes and hard links can add up to it.
    pub fn most_moved_bytes(&self) -> u64 {
        self.quota().max(self.used()).saturating_mul(2)
    }

    /// How much more the volume would hold with `size` bytes at `path`.
    pub fn growth(&self, path: &[u8], size: u64) -> u64 {
        match self.find(path) {
            Some(old) if old.is_file() && old.links == 1 => {
                size.saturating_sub(self.open(path, &old).and_then(|file| file.weight()).unwrap_or(0))
            }
            Some(_) => size,
            None => size.saturating_add(ENTRY_WEIGHT),
        }
    }

    pub fn is_protected(&self, path: &[u8], metadata: &Metadata) -> bool {
        metadata.is_file() && (self.sandbox.policy.is_protected(path) || self.files.was_protected(path) != Ok(false))
    }

    fn is_real_folder(&self, path: &[u8]) -> bool {
        self.files.realpath(path).is_ok_and(|real| real == path)
    }

    /// What is at the path itself.
    pub fn find(&self, path: &[u8]) -> Option<Metadata> {
        self.files.lstat(path).ok().filter(|_| self.is_real_folder(path::dirname(path)))
    }

    /// Fails if another session has put something else in the place of what was `seen`.
    pub fn open(&self, path: &[u8], seen: &Metadata) -> fs::Result<File> {
        let file = file_methods::open(&self.files, path, OpenOptions::READ)?;
        let is_same = file.metadata()?.is_same_file(seen) && self.find(path).is_some_and(|now| now.is_same_file(seen));
        if is_same { Ok(file) } else { Err(Errno::TryAgain) }
    }

    pub fn version(&self, path: &[u8], metadata: &Metadata) -> fs::Result<Version> {
        let mode = metadata.mode & MODE_BITS;
        Ok(match metadata.kind {
            FileKind::Directory => Version::Folder { mode },
            FileKind::Symlink => Version::Link { digest: blake3::hash(&self.files.read_link(path)?) },
            _ if metadata.size > self.most_moved_bytes() => return Err(Errno::FileTooLarge),
            _ => {
                let content = FileReader::new(self.open(path, metadata)?);
                Version::File { mode, digest: copy(content, io::sink()).map_err(|_| Errno::Io)? }
            }
        })
    }

    /// Reads `size` bytes. The inner error is the volume's.
    pub fn gather(&self, size: u64, input: impl Read) -> io::Result<fs::Result<(Content, Hash)>> {
        if size <= MOST_HELD_BYTES {
            let mut bytes = Vec::with_capacity(size as usize);
            let digest = copy(input, &mut bytes)?;
            return Ok(Ok((Content::Held(bytes), digest)));
        }
        let mut staged = match self.nameless_file() {
            Ok(file) => FileWriter { file, failure: None },
            Err(errno) => return Ok(Err(errno)),
        };
        match (copy(input, &mut staged), staged.failure) {
            (_, Some(errno)) => Ok(Err(errno)),
            (digest, None) => Ok(Ok((Content::Staged(staged.file), digest?))),
        }
    }

    fn nameless_file(&self) -> fs::Result<File> {
        let files = Files::new(&self.mounts, &fs::Call::default(), None);
        let path = [STAGING_PREFIX, random_name().map_err(|_| Errno::Io)?.as_bytes()].concat();
        let file = file_methods::open(&files, &path, OpenOptions { read: true, ..OpenOptions::CREATE_NEW })?;
        files.unlink(&path).map(|()| file)
    }

    /// Another session may have removed them.
    pub fn make_folders_above(&self, path: &[u8]) -> fs::Result<()> {
        if self.is_real_folder(path::dirname(path)) {
            return Ok(());
        }
        for folder in folders_above(path).collect::<Vec<_>>().into_iter().rev() {
            match self.files.lstat(folder) {
                Ok(found) if found.is_dir() => {}
                Ok(_) => return Err(Errno::NotDirectory),
                Err(_) => self.put_folder(folder, 0o755)?,
            }
        }
        Ok(())
    }

    pub fn put_folder(&self, path: &[u8], mode: u32) -> fs::Result<()> {
        if self.find(path).is_some_and(|old| old.is_dir()) {
            return self.files.chmod(path, mode);
        }
        self.require_room(self.growth(path, 0), 0)?;
        self.remove(path)?;
        self.files.mkdir(path, mode)
    }

    pub fn put_link(&self, path: &[u8], target: &[u8]) -> fs::Result<()> {
        self.require_room(self.growth(path, target.len() as u64), 0)?;
        self.remove(path)?;
        self.files.symlink(target, path)
    }

    pub fn put_file(&self, path: &[u8], content: &Content, mode: u32, modified: i64) -> fs::Result<()> {
        match content {
            Content::Held(bytes) => {
                self.require_room(self.growth(path, bytes.len() as u64), 0)?;
                self.files.ensure_room(path, bytes.len())?;
            }
            Content::Staged(staged) => self.require_room(self.growth(path, staged.weight()?), staged.weight()?)?,
        }
        // A new file, since the machine has one for each name, and an open could follow a link that has just appeared.
        self.remove(path)?;
        let file = file_methods::open(&self.files, path, OpenOptions { mode, ..OpenOptions::CREATE_NEW })?;
        match content {
            Content::Held(bytes) => file.write(bytes)?,
            Content::Staged(staged) => file.copy_from(staged)?,
        }
        self.files.set_times(path, None, Some(Timestamp::from_seconds(modified)), false)
    }

    /// `staged_bytes` of what is in use are about to be freed.
    fn require_room(&self, growth: u64, staged_bytes: u64) -> fs::Result<()> {
        let room = self.quota().saturating_sub(self.used().saturating_sub(staged_bytes));
        if growth <= room { Ok(()) } else { Err(Errno::NoSpace) }
    }

    /// A folder must be empty.
    pub fn remove(&self, path: &[u8]) -> fs::Result<()> {
        match self.find(path) {
            Some(old) if old.is_dir() => self.files.rmdir(path),
            Some(_) => self.files.unlink(path),
            None => Ok(()),
        }
    }
}

/// Gives the hash of what it copied.
pub fn copy(input: impl Read, mut output: impl Write) -> io::Result<Hash> {
    let mut input = Hashing { input, hasher: Hasher::new() };
    io::copy(&mut input, &mut output).map(|_| input.hasher.finalize())
}

pub struct Hashing<R> {
    pub input: R,
    pub hasher: Hasher,
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer).inspect(|&count| _ = self.hasher.update(&buffer[..count]))
    }
}

pub struct FileReader {
    file: File,
    unread: Bytes,
}

impl FileReader {
    pub fn new(file: File) -> Self {
        Self { file, unread: Bytes::new() }
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            self.unread = self.file.read_chunk().map_err(io::Error::other)?;
        }
        let count = buffer.len().min(self.unread.len());
        self.unread.copy_to_slice(&mut buffer[..count]);
        Ok(count)
    }
}

struct FileWriter {
    file: File,
    failure: Option<Errno>,
}

impl Write for FileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.failure = self.file.write(bytes).err();
        self.failure.map_or(Ok(bytes.len()), |errno| Err(io::Error::other(errno)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
