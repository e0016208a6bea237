use std::cell::Cell;
use std::io::SeekFrom;
use std::ops::Range;

use bytes::Bytes;
use tenantbox_budget::uncharged;

use crate::content::{LARGEST_FILE, SLOT_BYTES, Span};
use crate::mounts::Place;
use crate::tree::Tree;
use crate::{Call, Errno, Metadata, Mounts, Result, block};

static ZEROS: [u8; SLOT_BYTES] = [0; SLOT_BYTES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenOptions {
    pub read: bool,
    pub write: bool,
    pub append: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
    /// For a new file, before the umask.
    pub mode: u32,
    /// The path was found by a recursive walk, not named by the script. A protected file then fails with
    /// `PermissionDenied`, and the call goes on where it would otherwise be blocked.
    pub found_by_walk: bool,
}

impl OpenOptions {
    pub const READ: Self = Self {
        read: true,
        write: false,
        append: false,
        create: false,
        exclusive: false,
        truncate: false,
        mode: 0o666,
        found_by_walk: false,
    };
    pub const READ_IN_WALK: Self = Self { found_by_walk: true, ..Self::READ };
    /// As `>` does.
    pub const WRITE: Self = Self { read: false, write: true, create: true, truncate: true, ..Self::READ };
    /// As `>>` does.
    pub const APPEND: Self = Self { append: true, truncate: false, ..Self::WRITE };
    /// As `<>` does.
    pub const READ_WRITE: Self = Self { write: true, create: true, ..Self::READ };
    pub const CREATE_NEW: Self = Self { exclusive: true, ..Self::WRITE };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Null,
    Zero,
    Full,
    Random,
    /// `/dev/fd/N`, `/dev/stdin` and their like: one of the opener's own descriptors.
    Descriptor(i32),
}

pub enum Opened {
    File(File),
    Device(Device),
}

/// An open file with an offset. It keeps its content after the last link to it is removed.
/// A directory opens for reading, and then fails each read with `IsDirectory`.
pub struct File {
    mounts: Mounts,
    place: Place,
    offset: Cell<u64>,
    is_readable: bool,
    writing: Option<Writing>,
}

/// What a file that is open for writing needs besides.
pub(crate) struct Writing {
    pub call: Call,
    /// As it was when the file was opened.
    pub path: Vec<u8>,
    pub appends: bool,
}

impl File {
    /// Takes over a handle that the node already counts.
    pub(crate) fn new(mounts: &Mounts, place: Place, is_readable: bool, writing: Option<Writing>) -> Self {
        Self { mounts: mounts.clone(), place, offset: Cell::new(0), is_readable, writing }
    }

    /// The next piece of the file, shared with the cache and not copied. Empty at the end.
    pub fn read_chunk(&self) -> Result<Bytes> {
        let chunk = self.read_at(self.offset.get())?;
        self.offset.update(|offset| offset + chunk.len() as u64);
        Ok(chunk)
    }

    fn read_at(&self, offset: u64) -> Result<Bytes> {
        if !self.is_readable {
            return Err(Errno::BadDescriptor);
        }
        Ok(match self.with_tree(|tree| tree.read(self.place.id, offset))? {
            Span::Data(block, range) => block::lend(block, range),
            Span::Hole(length) => Bytes::from_static(&ZEROS[..length]),
        })
    }

    /// Writes all of `data` in one piece, or none of it.
    pub fn write(&self, data: &[u8]) -> Result<()> {
        let writing = self.writing.as_ref().ok_or(Errno::BadDescriptor)?;
        if !data.is_empty() {
            self.offset.set(self.write_at((!writing.appends).then(|| self.offset.get()), data)?);
        }
        Ok(())
    }

    fn write_at(&self, offset: Option<u64>, data: &[u8]) -> Result<u64> {
        self.change(|tree, quota| tree.write(self.place.id, offset, data, quota))
    }

    pub fn seek(&self, to: SeekFrom) -> Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.offset.get().checked_add_signed(step),
            SeekFrom::End(step) => self.metadata()?.size.checked_add_signed(step),
        };
        self.offset.set(offset.filter(|&offset| offset <= LARGEST_FILE).ok_or(Errno::Invalid)?);
        Ok(self.offset.get())
    }

    /// Growing a file leaves a hole, which takes no space.
    pub fn set_len(&self, size: u64) -> Result<()> {
        self.change(|tree, _| tree.set_size(self.place.id, size))
    }

    pub fn metadata(&self) -> Result<Metadata> {
        let Place { mount, id, .. } = self.place;
        self.with_tree(|tree| Ok(tree.node(id)?.metadata(mount as u64, id)))
    }

    /// Where the file has stored bytes, in order. The rest is holes.
    pub fn data_ranges(&self) -> Result<Vec<Range<u64>>> {
        self.with_tree(|tree| Ok(tree.node(self.place.id)?.content()?.data_ranges().collect()))
    }

    /// What the content counts against the quota.
    pub fn weight(&self) -> Result<u64> {
        self.with_tree(|tree| Ok(tree.node(self.place.id)?.weight()))
    }

    /// Replaces this file's content with all of `source`'s, by sharing chunks where it can. The offsets stay.
    pub fn copy_from(&self, source: &File) -> Result<()> {
        if !source.is_readable {
            return Err(Errno::BadDescriptor);
        }
        if self.place.mount == source.place.mount && self.mounts.is_same(&source.mounts) {
            return self.change(|tree, quota| tree.share_content(self.place.id, source.place.id, quota));
        }
        // A snapshot of the layout, so that holes cost nothing and a source that keeps growing still ends.
        let (size, starts) = source.with_tree(|tree| {
            let content = tree.node(source.place.id)?.content()?;
            Ok((content.size(), content.data_ranges().map(|range| range.start).collect::<Vec<_>>()))
        })?;
        let copied = self.copy_pieces(source, size, &starts);
        uncharged(|| drop(starts));
        copied
    }

    fn copy_pieces(&self, source: &File, size: u64, starts: &[u64]) -> Result<()> {
        self.set_len(0)?;
        for &start in starts {
            let piece = source.read_at(start)?;
            if !piece.is_empty() {
                self.write_at(Some(start), &piece)?;
            }
        }
        self.set_len(size)
    }

    /// Hands `edit` the tree and its quota.
    fn change<T>(&self, edit: impl FnOnce(&mut Tree, u64) -> Result<T>) -> Result<T> {
        let writing = self.writing.as_ref().ok_or(Errno::BadDescriptor)?;
        self.with_tree(|tree| {
            let value = edit(tree, self.mounts.quota(self.place.mount))?;
            if tree.node(self.place.id)?.links > 0 {
                tree.note_write(&writing.call, self.place.entry(), &writing.path);
            }
            Ok(value)
        })
    }

    fn with_tree<T>(&self, work: impl FnOnce(&mut Tree) -> Result<T>) -> Result<T> {
        uncharged(|| work(&mut self.mounts.lock(self.place.mount)))
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // It can only fail on a closed volume, which counts no handles.
        _ = self.with_tree(|tree| tree.close_handle(self.place.id));
        uncharged(|| self.writing = None);
    }
}
