//! Objects, which keep their keys in the order of insertion.

use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use tenantbox_command::Budget;

use super::path::remove_positions;
use super::{Text, Value, compare, release};
use crate::exception::Result;
use crate::yaml::Layout;

/// Up to this size, looking at each key is faster than building a table.
const MOST_UNINDEXED: usize = 16;

#[derive(Clone, Default)]
pub struct Object {
    entries: Vec<(Text, Value)>,
    index: Option<Box<Index>>,
    pub layout: Option<Rc<Layout>>,
}

#[derive(Clone, Default)]
struct Index {
    positions: HashTable<u32>,
    hasher: RandomState,
}

impl Index {
    fn add(&mut self, position: usize, entries: &[(Text, Value)]) {
        let hash = |position: &u32| self.hasher.hash_one(&entries[*position as usize].0);
        self.positions.insert_unique(hash(&(position as u32)), position as u32, hash);
    }
}

impl Object {
    /// A repeated key keeps its first place and its last value.
    #[inline]
    pub fn from_entries(entries: Vec<(Text, Value)>) -> Self {
        let mut object = Self::default();
        let repeats = |(position, (key, _)): (usize, &(Text, Value))| entries[..position].iter().any(|e| e.0 == *key);
        if entries.len() <= MOST_UNINDEXED && !entries.iter().enumerate().any(repeats) {
            object.entries = entries;
        } else {
            object.entries.reserve_exact(entries.len());
            entries.into_iter().for_each(|(key, value)| object.insert(key, value));
        }
        object
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn entries(&self) -> &[(Text, Value)] {
        &self.entries
    }

    pub fn sorted_entries(&self, budget: &Budget) -> Result<Vec<&(Text, Value)>> {
        let mut sorted: Vec<_> = self.entries.iter().collect();
        compare::sort_distinct(budget, &mut sorted, |left, right| left.0.cmp(&right.0))?;
        Ok(sorted)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Text> {
        self.entries.iter().map(|(key, _)| key)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.entries.iter_mut().map(|(_, value)| value)
    }

    #[inline]
    pub fn position(&self, key: &Text) -> Option<usize> {
        let Some(index) = &self.index else { return self.keys().position(|candidate| candidate == key) };
        let found = index.positions.find(index.hasher.hash_one(key), |&at| self.entries[at as usize].0 == *key);
        found.map(|&position| position as usize)
    }

    #[inline]
    pub fn get(&self, key: &Text) -> Option<&Value> {
        self.position(key).map(|position| &self.entries[position].1)
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.get(&name.into())
    }

    /// The value under `key`, which starts as null if the key is new.
    pub fn slot(&mut self, key: Text) -> &mut Value {
        let position = self.position(&key).unwrap_or_else(|| self.add(key));
        &mut self.entries[position].1
    }

    pub fn insert(&mut self, key: Text, value: Value) {
        *self.slot(key) = value;
    }

    /// Removes the entries at these positions, which must be in order.
    pub fn remove_all(&mut self, positions: &[usize]) {
        remove_positions(&mut self.entries, positions);
        if let Some(index) = &mut self.index {
            index.positions.retain(|position| match positions.binary_search(&(*position as usize)) {
                Ok(_) => false,
                Err(removed_before) => {
                    *position -= removed_before as u32;
                    true
                }
            });
        }
    }

    fn add(&mut self, key: Text) -> usize {
        let position = self.entries.len();
        self.entries.push((key, Value::Null));
        if self.index.is_some() || position >= MOST_UNINDEXED {
            let index = self.index.get_or_insert_default();
            (index.positions.len()..=position).for_each(|position| index.add(position, &self.entries));
        }
        position
    }
}

impl FromIterator<(Text, Value)> for Object {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Self {
        Self::from_entries(entries.into_iter().collect())
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        release::all(self.values_mut());
    }
}
