//! The tar format, and the import of an archive.
//!
//! The `tar` crate reads and writes the header blocks. Its iterator is not used: it holds a long name of any size in
//! memory, spells out every hole, knows no sparse files of the pax format, and takes a cut archive for a whole one.

mod input;
mod pax;
mod read;
mod write;

use std::io;
use std::ops::Range;
use std::path::Path;

use bstr::ByteSlice;
use tenantbox_fs::path;

use self::read::Reader;
pub use self::write::Writer;
use super::host;
use super::staging::{Attributes, SPECIAL_FILE, Staging, refusal};
use crate::error::{Code, Error, Result};

const BLOCK_BYTES: usize = 512;

pub struct Member {
    pub name: Vec<u8>,
    pub kind: Kind,
    pub attributes: Attributes,
}

pub enum Kind {
    /// The archive holds the ranges, one after the other. The rest is holes.
    File {
        size: u64,
        ranges: Vec<Range<u64>>,
    },
    Folder,
    Symlink(Vec<u8>),
    HardLink(Vec<u8>),
    Special,
}

impl Kind {
    pub fn data_ranges(&self) -> &[Range<u64>] {
        if let Self::File { ranges, .. } = self { ranges } else { &[] }
    }
}

fn total_length(ranges: &[Range<u64>]) -> u64 {
    ranges.iter().map(|range| range.end - range.start).sum()
}

/// The zeros that follow content of this size.
fn padding(size: u64) -> u64 {
    size.wrapping_neg() % BLOCK_BYTES as u64
}

fn malformed(fault: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, fault)
}

pub fn import(path: &Path, from: Option<&str>, staging: &Staging) -> Result<()> {
    let archive = Reader::new(input::open(path, staging.job)?);
    let top = normal_name(from.unwrap_or_default().as_bytes());
    let mut import = Import { path, archive, top, has_found_top: from.is_none(), staging };
    while let Some(member) = import.archive.next_member().map_err(|error| unreadable(path, error))? {
        import.add(member)?;
    }
    if import.has_found_top || import.top.is_empty() {
        return Ok(());
    }
    Err(Error::new(Code::NotFound, format_args!("The archive has no folder {:?}. Check from.", import.top.as_bstr())))
}

struct Import<'a> {
    path: &'a Path,
    archive: Reader<'a>,
    /// The folder of the archive that is wanted. Empty for all of it.
    top: Vec<u8>,
    has_found_top: bool,
    staging: &'a Staging<'a>,
}

impl Import<'_> {
    fn add(&mut self, Member { name, kind, attributes }: Member) -> Result<()> {
        let (staging, is_folder) = (self.staging, matches!(kind, Kind::Folder));
        staging.job.poll()?;
        let Some(name) = self.under_top(&name).filter(|name| is_folder || !name.is_empty()) else { return Ok(()) };
        self.has_found_top = true;
        if name.is_empty() || staging.exclusions.cover(&name, is_folder)? {
            return Ok(());
        }
        match kind {
            Kind::Folder => staging.add_folder(&name, attributes),
            Kind::Symlink(target) => staging.add_symlink(&name, &target, attributes.modified),
            Kind::HardLink(first_name) => match self.under_top(&first_name) {
                Some(first_name) => staging.add_hard_link(&name, &first_name),
                None => Err(refusal(&name, "is a hard link to a file outside the folder imported")),
            },
            Kind::File { size, ranges } => self.add_file(&name, size, &ranges, attributes),
            Kind::Special => {
                staging.job.skip(&name, SPECIAL_FILE);
                Ok(())
            }
        }
    }

    fn add_file(&mut self, name: &[u8], size: u64, ranges: &[Range<u64>], attributes: Attributes) -> Result<()> {
        self.staging.check_fits(name, total_length(ranges))?;
        self.staging.add_file(name, size, attributes, |content| {
            for Range { start: mut offset, end } in ranges.iter().cloned() {
                while offset < end {
                    let piece =
                        self.archive.read_content(end - offset).map_err(|error| unreadable(self.path, error))?;
                    content.write_at(offset, piece)?;
                    offset += piece.len() as u64;
                }
            }
            Ok(())
        })
    }

    /// Relative to the folder that is wanted, if it is that or lies in it.
    fn under_top(&self, name: &[u8]) -> Option<Vec<u8>> {
        let name = normal_name(name);
        match name.strip_prefix(&self.top[..])? {
            [b'/', rest @ ..] => Some(rest.to_vec()),
            rest => (rest.is_empty() || self.top.is_empty()).then(|| rest.to_vec()),
        }
    }
}

/// As GNU tar does, it makes an absolute name relative. A `..` stays, to be refused.
fn normal_name(name: &[u8]) -> Vec<u8> {
    bstr::join("/", path::components(name).filter(|part| *part != b"."))
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    let cause = match error.kind() {
        _ if error.raw_os_error().is_some() => return host::failed(path, error),
        io::ErrorKind::UnexpectedEof => "it is cut short".into(),
        _ => error.to_string(),
    };
    let cure = "Nothing was imported. Make the archive again.";
    Error::invalid(format_args!("{} cannot be read as a tar archive: {cause}. {cure}", path.display()))
}
