use tenantbox_fs::Errno;

pub(super) const NOT_SUPPORTED: u64 = 58;
pub(super) const BROKEN_PIPE: u64 = 64;

/// WASI's number for it, which is not Linux's.
pub fn error_number(errno: Errno) -> u64 {
    match errno {
        Errno::PermissionDenied => 2,
        Errno::TryAgain => 6,
        Errno::BadDescriptor => 8,
        Errno::Busy => 10,
        Errno::Exists => 20,
        Errno::FileTooLarge => 22,
        Errno::Invalid => 28,
        Errno::Io => 29,
        Errno::IsDirectory => 31,
        Errno::SymlinkLoop => 32,
        Errno::NameTooLong => 37,
        Errno::NotFound => 44,
        Errno::NotExecutable => 45,
        Errno::NoSpace => 51,
        Errno::NotDirectory => 54,
        Errno::NotEmpty => 55,
        Errno::NoDevice => 60,
        Errno::NotPermitted => 63,
        Errno::ReadOnly => 69,
        Errno::IllegalSeek => 70,
        Errno::CrossDevice => 75,
    }
}
