//! Steps with their content, for showing.

use super::{State, Step};
use crate::content::{Content, Data, Span};
use crate::node::Body;
use crate::store::Store;
use crate::{FileKind, VolumeError};

const LARGEST_FILE_BYTES: u64 = 4 << 20;
/// For all the files of one diff.
const MOST_BYTES: u64 = 64 << 20;

/// A path whose kind, mode or content may differ.
pub struct Difference {
    pub path: Vec<u8>,
    pub before: Option<Side>,
    pub after: Option<Side>,
}

pub struct Side {
    pub kind: FileKind,
    pub mode: u32,
    /// The file once had a protected path.
    pub is_protected: bool,
    /// A file's content or a symlink's target, or `None` if it is too large. Empty for a directory, and where both
    /// sides are known to have the same content.
    pub bytes: Option<Vec<u8>>,
}

pub(super) fn read(store: &Store, steps: Vec<Step>) -> Result<Vec<Difference>, VolumeError> {
    let (mut differences, mut bytes_left) = (Vec::new(), MOST_BYTES);
    for Step { path, from, to } in steps {
        let contents = [&from, &to].map(|state| state.as_ref().and_then(content_of));
        let is_same = matches!(contents, [Some(old), Some(new)] if old.is_same(new));
        let sizes = contents.map(|content| content.filter(|_| !is_same).map_or(0, Content::size));
        let fits = sizes.iter().all(|&size| size <= LARGEST_FILE_BYTES) && sizes.iter().sum::<u64>() <= bytes_left;
        if fits {
            bytes_left -= sizes.iter().sum::<u64>();
        }
        let side = |State { node, .. }: State| {
            let bytes = match &node.body {
                Body::File(content) if !is_same => fits.then(|| read_all(store, content)).transpose()?,
                Body::Symlink(target) => Some(target.to_vec()),
                _ => Some(Vec::new()),
            };
            Ok::<_, VolumeError>(Side { kind: node.kind(), mode: node.mode, is_protected: node.is_protected, bytes })
        };
        differences.push(Difference { path, before: from.map(side).transpose()?, after: to.map(side).transpose()? });
    }
    Ok(differences)
}

fn content_of(state: &State) -> Option<&Content> {
    if let Body::File(content) = &state.node.body { Some(content) } else { None }
}

fn read_all(store: &Store, content: &Content) -> Result<Vec<u8>, VolumeError> {
    let mut bytes = Vec::with_capacity(content.size() as usize);
    loop {
        match content.span_at(bytes.len() as u64) {
            Span::Hole(0) => return Ok(bytes),
            Span::Hole(length) => bytes.resize(bytes.len() + length, 0),
            Span::Data(Data::Held(block), range) => bytes.extend_from_slice(&block[range]),
            Span::Data(Data::Stored(chunk), range) => bytes.extend_from_slice(&store.chunk(chunk)?[range]),
        }
    }
}
