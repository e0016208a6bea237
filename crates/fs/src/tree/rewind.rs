//! Puts earlier states back at their paths.

use super::{Link, Tree};
use crate::content::Content;
use crate::history::{State, Step};
use crate::node::{Body, Directory, Entry, Node, NodeId, ROOT};
use crate::{Call, ChangeKind, Errno, FileKind, Result, path};

impl Tree {
    /// `steps` are in the order of their paths, and each starts from what the tree has. Nothing is saved meanwhile,
    /// so [`discard_unsaved`](Self::discard_unsaved) takes all of it back.
    ///
    /// A file gets its old inode again. So hard links come back, and whoever has it open sees the old content.
    pub fn rewind(&mut self, steps: &[Step], call: &Call) -> Result<()> {
        for step in steps.iter().rev().filter(|step| !step.keeps_node()) {
            if let Some(from) = &step.from {
                let at = self.link_at(&step.path)?;
                self.remove(at, from.entry())?;
                self.note(call, from.entry(), &step.path, ChangeKind::Deleted);
            }
        }
        let mut placed = Vec::new();
        for step in steps {
            if let Some(to) = &step.to {
                placed.push((self.place(step, to, call)?, &to.node));
            }
        }
        // Last, since adding names changes times.
        for (id, old) in placed {
            let node = self.node_to_change(id)?;
            (node.mode, node.is_protected, node.created) = (old.mode, old.is_protected, old.created);
            (node.accessed, node.modified, node.changed) = (old.accessed, old.modified, old.changed);
        }
        Ok(())
    }

    fn place(&mut self, step: &Step, to: &State, call: &Call) -> Result<NodeId> {
        if let Some(from) = step.from.as_ref().filter(|_| step.keeps_node()) {
            self.refill(from.id, &to.node)?;
            if !from.is_like(to) {
                self.note(call, from.entry(), &step.path, ChangeKind::Modified);
            }
            return Ok(from.id);
        }
        let at = self.link_at(&step.path)?;
        let entry = if to.is_dir() {
            self.add(at, Node::new(Body::Directory(Directory::new(at.parent, 0)), to.node.mode))?
        } else {
            self.revive(to)?;
            self.add_link(at, to.entry())?;
            self.refill(to.id, &to.node)?;
            to.entry()
        };
        self.note(call, entry, &step.path, ChangeKind::Created);
        Ok(entry.id)
    }

    /// Makes the inode exist and count, ready for a name. A file may come back empty.
    fn revive(&mut self, old: &State) -> Result<()> {
        if matches!(self.node(old.id), Err(Errno::NotFound)) {
            let body =
                if old.node.kind() == FileKind::File { Body::File(Content::default()) } else { old.node.body.clone() };
            self.nodes.insert(old.id, Node::new(body, old.node.mode));
        }
        let node = self.node_to_change(old.id)?;
        if node.is_dead() {
            let weight = node.weight();
            self.totals.used_bytes += weight;
            self.totals.nodes += 1;
        }
        Ok(())
    }

    fn refill(&mut self, id: NodeId, old: &Node) -> Result<()> {
        let (Body::File(content), Body::File(old)) = (&mut self.node_to_change(id)?.body, &old.body) else {
            return Ok(());
        };
        let weight_before = content.weight();
        content.replace(old.clone());
        self.totals.used_bytes = (self.totals.used_bytes + old.weight()).saturating_sub(weight_before);
        self.note_unsaved(old.footprint());
        Ok(())
    }

    /// `path` is under `/workspace`, and has no symlinks.
    fn link_at<'a>(&mut self, path: &'a [u8]) -> Result<Link<'a>> {
        let mut parent = ROOT;
        for name in path::components(path::dirname(path)).skip(1) {
            let Entry { id, .. } = self.look_up(parent, name)?.ok_or(Errno::NotFound)?;
            parent = id;
        }
        Ok(Link { parent, name: path::basename(path) })
    }
}
