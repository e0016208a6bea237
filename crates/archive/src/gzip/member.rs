//! The gzip format of RFC 1952: members one after another, each a header, a deflate stream and a trailer.

use tenantbox_command::{Budget, Error, Reader, Result, Writer};

use crate::deflate::{self, Totals, cut_short};
use crate::transfer::{self, little_endian};

pub const MAGIC: [u8; 2] = [0x1f, 0x8b];
const DEFLATE: u8 = 8;
const UNIX: u8 = 3;
const HAS_HEADER_CRC: u8 = 2;
const HAS_EXTRA: u8 = 4;
const HAS_NAME: u8 = 8;
const HAS_COMMENT: u8 = 16;
const TRAILER_BYTES: u64 = 8;

#[derive(Default)]
pub struct Header {
    pub name: Option<Vec<u8>>,
    /// Seconds since the epoch, or 0 for none.
    pub modified: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub totals: Totals,
    /// The bytes of headers and trailers.
    pub overhead: u64,
}

impl Summary {
    pub fn file_size(&self) -> u64 {
        self.totals.packed_size + self.overhead
    }

    /// How much smaller the data is, such as ` 53.0%`.
    pub fn saving(&self) -> String {
        let (size, packed) = (self.totals.size as f64, self.totals.packed_size as f64);
        format!("{:5.1}%", if size == 0.0 { 0.0 } else { 100.0 * (size - packed) / size })
    }
}

pub fn write(input: &mut Reader, output: &mut Writer, header: &Header, level: u32, budget: &Budget) -> Result<Summary> {
    let flags = if header.name.is_some() { HAS_NAME } else { 0 };
    let effort = match level {
        1 => 4,
        9 => 2,
        _ => 0,
    };
    let mut start = [&MAGIC[..], &[DEFLATE, flags], &header.modified.to_le_bytes(), &[effort, UNIX]].concat();
    if let Some(name) = &header.name {
        start.extend(name.iter().chain(&[0]));
    }
    output.write(&start)?;
    let totals = deflate::deflate(input, output, level, budget)?;
    output.write([totals.crc, totals.size as u32].map(u32::to_le_bytes).as_flattened())?;
    Ok(Summary { totals, overhead: start.len() as u64 + TRAILER_BYTES })
}

/// Reads the members of one input. A fault in it is an `Error::Failed`.
pub struct Decoder {
    input: Reader,
    /// Where a member's magic number would be: two bytes, or fewer at the end.
    magic: Vec<u8>,
    pub summary: Summary,
}

impl Decoder {
    pub fn new(mut input: Reader) -> Result<Self> {
        Ok(Self { magic: transfer::take(&mut input, 2)?, input, summary: Summary::default() })
    }

    pub fn is_at_member(&self) -> bool {
        self.magic == MAGIC
    }

    pub fn header(&mut self) -> Result<Header> {
        if !self.is_at_member() {
            return Err(if self.magic.len() < 2 { cut_short() } else { Error::failed("not in gzip format") });
        }
        let (method, flags, modified) = (self.number(1)? as u8, self.number(1)? as u8, self.number(4)? as u32);
        if method != DEFLATE {
            return Err(Error::failed(format_args!("unknown method {method} -- not supported")));
        }
        self.number(2)?;
        self.summary.overhead += MAGIC.len() as u64;
        if flags & HAS_EXTRA != 0 {
            let length = self.number(2)?;
            self.summary.overhead += transfer::for_each_piece(&mut self.input, length, |_| Ok(()))?;
        }
        let name = (flags & HAS_NAME != 0).then(|| self.text()).transpose()?;
        if flags & HAS_COMMENT != 0 {
            self.text()?;
        }
        if flags & HAS_HEADER_CRC != 0 {
            self.number(2)?;
        }
        Ok(Header { name, modified })
    }

    /// Unpacks the member whose header has been read, and all that follow it.
    pub fn unpack(&mut self, output: &mut Writer, budget: &Budget) -> Result<()> {
        loop {
            let totals = deflate::inflate(&mut self.input, output, budget)?;
            let (crc, size) = (self.number(4)? as u32, self.number(4)? as u32);
            if crc != totals.crc {
                return Err(Error::failed("invalid compressed data--crc error"));
            } else if size != totals.size as u32 {
                return Err(Error::failed("invalid compressed data--length error"));
            }
            let sum = &mut self.summary.totals;
            *sum = Totals { crc, size: sum.size + totals.size, packed_size: sum.packed_size + totals.packed_size };
            self.magic = transfer::take(&mut self.input, 2)?;
            if !self.is_at_member() {
                return Ok(());
            }
            self.header()?;
        }
    }

    pub fn copy_rest(&mut self, output: &mut Writer) -> Result<()> {
        output.write(&self.magic)?;
        transfer::copy(&mut self.input, output, u64::MAX).map(drop)
    }

    /// Zeros are only padding.
    pub fn is_rest_garbage(&mut self) -> Result<bool> {
        let mut is_garbage = self.magic.iter().any(|&byte| byte != 0);
        while !is_garbage && let Some(chunk) = self.input.chunk()? {
            is_garbage = chunk.iter().any(|&byte| byte != 0);
        }
        Ok(is_garbage)
    }

    fn number(&mut self, size: usize) -> Result<u64> {
        let bytes = transfer::take(&mut self.input, size)?;
        self.summary.overhead += size as u64;
        if bytes.len() == size { Ok(little_endian(&bytes)) } else { Err(cut_short()) }
    }

    fn text(&mut self) -> Result<Vec<u8>> {
        let text = self.input.line(0)?.and_then(|text| text.strip_suffix(b"\0")).ok_or_else(cut_short)?;
        self.summary.overhead += text.len() as u64 + 1;
        Ok(text.to_vec())
    }
}
