//! The host's side of a transfer: the file that is read, or the one that is written.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};

/// Large enough that system calls cost little beside the copying.
pub const BUFFER_BYTES: usize = 256 << 10;
/// What lies beside a volume while it is open.
const COMPANION_ENDINGS: [&str; 3] = ["-lock", "-wal", "-shm"];

/// A failure on a path of the host.
pub fn failed(path: &Path, error: io::Error) -> Error {
    let (code, cure) = match error.kind() {
        ErrorKind::NotFound => (Code::NotFound, "Check the path."),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            (Code::PermissionDenied, "Check what this process may read and write.")
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => (Code::QuotaExceeded, "Free some space on that disk."),
        _ => (Code::InvalidArgument, "Check the path."),
    };
    Error::new(code, format_args!("{}: {error}. {cure}", path.display()))
}

/// For a name that nothing else has.
pub fn unique_word() -> String {
    format!("{:016x}", RandomState::new().hash_one(()))
}

pub fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut longer = path.as_os_str().to_owned();
    longer.push(ending);
    longer.into()
}

/// The volume that `path` would belong to, as its file or as one of those beside it.
fn volume_of(path: &Path) -> &Path {
    let without = |ending| path.to_str()?.strip_suffix(ending).map(Path::new);
    COMPANION_ENDINGS.into_iter().find_map(without).unwrap_or(path)
}

/// The folder in which a `dataDir` has all its volumes, if that is where `volume` is.
fn tenants_folder(volume: Option<&Path>) -> Option<&Path> {
    volume?.parent().filter(|folder| folder.ends_with("tenants"))
}

/// Whether `folder` has the volumes of a `dataDir`: that of `volume`, or another's, such as a service's on this host.
pub fn holds_volumes(folder: &Path, volume: Option<&Path>) -> bool {
    let is_volume = |entry: fs::DirEntry| {
        let path = entry.path();
        entry.file_type().is_ok_and(|kind| kind.is_file()) && (belongs_to_open_volume(&path) || has_volume_mark(&path))
    };
    let has_any = || fs::read_dir(folder).is_ok_and(|entries| entries.flatten().any(is_volume));
    tenants_folder(volume) == Some(folder) || (folder.ends_with("tenants") && has_any())
}

/// The mark is SQLite's application id, at byte 68.
fn has_volume_mark(path: &Path) -> bool {
    let mut header = [0; 72];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    is_read && header.starts_with(b"SQLite format 3\0") && header.ends_with(b"TBox")
}

/// Such a file must not even be read: closing it would release the locks that SQLite has on it in this process.
pub fn belongs_to_open_volume(path: &Path) -> bool {
    let is_open = |volume| with_ending(volume, "-lock").metadata().is_ok_and(|lock| lock.is_file() && lock.len() == 0);
    is_open(path) || (volume_of(path) != path && is_open(volume_of(path)))
}

fn check_not_open_volume(path: &Path) -> Result<()> {
    if belongs_to_open_volume(path) {
        let fault = "belongs to a volume that is open, or was not closed";
        return Err(Error::invalid(format_args!("{} {fault}. Choose another path.", path.display())));
    }
    Ok(())
}

/// Gives the file, and its path without symlinks.
pub fn open_source(path: &Path) -> Result<(File, PathBuf)> {
    let real = path.canonicalize().map_err(|error| failed(path, error))?;
    check_not_open_volume(&real)?;
    // Opening a named pipe would wait for its writer, where nothing can abort it.
    if !real.is_file() {
        let cure = if real.is_dir() { "Import a folder with importFolder." } else { "Copy its content to one." };
        return Err(Error::invalid(format_args!("{} is not a regular file. {cure}", path.display())));
    }
    Ok((File::open(&real).map_err(|error| failed(path, error))?, real))
}

/// A file that is written under another name, and takes its own only when it is whole.
pub struct Target {
    pub file: File,
    pub partial: PathBuf,
    path: PathBuf,
}

impl Target {
    /// `volume` is the file of the volume that is being copied.
    pub fn create(path: &Path, volume: Option<&Path>) -> Result<Self> {
        let path = settle(path).map_err(|error| failed(path, error))?;
        check_replaceable(&path, volume)?;
        let partial = path.with_file_name(format!(".tenantbox-{}.partial", unique_word()));
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.write(true).create_new(true).open(&partial).map_err(|error| failed(&path, error))?;
        Ok(Self { file, partial, path })
    }

    pub fn failed(&self, error: io::Error) -> Error {
        failed(&self.path, error)
    }

    pub fn publish(self) -> Result<()> {
        self.file.sync_all().map_err(|error| self.failed(error))?;
        check_not_open_volume(&self.path)?;
        fs::rename(&self.partial, &self.path).map_err(|error| self.failed(error))?;
        // Makes the new name durable too, on the systems where a folder can be opened.
        _ = self.path.parent().map(|folder| File::open(folder)?.sync_all());
        Ok(())
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.partial);
    }
}

/// Makes the file's folder, and follows symlinks.
fn settle(path: &Path) -> io::Result<PathBuf> {
    let ends_in_separator = path.to_string_lossy().ends_with(std::path::is_separator);
    let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), ends_in_separator) else {
        return Err(ErrorKind::IsADirectory.into());
    };
    fs::create_dir_all(folder)?;
    match path.canonicalize() {
        Err(_) if !path.is_symlink() => Ok(folder.canonicalize()?.join(name)),
        followed => followed,
    }
}

fn check_replaceable(path: &Path, volume: Option<&Path>) -> Result<()> {
    check_not_open_volume(path)?;
    let fault = if path.exists() && !path.is_file() {
        "is not a regular file"
    } else if volume == Some(volume_of(path)) || (path.exists() && path.parent() == tenants_folder(volume)) {
        "belongs to a tenant's volume"
    } else if with_ending(path, "-wal").metadata().is_ok_and(|log| log.len() > 0) {
        "has a -wal file beside it, which SQLite would apply to the new file"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format_args!("{} {fault}. Choose another path.", path.display())))
}
