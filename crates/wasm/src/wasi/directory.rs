//! The `fd_` functions for directories.

use tenantbox_command::{Errno, Result};
use tenantbox_fs::path;

use super::descriptor::file_type;
use super::{ROOT, Wasi};
use crate::Memory;
use crate::bridge::Arguments;

pub(super) fn prestat_get(_: &mut Wasi, memory: &mut Memory, &[fd, result, ..]: &Arguments) -> Result<()> {
    const DIRECTORY_WITH_ONE_BYTE_NAME: u64 = 1 << 32;
    if fd == ROOT { memory.write_u64(result, DIRECTORY_WITH_ONE_BYTE_NAME) } else { Err(Errno::BadDescriptor.into()) }
}

pub(super) fn prestat_dir_name(_: &mut Wasi, memory: &mut Memory, &[fd, name, ..]: &Arguments) -> Result<()> {
    if fd == ROOT { memory.write(name, b"/") } else { Err(Errno::BadDescriptor.into()) }
}

/// The last entry may be cut short, which tells the guest that there are more.
pub(super) fn readdir(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, buffer, capacity, cookie, result, ..] = *arguments;
    if cookie == 0 {
        wasi.descriptor_mut(fd)?.listing = list(wasi, wasi.path(fd)?)?;
    }
    let entries = wasi.descriptor(fd)?.listing.get(cookie as usize..).unwrap_or_default();
    let slots = memory.get_mut(buffer, capacity)?.iter_mut();
    let used = slots.zip(entries.iter().flatten()).map(|(slot, byte)| *slot = *byte).count();
    memory.write_u32(result, used as u64)
}

fn list(wasi: &Wasi, directory: &[u8]) -> Result<Vec<Vec<u8>>> {
    let files = &wasi.process.files;
    let encoded = files.read_dir(directory)?.into_iter().zip(1u64..).map(|(entry, next)| {
        wasi.process.budget().poll()?;
        // Given 0, the guest's C library would look it up, and drop an entry that it may not reach.
        let inode = files.lstat(&path::join(directory, &entry.name)).map_or(1, |metadata| metadata.inode);
        let length_and_type = entry.name.len() as u64 | u64::from(file_type(entry.kind)) << 32;
        Ok([[next, inode, length_and_type].map(u64::to_le_bytes).as_flattened(), &entry.name].concat())
    });
    encoded.collect()
}
