//! What the standard library cannot ask of the host's disk.
#![expect(clippy::disallowed_types, reason = "the volume is a file on the host")]

pub(super) use self::system::{allocate, is_out_of_descriptors, space};

/// `u64::MAX` where there is no limit, or none is known.
pub(super) struct Space {
    pub free_bytes: u64,
    pub largest_file: u64,
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "these are calls to the C library")]
mod system {
    use std::fs::File;
    use std::io;
    use std::mem::MaybeUninit;
    use std::os::fd::AsRawFd;

    use super::Space;

    /// On the disk that holds `file`.
    pub fn space(file: &File) -> Space {
        let (mut disk, mut limit) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: each call is given room for its structure, and has filled it if it returns 0.
        let (disk, limit) = unsafe {
            (
                (libc::fstatvfs(file.as_raw_fd(), disk.as_mut_ptr()) == 0).then(|| disk.assume_init()),
                (libc::getrlimit(libc::RLIMIT_FSIZE, limit.as_mut_ptr()) == 0).then(|| limit.assume_init()),
            )
        };
        // Some virtual filesystems give a size of zero.
        let free =
            disk.filter(|disk| disk.f_blocks > 0).map(|disk| u128::from(disk.f_bavail) * u128::from(disk.f_frsize));
        Space {
            free_bytes: free.and_then(|bytes| bytes.try_into().ok()).unwrap_or(u64::MAX),
            largest_file: limit.map_or(u64::MAX, |limit| limit.rlim_cur),
        }
    }

    /// Takes disk space for `file` without changing its length. Setting the length gives the space back.
    #[cfg(target_os = "linux")]
    pub fn allocate(file: &File, bytes: u64) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        match unsafe { libc::fallocate(file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, 0, bytes.cast_signed()) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn allocate(_: &File, _: u64) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn is_out_of_descriptors(error: &io::Error) -> bool {
        matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE))
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::File;
    use std::io;

    use super::Space;

    const ERROR_TOO_MANY_OPEN_FILES: i32 = 4;

    pub fn space(_: &File) -> Space {
        Space { free_bytes: u64::MAX, largest_file: u64::MAX }
    }

    pub fn allocate(_: &File, _: u64) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn is_out_of_descriptors(error: &io::Error) -> bool {
        error.raw_os_error() == Some(ERROR_TOO_MANY_OPEN_FILES)
    }
}
