//! The `fd_` functions for files and streams.

use std::io::SeekFrom;

use tenantbox_command::{Errno, Result};

use super::Wasi;
use super::descriptor::{encode_metadata, file_type};
use crate::Memory;
use crate::bridge::Arguments;

/// As `IOV_MAX` is on Linux.
const MOST_BUFFERS: u64 = 1024;
/// A larger write goes in pieces, so that a pipe need not hold all of it and the deadline is kept.
const WRITE_PIECE_BYTES: usize = 256 << 10;
const RIGHTS_TO_SEEK_AND_TELL: u64 = 1 << 2 | 1 << 5;

pub(super) fn check_is_open(wasi: &mut Wasi, _: &mut Memory, &[fd, ..]: &Arguments) -> Result<()> {
    wasi.descriptor(fd).map(drop)
}

pub(super) fn close(wasi: &mut Wasi, _: &mut Memory, &[fd, ..]: &Arguments) -> Result<()> {
    wasi.take(fd).map(drop)
}

/// The files themselves enforce access, so a descriptor claims every right. A device that can seek is no terminal.
pub(super) fn fdstat_get(wasi: &mut Wasi, memory: &mut Memory, &[fd, result, ..]: &Arguments) -> Result<()> {
    let descriptor = wasi.descriptor(fd)?;
    let kind = file_type(descriptor.metadata(&wasi.process)?.kind);
    memory.write_u64(result, u64::from(kind) | u64::from(descriptor.flags) << 16)?;
    memory.write_u64(result + 8, if descriptor.is_pipe() { !RIGHTS_TO_SEEK_AND_TELL } else { u64::MAX })?;
    memory.write_u64(result + 16, u64::MAX)
}

pub(super) fn fdstat_set_flags(wasi: &mut Wasi, _: &mut Memory, &[fd, flags, ..]: &Arguments) -> Result<()> {
    wasi.descriptor_mut(fd)?.flags = flags as u16;
    Ok(())
}

pub(super) fn filestat_get(wasi: &mut Wasi, memory: &mut Memory, &[fd, result, ..]: &Arguments) -> Result<()> {
    memory.write(result, &encode_metadata(&wasi.descriptor(fd)?.metadata(&wasi.process)?))
}

pub(super) fn filestat_set_size(wasi: &mut Wasi, _: &mut Memory, &[fd, size, ..]: &Arguments) -> Result<()> {
    Ok(wasi.stream(fd)?.file().ok_or(Errno::Invalid)?.set_len(size)?)
}

pub(super) fn seek(wasi: &mut Wasi, memory: &mut Memory, &[fd, offset, whence, result, ..]: &Arguments) -> Result<()> {
    let to = match whence {
        0 => SeekFrom::Start(offset),
        1 => SeekFrom::Current(offset.cast_signed()),
        2 => SeekFrom::End(offset.cast_signed()),
        _ => return Err(Errno::Invalid.into()),
    };
    memory.write_u64(result, wasi.descriptor_mut(fd)?.seek(to)?)
}

pub(super) fn tell(wasi: &mut Wasi, memory: &mut Memory, &[fd, result, ..]: &Arguments) -> Result<()> {
    memory.write_u64(result, wasi.descriptor_mut(fd)?.seek(SeekFrom::Current(0))?)
}

pub(super) fn read(wasi: &mut Wasi, memory: &mut Memory, &[fd, list, count, result, ..]: &Arguments) -> Result<()> {
    let total = read_into(wasi, memory, fd, &buffers(memory, list, count)?)?;
    memory.write_u32(result, total)
}

pub(super) fn write(wasi: &mut Wasi, memory: &mut Memory, &[fd, list, count, result, ..]: &Arguments) -> Result<()> {
    let total = write_from(wasi, memory, fd, &buffers(memory, list, count)?)?;
    memory.write_u32(result, total)
}

pub(super) fn pread(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, list, count, offset, result, ..] = *arguments;
    let total = at_offset(wasi, fd, offset, |wasi| read_into(wasi, memory, fd, &buffers(memory, list, count)?))?;
    memory.write_u32(result, total)
}

pub(super) fn pwrite(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    let [fd, list, count, offset, result, ..] = *arguments;
    let total = at_offset(wasi, fd, offset, |wasi| write_from(wasi, memory, fd, &buffers(memory, list, count)?))?;
    memory.write_u32(result, total)
}

fn at_offset(wasi: &mut Wasi, fd: u64, offset: u64, transfer: impl FnOnce(&mut Wasi) -> Result<u64>) -> Result<u64> {
    let descriptor = wasi.descriptor_mut(fd)?;
    let before = descriptor.seek(SeekFrom::Current(0))?;
    descriptor.seek(SeekFrom::Start(offset))?;
    let total = transfer(wasi);
    wasi.descriptor_mut(fd)?.seek(SeekFrom::Start(before))?;
    total
}

/// The address and the length of each `iovec`.
fn buffers(memory: &Memory, list: u64, count: u64) -> Result<Vec<(u64, u64)>> {
    if count > MOST_BUFFERS {
        return Err(Errno::Invalid.into());
    }
    (0..count).map(|index| Ok((memory.read_u32(list + index * 8)?, memory.read_u32(list + index * 8 + 4)?))).collect()
}

/// A pipe gives what it has. Anything else fills the buffers, or reaches its end.
fn read_into(wasi: &mut Wasi, memory: &mut Memory, fd: u64, buffers: &[(u64, u64)]) -> Result<u64> {
    let budget = wasi.process.budget().clone();
    let descriptor = wasi.descriptor_mut(fd)?;
    let mut total = 0;
    for &(address, length) in buffers {
        let mut unfilled = memory.get_mut(address, length)?;
        while !unfilled.is_empty() {
            budget.poll()?;
            let count = descriptor.read(unfilled)?;
            total += count as u64;
            if count == 0 || descriptor.is_pipe() {
                return Ok(total);
            }
            unfilled = &mut unfilled[count..];
        }
    }
    Ok(total)
}

fn write_from(wasi: &Wasi, memory: &Memory, fd: u64, buffers: &[(u64, u64)]) -> Result<u64> {
    let stream = wasi.stream(fd)?;
    let mut total = 0;
    for &(address, length) in buffers {
        for piece in memory.get(address, length)?.chunks(WRITE_PIECE_BYTES) {
            wasi.process.budget().poll()?;
            match stream.write(piece) {
                Ok(()) => total += piece.len() as u64,
                // The guest must learn how much went in. It meets the failure when it writes the rest.
                Err(_) if total > 0 => return Ok(total),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(total)
}
