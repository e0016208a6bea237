//! Going through an archive's members.

use bstr::ByteSlice;
use tenantbox_command::{Error, Reader, Result};

use super::Tar;
use super::header::{BLOCK_BYTES, Block, Member, kind, padding, until_nul};
use crate::{parse_integer, transfer};

/// Far more than any name needs, and little enough to hold.
const MOST_EXTENSION_BYTES: u64 = 1 << 20;

pub struct Archive {
    pub input: Reader,
    position: u64,
    /// Where the current member's first header starts. After the last member, where the next would.
    pub member_start: u64,
    content_end: u64,
}

/// A pax record, or a GNU long name in that form.
type Record = (Vec<u8>, Vec<u8>);

impl Archive {
    pub fn new(input: Reader) -> Self {
        Self { input, position: 0, member_start: 0, content_end: 0 }
    }

    pub fn member_end(&self) -> u64 {
        self.content_end.saturating_add(padding(self.content_end))
    }

    /// Hands `each` the current member's content.
    pub fn content(&mut self, each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.read_to(self.content_end, each)
    }

    fn read_to(&mut self, end: u64, each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.position += transfer::for_each_piece(&mut self.input, end.saturating_sub(self.position), each)?;
        if self.position < end { Err(Error::failed("Unexpected EOF in archive")) } else { Ok(()) }
    }

    fn next_block(&mut self) -> Result<Option<Block>> {
        self.read_to(self.member_end(), |_| Ok(()))?;
        let bytes = transfer::take(&mut self.input, BLOCK_BYTES)?;
        self.position += bytes.len() as u64;
        self.content_end = self.position;
        Ok(bytes.try_into().ok())
    }

    fn extension(&mut self, header: &Member) -> Result<Vec<Record>> {
        if header.size > MOST_EXTENSION_BYTES {
            return Err(Error::failed("Extended header is too large"));
        }
        let content = transfer::take(&mut self.input, header.size as usize)?;
        self.position += content.len() as u64;
        match header.kind {
            kind::LONG_NAME => Ok(vec![("path".into(), until_nul(&content).into())]),
            kind::LONG_LINK => Ok(vec![("linkpath".into(), until_nul(&content).into())]),
            _ => parse_records(&content).ok_or_else(|| Error::failed("Malformed extended header")),
        }
    }
}

impl Tar<'_, '_> {
    pub(super) fn next_member(&mut self, archive: &mut Archive) -> Result<Option<Member>> {
        archive.member_start = archive.member_end();
        let mut records = Vec::new();
        while let Some(mut member) = self.next_header(archive)? {
            archive.content_end = archive.position.saturating_add(member.size);
            match member.kind {
                kind::GLOBAL_PAX => archive.member_start = archive.member_end(),
                kind::LONG_NAME | kind::LONG_LINK | kind::PAX => records.extend(archive.extension(&member)?),
                _ => {
                    records.into_iter().for_each(|record| apply_record(&mut member, record));
                    if member.kind == kind::FILE && member.name.ends_with(b"/") {
                        member.kind = kind::DIRECTORY;
                    }
                    let has_content = !matches!(member.kind, kind::DIRECTORY | kind::HARD_LINK);
                    archive.content_end = archive.position.saturating_add(if has_content { member.size } else { 0 });
                    return Ok(Some(member));
                }
            }
        }
        Ok(None)
    }

    /// Passes over damage, as far as the next block that is a header.
    fn next_header(&mut self, archive: &mut Archive) -> Result<Option<Member>> {
        let mut is_skipping = false;
        loop {
            self.context.budget.poll()?;
            let is_first = archive.position == 0;
            let block = archive.next_block()?;
            let header = block.as_ref().and_then(Member::decode);
            let is_zeros = block.is_some_and(|block| block == [0; BLOCK_BYTES]);
            if is_first && header.is_none() && !is_zeros && (archive.position > 0 || self.options.compressor.is_none())
            {
                self.fail("This does not look like a tar archive");
            }
            if header.is_some() || block.is_none() || (is_zeros && !self.options.reads_past_zeros) {
                return Ok(header);
            }
            if !is_zeros && !std::mem::replace(&mut is_skipping, true) {
                self.fail("Skipping to next header");
            }
        }
    }
}

/// Each is `LENGTH key=value\n`.
fn parse_records(mut content: &[u8]) -> Option<Vec<Record>> {
    let mut records = Vec::new();
    while content.first().is_some_and(|&byte| byte != 0) {
        let (length, _) = content.split_once_str(" ")?;
        let (record, rest) = content.split_at_checked(parse_integer(length)?)?;
        let (key, value) = record.get(length.len() + 1..)?.strip_suffix(b"\n")?.split_once_str("=")?;
        records.push((key.to_vec(), value.to_vec()));
        content = rest;
    }
    Some(records)
}

fn apply_record(member: &mut Member, (key, value): Record) {
    let whole_part = value.split_str(".").next().unwrap_or_default();
    match &key[..] {
        b"path" => member.name = until_nul(&value).into(),
        b"linkpath" => member.link = until_nul(&value).into(),
        b"uname" => member.owner.name = value,
        b"gname" => member.group.name = value,
        b"uid" => member.owner.id = parse_integer(&value).unwrap_or(member.owner.id),
        b"gid" => member.group.id = parse_integer(&value).unwrap_or(member.group.id),
        b"size" => member.size = parse_integer(&value).unwrap_or(member.size),
        b"mtime" => member.modified = parse_integer(whole_part).unwrap_or(member.modified),
        _ if key.starts_with(b"GNU.sparse.") => member.kind = kind::SPARSE,
        _ => {}
    }
}
