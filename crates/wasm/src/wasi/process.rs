//! Arguments, the environment, randomness and exit.

use tenantbox_command::{Errno, Error, Result};

use super::Wasi;
use crate::Memory;
use crate::bridge::Arguments;

const RANDOM_PIECE_BYTES: usize = 256 << 10;

pub(super) fn args_sizes_get(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    measure_strings(&wasi.argv, memory, arguments)
}

pub(super) fn args_get(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    write_strings(&wasi.argv, memory, arguments)
}

pub(super) fn environ_sizes_get(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    measure_strings(&environment(wasi), memory, arguments)
}

pub(super) fn environ_get(wasi: &mut Wasi, memory: &mut Memory, arguments: &Arguments) -> Result<()> {
    write_strings(&environment(wasi), memory, arguments)
}

fn environment(wasi: &Wasi) -> Vec<Vec<u8>> {
    wasi.process.env.iter().map(|(name, value)| [name, b"=", value].concat()).collect()
}

fn measure_strings(strings: &[Vec<u8>], memory: &mut Memory, &[count, size, ..]: &Arguments) -> Result<()> {
    memory.write_u32(count, strings.len() as u64)?;
    memory.write_u32(size, strings.iter().map(|string| string.len() as u64 + 1).sum())
}

fn write_strings(strings: &[Vec<u8>], memory: &mut Memory, &[list, mut next, ..]: &Arguments) -> Result<()> {
    for (string, index) in strings.iter().zip(0..) {
        let end = next + string.len() as u64;
        memory.write_u32(list + index * 4, next)?;
        memory.write(next, string)?;
        memory.write(end, b"\0")?;
        next = end + 1;
    }
    Ok(())
}

pub(super) fn random_get(wasi: &mut Wasi, memory: &mut Memory, &[buffer, length, ..]: &Arguments) -> Result<()> {
    for piece in memory.get_mut(buffer, length)?.chunks_mut(RANDOM_PIECE_BYTES) {
        wasi.process.budget().poll()?;
        getrandom::getrandom(piece).map_err(|_| Errno::Io)?;
    }
    Ok(())
}

pub(super) fn sched_yield(wasi: &mut Wasi, _: &mut Memory, _: &Arguments) -> Result<()> {
    Ok(wasi.process.budget().yield_now()?)
}

pub(super) fn exit(_: &mut Wasi, _: &mut Memory, &[status, ..]: &Arguments) -> Result<()> {
    Err(Error::Exit(status as u8))
}
