use std::cmp::Reverse;

use hashbrown::HashMap;

/// An associative array that lists its keys in the order bash does, since scripts print them unsorted.
#[derive(Clone, Default)]
pub(crate) struct Associative {
    /// Each value with the number of keys that were added before it.
    entries: HashMap<Vec<u8>, (usize, Vec<u8>)>,
    added: usize,
}

impl Associative {
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn get(&self, key: &[u8]) -> Option<&[u8]> {
        self.entries.get(key).map(|(_, value)| &value[..])
    }

    /// Adds an empty value if the key is new.
    pub(crate) fn entry(&mut self, key: &[u8]) -> &mut Vec<u8> {
        let added = &mut self.added;
        let new_entry = || (std::mem::replace(added, *added + 1), Vec::new());
        &mut self.entries.entry_ref(key).or_insert_with(new_entry).1
    }

    pub(crate) fn remove(&mut self, key: &[u8]) {
        self.entries.remove(key);
    }

    pub(crate) fn held_bytes(&self) -> usize {
        let texts = self.entries.iter().map(|(key, (_, value))| key.capacity() + value.capacity());
        self.entries.allocation_size() + texts.sum::<usize>()
    }

    /// Bash walks the buckets of its hash table, and within each, the newest key first.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let mut buckets = 1024;
        while self.len() > buckets * 2 {
            buckets *= 4;
        }
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_cached_key(|(key, (added, _))| (fnv1(key) as usize % buckets, Reverse(*added)));
        entries.into_iter().map(|(key, (_, value))| (&key[..], &value[..]))
    }
}

/// Over C's signed `char`.
fn fnv1(key: &[u8]) -> u32 {
    key.iter().fold(2_166_136_261, |hash: u32, &byte| hash.wrapping_mul(16_777_619) ^ byte as i8 as u32)
}
