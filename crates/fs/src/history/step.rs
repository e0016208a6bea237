//! What a path holds, at two times.

use crate::node::{Body, Entry, Node, NodeId, ROOT};
use crate::store::Past;
use crate::{FileKind, Version, VolumeError, path};

pub(crate) struct Step {
    /// Absolute.
    pub path: Vec<u8>,
    pub from: Option<State>,
    pub to: Option<State>,
}

#[derive(Clone)]
pub(crate) struct State {
    pub id: NodeId,
    pub node: Node,
}

impl Step {
    /// Whether the name can stay as it is. A directory is only a place for names, so one is as good as another.
    pub fn keeps_node(&self) -> bool {
        self.from
            .as_ref()
            .zip(self.to.as_ref())
            .is_some_and(|(from, to)| from.id == to.id || from.is_dir() && to.is_dir())
    }
}

impl State {
    pub(super) fn read(past: &Past, id: NodeId, version: Version) -> Result<Self, VolumeError> {
        Ok(Self { id, node: past.named_node(id, version)? })
    }

    /// `path` is under `/workspace`. Symlinks are not followed.
    pub(super) fn at(past: &Past, path: &[u8], version: Version) -> Result<Option<Self>, VolumeError> {
        let mut id = ROOT;
        for name in path::components(path).skip(1) {
            let Some(entry) = past.entry(id, name, version)? else { return Ok(None) };
            id = entry.id;
        }
        Self::read(past, id, version).map(Some)
    }

    pub fn entry(&self) -> Entry {
        Entry { id: self.id, kind: self.node.kind() }
    }

    pub fn is_dir(&self) -> bool {
        self.node.kind() == FileKind::Directory
    }

    /// Whether only what happened to other paths can have made the two differ.
    pub fn is_like(&self, other: &Self) -> bool {
        let facts = |Self { id, node }: &Self| (*id, node.mode, node.accessed, node.modified);
        match (&self.node.body, &other.node.body) {
            (Body::Directory(_), Body::Directory(_)) => self.node.mode == other.node.mode,
            (Body::File(own), Body::File(others)) => facts(self) == facts(other) && own.is_same(others),
            _ => facts(self) == facts(other),
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        let facts = |node: &Node| (node.is_protected, node.accessed, node.modified, node.changed, node.created);
        self.is_like(other) && facts(&self.node) == facts(&other.node)
    }
}
