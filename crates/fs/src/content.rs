//! A regular file's bytes, cut into slots of a fixed size. What no piece covers reads as zeros.

use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::block::Block;

pub(crate) const SLOT_BYTES: usize = 64 << 10;
const SLOT: u64 = SLOT_BYTES as u64;
/// As on ext4.
pub(crate) const LARGEST_FILE: u64 = 1 << 44;
/// Content up to this size lives in its inode's row. A history row of that size still needs no overflow page.
const INLINE_BYTES: usize = 900;

pub(crate) type ChunkId = i64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Chunk {
    pub id: ChunkId,
    pub length: u32,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Data {
    Held(Block),
    Stored(Chunk),
}

/// The bytes at the start of one slot.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Piece {
    pub slot: u32,
    pub data: Data,
}

impl Piece {
    fn len(&self) -> usize {
        match &self.data {
            Data::Held(block) => block.len(),
            Data::Stored(chunk) => chunk.length as usize,
        }
    }
}

/// What lies at an offset.
pub(crate) enum Span<T> {
    Data(T, Range<usize>),
    /// This many zeros. None at the end of the file.
    Hole(usize),
}

#[derive(Clone, Default)]
pub(crate) struct Content {
    size: u64,
    /// In the order of their slots.
    pieces: Vec<Piece>,
    /// The first slot that may differ from what is stored.
    changed_from: Option<u32>,
    has_stored_extents: bool,
}

impl Content {
    pub fn from_inline(size: u64, bytes: Vec<u8>) -> Self {
        let piece = (!bytes.is_empty()).then(|| Piece { slot: 0, data: Data::Held(Arc::new(bytes)) });
        Self { size, pieces: piece.into_iter().collect(), ..Self::default() }
    }

    pub fn from_extents(size: u64, pieces: Vec<Piece>) -> Self {
        Self { size, pieces, changed_from: None, has_stored_extents: true }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// What counts against the quota. Holes are free, but any piece before the last counts as a whole slot, which
    /// bounds their number.
    pub fn weight(&self) -> u64 {
        self.pieces.split_last().map_or(0, |(last, others)| others.len() as u64 * SLOT + last.len() as u64)
    }

    /// How much a write to `range`, which is not empty, would add to the weight.
    pub fn growth(&self, range: &Range<u64>) -> u64 {
        let (first, last) = (slot_of(range.start), slot_of(range.end - 1));
        let present = self.position(last + 1) - self.position(first);
        let pieces = (self.pieces.len() - present) as u64 + u64::from(last - first) + 1;
        let written = (last, range.end - start_of(last));
        let (_, tail) = self.pieces.last().map_or(written, |piece| written.max((piece.slot, piece.len() as u64)));
        (pieces - 1) * SLOT + tail - self.weight()
    }

    /// The memory that it takes, apart from stored chunks.
    pub fn footprint(&self) -> usize {
        let held = |piece: &Piece| if matches!(piece.data, Data::Held(_)) { piece.len() } else { 0 };
        self.pieces.iter().map(|piece| size_of::<Piece>() + held(piece)).sum()
    }

    /// Where the pieces lie, in order. The rest is holes.
    pub fn data_ranges(&self) -> impl Iterator<Item = Range<u64>> {
        self.pieces.iter().map(|piece| start_of(piece.slot)..start_of(piece.slot) + piece.len() as u64)
    }

    /// It reads no chunk, so the same bytes in another layout count as different.
    pub fn is_same(&self, other: &Self) -> bool {
        self.size == other.size && self.pieces == other.pieces
    }

    pub fn span_at(&self, offset: u64) -> Span<Data> {
        let within = (offset % SLOT) as usize;
        if offset >= self.size {
            return Span::Hole(0);
        }
        match self.find(slot_of(offset)).ok().map(|index| &self.pieces[index]) {
            Some(piece) if within < piece.len() => Span::Data(piece.data.clone(), within..piece.len()),
            _ => Span::Hole((self.size - offset).min((SLOT_BYTES - within) as u64) as usize),
        }
    }

    /// Brings the piece into memory that a change starting or ending at `offset` would cut, so that the change
    /// itself cannot fail halfway. Returns the bytes loaded.
    pub fn prepare_cut(&mut self, offset: u64, load: impl FnOnce(Chunk) -> Result<Block>) -> Result<usize> {
        let slot = slot_of(offset);
        let Ok(index) = self.find(slot) else { return Ok(0) };
        match self.pieces[index].data {
            Data::Stored(chunk) if offset > start_of(slot) => {
                let block = load(chunk)?;
                self.note_change(slot);
                self.pieces[index].data = Data::Held(block);
                Ok(chunk.length as usize)
            }
            _ => Ok(0),
        }
    }

    /// Both ends must have been through [`prepare_cut`](Self::prepare_cut).
    pub fn write(&mut self, mut offset: u64, mut bytes: &[u8]) {
        self.note_change(slot_of(offset));
        while !bytes.is_empty() {
            let (slot, within) = (slot_of(offset), (offset % SLOT) as usize);
            let (part, rest) = bytes.split_at(bytes.len().min(SLOT_BYTES - within));
            let index = self.find(slot).unwrap_or_else(|index| {
                self.pieces.insert(index, Piece { slot, data: Data::Held(Block::default()) });
                index
            });
            match &mut self.pieces[index].data {
                Data::Held(block) => overwrite(Arc::make_mut(block), within, part),
                covered @ Data::Stored(_) => *covered = Data::Held(Arc::new(part.to_vec())),
            }
            offset += part.len() as u64;
            bytes = rest;
        }
        self.size = self.size.max(offset);
    }

    /// `size` must have been through [`prepare_cut`](Self::prepare_cut).
    pub fn set_size(&mut self, size: u64) {
        self.note_change(slot_of(size));
        self.size = size;
        self.pieces.truncate(self.pieces.partition_point(|piece| start_of(piece.slot) < size));
        self.pieces.shrink_to(2 * self.pieces.len() + 1);
        if let Some(Piece { slot, data: Data::Held(block) }) = self.pieces.last_mut()
            && let Some(kept) = block.get(..(size - start_of(*slot)).min(SLOT) as usize)
            && kept.len() < block.len()
        {
            *block = Arc::new(kept.to_vec());
        }
    }

    pub fn replace(&mut self, with: Self) {
        *self = Self { changed_from: Some(0), has_stored_extents: self.has_stored_extents, ..with };
    }

    /// The bytes, if they are few enough to be stored without chunks.
    pub fn inline(&self) -> Option<&[u8]> {
        match self.pieces.as_slice() {
            [] => Some(&[]),
            [Piece { slot: 0, data: Data::Held(block) }] if block.len() <= INLINE_BYTES => Some(block),
            _ => None,
        }
    }

    pub fn has_stored_extents(&self) -> bool {
        self.has_stored_extents
    }

    /// The first slot whose extent may need saving, and the pieces that belong in extents from there on.
    pub fn changed_extents(&self) -> Option<(u32, &[Piece])> {
        let first = self.changed_from?;
        match self.inline() {
            Some(_) => self.has_stored_extents.then_some((0, &[])),
            None => Some((first, &self.pieces[self.position(first)..])),
        }
    }

    /// Takes the chunks that the pieces of [`changed_extents`](Self::changed_extents) were saved as.
    pub fn mark_saved(&mut self, chunks: &[Chunk], mut release: impl FnMut(Chunk, Block)) {
        for (piece, &chunk) in self.pieces.iter_mut().rev().zip(chunks.iter().rev()) {
            if let Data::Held(block) = std::mem::replace(&mut piece.data, Data::Stored(chunk)) {
                release(chunk, block);
            }
        }
        self.changed_from = None;
        self.has_stored_extents = self.inline().is_none();
    }

    fn note_change(&mut self, slot: u32) {
        let slot = if self.has_stored_extents { slot } else { 0 };
        self.changed_from = Some(self.changed_from.map_or(slot, |earlier| earlier.min(slot)));
    }

    fn find(&self, slot: u32) -> std::result::Result<usize, usize> {
        self.pieces.binary_search_by_key(&slot, |piece| piece.slot)
    }

    fn position(&self, slot: u32) -> usize {
        self.pieces.partition_point(|piece| piece.slot < slot)
    }
}

fn slot_of(offset: u64) -> u32 {
    (offset / SLOT) as u32
}

fn start_of(slot: u32) -> u64 {
    u64::from(slot) * SLOT
}

fn overwrite(block: &mut Vec<u8>, at: usize, bytes: &[u8]) {
    let end = at + bytes.len();
    if end > block.capacity() {
        // Doubles, as a vector would, but never past the slot.
        block.reserve_exact(end.max(2 * block.capacity()).min(SLOT_BYTES) - block.len());
    }
    block.resize(block.len().max(at), 0);
    let (replaced, added) = bytes.split_at(bytes.len().min(block.len() - at));
    block[at..at + replaced.len()].copy_from_slice(replaced);
    block.extend_from_slice(added);
}
