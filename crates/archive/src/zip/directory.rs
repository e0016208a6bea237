//! Reading an archive, by the directory at its end.

use std::io::SeekFrom;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Errno, Error, Reader, Result, Writer};

use super::entry::{CENTRAL_MAGIC, DEFLATED, END_MAGIC, Entry, LOCAL_MAGIC, ZIP64_FIELD};
use crate::deflate::{self, Totals};
use crate::transfer::{self, little_endian};

const END_BYTES: usize = 22;
const CENTRAL_BYTES: usize = 46;
const LOCAL_BYTES: usize = 30;
const ZIP64_END_BYTES: usize = 56;
const ZIP64_LOCATOR_BYTES: usize = 20;
const MOST_TAIL_BYTES: usize = ZIP64_END_BYTES + ZIP64_LOCATOR_BYTES + END_BYTES + u16::MAX as usize;

pub struct Archive {
    pub content: Content,
    pub entries: Vec<Entry>,
    pub comment: Vec<u8>,
    pub size: u64,
}

/// The file that holds the entries' data.
pub struct Content(Reader);

impl Archive {
    /// `None` if the file is no archive, or its directory is damaged.
    pub fn read(mut input: Reader, budget: &Budget) -> Result<Option<Self>> {
        let size = match input.seek(SeekFrom::End(0)) {
            Err(Error::Os(Errno::IllegalSeek)) => return Ok(None),
            size => size?,
        };
        let tail_start = input.seek(SeekFrom::Start(size.saturating_sub(MOST_TAIL_BYTES as u64)))?;
        let tail = transfer::take(&mut input, MOST_TAIL_BYTES)?;
        let Some(end) = End::find(&tail) else { return Ok(None) };
        // Offsets may be short by whatever was put in front of the archive.
        let Some(start) = (tail_start + end.position).checked_sub(end.directory_size) else { return Ok(None) };
        let shift = start.saturating_sub(end.directory_offset);
        input.seek(SeekFrom::Start(start))?;
        let mut entries = Vec::new();
        for _ in 0..end.count {
            budget.poll()?;
            let Some(entry) = read_entry(&mut input)? else { return Ok(None) };
            budget.grow(&mut entries, 1)?;
            entries.push(Entry { offset: entry.offset.saturating_add(shift).min(size), ..entry });
        }
        Ok(Some(Self { content: Content(input), entries, comment: end.comment.to_vec(), size }))
    }
}

impl Content {
    /// The reader, moved to the entry's data.
    pub fn open(&mut self, entry: &Entry) -> Result<&mut Reader> {
        self.0.seek(SeekFrom::Start(entry.offset))?;
        let header = transfer::take(&mut self.0, LOCAL_BYTES)?;
        if header.len() < LOCAL_BYTES || !header.starts_with(LOCAL_MAGIC) {
            return Err(Error::failed("bad zipfile offset (local header sig)"));
        }
        transfer::for_each_piece(&mut self.0, little_endian(&header[26..28]) + little_endian(&header[28..]), |_| {
            Ok(())
        })?;
        Ok(&mut self.0)
    }

    /// For an entry that is stored or deflated. Damage is an `Error::Failed`.
    pub fn unpack(&mut self, entry: &Entry, output: &mut Writer, budget: &Budget) -> Result<()> {
        let input = self.open(entry)?;
        let found = if entry.method == DEFLATED {
            deflate::inflate(input, output, budget).map_err(|error| match error {
                Error::Failed(_) => Error::failed("\n  error:  invalid compressed data to inflate"),
                other => other,
            })?
        } else {
            deflate::store(input, output, entry.totals.packed_size)?
        };
        if found.crc != entry.totals.crc {
            return Err(Error::failed(format_args!(
                " bad CRC {:08x}  (should be {:08x})",
                found.crc, entry.totals.crc
            )));
        }
        Ok(())
    }
}

/// The record that ends an archive, or the one before it that Zip64 adds.
struct End<'a> {
    position: u64,
    count: u64,
    directory_size: u64,
    directory_offset: u64,
    comment: &'a [u8],
}

impl<'a> End<'a> {
    fn find(tail: &'a [u8]) -> Option<Self> {
        let position = tail[..tail.len().checked_sub(END_BYTES)? + END_MAGIC.len()].rfind(END_MAGIC)?;
        let (record, rest) = tail[position..].split_at(END_BYTES);
        let comment = &rest[..rest.len().min(little_endian(&record[20..]) as usize)];
        let zip64_position = position.checked_sub(ZIP64_END_BYTES + ZIP64_LOCATOR_BYTES);
        let (position, fields) = match zip64_position.filter(|&start| tail[start..].starts_with(b"PK\x06\x06")) {
            Some(position) => (position, [32..40, 40..48, 48..56]),
            None => (position, [10..12, 12..16, 16..20]),
        };
        let [count, directory_size, directory_offset] = fields.map(|field| little_endian(&tail[position..][field]));
        Some(Self { position: position as u64, count, directory_size, directory_offset, comment })
    }
}

fn read_entry(input: &mut Reader) -> Result<Option<Entry>> {
    let header = transfer::take(input, CENTRAL_BYTES)?;
    if header.len() < CENTRAL_BYTES || !header.starts_with(CENTRAL_MAGIC) {
        return Ok(None);
    }
    let short = |start: usize| little_endian(&header[start..start + 2]) as u16;
    let long = |start: usize| little_endian(&header[start..start + 4]) as u32;
    let mut entry = Entry {
        name: transfer::take(input, short(28).into())?,
        extra: transfer::take(input, short(30).into())?,
        comment: transfer::take(input, short(32).into())?,
        maker_version: header[4],
        maker_system: header[5],
        flags: short(8),
        method: short(10),
        dos_time: long(12),
        is_text: short(36) & 1 != 0,
        attributes: long(38),
        ..Entry::default()
    };
    let mut wide_values = entry.extra_field(ZIP64_FIELD).unwrap_or_default().chunks(8).map(little_endian);
    let mut widened = |value: u32| (value == u32::MAX).then(|| wide_values.next()).flatten().unwrap_or(value.into());
    let [size, packed_size, offset] = [long(24), long(20), long(42)].map(&mut widened);
    (entry.totals, entry.offset) = (Totals { crc: long(16), size, packed_size }, offset);
    Ok(Some(entry))
}
