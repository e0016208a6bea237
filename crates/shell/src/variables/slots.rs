//! Where each name's bindings are kept, such that a subshell pays only for the names that it changes.

use std::sync::Arc;

use hashbrown::HashTable;
use tenantbox_command::characters::Ruler;

use super::Variable;
use crate::name::Name;

#[derive(Clone)]
pub(super) struct Slot {
    pub name: Name,
    /// Outermost first, each with its scope's level. The global one is 0.
    pub bindings: Vec<(usize, Variable)>,
    pub notes: Notes,
}

/// What is known of the text of the visible binding.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes {
    /// What it spells, if arithmetic wrote it.
    pub number: Option<i64>,
    pub ruler: Ruler,
}

#[derive(Clone, Default)]
pub(super) struct Slots {
    /// Those changed since the last `share`, which hide the shared ones. Changing them again needs no atomic step.
    own: HashTable<Slot>,
    shared: Arc<HashTable<Arc<Slot>>>,
}

impl Slots {
    #[inline(always)]
    pub(super) fn get(&self, name: &Name) -> Option<&Slot> {
        self.own.find(name.hash(), |slot| slot.name == *name).or_else(|| self.get_shared(name))
    }

    #[inline(never)]
    fn get_shared(&self, name: &Name) -> Option<&Slot> {
        self.shared.find(name.hash(), |slot| slot.name == *name).map(|slot| &**slot)
    }

    /// Made if there is none.
    #[inline]
    pub(super) fn get_mut(&mut self, name: &Name) -> &mut Slot {
        match self.own.find_entry(name.hash(), |slot| slot.name == *name) {
            Ok(entry) => entry.into_mut(),
            Err(absent) => adopt(absent.into_table(), &mut self.shared, name),
        }
    }

    /// For a slot with no binding left. It stays only to hide a shared one.
    pub(super) fn forget(&mut self, name: &Name) {
        if self.get_shared(name).is_none() {
            _ = self.own.find_entry(name.hash(), |slot| slot.name == *name).map(|entry| entry.remove());
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Slot> {
        let is_hidden = |name: &Name| self.own.find(name.hash(), |slot| slot.name == *name).is_some();
        self.own.iter().chain(self.shared.iter().map(|slot| &**slot).filter(move |slot| !is_hidden(&slot.name)))
    }

    /// Makes a clone cheap.
    pub(super) fn share(&mut self) {
        if self.own.is_empty() {
            return;
        }
        let shared = Arc::make_mut(&mut self.shared);
        for slot in std::mem::take(&mut self.own) {
            remove(shared, &slot.name);
            if !slot.bindings.is_empty() {
                shared.insert_unique(slot.name.hash(), Arc::new(slot), |slot| slot.name.hash());
            }
        }
    }
}

/// Moves the slot if nothing else can see it, so that a string built up between subshells is not copied each time.
#[inline(never)]
fn adopt<'a>(own: &'a mut HashTable<Slot>, shared: &mut Arc<HashTable<Arc<Slot>>>, name: &Name) -> &'a mut Slot {
    let existing = match Arc::get_mut(shared) {
        Some(unshared) => remove(unshared, name).map(Arc::unwrap_or_clone),
        None => shared.find(name.hash(), |slot| slot.name == *name).map(|slot| Slot::clone(slot)),
    };
    let new = || Slot { name: name.clone(), bindings: Vec::with_capacity(1), notes: Notes::default() };
    own.insert_unique(name.hash(), existing.unwrap_or_else(new), |slot| slot.name.hash()).into_mut()
}

fn remove(table: &mut HashTable<Arc<Slot>>, name: &Name) -> Option<Arc<Slot>> {
    Some(table.find_entry(name.hash(), |slot| slot.name == *name).ok()?.remove().0)
}
