//! The blocks that describe a member.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::fs::USER_ID;

use crate::parse_integer;

pub const BLOCK_BYTES: usize = 512;
pub type Block = [u8; BLOCK_BYTES];

const NAME: Range<usize> = 0..100;
const MODE: Range<usize> = 100..108;
const OWNER_ID: Range<usize> = 108..116;
const GROUP_ID: Range<usize> = 116..124;
const SIZE: Range<usize> = 124..136;
const MODIFIED: Range<usize> = 136..148;
const CHECKSUM: Range<usize> = 148..156;
const KIND: usize = 156;
const LINK: Range<usize> = 157..257;
const MAGIC: Range<usize> = 257..265;
const OWNER_NAME: Range<usize> = 265..297;
const GROUP_NAME: Range<usize> = 297..329;
const DEVICE_MAJOR: Range<usize> = 329..337;
const DEVICE_MINOR: Range<usize> = 337..345;
const PREFIX: Range<usize> = 345..500;

const GNU_MAGIC: &[u8] = b"ustar  \0";
const POSIX_MAGIC: &[u8] = b"ustar\x0000";

/// The byte that says what a member is.
pub mod kind {
    pub const FILE: u8 = b'0';
    pub const HARD_LINK: u8 = b'1';
    pub const SYMLINK: u8 = b'2';
    pub const CHARACTER_DEVICE: u8 = b'3';
    pub const BLOCK_DEVICE: u8 = b'4';
    pub const DIRECTORY: u8 = b'5';
    pub const FIFO: u8 = b'6';
    pub const SPARSE: u8 = b'S';
    /// These four are no members. Their content says more about the next member, or about all.
    pub const LONG_NAME: u8 = b'L';
    pub const LONG_LINK: u8 = b'K';
    pub const PAX: u8 = b'x';
    pub const GLOBAL_PAX: u8 = b'g';
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Gnu,
    Ustar,
    Pax,
}

/// A user or a group.
#[derive(Clone, Default)]
pub struct Account {
    pub id: u64,
    pub name: Vec<u8>,
}

impl Account {
    pub fn with_id(id: u64) -> Self {
        let known = [(0, "root"), (USER_ID.into(), "user")].into_iter().find(|(known, _)| *known == id);
        Self { id, name: known.map_or("", |(_, name)| name).into() }
    }

    /// `ID`, `NAME` or `NAME:ID`.
    pub fn parse(text: &[u8]) -> Self {
        let (name, id) = text.split_once_str(":").unwrap_or((text, b""));
        match (parse_integer::<u32>(name), parse_integer::<u32>(id)) {
            (Some(id), None) => Self::with_id(id.into()),
            (_, id) => Self { id: id.unwrap_or(if name == b"root" { 0 } else { USER_ID }).into(), name: name.to_vec() },
        }
    }
}

#[derive(Clone, Default)]
pub struct Member {
    pub name: Vec<u8>,
    pub kind: u8,
    /// The target of a link of either kind.
    pub link: Vec<u8>,
    pub mode: u32,
    pub size: u64,
    /// Seconds since the epoch.
    pub modified: i64,
    pub owner: Account,
    pub group: Account,
}

impl Member {
    /// `None` unless the block is a header.
    pub fn decode(block: &Block) -> Option<Self> {
        let text = |field: Range<usize>| until_nul(&block[field]).to_vec();
        let number = |field: Range<usize>| decode_number(&block[field]);
        let account = |id, name| Some(Account { id: number(id)? as u64, name: text(name) });
        if number(CHECKSUM)? != checksum(block) {
            return None;
        }
        let name = match text(PREFIX) {
            prefix if !prefix.is_empty() && &block[MAGIC] == POSIX_MAGIC => [prefix, text(NAME)].join(&b'/'),
            _ => text(NAME),
        };
        Some(Self {
            name,
            // The oldest archives have a NUL, and "contiguous" files are plain ones on Linux.
            kind: if matches!(block[KIND], 0 | b'7') { kind::FILE } else { block[KIND] },
            link: text(LINK),
            mode: number(MODE)? as u32 & 0o7777,
            size: number(SIZE)?.try_into().ok()?,
            modified: number(MODIFIED)?,
            owner: account(OWNER_ID, OWNER_NAME)?,
            group: account(GROUP_ID, GROUP_NAME)?,
        })
    }

    /// The header, after any blocks that carry long names. `None` if the format has no room for a name.
    pub fn encode(&self, format: Format) -> Option<Vec<u8>> {
        let long_fields = [(&self.link, kind::LONG_LINK, "linkpath"), (&self.name, kind::LONG_NAME, "path")];
        let long_fields = long_fields.into_iter().filter(|(text, ..)| text.len() > NAME.len());
        let mut block = self.block(format);
        let extensions = match format {
            Format::Gnu => {
                long_fields.flat_map(|(text, kind, _)| extension(kind, [text, &b"\0"[..]].concat(), format)).collect()
            }
            Format::Pax => {
                extension(kind::PAX, long_fields.flat_map(|(text, _, key)| pax_record(key, text)).collect(), format)
            }
            Format::Ustar if self.link.len() > LINK.len() => return None,
            Format::Ustar if self.name.len() > NAME.len() => {
                let slash = self.name[..(self.name.len() - 1).min(PREFIX.len() + 1)].rfind_byte(b'/')?;
                put_text(&mut block[PREFIX], &self.name[..slash]);
                put_text(&mut block[NAME], Some(&self.name[slash + 1..]).filter(|rest| rest.len() <= NAME.len())?);
                Vec::new()
            }
            Format::Ustar => Vec::new(),
        };
        Some([extensions, sealed(block).into()].concat())
    }

    fn block(&self, format: Format) -> Block {
        let mut block = [0; BLOCK_BYTES];
        put_text(&mut block[NAME], &self.name);
        put_number(&mut block[MODE], self.mode.into());
        put_number(&mut block[OWNER_ID], self.owner.id as i64);
        put_number(&mut block[GROUP_ID], self.group.id as i64);
        put_number(&mut block[SIZE], self.size as i64);
        put_number(&mut block[MODIFIED], self.modified);
        block[KIND] = self.kind;
        put_text(&mut block[LINK], &self.link);
        put_text(&mut block[MAGIC], if format == Format::Gnu { GNU_MAGIC } else { POSIX_MAGIC });
        put_text(&mut block[OWNER_NAME], &self.owner.name);
        put_text(&mut block[GROUP_NAME], &self.group.name);
        if format != Format::Gnu {
            put_number(&mut block[DEVICE_MAJOR], 0);
            put_number(&mut block[DEVICE_MINOR], 0);
        }
        block
    }
}

pub fn until_nul(field: &[u8]) -> &[u8] {
    &field[..field.find_byte(0).unwrap_or(field.len())]
}

/// The zeros that follow content of this size.
pub fn padding(size: u64) -> u64 {
    size.wrapping_neg() % BLOCK_BYTES as u64
}

/// A header and its content, or nothing if there is no content.
fn extension(kind: u8, mut content: Vec<u8>, format: Format) -> Vec<u8> {
    if content.is_empty() {
        return content;
    }
    let name = if kind == kind::PAX { "././@PaxHeader" } else { "././@LongLink" };
    let (owner, group, size) = (Account::with_id(0), Account::with_id(0), content.len() as u64);
    let header = Member { name: name.into(), kind, mode: 0o644, size, owner, group, ..Member::default() };
    content.resize(content.len().next_multiple_of(BLOCK_BYTES), 0);
    [sealed(header.block(format)).into(), content].concat()
}

/// `LENGTH key=value\n`, where the length counts its own digits.
fn pax_record(key: &str, value: &[u8]) -> Vec<u8> {
    let rest = key.len() + value.len() + " =\n".len();
    let digits = |number: usize| number.to_string().len();
    [format!("{} {key}=", rest + digits(rest + digits(rest))).as_bytes(), value, b"\n"].concat()
}

fn checksum(block: &Block) -> i64 {
    let sum = |bytes: &[u8]| bytes.iter().copied().map(i64::from).sum::<i64>();
    sum(block) - sum(&block[CHECKSUM]) + sum(&[b' '; 8])
}

fn sealed(mut block: Block) -> Block {
    let text = format!("{:06o}\0 ", checksum(&block));
    put_text(&mut block[CHECKSUM], text.as_bytes());
    block
}

fn put_text(field: &mut [u8], text: &[u8]) {
    field.iter_mut().zip(text.iter().chain(std::iter::repeat(&0))).for_each(|(slot, byte)| *slot = *byte);
}

/// In octal, or if that has no room, in GNU's binary form, which has its first bit set.
fn put_number(field: &mut [u8], value: i64) {
    let digits = field.len() - 1;
    if (0..1 << (3 * digits)).contains(&value) {
        put_text(field, format!("{value:0digits$o}").as_bytes());
    } else {
        field.copy_from_slice(&i128::from(value).to_be_bytes()[16 - field.len()..]);
        field[0] |= 0x80;
    }
}

fn decode_number(field: &[u8]) -> Option<i64> {
    let binary = |start: i128, bytes: &[u8]| bytes.iter().fold(start, |value, &byte| value << 8 | i128::from(byte));
    match field {
        [0x80, bytes @ ..] => binary(0, bytes).try_into().ok(),
        [0xff, bytes @ ..] => binary(-1, bytes).try_into().ok(),
        _ => match until_nul(field).trim_ascii() {
            [] => Some(0),
            digits => i64::from_str_radix(digits.to_str().ok()?, 8).ok(),
        },
    }
}
