//! The `path_` functions. Each takes a directory's descriptor, and the address and length of a path under it.

use tenantbox_command::{Errno, OpenOptions, Result};
use tenantbox_fs::{Metadata, Timestamp, path};

use super::Wasi;
use super::descriptor::{Descriptor, encode_metadata};
use crate::Memory;
use crate::bridge::Arguments;

const FOLLOW_SYMLINK: u64 = 1;
const CREATE: u64 = 1;
const DIRECTORY: u64 = 2;
const EXCLUSIVE: u64 = 4;
const TRUNCATE: u64 = 8;
const RIGHT_TO_READ: u64 = 1 << 1;
const RIGHT_TO_WRITE: u64 = 1 << 6;
/// As `PATH_MAX` is on Linux.
const LONGEST_PATH: u64 = 4096;

fn resolve(wasi: &Wasi, memory: &Memory, [fd, address, length]: [u64; 3]) -> Result<Vec<u8>> {
    match length {
        0 => Err(Errno::NotFound.into()),
        1..LONGEST_PATH => Ok(path::join(wasi.path(fd)?, memory.get(address, length)?)),
        _ => Err(Errno::NameTooLong.into()),
    }
}

fn library_at(wasi: &Wasi, path: &[u8]) -> Option<Descriptor> {
    let (_, content) = wasi.library.as_ref().filter(|(place, _)| place.as_bytes() == path)?;
    Some(Descriptor::library(content.clone()))
}

fn stat(wasi: &Wasi, path: &[u8], lookup: u64) -> Result<Metadata> {
    match library_at(wasi, path) {
        Some(library) => library.metadata(&wasi.process),
        None if lookup & FOLLOW_SYMLINK != 0 => Ok(wasi.process.stat(path)?),
        None => Ok(wasi.process.files.lstat(path)?),
    }
}

pub(super) fn open(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, lookup, address, length, how, rights, _, flags, result, ..] = *arguments;
    let path = resolve(wasi, memory, [fd, address, length])?;
    if lookup & FOLLOW_SYMLINK == 0 && stat(wasi, &path, lookup).is_ok_and(|metadata| metadata.is_symlink()) {
        return Err(Errno::SymlinkLoop.into());
    }
    if how & DIRECTORY != 0 && !stat(wasi, &path, lookup)?.is_dir() {
        return Err(Errno::NotDirectory.into());
    }
    let write = rights & RIGHT_TO_WRITE != 0;
    let options = OpenOptions {
        read: rights & RIGHT_TO_READ != 0 || !write,
        write,
        append: write && flags as u16 & Descriptor::APPENDS != 0,
        create: how & CREATE != 0,
        exclusive: how & EXCLUSIVE != 0,
        truncate: how & TRUNCATE != 0,
        ..OpenOptions::READ
    };
    let mut descriptor = match library_at(wasi, &path) {
        Some(_) if write => return Err(Errno::PermissionDenied.into()),
        Some(library) => library,
        None => wasi.process.open(&path, options)?.into(),
    };
    (descriptor.path, descriptor.flags) = (Some(path), flags as u16);
    memory.write_u32(result, wasi.insert(descriptor)?)
}

pub(super) fn filestat_get(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, lookup, address, length, result, ..] = *arguments;
    let metadata = stat(wasi, &resolve(wasi, memory, [fd, address, length])?, lookup)?;
    memory.write(result, &encode_metadata(&metadata))
}

pub(super) fn filestat_set_times(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, lookup, address, length, accessed, modified, which, ..] = *arguments;
    set_times(wasi, &resolve(wasi, memory, [fd, address, length])?, lookup, [accessed, modified, which])
}

pub(super) fn fd_filestat_set_times(wasi: &mut Wasi, _: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, accessed, modified, which, ..] = *arguments;
    set_times(wasi, wasi.path(fd)?, FOLLOW_SYMLINK, [accessed, modified, which])
}

/// `which` has two bits for each time: set it as given, or to now.
fn set_times(wasi: &Wasi, path: &[u8], lookup: u64, [accessed, modified, which]: [u64; 3]) -> Result<()> {
    let time = |given: u64, bits: u64| match bits & 3 {
        0 => None,
        1 => Some(Timestamp(given.cast_signed())),
        _ => Some(Timestamp::now()),
    };
    let follows = lookup & FOLLOW_SYMLINK != 0;
    Ok(wasi.process.files.set_times(path, time(accessed, which), time(modified, which >> 2), follows)?)
}

pub(super) fn create_directory(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, address, length, ..] = *arguments;
    let path = resolve(wasi, memory, [fd, address, length])?;
    wasi.process.files.mkdir(&path, 0o777)?;
    note_lock(wasi, path);
    Ok(())
}

/// WASI has no file locks, so SQLite makes the directory `NAME.lock` beside a database that it has open. A real lock
/// ends with its process. This one is noted, to be removed with the guest, or a timeout would lock the file for good.
fn note_lock(wasi: &mut Wasi, directory: Vec<u8>) {
    let Some(locked) = directory.strip_suffix(b".lock") else { return };
    if wasi.descriptors.iter().flatten().any(|open| open.path.as_deref() == Some(locked)) {
        wasi.locks.push(directory);
    }
}

pub(super) fn remove_directory(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, address, length, ..] = *arguments;
    let path = resolve(wasi, memory, [fd, address, length])?;
    wasi.locks.retain(|lock| *lock != path);
    Ok(wasi.process.files.rmdir(&path)?)
}

pub(super) fn unlink_file(wasi: &mut Wasi, memory: &mut Memory, &[fd, address, length, ..]: &Arguments) -> Result<()> {
    Ok(wasi.process.files.unlink(&resolve(wasi, memory, [fd, address, length])?)?)
}

pub(super) fn rename(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, address, length, new_fd, new_address, new_length, ..] = *arguments;
    let new = resolve(wasi, memory, [new_fd, new_address, new_length])?;
    Ok(wasi.process.files.rename(&resolve(wasi, memory, [fd, address, length])?, &new)?)
}

pub(super) fn link(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, _, address, length, new_fd, new_address, new_length, ..] = *arguments;
    let new = resolve(wasi, memory, [new_fd, new_address, new_length])?;
    Ok(wasi.process.files.link(&resolve(wasi, memory, [fd, address, length])?, &new)?)
}

pub(super) fn symlink(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [target, target_length, fd, address, length, ..] = *arguments;
    let new = resolve(wasi, memory, [fd, address, length])?;
    Ok(wasi.process.files.symlink(memory.get(target, target_length)?, &new)?)
}

pub(super) fn readlink(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, address, length, buffer, capacity, result, ..] = *arguments;
    let mut target = wasi.process.files.read_link(&resolve(wasi, memory, [fd, address, length])?)?;
    target.truncate(capacity as usize);
    memory.write(buffer, &target)?;
    memory.write_u32(result, target.len() as u64)
}
