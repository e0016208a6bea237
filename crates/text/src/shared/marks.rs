//! Finds the ends of lines and fields a block at a time. They lie so close together that a call of `memchr` for each
//! would cost more than the search.

use wide::u8x16;

const BLOCK_BYTES: usize = u64::BITS as usize;

/// The positions of line ends and delimiters in a text, in order. Past the last, each is the length of the text.
pub struct Marks<'a> {
    text: &'a [u8],
    line_end: u8,
    delimiter: Option<u8>,
    /// Where the current block starts.
    base: usize,
    /// A bit for each mark in the block that has not been handed out.
    marks: u64,
    /// A bit for each line end in the block.
    line_ends: u64,
}

impl<'a> Marks<'a> {
    #[inline]
    pub fn new(text: &'a [u8], line_end: u8, delimiter: Option<u8>) -> Self {
        let mut marks = Self { text, line_end, delimiter, base: 0, marks: 0, line_ends: 0 };
        marks.load();
        marks
    }

    #[inline(always)]
    pub fn next_mark(&mut self) -> usize {
        while self.marks == 0 {
            if !self.next_block() {
                return self.text.len();
            }
        }
        let offset = self.marks.trailing_zeros();
        self.marks &= self.marks - 1;
        self.base + offset as usize
    }

    /// Passes over any delimiters before it.
    #[inline(always)]
    pub fn next_line_end(&mut self) -> usize {
        while self.marks & self.line_ends == 0 {
            if !self.next_block() {
                self.marks = 0;
                return self.text.len();
            }
        }
        let offset = (self.marks & self.line_ends).trailing_zeros();
        self.marks &= !1 << offset;
        self.base + offset as usize
    }

    #[inline(always)]
    fn next_block(&mut self) -> bool {
        let has_more = self.base + BLOCK_BYTES < self.text.len();
        if has_more {
            self.base += BLOCK_BYTES;
            self.load();
        }
        has_more
    }

    #[inline(always)]
    fn load(&mut self) {
        let rest = &self.text[self.base..];
        self.line_ends = bits_of_next(rest, self.line_end);
        self.marks = self.line_ends | self.delimiter.map_or(0, |delimiter| bits_of_next(rest, delimiter));
    }
}

#[inline(always)]
fn bits_of_next(rest: &[u8], byte: u8) -> u64 {
    rest.first_chunk().map_or_else(|| bits_of_few(rest, byte), |block| bits_of(block, byte))
}

#[inline(always)]
fn bits_of(block: &[u8; BLOCK_BYTES], byte: u8) -> u64 {
    let in_part = |part: &[u8; 16]| u64::from(u8x16::from_array(*part).simd_eq(u8x16::splat(byte)).to_bitmask());
    block.as_chunks().0.iter().rfold(0, |bits, part| bits << 16 | in_part(part))
}

#[cold]
fn bits_of_few(bytes: &[u8], byte: u8) -> u64 {
    bytes.iter().rfold(0, |bits, &other| bits << 1 | u64::from(other == byte))
}
