//! What an archive records of one file, and the two headers that record it.

use tenantbox_command::fs::Timestamp;
use tenantbox_format::time::{self, TimeZone, ZonedDateTime};

use crate::deflate::Totals;
use crate::transfer::little_endian;

pub const STORED: u16 = 0;
pub const DEFLATED: u16 = 8;
pub const UNIX: u8 = 3;

pub const IS_ENCRYPTED: u16 = 1;
pub const HAS_DESCRIPTOR: u16 = 1 << 3;
pub const HAS_UTF8_NAME: u16 = 1 << 11;

pub const KIND_BITS: u32 = 0o170_000;
pub const FILE: u32 = 0o100_000;
pub const DIRECTORY: u32 = 0o040_000;
pub const SYMLINK: u32 = 0o120_000;

pub const LOCAL_MAGIC: &[u8] = b"PK\x03\x04";
pub const CENTRAL_MAGIC: &[u8] = b"PK\x01\x02";
pub const END_MAGIC: &[u8] = b"PK\x05\x06";

pub const ZIP64_FIELD: u16 = 1;
pub const TIME_FIELD: u16 = 0x5455;

#[derive(Clone, Default)]
pub struct Entry {
    pub name: Vec<u8>,
    /// Ten times the version of the program that made it.
    pub maker_version: u8,
    pub maker_system: u8,
    pub flags: u16,
    pub method: u16,
    /// MS-DOS's local date above its time, which counts in steps of two seconds.
    pub dos_time: u32,
    pub totals: Totals,
    pub is_text: bool,
    /// The Unix mode above MS-DOS's attributes.
    pub attributes: u32,
    pub extra: Vec<u8>,
    pub comment: Vec<u8>,
    /// Of the local header.
    pub offset: u64,
}

impl Entry {
    pub fn is_dir(&self) -> bool {
        self.name.ends_with(b"/")
    }

    /// With the bits that say its kind. `None` if the archive has no mode for it.
    pub fn mode(&self) -> Option<u32> {
        Some(self.attributes >> 16).filter(|&mode| self.maker_system == UNIX && mode != 0)
    }

    pub fn is_symlink(&self) -> bool {
        self.mode().is_some_and(|mode| mode & KIND_BITS == SYMLINK)
    }

    pub fn extra_field(&self, wanted: u16) -> Option<&[u8]> {
        let mut rest = &self.extra[..];
        loop {
            let (header, after) = rest.split_at_checked(4)?;
            let (content, after) = after.split_at_checked(little_endian(&header[2..]) as usize)?;
            if little_endian(&header[..2]) == wanted.into() {
                return Some(content);
            }
            rest = after;
        }
    }

    pub fn modified(&self, zone: &TimeZone) -> ZonedDateTime {
        let exact = self.extra_field(TIME_FIELD).filter(|field| field.first().is_some_and(|present| present & 1 != 0));
        let exact = exact.and_then(|field| time::at_seconds(little_endian(field.get(1..5)?) as i64, zone));
        let part = |shift: u32, bits: u32| i64::from(self.dos_time >> shift & ((1 << bits) - 1));
        let fields = [1980 + part(25, 7), part(21, 4), part(16, 5), part(11, 5), part(5, 6), 2 * part(0, 5)];
        exact.or_else(|| time::from_fields(fields, zone)).unwrap_or_else(|| time::at_nanoseconds(0, zone))
    }

    pub fn timestamp(&self, zone: &TimeZone) -> Timestamp {
        Timestamp(time::to_nanoseconds(&self.modified(zone)))
    }

    pub fn local_header(&self) -> Vec<u8> {
        [LOCAL_MAGIC, &self.shared_fields(), &self.name, &self.extra].concat()
    }

    pub fn central_header(&self) -> Vec<u8> {
        let small_fields = [self.comment.len() as u16, 0, self.is_text.into()].map(u16::to_le_bytes);
        let large_fields = [self.attributes, self.offset as u32].map(u32::to_le_bytes);
        let start = [CENTRAL_MAGIC, &[self.maker_version, self.maker_system], &self.shared_fields()].concat();
        [&start, small_fields.as_flattened(), large_fields.as_flattened(), &self.name, &self.extra, &self.comment]
            .concat()
    }

    fn shared_fields(&self) -> Vec<u8> {
        let needed_version = if self.method == STORED { 10 } else { 20 };
        let Totals { crc, size, packed_size } = self.totals;
        [
            [needed_version, self.flags, self.method].map(u16::to_le_bytes).as_flattened(),
            [self.dos_time, crc, packed_size as u32, size as u32].map(u32::to_le_bytes).as_flattened(),
            [self.name.len() as u16, self.extra.len() as u16].map(u16::to_le_bytes).as_flattened(),
        ]
        .concat()
    }
}

/// Rounded up, and held within the years that the form has.
pub fn dos_time(modified: Timestamp, zone: &TimeZone) -> u32 {
    let time = time::at_nanoseconds(Timestamp::from_seconds((modified.seconds() + 1) & !1).0, zone);
    let Ok(year @ ..128) = u32::try_from(time.year() - 1980) else { return 1 << 21 | 1 << 16 };
    let parts = [(time.month(), 21), (time.day(), 16), (time.hour(), 11), (time.minute(), 5), (time.second() / 2, 0)];
    parts.into_iter().fold(year << 25, |packed, (part, shift)| packed | (part as u32) << shift)
}
