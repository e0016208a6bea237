//! Hashes, random bytes and compression, which an interpreter would be too slow at.

use std::io::{self, BufReader, Read};

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder, GzEncoder, MultiGzDecoder, ZlibDecoder, ZlibEncoder};
use serde::Deserialize;
use sha2::Digest;
use tenantbox_command::Budget;

use crate::reply::{Answer, Failure, Reply};

/// How much is done between two polls.
const PIECE_BYTES: usize = 64 << 10;
const BEST_COMPRESSION: u32 = 9;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Gzip,
    Zlib,
    Raw,
}

pub fn hash(algorithm: Algorithm, data: &[u8], budget: &Budget) -> Answer {
    match algorithm {
        Algorithm::Md5 => digest::<md5::Md5>(data, budget),
        Algorithm::Sha1 => digest::<sha1::Sha1>(data, budget),
        Algorithm::Sha224 => digest::<sha2::Sha224>(data, budget),
        Algorithm::Sha256 => digest::<sha2::Sha256>(data, budget),
        Algorithm::Sha384 => digest::<sha2::Sha384>(data, budget),
        Algorithm::Sha512 => digest::<sha2::Sha512>(data, budget),
    }
}

fn digest<D: Digest>(data: &[u8], budget: &Budget) -> Answer {
    let mut state = D::new();
    for piece in data.chunks(PIECE_BYTES) {
        budget.poll()?;
        state.update(piece);
    }
    Ok(Reply::Bytes(state.finalize().to_vec().into()))
}

pub fn random(length: usize, budget: &Budget) -> Answer {
    budget.reserve(length)?;
    let mut data = vec![0; length];
    for piece in data.chunks_mut(PIECE_BYTES) {
        budget.poll()?;
        getrandom::getrandom(piece).map_err(Failure::thrown)?;
    }
    Ok(Reply::Bytes(data.into()))
}

pub fn compress(format: Format, level: u32, data: &[u8], budget: &Budget) -> Answer {
    let (input, level) = (polled(data, budget), Compression::new(level.min(BEST_COMPRESSION)));
    match format {
        Format::Gzip => drain(GzEncoder::new(input, level), budget),
        Format::Zlib => drain(ZlibEncoder::new(input, level), budget),
        Format::Raw => drain(DeflateEncoder::new(input, level), budget),
    }
}

pub fn decompress(format: Format, data: &[u8], budget: &Budget) -> Answer {
    let input = polled(data, budget);
    match format {
        Format::Gzip => drain(MultiGzDecoder::new(input), budget),
        Format::Zlib => drain(ZlibDecoder::new(input), budget),
        Format::Raw => drain(DeflateDecoder::new(input), budget),
    }
}

/// A codec may read much before it gives anything, so its input polls too.
fn polled<'a>(data: &'a [u8], budget: &'a Budget) -> BufReader<Polled<'a>> {
    BufReader::with_capacity(PIECE_BYTES, Polled { data, budget })
}

struct Polled<'a> {
    data: &'a [u8],
    budget: &'a Budget,
}

impl Read for Polled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.budget.poll().map_err(io::Error::other)?;
        self.data.read(buffer)
    }
}

fn drain(mut source: impl Read, budget: &Budget) -> Answer {
    let mut output = Vec::new();
    loop {
        budget.poll()?;
        budget.grow(&mut output, PIECE_BYTES)?;
        if source.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut output).map_err(Failure::thrown)? == 0 {
            return Ok(Reply::Bytes(output.into()));
        }
    }
}
