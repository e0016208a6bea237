use crate::block::Block;
use crate::content::Chunk;
use crate::node::{Entry, Name, Node, NodeId};
use crate::store::Store;
use crate::{Errno, Programs, Result, VolumeError};

/// Where a tree's nodes come from.
pub(crate) enum Backing {
    /// Never written, so what changes stays in memory.
    System(Programs),
    Store(Box<Store>),
    Closed,
}

impl Backing {
    pub fn store(&self) -> std::result::Result<&Store, VolumeError> {
        if let Self::Store(store) = self { Ok(store) } else { Err(VolumeError::Closed) }
    }

    pub fn store_mut(&mut self) -> std::result::Result<&mut Store, VolumeError> {
        if let Self::Store(store) = self { Ok(store) } else { Err(VolumeError::Closed) }
    }

    pub fn node(&self, id: NodeId) -> Result<Node> {
        match self {
            Self::System(image) => image.node(id).ok_or(Errno::NotFound),
            Self::Store(store) => store.node(id)?.ok_or(Errno::NotFound),
            Self::Closed => Err(Errno::Io),
        }
    }

    pub fn entry(&self, parent: NodeId, name: &[u8]) -> Result<Option<Entry>> {
        match self {
            Self::System(image) => Ok(image.entry(parent, name)),
            Self::Store(store) => Ok(store.entry(parent, name)?),
            Self::Closed => Err(Errno::Io),
        }
    }

    pub fn entries(&self, parent: NodeId) -> Result<Vec<(Name, Entry)>> {
        match self {
            Self::System(image) => Ok(image.entries(parent)),
            Self::Store(store) => Ok(store.entries(parent)?),
            Self::Closed => Err(Errno::Io),
        }
    }

    pub fn chunk(&self, chunk: Chunk) -> Result<Block> {
        match self {
            Self::Store(store) => Ok(store.chunk(chunk)?),
            Self::System(_) | Self::Closed => Err(Errno::Io),
        }
    }
}
