//! What the host is told when a volume fails.

use std::io::ErrorKind;
use std::path::Path;

use tenantbox_fs::VolumeError;

use crate::error::{Code, Error};

impl Error {
    /// A failure of the volume stored at `path` on the host.
    pub fn volume(path: &Path, error: VolumeError) -> Self {
        let (code, cure) = match &error {
            VolumeError::Locked => (Code::VolumeLocked, "Close it there, or route this tenant to that process."),
            VolumeError::Foreign => (Code::VolumeCorrupt, "Move it away, or choose another volumePath."),
            VolumeError::AgentFs => (
                Code::VolumeCorrupt,
                "Move it away, and import its files with home.importAgentFs(path) or `tenantbox import`.",
            ),
            VolumeError::Missing => (Code::NotFound, "Check tenantId, and dataDir or volumePath."),
            VolumeError::Exists => (Code::InvalidArgument, "Choose a new tenantId, or delete that tenant first."),
            VolumeError::Corrupt(_) | VolumeError::Database(_) => (Code::VolumeCorrupt, "Restore it from a backup."),
            VolumeError::TooNew { .. } => (Code::VolumeTooNew, "Upgrade tenantbox."),
            VolumeError::DiskFull => (Code::QuotaExceeded, "Remove some files, or free some space on the host's disk."),
            VolumeError::TooManyFiles => {
                (Code::ResourceLimit, "Close some homes, lower sandbox.limits.idleMs, or raise `ulimit -n`.")
            }
            VolumeError::Closed => (Code::Closed, "Call createTenantHome again."),
            VolumeError::Io(cause) => match cause.kind() {
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                    (Code::PermissionDenied, "Choose a dataDir or volumePath that this process can write.")
                }
                _ => (Code::InvalidArgument, "Check dataDir or volumePath."),
            },
        };
        Self::new(code, format_args!("{}: {error}. {cure}", path.display()))
    }
}
