//! A session's file methods: guarded, bounded and recorded.

use std::rc::Rc;

use bstr::ByteSlice;
use serde::Serialize;
use tenantbox_budget::Stop;
use tenantbox_fs::Files;

use super::Call;
use crate::audit::Entry;
use crate::edit::Edit;
use crate::error::{Code, Error, Result};
use crate::file_methods::{self, Content, FileEntry, Listing, READ_A_PART};
use crate::guard::{Guard, Verdict};
use crate::input::{Input, Value};
use crate::redact::Redactor;

/// Paths are absolute.
pub enum FileRequest {
    Read {
        path: Vec<u8>,
        as_text: bool,
    },
    Write {
        path: Vec<u8>,
        content: Vec<u8>,
    },
    Edit {
        path: Vec<u8>,
        edits: Vec<Edit>,
    },
    List(Listing),
    /// Reads a file that is to leave the sandbox as it is, as an attachment.
    Upload {
        path: Vec<u8>,
    },
    /// Writes an attachment's content.
    Download {
        path: Vec<u8>,
        content: Vec<u8>,
    },
}

impl FileRequest {
    /// `method` is the name of one of the file methods, and the others are its arguments.
    pub fn read(method: &str, path: Input, second: Value) -> Result<Self> {
        let absolute = |path: Input| path.path().map(|path| file_methods::absolute(&path));
        Ok(match method {
            "readFile" | "readFileBytes" => Self::Read { path: absolute(path)?, as_text: method == "readFile" },
            "writeFile" => Self::Write { path: absolute(path)?, content: Input::new("content", second).bytes()? },
            "editFile" => Self::Edit { path: absolute(path)?, edits: Edit::read_all(Input::options(second))? },
            "upload" => Self::Upload { path: absolute(path)? },
            "download" => Self::Download { path: absolute(path)?, content: Input::new("content", second).bytes()? },
            _ => Self::List(Listing::read(path, Input::options(second))?),
        })
    }

    pub fn path(&self) -> &[u8] {
        match self {
            Self::Read { path, .. }
            | Self::Write { path, .. }
            | Self::Edit { path, .. }
            | Self::List(Listing { path, .. })
            | Self::Upload { path }
            | Self::Download { path, .. } => path,
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum FileResponse {
    Read(Content),
    Written,
    Listed(Vec<FileEntry>),
}

/// Where a request's file is.
pub trait Disk {
    /// `cure` is for a file that is too large.
    fn read(&self, path: &[u8], most_bytes: u64, cure: &str) -> Result<Vec<u8>>;

    fn write(&self, path: &[u8], content: &[u8]) -> Result<()>;

    fn list(&self, listing: &Listing, redactor: &Redactor) -> Result<Vec<FileEntry>>;
}

impl Disk for Files {
    fn read(&self, path: &[u8], most_bytes: u64, cure: &str) -> Result<Vec<u8>> {
        file_methods::read_within(self, path, most_bytes, cure)
    }

    fn write(&self, path: &[u8], content: &[u8]) -> Result<()> {
        file_methods::write(self, path, content)
    }

    fn list(&self, listing: &Listing, redactor: &Redactor) -> Result<Vec<FileEntry>> {
        listing.run(self, redactor)
    }
}

impl Call {
    /// `redactor` is for what comes back. The audit is always redacted.
    pub fn access_files(&self, request: FileRequest, redactor: &Redactor) -> Result<FileResponse> {
        self.access_disk(request, redactor, |guard| self.files(guard))
    }

    pub(super) fn access_disk<D: Disk>(
        &self,
        request: FileRequest,
        redactor: &Redactor,
        guarded_by: impl FnOnce(Rc<Guard>) -> D,
    ) -> Result<FileResponse> {
        let limits = &self.home.sandbox.limits;
        let guard = self.guard(&Verdict::default(), None);
        let files = guarded_by(guard.clone());
        let (kind, outcome, path) = match request {
            FileRequest::List(listing) => return files.list(&listing, redactor).map(FileResponse::Listed),
            FileRequest::Read { path, as_text } => {
                let bytes = files.read(&path, limits.read_file_bytes, READ_A_PART);
                ("readFile", bytes.map(|bytes| FileResponse::Read(Content::new(redactor.bytes(bytes), as_text))), path)
            }
            FileRequest::Write { path, content } => ("writeFile", rewrite(&guard, &files, &path, &content), path),
            FileRequest::Edit { path, edits } => ("editFile", apply(&guard, &files, &path, &edits), path),
            FileRequest::Upload { path } => ("upload", upload(&guard, &files, &path), path),
            FileRequest::Download { path, content } => {
                ("download", files.write(&path, &content).map(|()| FileResponse::Written), path)
            }
        };
        if let Some(blocked) = guard.verdict.get() {
            self.record_block(&path, blocked);
            return Err(Error::new(Code::Blocked, &blocked.reason));
        }
        let reason = outcome.as_ref().err().map(|error| self.home.sandbox.redactor.text(&*error.message));
        let changes = (!matches!(kind, "readFile" | "upload")).then(Vec::new);
        self.record(Entry { reason, changes, ..self.entry(kind, &path) });
        outcome
    }
}

fn blocked(stop: Stop) -> Error {
    Error::new(Code::Blocked, stop)
}

fn rewrite(guard: &Guard, files: &impl Disk, path: &[u8], content: &[u8]) -> Result<FileResponse> {
    let (size, most_bytes) = (content.len() as u64, guard.sandbox.limits.write_file_bytes);
    if size > most_bytes {
        let cure = "Write it in parts, or raise sandbox.limits.writeFileBytes.";
        let path = path.as_bstr();
        let message = format!("The content for {path} has {size} bytes, and the limit is {most_bytes}. {cure}");
        return Err(Error::new(Code::TooLarge, message));
    }
    guard.check_rewrite_of(path, content, |most_bytes| files.read(path, most_bytes, "").ok()).map_err(blocked)?;
    files.write(path, content).map(|()| FileResponse::Written)
}

/// Makes all of the edits or none.
fn apply(guard: &Guard, files: &impl Disk, path: &[u8], edits: &[Edit]) -> Result<FileResponse> {
    let cure = "Change it with sed -i, or raise sandbox.limits.writeFileBytes.";
    let mut content = files.read(path, guard.sandbox.limits.write_file_bytes, cure)?;
    for edit in edits {
        guard.check_edit(path, &content, &edit.old_text).map_err(blocked)?;
        content = edit.apply(path, &content)?;
    }
    rewrite(guard, files, path, &content)
}

fn upload(guard: &Guard, files: &impl Disk, path: &[u8]) -> Result<FileResponse> {
    let cure = "Compress or split it, or raise sandbox.limits.attachmentBytes.";
    let content = files.read(path, guard.sandbox.limits.attachment_bytes, cure)?;
    guard.check_upload(path, &content).map_err(blocked)?;
    Ok(FileResponse::Read(Content::Bytes(content)))
}
