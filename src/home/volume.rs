//! The host's own access to a tenant's files: no guard, no redaction and no audit.

use std::sync::Arc;

use bstr::ByteSlice;
use serde::Serialize;
use tenantbox_fs::{Call, Errno, Files, VolumeError, path};

use super::Home;
use crate::error::{Code, Error, Reply, Result};
use crate::file_methods::{self, Content, FileEntry, Listing, WORKSPACE};
use crate::redact::Redactor;
use crate::sandbox::MOST_TEXT_BYTES;
use crate::seed::Seed;

#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    used_bytes: u64,
    total_bytes: u64,
    inodes: u64,
}

impl Home {
    pub(super) fn seed(&self, workspace_files: Seed) -> Result<()> {
        if workspace_files.is_empty() {
            return Ok(());
        }
        self.change_files(|files| {
            let is_missing = |path: &[u8]| matches!(files.lstat(path), Err(Errno::NotFound));
            let mut missing = workspace_files.into_iter().filter(|(path, _)| is_missing(path));
            missing.try_for_each(|(path, content)| match file_methods::write(files, &path, &content) {
                Err(error) if matches!(error.code, Code::QuotaExceeded | Code::VolumeCorrupt) => Err(error),
                // What a script put in the way, such as a broken link, must not keep the home from opening.
                _ => Ok(()),
            })
        })
    }

    pub fn read_file(self: &Arc<Self>, path: Vec<u8>, as_text: bool, reply: Reply<Content>) {
        self.run(reply, move |home| {
            let most_bytes = if as_text { MOST_TEXT_BYTES } else { i32::MAX as u64 };
            let bytes = file_methods::read(&home.files(&Call::default()), in_workspace(&path)?, most_bytes)?;
            Ok(Content::new(bytes, as_text))
        });
    }

    pub fn write_file(self: &Arc<Self>, path: Vec<u8>, content: Vec<u8>, reply: Reply<()>) {
        self.run(reply, move |home| {
            home.change_files(|files| file_methods::write(files, in_workspace(&path)?, &content))
        });
    }

    pub fn list_files(self: &Arc<Self>, listing: Listing, reply: Reply<Vec<FileEntry>>) {
        self.run(reply, move |home| {
            in_workspace(&listing.path)?;
            listing.run(&home.files(&Call::default()), &Redactor::default())
        });
    }

    pub fn remove(self: &Arc<Self>, path: Vec<u8>, reply: Reply<()>) {
        self.run(reply, move |home| {
            let path = path::normalize(in_workspace(&path)?);
            if path == WORKSPACE {
                return Err(Error::invalid("/workspace itself cannot be removed. Remove what is in it."));
            }
            home.change_files(|files| file_methods::remove(files, &path))
        });
    }

    pub fn usage(self: &Arc<Self>, reply: Reply<Usage>) {
        self.run(reply, |home| {
            let usage = home.files(&Call::default()).usage(WORKSPACE).map_err(|errno| Error::file(WORKSPACE, errno))?;
            Ok(Usage { used_bytes: usage.used_bytes, total_bytes: usage.total_bytes, inodes: usage.inodes })
        });
    }

    pub fn files(&self, call: &Call) -> Files {
        Files::new(&self.mount(), call, None)
    }

    /// What `change` did is stored even if it then failed.
    pub fn change_files(&self, change: impl FnOnce(&Files) -> Result<()>) -> Result<()> {
        let call = Call::default();
        let outcome = change(&self.files(&call));
        let (commit, ()) =
            self.tenant().volume.commit(&call, |_, _| Ok(())).map_err(|error| self.tenant().failed(error))?;
        if commit.has_lost_changes { Err(self.tenant().failed(VolumeError::DiskFull)) } else { outcome }
    }
}

fn in_workspace(path: &[u8]) -> Result<&[u8]> {
    if file_methods::is_in_workspace(path) {
        return Ok(path);
    }
    Err(Error::invalid(format_args!("{} is outside the volume. Give a path under /workspace.", path.as_bstr())))
}
