//! Writes an archive in the pax format, which keeps long names, nanoseconds and holes.

use std::io::{self, Write};
use std::ops::Range;

use tar::{EntryType, Header};
use tenantbox_fs::{Timestamp, USER_ID, path};

use super::{BLOCK_BYTES, Kind, Member, padding, pax, total_length};

/// Some readers know no sparse files, so a file with fewer bytes of holes is written out.
const LEAST_HOLE_BYTES: u64 = 64 << 10;
const LATEST_PLAIN_TIME: i64 = (1 << 33) - 1;
const ZEROS: [u8; 2 * BLOCK_BYTES] = [0; _];

impl Kind {
    /// A file to write, of which `stored` is all that is not holes.
    pub fn file(size: u64, stored: Vec<Range<u64>>) -> Self {
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for Range { start, end } in stored {
            // GNU tar takes each range to fill whole blocks.
            let end = (end + padding(end)).min(size);
            match ranges.last_mut() {
                Some(last) if last.end >= start => last.end = end,
                _ => ranges.push(start..end),
            }
        }
        if size.saturating_sub(total_length(&ranges)) < LEAST_HOLE_BYTES {
            ranges = Vec::from([Range { start: 0, end: size }]);
        }
        Self::File { size, ranges }
    }
}

pub struct Writer<W> {
    output: W,
    position: u64,
}

impl<W: Write> Writer<W> {
    pub fn new(output: W) -> Self {
        Self { output, position: 0 }
    }

    /// A file's ranges must follow, through [`write_content`](Self::write_content).
    pub fn start(&mut self, member: &Member) -> io::Result<()> {
        let mut description = Description::new(member);
        let mut map = Vec::new();
        match &member.kind {
            Kind::File { size, ranges } if total_length(ranges) < *size => {
                description.set_sparse(&member.name, *size);
                map = sparse_map(*size, ranges);
            }
            Kind::Folder => description.set_name(&[&member.name[..], b"/"].concat()),
            Kind::Symlink(target) | Kind::HardLink(target) => {
                description.set_name(&member.name);
                description.set_link(target);
            }
            _ => description.set_name(&member.name),
        }
        let Description { header, records } = description;
        if !records.is_empty() {
            let mut extension = plain_header(EntryType::XHeader, 0o644);
            fit(&mut extension.as_old_mut().name, b"././@PaxHeader");
            self.write_header(extension, records.len() as u64)?;
            self.write_content(&records)?;
        }
        self.write_header(header, map.len() as u64 + total_length(member.kind.data_ranges()))?;
        self.write_content(&map)
    }

    pub fn write_content(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        self.output.write_all(bytes)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.fill_block()?;
        self.write_content(&ZEROS)?;
        self.output.flush()
    }

    fn write_header(&mut self, mut header: Header, content_bytes: u64) -> io::Result<()> {
        header.set_size(content_bytes);
        header.set_cksum();
        self.fill_block()?;
        self.write_content(header.as_bytes())
    }

    fn fill_block(&mut self) -> io::Result<()> {
        self.write_content(&ZEROS[..padding(self.position) as usize])
    }
}

/// A member's header, and the pax records for what does not fit in it.
struct Description {
    header: Header,
    records: Vec<u8>,
}

impl Description {
    fn new(Member { kind, attributes, .. }: &Member) -> Self {
        let entry_type = match kind {
            Kind::File { .. } => EntryType::Regular,
            Kind::Folder => EntryType::Directory,
            Kind::Symlink(_) => EntryType::Symlink,
            Kind::HardLink(_) => EntryType::Link,
            Kind::Special => EntryType::Fifo,
        };
        let mut description = Self { header: plain_header(entry_type, attributes.mode), records: Vec::new() };
        let seconds = attributes.modified.seconds().clamp(0, LATEST_PLAIN_TIME);
        description.header.set_mtime(seconds.cast_unsigned());
        if Timestamp::from_seconds(seconds) != attributes.modified {
            description.add("mtime", pax::format_time(attributes.modified).as_bytes());
        }
        description
    }

    fn set_name(&mut self, name: &[u8]) {
        if !fit(&mut self.header.as_old_mut().name, name) {
            self.add("path", name);
        }
    }

    fn set_link(&mut self, target: &[u8]) {
        if !fit(&mut self.header.as_old_mut().linkname, target) {
            self.add("linkpath", target);
        }
    }

    /// GNU's format 1.0. A reader that does not know it writes the map and the ranges under the header's name.
    fn set_sparse(&mut self, name: &[u8], size: u64) {
        fit(&mut self.header.as_old_mut().name, &path::join(b"GNUSparseFile.0", name));
        self.add("GNU.sparse.major", b"1");
        self.add("GNU.sparse.minor", b"0");
        self.add("GNU.sparse.name", name);
        self.add("GNU.sparse.realsize", size.to_string().as_bytes());
    }

    fn add(&mut self, key: &str, value: &[u8]) {
        self.records.extend(pax::record(key, value));
    }
}

fn plain_header(entry_type: EntryType, mode: u32) -> Header {
    let mut header = Header::new_ustar();
    header.set_entry_type(entry_type);
    header.set_mode(mode);
    header.set_uid(USER_ID.into());
    header.set_gid(USER_ID.into());
    header
}

/// Copies as much of `text` as there is room for, and says whether that was all.
fn fit(field: &mut [u8], text: &[u8]) -> bool {
    field.iter_mut().zip(text).for_each(|(slot, byte)| *slot = *byte);
    text.len() <= field.len()
}

/// The last range is an empty one at the end, from which GNU tar takes the file's size.
fn sparse_map(size: u64, ranges: &[Range<u64>]) -> Vec<u8> {
    let pairs: String = ranges.iter().map(|range| format!("{}\n{}\n", range.start, range.end - range.start)).collect();
    let mut map = format!("{}\n{pairs}{size}\n0\n", ranges.len() + 1).into_bytes();
    map.resize(map.len().next_multiple_of(BLOCK_BYTES), 0);
    map
}
