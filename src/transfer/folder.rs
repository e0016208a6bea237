//! Imports a folder of the host. Symlinks are copied as they are, and never followed.

#[cfg_attr(unix, path = "folder/unix.rs")]
#[cfg_attr(not(unix), path = "folder/windows.rs")]
mod system;

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use tenantbox_fs::{Timestamp, path};

use super::host::{self, BUFFER_BYTES};
use super::staging::{Attributes, Content, FirstNames, SPECIAL_FILE, Staging};
use crate::error::{Error, Result};

/// `volume` is the file that the import goes to, which may well lie inside the folder.
pub fn import(folder: &Path, from: Option<&str>, volume: Option<&Path>, staging: &Staging) -> Result<()> {
    let top = folder.join(from.unwrap_or_default().trim_start_matches('/'));
    let top = top.canonicalize().map_err(|error| host::failed(&top, error))?;
    if host::holds_volumes(&top, volume) {
        return Err(Error::invalid(format_args!(
            "{} holds the tenants' volumes. Choose another folder.",
            top.display()
        )));
    }
    let mut walk = Walk { staging, volume, first_names: FirstNames::new(), buffer: vec![0; BUFFER_BYTES] };
    let mut pending = children(&top, b"").map_err(|error| host::failed(&top, error))?;
    while let Some(entry) = pending.pop() {
        staging.job.poll()?;
        pending.extend(walk.add(&entry)?);
    }
    Ok(())
}

struct Entry {
    path: PathBuf,
    /// Relative to the folder that is imported.
    name: Vec<u8>,
    /// Of the entry itself, when its folder was listed.
    metadata: Metadata,
}

impl Entry {
    fn failed(&self, error: io::Error) -> Error {
        let error = host::failed(&self.path, error);
        Error::new(error.code, format_args!("{error} Nothing was imported."))
    }

    fn attributes(&self) -> Attributes {
        let since_epoch = self.metadata.modified().map(|time| match time.duration_since(UNIX_EPOCH) {
            Ok(after) => i64::try_from(after.as_nanos()).unwrap_or(i64::MAX),
            Err(before) => -i64::try_from(before.duration().as_nanos()).unwrap_or(i64::MAX),
        });
        Attributes { mode: system::mode(&self.metadata), modified: since_epoch.map_or(Timestamp::now(), Timestamp) }
    }

    /// Finds out that the entry, or a folder above it, has been swapped for a symlink since it was listed.
    fn check_is(&self, found: &Metadata) -> io::Result<()> {
        let identity = |metadata: &Metadata| (metadata.file_type(), system::id(metadata));
        if identity(found) == identity(&self.metadata) { Ok(()) } else { Err(changed()) }
    }
}

fn changed() -> io::Error {
    io::Error::other("it changed while it was being read")
}

/// Last first, as a stack wants them.
fn children(folder: &Path, name: &[u8]) -> io::Result<Vec<Entry>> {
    let describe = |entry: fs::DirEntry| {
        let name = path::join(name, entry.file_name().as_encoded_bytes());
        Ok(Entry { path: entry.path(), name, metadata: entry.metadata()? })
    };
    let mut entries = fs::read_dir(folder)?.map(|entry| describe(entry?)).collect::<io::Result<Vec<_>>>()?;
    entries.sort_unstable_by(|left, right| right.name.cmp(&left.name));
    Ok(entries)
}

struct Walk<'a> {
    staging: &'a Staging<'a>,
    volume: Option<&'a Path>,
    first_names: FirstNames<(u64, u64)>,
    buffer: Vec<u8>,
}

impl Walk<'_> {
    /// Returns what is in the entry, if it is a folder.
    fn add(&mut self, entry: &Entry) -> Result<Vec<Entry>> {
        let (staging, Entry { path, name, metadata }) = (self.staging, entry);
        if staging.exclusions.cover(name, metadata.is_dir())? {
            return Ok(Vec::new());
        }
        if (metadata.is_dir() && host::holds_volumes(path, self.volume)) || host::belongs_to_open_volume(path) {
            staging.job.skip(name, "a tenant's volume is stored there");
        } else if metadata.is_dir() {
            staging.add_folder(name, entry.attributes())?;
            let listed =
                children(path, name).and_then(|inside| entry.check_is(&path.symlink_metadata()?).map(|()| inside));
            return listed.map_err(|error| entry.failed(error));
        } else if metadata.is_symlink() {
            let target = fs::read_link(path).map_err(|error| entry.failed(error))?;
            staging.add_symlink(name, &system::link_target(&target), entry.attributes().modified)?;
        } else if !metadata.is_file() {
            staging.job.skip(name, SPECIAL_FILE);
        } else if let Some(first_name) = self.first_names.earlier(system::shared_id(metadata), name) {
            staging.add_hard_link(name, first_name)?;
        } else {
            self.add_file(entry)?;
        }
        Ok(Vec::new())
    }

    fn add_file(&mut self, entry: &Entry) -> Result<()> {
        let open = || {
            let file = system::open(&entry.path)?;
            let metadata = file.metadata()?;
            entry.check_is(&metadata).map(|()| (file, metadata))
        };
        let (file, metadata) = open().map_err(|error| entry.failed(error))?;
        self.staging.add_file(&entry.name, metadata.len(), entry.attributes(), |content| {
            let mut offset = 0;
            while let Some(range) = system::next_data(&file, &metadata, offset) {
                self.staging.check_fits(&entry.name, range.end - range.start)?;
                offset = range.end;
                self.copy(entry, &file, range, content)?;
            }
            Ok(())
        })
    }

    fn copy(&mut self, entry: &Entry, mut file: &File, range: Range<u64>, content: &Content) -> Result<()> {
        file.seek(SeekFrom::Start(range.start)).map_err(|error| entry.failed(error))?;
        for offset in range.clone().step_by(BUFFER_BYTES) {
            let piece = &mut self.buffer[..(range.end - offset).min(BUFFER_BYTES as u64) as usize];
            file.read_exact(piece).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => entry.failed(changed()),
                _ => entry.failed(error),
            })?;
            content.write_at(offset, piece)?;
            self.staging.job.count_bytes(piece.len() as u64)?;
        }
        Ok(())
    }
}
