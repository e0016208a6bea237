//! Writing an archive from start to end, with no need to seek.

use tenantbox_command::fs::{Metadata, Timestamp, USER_ID};
use tenantbox_command::{Context, Error, OpenOptions, Reader, Result, Stream, Writer};
use tenantbox_format::time;

use super::directory::Content;
use super::entry::{self, DEFLATED, END_MAGIC, Entry, HAS_DESCRIPTOR, HAS_UTF8_NAME, IS_ENCRYPTED, TIME_FIELD};
use crate::deflate;
use crate::transfer;

const INFO_ZIP_VERSION: u8 = 30;
const OWNER_FIELD: u16 = 0x7875;
const DOS_DIRECTORY: u32 = 0x10;

/// A file that is to become an entry.
pub struct Source {
    pub name: Vec<u8>,
    /// `-` is standard input.
    pub path: Vec<u8>,
    pub metadata: Metadata,
    pub found_by_walk: bool,
}

/// An entry with its data, which must be at hand before its header can be written.
pub struct Packed {
    pub entry: Entry,
    data: Reader,
}

impl Source {
    /// Level 0 stores the file, as does any level at which it would not shrink.
    pub fn pack(&self, context: &Context, level: u32, has_extras: bool) -> Result<Packed> {
        let budget = context.budget;
        let held = match self.metadata {
            _ if self.path == b"-" => Some(context.read_input(b"-")?),
            file if file.is_symlink() => Some(context.files.read_link(&self.path)?.into()),
            file => file.is_dir().then(Default::default),
        };
        let open = || match &held {
            Some(content) => Ok(Reader::new(Stream::from_bytes(content.clone()), budget)),
            None => {
                context.open_reader(&self.path, OpenOptions { found_by_walk: self.found_by_walk, ..OpenOptions::READ })
            }
        };
        let mut entry = self.describe(context, has_extras);
        let mut input = open()?;
        if level == 0 || self.metadata.is_symlink() || input.peek()?.is_empty() {
            entry.totals = deflate::store(&mut input, &mut transfer::discard(budget), u64::MAX)?;
            return Ok(Packed { entry, data: open()? });
        }
        entry.is_text = !input.peek()?.iter().any(|byte| matches!(byte, 0..=6 | 14..=25 | 28..=31));
        let (packed, pipe) = Stream::capture(budget);
        let mut output = Writer::new(pipe, budget);
        entry.totals = deflate::deflate(&mut input, &mut output, level, budget)?;
        output.flush()?;
        if entry.totals.packed_size >= entry.totals.size {
            entry.totals.packed_size = entry.totals.size;
            return Ok(Packed { entry, data: open()? });
        }
        entry.method = DEFLATED;
        entry.flags |= match level {
            1 | 2 => 4,
            8 | 9 => 2,
            _ => 0,
        };
        Ok(Packed { entry, data: Reader::new(packed, budget) })
    }

    fn describe(&self, context: &Context, has_extras: bool) -> Entry {
        let (kind, dos_attributes) = match self.metadata {
            file if file.is_dir() => (entry::DIRECTORY, DOS_DIRECTORY),
            file if file.is_symlink() => (entry::SYMLINK, 0),
            _ => (entry::FILE, 0),
        };
        Entry {
            name: self.name.clone(),
            maker_version: INFO_ZIP_VERSION,
            maker_system: entry::UNIX,
            flags: if !self.name.is_ascii() && str::from_utf8(&self.name).is_ok() { HAS_UTF8_NAME } else { 0 },
            dos_time: entry::dos_time(self.metadata.modified, &time::zone(context.env.get("TZ"))),
            attributes: (kind | self.metadata.mode) << 16 | dos_attributes,
            extra: if has_extras { extra_fields(self.metadata.modified) } else { Vec::new() },
            ..Entry::default()
        }
    }
}

/// The time to the second in UTC, and the owner.
fn extra_fields(modified: Timestamp) -> Vec<u8> {
    let field = |id: u16, content: &[u8]| [&id.to_le_bytes(), &(content.len() as u16).to_le_bytes(), content].concat();
    let seconds = modified.seconds().clamp(0, u32::MAX.into()) as u32;
    let id = [&[4], &USER_ID.to_le_bytes()[..]].concat();
    [
        field(TIME_FIELD, &[&[1], &seconds.to_le_bytes()[..]].concat()),
        field(OWNER_FIELD, &[&[1], &id[..], &id].concat()),
    ]
    .concat()
}

pub struct Output {
    writer: Writer,
    position: u64,
    directory: Vec<u8>,
    count: u16,
}

impl Output {
    pub fn new(writer: Writer) -> Self {
        Self { writer, position: 0, directory: Vec::new(), count: 0 }
    }

    pub fn add(&mut self, packed: &mut Packed) -> Result<()> {
        self.write(packed.entry.clone(), &mut packed.data)
    }

    /// Copies an entry of another archive as it is.
    pub fn keep(&mut self, entry: &Entry, content: &mut Content) -> Result<()> {
        if entry.flags & IS_ENCRYPTED != 0 {
            return Err(Error::failed("encrypted entries are not supported"));
        }
        self.write(Entry { flags: entry.flags & !HAS_DESCRIPTOR, ..entry.clone() }, content.open(entry)?)
    }

    fn write(&mut self, mut entry: Entry, data: &mut Reader) -> Result<()> {
        entry.offset = self.position;
        let header = entry.local_header();
        self.writer.write(&header)?;
        let copied = transfer::copy(data, &mut self.writer, entry.totals.packed_size)?;
        if copied < entry.totals.packed_size {
            return Err(deflate::cut_short());
        }
        self.position += header.len() as u64 + copied;
        if self.position.max(entry.totals.size) >= u32::MAX.into() || self.count == u16::MAX {
            return Err(Error::failed("archives of over 4 GiB or 65535 entries are not supported"));
        }
        self.count += 1;
        self.directory.extend(entry.central_header());
        Ok(())
    }

    pub fn finish(mut self, comment: &[u8]) -> Result<()> {
        let counts = [0, 0, self.count, self.count].map(u16::to_le_bytes);
        let extent = [self.directory.len() as u32, self.position as u32].map(u32::to_le_bytes);
        let comment_length = (comment.len() as u16).to_le_bytes();
        for part in [&self.directory, END_MAGIC, counts.as_flattened(), extent.as_flattened(), &comment_length, comment]
        {
            self.writer.write(part)?;
        }
        self.writer.flush()
    }
}
