use sha2::Digest;
use tenantbox_command::{Budget, Reader, Result};

use crate::parse_integer;

#[derive(Clone, Copy, PartialEq)]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
    /// From 1 to 64 bytes.
    Blake2b {
        bytes: usize,
    },
}

impl Algorithm {
    pub const BLAKE2B_512: Self = Self::Blake2b { bytes: 64 };
    pub const SHAS: [Self; 5] = [Self::Sha1, Self::Sha224, Self::Sha256, Self::Sha384, Self::Sha512];

    pub fn blake2b(bits: usize) -> Option<Self> {
        ((1..=512).contains(&bits) && bits.is_multiple_of(8)).then_some(Self::Blake2b { bytes: bits / 8 })
    }

    pub fn from_tag(tag: &[u8]) -> Option<Self> {
        match tag.strip_prefix(b"BLAKE2b-") {
            Some(bits) => Self::blake2b(parse_integer(bits)?),
            None => {
                Self::SHAS.into_iter().chain([Self::Md5, Self::BLAKE2B_512]).find(|known| known.tag().as_bytes() == tag)
            }
        }
    }

    pub fn tag(self) -> String {
        match self {
            Self::Md5 => "MD5".into(),
            Self::Sha1 => "SHA1".into(),
            Self::BLAKE2B_512 => "BLAKE2b".into(),
            Self::Blake2b { .. } => format!("BLAKE2b-{}", self.bits()),
            _ => format!("SHA{}", self.bits()),
        }
    }

    pub fn bits(self) -> usize {
        match self {
            Self::Md5 => 128,
            Self::Sha1 => 160,
            Self::Sha224 => 224,
            Self::Sha256 => 256,
            Self::Sha384 => 384,
            Self::Sha512 => 512,
            Self::Blake2b { bytes } => 8 * bytes,
        }
    }

    pub fn hex_digest(self, reader: &mut Reader, budget: &Budget) -> Result<String> {
        let digest = match self {
            Self::Md5 => digest::<md5::Md5>(reader, budget)?,
            Self::Sha1 => digest::<sha1::Sha1>(reader, budget)?,
            Self::Sha224 => digest::<sha2::Sha224>(reader, budget)?,
            Self::Sha256 => ring_digest(&ring::digest::SHA256, reader, budget)?,
            Self::Sha384 => ring_digest(&ring::digest::SHA384, reader, budget)?,
            Self::Sha512 => ring_digest(&ring::digest::SHA512, reader, budget)?,
            Self::Blake2b { bytes } => {
                let mut state = blake2b_simd::Params::new().hash_length(bytes).to_state();
                feed(reader, budget, |piece| _ = state.update(piece))?;
                state.finalize().as_bytes().to_vec()
            }
        };
        Ok(digest
            .iter()
            .flat_map(|byte| [byte >> 4, byte & 15])
            .filter_map(|digit| char::from_digit(digit.into(), 16))
            .collect())
    }
}

fn digest<D: Digest>(reader: &mut Reader, budget: &Budget) -> Result<Vec<u8>> {
    let mut state = D::new();
    feed(reader, budget, |piece| state.update(piece))?;
    Ok(state.finalize().to_vec())
}

/// Twice as fast as `sha2` on a processor without SHA instructions, but it lacks SHA-224.
fn ring_digest(algorithm: &'static ring::digest::Algorithm, reader: &mut Reader, budget: &Budget) -> Result<Vec<u8>> {
    let mut state = ring::digest::Context::new(algorithm);
    feed(reader, budget, |piece| state.update(piece))?;
    Ok(state.finish().as_ref().to_vec())
}

/// In pieces, since a chunk may be a whole here-document.
fn feed(reader: &mut Reader, budget: &Budget, mut update: impl FnMut(&[u8])) -> Result<()> {
    while let Some(chunk) = reader.chunk()? {
        for piece in chunk.chunks(64 << 10) {
            budget.poll()?;
            update(piece);
        }
    }
    Ok(())
}

/// POSIX's CRC and the size of the input. The CRC is zlib's with the bits of everything reversed, and a start of 0.
pub fn posix_crc(reader: &mut Reader, budget: &Budget) -> Result<(u32, u64)> {
    let mut crc = crc32fast::Hasher::new_with_initial(!0);
    let mut update = |piece: &[u8]| crc.update(&piece.iter().map(|byte| byte.reverse_bits()).collect::<Vec<_>>());
    let mut size = 0u64;
    feed(reader, budget, |piece| {
        size += piece.len() as u64;
        update(piece);
    })?;
    update(&size.to_le_bytes()[..8 - size.leading_zeros() as usize / 8]);
    Ok((crc.finalize().reverse_bits(), size))
}
