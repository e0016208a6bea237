//! Renaming, which gives everything under a directory a new path.

use crate::mounts::{Place, View};
use crate::node::{Entry, Name, WRITE};
use crate::resolve::{Ending, Follow, LONGEST_PATH, Target};
use crate::{ChangeKind, Errno, FileKind, Files, Protection, Result};

impl Files {
    /// Fails with `CrossDevice` between `/workspace` and the rest of the tree.
    pub fn rename(&self, from: &[u8], to: &[u8]) -> Result<()> {
        self.with_view(|view| {
            let (from, to) = (self.resolve(view, from, Follow::Never)?, self.resolve(view, to, Follow::Never)?);
            let moved = check_paths(&from, &to)?;
            if to.found == Some(moved) {
                return Ok(());
            }
            check_nodes(view, &from, moved, &to)?;
            self.prepare_move(view, &from, moved, &to)?;
            view.tree(moved.mount).rename(from.link(), moved.entry(), to.link(), to.found.map(Place::entry))?;
            self.note_move(view, &from, moved, &to)
        })
    }

    /// Keeps protected files protected, and refuses to put anything beyond the reach of a path.
    fn prepare_move(&self, view: &mut View, from: &Target, moved: Place, to: &Target) -> Result<()> {
        let is_protected =
            |root: &Target, suffix: &[u8]| self.protection(&[root.path(), suffix].concat()) == Protection::Protected;
        for_each_under(view, moved, |view, place, suffix| {
            if to.path().len() + suffix.len() > LONGEST_PATH {
                return Err(Errno::NameTooLong);
            }
            if place.kind == FileKind::File
                && (is_protected(from, suffix) || is_protected(to, suffix) && view.node(place)?.links > 1)
            {
                view.node_to_change(place)?.is_protected = true;
            }
            Ok(())
        })
    }

    fn note_move(&self, view: &mut View, from: &Target, moved: Place, to: &Target) -> Result<()> {
        if let Some(replaced) = to.found {
            self.note(view, replaced, to.path(), ChangeKind::Deleted);
        }
        for_each_under(view, moved, |view, place, suffix| {
            let [from, to] = [from, to].map(|root| [root.path(), suffix].concat());
            view.tree(place.mount).note_move(&self.access.call, place.entry(), &from, &to);
            Ok(())
        })
    }
}

/// Returns what is to be moved. The checks are in Linux's order, since that decides which error is given.
fn check_paths(from: &Target, to: &Target) -> Result<Place> {
    if from.parent.mount != to.parent.mount {
        return Err(Errno::CrossDevice);
    }
    if from.ending != Ending::Name || to.ending != Ending::Name {
        return Err(Errno::Busy);
    }
    let moved = from.existing()?;
    let is_inside = |inner: &Target, outer: &Target| {
        inner.path().strip_prefix(outer.path()).is_some_and(|rest| rest.starts_with(b"/"))
    };
    if to.has_trailing_slash && !moved.is_dir() {
        Err(Errno::NotDirectory)
    } else if is_inside(to, from) {
        Err(Errno::Invalid)
    } else if is_inside(from, to) {
        Err(Errno::NotEmpty)
    } else {
        Ok(moved)
    }
}

fn check_nodes(view: &mut View, from: &Target, moved: Place, to: &Target) -> Result<()> {
    view.require(from.parent, WRITE)?;
    view.require(to.parent, WRITE)?;
    match to.found.map(Place::is_dir) {
        Some(false) if moved.is_dir() => return Err(Errno::NotDirectory),
        Some(true) if !moved.is_dir() => return Err(Errno::IsDirectory),
        _ => {}
    }
    if moved.is_dir() && from.parent != to.parent {
        // Its `..` changes.
        view.require(moved, WRITE)?;
    }
    match to.found {
        Some(replaced) if replaced.is_dir() && view.node(replaced)?.directory()?.count > 0 => Err(Errno::NotEmpty),
        _ => Ok(()),
    }
}

/// Visits `root` and all under it, each with what its path adds to that of `root`.
fn for_each_under(
    view: &mut View,
    root: Place,
    mut visit: impl FnMut(&mut View, Place, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut suffix = Vec::new();
    // Each with the length of its parent's suffix.
    let mut waiting: Vec<(usize, Name, Entry)> = Vec::new();
    let mut place = root;
    loop {
        visit(view, place, &suffix)?;
        if place.is_dir() {
            view.trim();
            let entries = view.tree(place.mount).entries(place.id)?;
            waiting.extend(entries.iter().map(|(name, &entry)| (suffix.len(), name.clone(), entry)));
        }
        let Some((parent_length, name, entry)) = waiting.pop() else { return Ok(()) };
        suffix.truncate(parent_length);
        suffix.push(b'/');
        suffix.extend_from_slice(&name);
        place = root.child(entry);
    }
}
