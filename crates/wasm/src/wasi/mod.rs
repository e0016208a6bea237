//! WASI preview 1 over a command's streams and guarded files. The guest sees the whole tree as descriptor 3.

mod descriptor;
mod directory;
mod errno;
mod file;
mod path;
mod process;
mod time;

use std::time::Instant;

use tenantbox_command::{Bytes, Context, Errno, Error, Process, Result, Stream};

use self::descriptor::Descriptor;
pub use self::errno::error_number;
use crate::Memory;
use crate::bridge::Arguments;

pub(crate) const MODULE: &str = "wasi_snapshot_preview1";
const ROOT: u64 = 3;
/// As `ulimit -n` is on Linux.
const MOST_DESCRIPTORS: usize = 1024;

/// The system as one guest sees it.
pub struct Wasi {
    process: Process,
    argv: Vec<Vec<u8>>,
    descriptors: Vec<Option<Descriptor>>,
    library: Option<(&'static str, Bytes)>,
    /// Directories that stand for file locks, and go with the guest.
    locks: Vec<Vec<u8>>,
    started: Instant,
}

impl Wasi {
    /// The guest gets the command's arguments, environment and standard streams.
    pub fn new(context: &Context) -> Self {
        let process = context.process.clone();
        let standard = (0..3).map(|number| process.descriptors.get(number).cloned().map(Descriptor::from));
        let descriptors = standard.chain([Some(Descriptor::root())]).collect();
        let argv = [&[context.argv0.to_vec()], context.args].concat();
        Self { process, argv, descriptors, library: None, locks: Vec::new(), started: Instant::now() }
    }

    /// Adds a read-only file that only this guest sees.
    pub fn set_library(&mut self, path: &'static str, content: Bytes) {
        self.library = Some((path, content));
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    pub fn process_mut(&mut self) -> &mut Process {
        &mut self.process
    }

    pub fn stream(&self, number: u64) -> Result<&Stream> {
        self.descriptor(number)?.stream()
    }

    /// The path that the descriptor was opened by.
    pub fn path(&self, number: u64) -> Result<&[u8]> {
        Ok(self.descriptor(number)?.path.as_deref().ok_or(Errno::Invalid)?)
    }

    /// Gives the stream the lowest free number.
    pub fn open(&mut self, stream: Stream) -> Result<u64> {
        self.insert(stream.into())
    }

    /// As `dup` does, or `dup2` if there is a `target`.
    pub fn duplicate(&mut self, number: u64, target: Option<u64>) -> Result<u64> {
        let copy = self.descriptor(number)?.clone();
        match target {
            Some(target) => self.replace(target, copy).map(|()| target),
            None => self.insert(copy),
        }
    }

    fn descriptor(&self, number: u64) -> Result<&Descriptor> {
        Ok(self.descriptors.get(number as usize).and_then(Option::as_ref).ok_or(Errno::BadDescriptor)?)
    }

    fn descriptor_mut(&mut self, number: u64) -> Result<&mut Descriptor> {
        Ok(self.descriptors.get_mut(number as usize).and_then(Option::as_mut).ok_or(Errno::BadDescriptor)?)
    }

    fn insert(&mut self, descriptor: Descriptor) -> Result<u64> {
        let number = self.descriptors.iter().position(Option::is_none).unwrap_or(self.descriptors.len()) as u64;
        self.replace(number, descriptor).map_err(|_| Errno::TryAgain)?;
        Ok(number)
    }

    fn replace(&mut self, number: u64, descriptor: Descriptor) -> Result<()> {
        if number == ROOT || number >= MOST_DESCRIPTORS as u64 {
            return Err(Errno::BadDescriptor.into());
        }
        let index = number as usize;
        self.descriptors.resize_with(self.descriptors.len().max(index + 1), || None);
        self.descriptors[index] = Some(descriptor);
        Ok(())
    }

    fn take(&mut self, number: u64) -> Result<Descriptor> {
        let slot = self.descriptors.get_mut(number as usize).filter(|_| number != ROOT);
        Ok(slot.and_then(Option::take).ok_or(Errno::BadDescriptor)?)
    }
}

impl Drop for Wasi {
    fn drop(&mut self) {
        self.locks.iter().for_each(|lock| _ = self.process.files.rmdir(lock));
    }
}

pub(crate) type Function = Option<fn(&mut Wasi, &mut Memory, &Arguments) -> Result<()>>;

/// `None` for what the sandbox has no counterpart of, such as sockets.
pub(crate) fn function(name: &str) -> Function {
    Some(match name {
        "args_get" => process::args_get,
        "args_sizes_get" => process::args_sizes_get,
        "clock_res_get" => time::clock_res_get,
        "clock_time_get" => time::clock_time_get,
        "environ_get" => process::environ_get,
        "environ_sizes_get" => process::environ_sizes_get,
        "fd_advise" | "fd_datasync" | "fd_sync" => file::check_is_open,
        "fd_close" => file::close,
        "fd_fdstat_get" => file::fdstat_get,
        "fd_fdstat_set_flags" => file::fdstat_set_flags,
        "fd_filestat_get" => file::filestat_get,
        "fd_filestat_set_size" => file::filestat_set_size,
        "fd_filestat_set_times" => path::fd_filestat_set_times,
        "fd_pread" => file::pread,
        "fd_prestat_dir_name" => directory::prestat_dir_name,
        "fd_prestat_get" => directory::prestat_get,
        "fd_pwrite" => file::pwrite,
        "fd_read" => file::read,
        "fd_readdir" => directory::readdir,
        "fd_seek" => file::seek,
        "fd_tell" => file::tell,
        "fd_write" => file::write,
        "path_create_directory" => path::create_directory,
        "path_filestat_get" => path::filestat_get,
        "path_filestat_set_times" => path::filestat_set_times,
        "path_link" => path::link,
        "path_open" => path::open,
        "path_readlink" => path::readlink,
        "path_remove_directory" => path::remove_directory,
        "path_rename" => path::rename,
        "path_symlink" => path::symlink,
        "path_unlink_file" => path::unlink_file,
        "poll_oneoff" => time::poll_oneoff,
        "proc_exit" => process::exit,
        "random_get" => process::random_get,
        "sched_yield" => process::sched_yield,
        _ => return None,
    })
}

/// A failure of the system is the guest's to handle, as an error number. Any other ends the run.
pub(crate) fn call(function: Function, wasi: &mut Wasi, mut memory: Memory, arguments: &Arguments) -> Result<u64> {
    let Some(function) = function else { return Ok(errno::NOT_SUPPORTED) };
    match function(wasi, &mut memory, arguments) {
        Ok(()) => Ok(0),
        Err(Error::Os(cause) | Error::Write(cause)) => Ok(error_number(cause)),
        Err(Error::BrokenPipe) => Ok(errno::BROKEN_PIPE),
        Err(error) => Err(error),
    }
}
