//! Bare deflate streams, which both gzip and zip wrap. Each goes in small steps, so that the budget is polled.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress};
use tenantbox_command::{Args, Budget, Error, Reader, Result, Writer};

use crate::transfer;

const STEP_BYTES: usize = 32 << 10;
const USUAL_LEVEL: u32 = 6;

const LEVELS: [&str; 9] = ["-1", "-2", "-3", "-4", "-5", "-6", "-7", "-8", "-9"];

/// What a gzip trailer or a zip header records of some data.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub crc: u32,
    pub size: u64,
    pub packed_size: u64,
}

impl Totals {
    fn add(&mut self, data: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc);
        hasher.update(data);
        self.crc = hasher.finalize();
        self.size += data.len() as u64;
    }
}

/// From 1 to 9.
pub fn level(args: &Args) -> u32 {
    args.last_of(&LEVELS).and_then(|name| name[1..].parse().ok()).unwrap_or(USUAL_LEVEL)
}

/// Packs all of `input`.
pub fn deflate(input: &mut Reader, output: &mut Writer, level: u32, budget: &Budget) -> Result<Totals> {
    let start = transfer::take(input, STEP_BYTES)?;
    // Only at its highest level does this library find matches of three bytes, as gzip and zip always do.
    // They matter most in a short input, where the effort costs nothing.
    let level = if level >= USUAL_LEVEL && start.len() < STEP_BYTES { 9 } else { level };
    let mut packer = Compress::new(Compression::new(level), false);
    let mut packed = Vec::with_capacity(STEP_BYTES);
    let mut totals = Totals::default();
    let mut pack = |mut data: &[u8], flush: FlushCompress| loop {
        budget.poll()?;
        packed.clear();
        let status =
            packer.compress_vec(&data[..data.len().min(STEP_BYTES)], &mut packed, flush).map_err(Error::failed)?;
        let (used, rest) = data.split_at((packer.total_in() - totals.size) as usize);
        totals.add(used);
        totals.packed_size = packer.total_out();
        output.write(&packed)?;
        data = rest;
        if status == flate2::Status::StreamEnd || (data.is_empty() && flush == FlushCompress::None) {
            return Ok(());
        }
    };
    pack(&start, FlushCompress::None)?;
    transfer::for_each_piece(input, u64::MAX, |piece| pack(piece, FlushCompress::None))?;
    pack(&[], FlushCompress::Finish)?;
    Ok(totals)
}

/// Unpacks one stream, and leaves `input` just after it. Bad data is an `Error::Failed`, in gzip's words.
pub fn inflate(input: &mut Reader, output: &mut Writer, budget: &Budget) -> Result<Totals> {
    let mut unpacker = Decompress::new(false);
    let mut data = vec![0; 2 * STEP_BYTES];
    let mut totals = Totals::default();
    loop {
        budget.poll()?;
        let packed = input.peek()?;
        let is_at_end = packed.is_empty();
        let status = unpacker.decompress(&packed[..packed.len().min(STEP_BYTES)], &mut data, FlushDecompress::None);
        input.advance((unpacker.total_in() - totals.packed_size) as usize);
        totals.packed_size = unpacker.total_in();
        let produced = &data[..(unpacker.total_out() - totals.size) as usize];
        totals.add(produced);
        output.write(produced)?;
        match status {
            Ok(flate2::Status::StreamEnd) => return Ok(totals),
            Ok(_) if is_at_end && produced.is_empty() => return Err(cut_short()),
            Ok(_) => {}
            Err(_) => return Err(Error::failed("invalid compressed data--format violated")),
        }
    }
}

/// Copies at most `limit` bytes as they are.
pub fn store(input: &mut Reader, output: &mut Writer, limit: u64) -> Result<Totals> {
    let mut totals = Totals::default();
    let packed_size = transfer::for_each_piece(input, limit, |piece| {
        totals.add(piece);
        output.write(piece)
    })?;
    Ok(Totals { packed_size, ..totals })
}

pub fn cut_short() -> Error {
    Error::failed("unexpected end of file")
}
