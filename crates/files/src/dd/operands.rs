//! The `name=value` operands of `dd`.

use bstr::ByteSlice;
use tenantbox_command::{Error, Result, quote};
use tenantbox_format::size::{self, SizeError};

const DEFAULT_BLOCK_BYTES: u64 = 512;
const CONVERSIONS: &str = "lcase ucase swab sync sparse excl nocreat notrunc noerror fdatasync fsync";
/// Only the first five change anything where there are no disks and no terminals.
const FLAGS: &str = "append fullblock count_bytes skip_bytes seek_bytes \
    binary text direct dsync sync nonblock noatime nocache noctty";

/// A count of blocks, or of bytes if it ends in `B`.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub number: u64,
    pub is_bytes: bool,
}

impl Amount {
    pub fn bytes(self, block_bytes: u64) -> u64 {
        if self.is_bytes { self.number } else { self.number.saturating_mul(block_bytes) }
    }
}

#[derive(Default)]
pub struct Operands<'a> {
    pub input: Option<&'a [u8]>,
    pub output: Option<&'a [u8]>,
    pub input_block: u64,
    pub output_block: u64,
    /// `bs` was given, so each block is written as it was read.
    pub keeps_blocks: bool,
    pub count: Option<Amount>,
    pub skip: Amount,
    pub seek: Amount,
    pub status: &'static str,
    /// Conversions and flags, each with the operand that named it.
    words: Vec<(&'a [u8], &'static str)>,
}

impl<'a> Operands<'a> {
    pub fn parse(given: &[&'a [u8]]) -> Result<Self> {
        let mut this = Self { input_block: DEFAULT_BLOCK_BYTES, output_block: DEFAULT_BLOCK_BYTES, ..Self::default() };
        let mut block = None;
        for &operand in given {
            let unrecognized = || Error::usage(format_args!("unrecognized operand {}", quote::curly(operand)));
            let (name, value) = operand.split_once_str("=").ok_or_else(unrecognized)?;
            match name {
                b"if" => this.input = Some(value),
                b"of" => this.output = Some(value),
                b"bs" => block = Some(block_size(value)?),
                b"ibs" => this.input_block = block_size(value)?,
                b"obs" => this.output_block = block_size(value)?,
                b"count" => this.count = Some(amount(value)?),
                b"skip" | b"iseek" => this.skip = amount(value)?,
                b"seek" | b"oseek" => this.seek = amount(value)?,
                b"status" => this.status = known_word(value, "none noxfer progress", "status level")?,
                b"conv" => this.add_words(name, value, CONVERSIONS, "conversion")?,
                b"iflag" => this.add_words(name, value, FLAGS, "input flag")?,
                b"oflag" => this.add_words(name, value, FLAGS, "output flag")?,
                _ => return Err(unrecognized()),
            }
        }
        if let Some(block) = block {
            let converts = ["lcase", "ucase", "swab"].iter().any(|word| this.has("conv", word));
            (this.input_block, this.output_block, this.keeps_blocks) = (block, block, !converts);
        }
        let counts_bytes = this.has("iflag", "count_bytes");
        this.count = this.count.map(|count| Amount { is_bytes: count.is_bytes || counts_bytes, ..count });
        this.skip.is_bytes |= this.has("iflag", "skip_bytes");
        this.seek.is_bytes |= this.has("oflag", "seek_bytes");
        for (first, second) in [("lcase", "ucase"), ("excl", "nocreat")] {
            if this.has("conv", first) && this.has("conv", second) {
                return Err(Error::failed(format_args!("cannot combine {first} and {second}")));
            }
        }
        Ok(this)
    }

    pub fn has(&self, operand: &str, word: &str) -> bool {
        self.words.contains(&(operand.as_bytes(), word))
    }

    fn add_words(&mut self, operand: &'a [u8], list: &[u8], known: &'static str, what: &str) -> Result<()> {
        for word in list.split_str(",") {
            self.words.push((operand, known_word(word, known, what)?));
        }
        Ok(())
    }
}

fn known_word(word: &[u8], known: &'static str, what: &str) -> Result<&'static str> {
    let invalid = || Error::usage(format_args!("invalid {what}: {}", quote::curly(word)));
    known.split(' ').find(|known| known.as_bytes() == word).ok_or_else(invalid)
}

fn block_size(text: &[u8]) -> Result<u64> {
    Some(amount(text)?.number).filter(|&bytes| bytes > 0).ok_or_else(|| invalid_number(text, SizeError::Invalid))
}

/// `2x4K` is a product.
fn amount(text: &[u8]) -> Result<Amount> {
    const UNITS: &[u8] = b"bcEGkKMPTwYZ";
    let multiply = |product: u64, factor: &[u8]| {
        let plain = factor.strip_suffix(b"B").filter(|digits| digits.last().is_some_and(u8::is_ascii_digit));
        let product = product.checked_mul(size::parse_with_units(plain.unwrap_or(factor), UNITS)?);
        product.filter(|&product| product <= i64::MAX as u64).ok_or(SizeError::Overflow)
    };
    let number = text.split_str("x").try_fold(1, multiply).map_err(|error| invalid_number(text, error))?;
    Ok(Amount { number, is_bytes: text.contains(&b'B') })
}

fn invalid_number(text: &[u8], error: SizeError) -> Error {
    Error::failed(format_args!("invalid number: {}{}", quote::curly(text), error.note()))
}
