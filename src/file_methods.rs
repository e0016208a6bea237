//! Whole-file operations, as the host asks for them. The `Files` that they are given decides what is guarded.

use bstr::{ByteSlice, ByteVec};
use serde::{Serialize, Serializer};
use tenantbox_fs::{self as fs, Errno, File, FileKind, Files, Metadata, OpenOptions, Opened, path};

use crate::error::{Code, Error, Result};
use crate::input::Input;
use crate::redact::Redactor;

pub const WORKSPACE: &[u8] = b"/workspace";
pub const READ_A_PART: &str = "Read a part with sed or head, or raise sandbox.limits.readFileBytes.";
/// A listing is made outside any call's budget, and a volume can hold millions of long paths.
const MOST_LISTING_BYTES: usize = 64 << 20;
/// What a listed file costs beside its path.
const ENTRY_BYTES: usize = 256;

pub fn absolute(path: &str) -> Vec<u8> {
    path::join(WORKSPACE, path.as_bytes())
}

pub fn is_in_workspace(absolute: &[u8]) -> bool {
    path::normalize(absolute).strip_prefix(WORKSPACE).is_some_and(|rest| rest.first().is_none_or(|&byte| byte == b'/'))
}

/// A file's content on its way to the host.
#[derive(Clone)]
pub enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

impl Content {
    pub fn new(bytes: Vec<u8>, as_text: bool) -> Self {
        if as_text { Self::Text(bytes.into_string_lossy()) } else { Self::Bytes(bytes) }
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.serialize_bytes(bytes),
        }
    }
}

pub fn open(files: &Files, path: &[u8], options: OpenOptions) -> fs::Result<File> {
    match files.open(path, options)? {
        Opened::File(file) => Ok(file),
        Opened::Device(_) => Err(Errno::Invalid),
    }
}

pub fn read(files: &Files, path: &[u8], most_bytes: u64) -> Result<Vec<u8>> {
    read_within(files, path, most_bytes, READ_A_PART)
}

/// `cure` is for a file that is too large.
pub fn read_within(files: &Files, path: &[u8], most_bytes: u64, cure: &str) -> Result<Vec<u8>> {
    let failed = |errno| Error::file(path, errno);
    let file = open(files, path, OpenOptions::READ).map_err(failed)?;
    let mut content = Vec::new();
    loop {
        let chunk = file.read_chunk().map_err(failed)?;
        if chunk.is_empty() {
            return Ok(content);
        }
        let size = file.metadata().map_err(failed)?.size;
        if size > most_bytes {
            let message = format!("{} has {size} bytes, and the limit is {most_bytes}. {cure}", path.as_bstr());
            return Err(Error::new(Code::TooLarge, message));
        }
        content.extend_from_slice(&chunk);
    }
}

/// Creates the folders above the file. If the new content would not fit, the old one stays.
pub fn write(files: &Files, path: &[u8], content: &[u8]) -> Result<()> {
    let attempt = || {
        if !has_room(files, path, content.len() as u64) {
            return Err(Errno::NoSpace);
        }
        files.ensure_room(path, content.len())?;
        let file = match open(files, path, OpenOptions::WRITE) {
            Err(Errno::NotFound) => {
                files.mkdir_all(path::dirname(path))?;
                open(files, path, OpenOptions::WRITE)
            }
            other => other,
        };
        file?.write(content)
    };
    attempt().map_err(|errno| Error::file(path, errno))
}

fn has_room(files: &Files, path: &[u8], size: u64) -> bool {
    let growth = size.saturating_sub(files.stat(path).map_or(0, |old| old.size));
    let usage = files.usage(if is_in_workspace(path) { WORKSPACE } else { b"/tmp" });
    usage.is_ok_and(|usage| growth <= usage.total_bytes.saturating_sub(usage.used_bytes))
}

#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileEntry {
    path: String,
    name: String,
    r#type: &'static str,
    size: u64,
    mode: u32,
    modified_at: i64,
}

impl FileEntry {
    pub fn new(path: &[u8], kind: FileKind, size: u64, mode: u32, modified_at: i64, redactor: &Redactor) -> Self {
        let r#type = match kind {
            FileKind::File => "file",
            FileKind::Directory => "directory",
            FileKind::Symlink => "symlink",
            FileKind::CharDevice | FileKind::Fifo => "other",
        };
        Self { path: redactor.text(path), name: redactor.text(path::basename(path)), r#type, size, mode, modified_at }
    }
}

pub struct Listing {
    pub path: Vec<u8>,
    pub depth: u64,
}

impl Listing {
    pub fn read(path: Input, options: Input) -> Result<Self> {
        let [depth] = options.fields(["depth"])?;
        Ok(Self {
            path: absolute(path.optional(Input::path)?.as_deref().unwrap_or(".")),
            depth: depth.optional(Input::positive)?.unwrap_or(1),
        })
    }

    /// What is under the path, or the file itself if it is one.
    pub fn run(&self, files: &Files, redactor: &Redactor) -> Result<Vec<FileEntry>> {
        let found = files.realpath(&self.path).and_then(|top| walk(files, top, self.depth));
        let found = found.map_err(|errno| Error::file(&self.path, errno))?.ok_or_else(|| {
            let cure = "List a folder within it, or give a smaller depth.";
            Error::new(Code::TooLarge, format_args!("{} has too many files to list. {cure}", self.path.as_bstr()))
        })?;
        let skipped = usize::from(found.first().is_some_and(|(_, top)| top.is_dir()));
        let entry = |(path, Metadata { kind, size, mode, modified, .. }): &Found| {
            FileEntry::new(path, *kind, *size, *mode, modified.0.div_euclid(1_000_000), redactor)
        };
        Ok(found.iter().skip(skipped).map(entry).collect())
    }
}

/// A path, and what is there.
type Found = (Vec<u8>, Metadata);

/// `top` and what is under it, each folder before its content. Below `top`, what cannot be read is left out.
/// `None` if there is too much.
fn walk(files: &Files, top: Vec<u8>, most_depth: u64) -> fs::Result<Option<Vec<Found>>> {
    let (mut found, mut bytes) = (Vec::new(), 0);
    let mut pending = vec![(files.lstat(&top)?, top, 0)];
    while let Some((metadata, path, depth)) = pending.pop() {
        if metadata.is_dir() && depth < most_depth {
            let entries =
                files.read_dir(&path).or_else(|errno| if depth == 0 { Err(errno) } else { Ok(Vec::new()) })?;
            bytes += entries.iter().map(|entry| path.len() + entry.name.len() + ENTRY_BYTES).sum::<usize>();
            if bytes > MOST_LISTING_BYTES {
                return Ok(None);
            }
            let children = entries.iter().rev().map(|entry| path::join(&path, &entry.name));
            pending.extend(children.filter_map(|child| Some((files.lstat(&child).ok()?, child, depth + 1))));
        }
        found.push((path, metadata));
    }
    Ok(Some(found))
}

/// Removes a file, or a folder with all that is in it.
pub fn remove(files: &Files, top: &[u8]) -> Result<()> {
    let mut pending = vec![top.to_vec()];
    while let Some(path) = pending.pop() {
        let remove_or_expand = |pending: &mut Vec<Vec<u8>>| {
            if !files.lstat(&path)?.is_dir() {
                return files.unlink(&path);
            }
            match files.rmdir(&path) {
                Err(Errno::NotEmpty) => pending.push(path.clone()),
                other => return other,
            }
            pending.extend(files.read_dir(&path)?.iter().map(|entry| path::join(&path, &entry.name)));
            Ok(())
        };
        remove_or_expand(&mut pending).map_err(|errno| Error::file(&path, errno))?;
    }
    Ok(())
}
