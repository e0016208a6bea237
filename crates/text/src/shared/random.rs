//! Random choices for `shuf`, `sort -R` and the names of temporary files.

use std::hash::{BuildHasher, RandomState};

use tenantbox_command::{Context, Error, Reader, Result, quote};

pub enum Random {
    /// The state of a SplitMix64 generator.
    Generated(u64),
    FromFile(Source),
}

/// Spends a file's bytes as GNU does, so that one `--random-source` gives the same shuffle in both.
pub struct Source {
    name: Vec<u8>,
    reader: Reader,
    /// Randomness left over from the last choice: a number from 0 to `largest`.
    number: u64,
    largest: u64,
}

impl Random {
    pub fn new(context: &Context, source: Option<&[u8]>) -> Result<Self> {
        let Some(name) = source else { return Ok(Self::Generated(RandomState::new().hash_one(0))) };
        let reader = super::input::open(context, name)?;
        Ok(Self::FromFile(Source { name: name.to_vec(), reader, number: 0, largest: 0 }))
    }

    pub fn salt(&mut self) -> Result<u64> {
        self.up_to(u64::MAX)
    }

    /// A number from 0 to `last`, both included.
    pub fn up_to(&mut self, last: u64) -> Result<u64> {
        match self {
            Self::FromFile(source) => source.up_to(last),
            Self::Generated(state) => {
                *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
                let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
                Ok(((u128::from(mixed ^ mixed >> 31) * (u128::from(last) + 1)) >> 64) as u64)
            }
        }
    }
}

impl Source {
    fn up_to(&mut self, last: u64) -> Result<u64> {
        loop {
            while self.largest < last {
                self.number = self.number << 8 | u64::from(self.next_byte()?);
                self.largest = self.largest << 8 | 0xff;
            }
            if self.largest == last {
                self.largest = 0;
                return Ok(std::mem::take(&mut self.number));
            }
            // The numbers above the last whole multiple of `choices` would favour small results.
            let (choices, excess) = (last + 1, self.largest - last);
            let (unfair, choice) = (excess % choices, self.number % choices);
            if self.number <= self.largest - unfair {
                (self.number, self.largest) = (self.number / choices, excess / choices);
                return Ok(choice);
            }
            (self.number, self.largest) = (choice, unfair - 1);
        }
    }

    fn next_byte(&mut self) -> Result<u8> {
        let name = || quote::curly(&self.name);
        let next = self.reader.peek().map_err(|error| error.about(format_args!("{}: read error", name())))?;
        let byte = *next.first().ok_or_else(|| Error::failed(format_args!("{}: end of file", name())))?;
        self.reader.advance(1);
        Ok(byte)
    }
}
