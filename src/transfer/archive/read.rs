//! Goes through an archive's members, in the GNU, pax, ustar or v7 format.

use std::io::{self, Read};
use std::ops::Range;

use tar::{EntryType, GnuExtSparseHeader, GnuHeader, GnuSparseHeader, Header};
use tenantbox_fs::Timestamp;

use super::pax::{self, Extensions};
use super::{BLOCK_BYTES, Kind, Member, malformed, padding, total_length};
use crate::transfer::staging::Attributes;

type Block = [u8; BLOCK_BYTES];

const CHECKSUM: Range<usize> = 148..156;
/// For all that describes one member: its long names, pax records and map of holes.
const MOST_DESCRIPTION_BYTES: u64 = 16 << 20;
const PIECE_BYTES: usize = 64 << 10;

pub struct Reader<'a> {
    input: Box<dyn Read + 'a>,
    /// What is left of the current member's content, and the padding after it.
    unread: u64,
    padding: u64,
    description_bytes: u64,
    piece: Vec<u8>,
}

impl<'a> Reader<'a> {
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        Self { input, unread: 0, padding: 0, description_bytes: 0, piece: vec![0; PIECE_BYTES] }
    }

    pub fn next_member(&mut self) -> io::Result<Option<Member>> {
        let mut extensions = Extensions::default();
        self.description_bytes = 0;
        while let Some(header) = self.next_header()? {
            // A volume's label has no size at all.
            self.expect_content(if header.as_old().size == [0; 12] { 0 } else { header.entry_size()? });
            match header.entry_type().as_byte() {
                b'L' => extensions.name = Some(self.long_name()?),
                b'K' => extensions.link = Some(self.long_name()?),
                b'x' | b'X' => extensions.read(&self.description()?)?,
                b'g' | b'V' => {}
                b'M' => return Err(malformed("it continues another archive")),
                _ => return self.member(&header, extensions).map(Some),
            }
        }
        // Only its end tells whether a compressed archive matches its checksum.
        io::copy(&mut self.input, &mut io::sink()).map(|_| None)
    }

    /// The next piece of the current member's content, of up to `most_bytes`.
    pub fn read_content(&mut self, most_bytes: u64) -> io::Result<&[u8]> {
        let piece = &mut self.piece[..most_bytes.min(PIECE_BYTES as u64) as usize];
        self.unread = self.unread.checked_sub(piece.len() as u64).ok_or_else(bad_map)?;
        self.input.read_exact(piece)?;
        Ok(piece)
    }

    fn expect_content(&mut self, size: u64) {
        (self.unread, self.padding) = (size, padding(size));
    }

    fn next_header(&mut self) -> io::Result<Option<Header>> {
        self.unread = self.unread.saturating_add(self.padding);
        while self.unread > 0 {
            self.read_content(self.unread)?;
        }
        let mut header = Header::new_old();
        self.input.read_exact(header.as_mut_bytes())?;
        match header.as_bytes() {
            block if is_header(block) => Ok(Some(header)),
            block if *block == [0; BLOCK_BYTES] => Ok(None),
            _ => Err(malformed("it is something else, or a header is damaged")),
        }
    }

    fn member(&mut self, header: &Header, extensions: Extensions) -> io::Result<Member> {
        let Extensions { name, link, size, modified, mut sparse } = extensions;
        let name = sparse.name.take().or(name).unwrap_or_else(|| header.path_bytes().into());
        let link = link.unwrap_or_else(|| header.link_name_bytes().unwrap_or_default().into());
        let has_content = !matches!(header.entry_type(), EntryType::Directory | EntryType::Link);
        self.expect_content(if has_content { size.unwrap_or(self.unread) } else { 0 });
        let kind = match (header.entry_type(), header.as_gnu(), sparse.size) {
            (EntryType::Link, ..) => Kind::HardLink(link),
            (EntryType::Symlink, ..) => Kind::Symlink(link),
            (EntryType::Char | EntryType::Block | EntryType::Fifo, ..) => Kind::Special,
            (kind, ..) if kind.is_dir() || name.ends_with(b"/") => Kind::Folder,
            (EntryType::GNUSparse, Some(gnu), _) => {
                self.gnu_map(gnu).and_then(|map| self.file(gnu.real_size()?, &map))?
            }
            (.., Some(size)) if sparse.is_map_in_content => self.pax_map().and_then(|map| self.file(size, &map))?,
            (.., Some(size)) => self.file(size, &sparse.map)?,
            _ => self.file(self.unread, &[0, self.unread])?,
        };
        // A time before 1970 is stored in two's complement.
        let modified = modified.unwrap_or(Timestamp::from_seconds(header.mtime().unwrap_or(0).cast_signed()));
        Ok(Member { name, kind, attributes: Attributes { mode: header.mode()?, modified } })
    }

    /// `map` has offsets and lengths in turn.
    fn file(&self, size: u64, map: &[u64]) -> io::Result<Kind> {
        let mut ranges: Vec<Range<u64>> = Vec::new();
        for &[start, length] in map.as_chunks().0 {
            let follows_the_last = ranges.last().is_none_or(|last| last.end <= start);
            let end = start.checked_add(length).filter(|&end| follows_the_last && end <= size).ok_or_else(bad_map)?;
            ranges.push(start..end);
        }
        if total_length(&ranges) == self.unread { Ok(Kind::File { size, ranges }) } else { Err(bad_map()) }
    }

    /// In the header, and in further blocks before the content.
    fn gnu_map(&mut self, header: &GnuHeader) -> io::Result<Vec<u64>> {
        let mut map = Vec::new();
        let mut extend = |entries: &[GnuSparseHeader]| {
            let mut used = entries.iter().filter(|entry| !entry.is_empty());
            used.try_for_each(|entry| {
                Ok::<_, io::Error>([entry.offset()?, entry.length()?]).map(|pair| map.extend(pair))
            })
        };
        extend(&header.sparse)?;
        let mut has_more = header.is_extended();
        while has_more {
            let mut block = GnuExtSparseHeader::new();
            self.count_description(BLOCK_BYTES as u64)?;
            self.input.read_exact(block.as_mut_bytes())?;
            extend(block.sparse())?;
            has_more = block.is_extended();
        }
        Ok(map)
    }

    /// At the start of the content, a number to a line: how many pairs there are, and then each.
    fn pax_map(&mut self) -> io::Result<Vec<u64>> {
        let (mut numbers, mut digits) = (Vec::<u64>::new(), Vec::new());
        loop {
            self.count_description(BLOCK_BYTES as u64)?;
            for &byte in self.read_content(BLOCK_BYTES as u64)? {
                if byte != b'\n' {
                    digits.push(byte);
                    continue;
                }
                numbers.push(pax::number(&std::mem::take(&mut digits))?);
                if let [pairs, map @ ..] = &numbers[..]
                    && pairs.checked_mul(2) == Some(map.len() as u64)
                {
                    return Ok(map.to_vec());
                }
            }
        }
    }

    fn long_name(&mut self) -> io::Result<Vec<u8>> {
        Ok(self.description()?.into_iter().take_while(|&byte| byte != 0).collect())
    }

    /// The content of a header that describes the next one.
    fn description(&mut self) -> io::Result<Vec<u8>> {
        self.count_description(self.unread)?;
        let mut content = vec![0; std::mem::take(&mut self.unread) as usize];
        self.input.read_exact(&mut content).map(|()| content)
    }

    fn count_description(&mut self, bytes: u64) -> io::Result<()> {
        self.description_bytes = self.description_bytes.saturating_add(bytes);
        if self.description_bytes > MOST_DESCRIPTION_BYTES {
            Err(malformed("a member's header is too large"))
        } else {
            Ok(())
        }
    }
}

pub fn is_header(block: &Block) -> bool {
    let counted = |(index, &byte): (usize, &u8)| u32::from(if CHECKSUM.contains(&index) { b' ' } else { byte });
    Header::from_byte_slice(block)
        .cksum()
        .is_ok_and(|stated| stated == block.iter().enumerate().map(counted).sum::<u32>())
}

fn bad_map() -> io::Error {
    malformed("a sparse file's map does not fit its content")
}
