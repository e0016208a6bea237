//! Moving counted bytes, and reading through another command.

use tenantbox_command::budget::Task;
use tenantbox_command::{Budget, Process, Reader, Result, Status, Stream, Writer};

/// Hands `each` the next `limit` bytes, and says how many there were.
pub fn for_each_piece(input: &mut Reader, limit: u64, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<u64> {
    let mut done = 0;
    while done < limit
        && let piece @ [_, ..] = input.peek()?
    {
        let count = (limit - done).min(piece.len() as u64) as usize;
        each(&piece[..count])?;
        input.advance(count);
        done += count as u64;
    }
    Ok(done)
}

pub fn copy(input: &mut Reader, output: &mut Writer, limit: u64) -> Result<u64> {
    for_each_piece(input, limit, |piece| output.write(piece))
}

/// The next `count` bytes, or fewer at the end of the input. The caller bounds `count`.
pub fn take(input: &mut Reader, count: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count);
    for_each_piece(input, count as u64, |piece| {
        bytes.extend_from_slice(piece);
        Ok(())
    })?;
    Ok(bytes)
}

/// Up to eight bytes, the least significant first.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

pub fn discard(budget: &Budget) -> Writer {
    Writer::new(Stream::null(), budget)
}

/// A command that runs beside this one.
pub type Filter = Task<Result<Status>>;

pub fn spawn_filter(process: &Process, argv: Vec<Vec<u8>>, input: Stream, output: Stream) -> Result<Filter> {
    let mut child = process.clone();
    child.descriptors.set(0, Some(input));
    child.descriptors.set(1, Some(output));
    Ok(process.budget().spawn(move || child.exec(argv))?)
}
