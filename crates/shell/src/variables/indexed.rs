use std::collections::BTreeMap;

/// The most unset elements that one assignment may add to the vector.
const LONGEST_GAP: usize = 64;
/// The most room that the vector may take for each element that is set.
const MOST_SLOTS_EACH: usize = 4;

/// An indexed array: a vector while most indices up to the highest are set, and from then on a tree.
#[derive(Clone, Default)]
pub(crate) struct Indexed {
    /// Its last element is set. One of the two is empty.
    dense: Vec<Option<Vec<u8>>>,
    sparse: BTreeMap<i64, Vec<u8>>,
    dense_count: usize,
}

impl Indexed {
    pub(crate) fn len(&self) -> usize {
        self.dense_count + self.sparse.len()
    }

    /// One past the highest index.
    pub(crate) fn end(&self) -> i64 {
        self.sparse.last_key_value().map_or(self.dense.len() as i64, |(index, _)| index.saturating_add(1))
    }

    #[inline]
    pub(crate) fn get(&self, index: i64) -> Option<&[u8]> {
        match self.dense.get(position(index)) {
            Some(element) => element.as_deref(),
            None => self.sparse.get(&index).map(Vec::as_slice),
        }
    }

    /// Adds an empty element if there is none.
    pub(crate) fn entry(&mut self, index: i64) -> &mut Vec<u8> {
        let position = position(index);
        if position >= self.dense.len() {
            if !self.sparse.is_empty() || position > self.dense.len() + LONGEST_GAP || self.is_wasteful(position) {
                self.make_sparse();
                return self.sparse.entry(index).or_default();
            }
            self.dense.resize(position + 1, None);
        }
        let element = &mut self.dense[position];
        self.dense_count += usize::from(element.is_none());
        element.get_or_insert_default()
    }

    pub(crate) fn remove(&mut self, index: i64) {
        match self.dense.get_mut(position(index)) {
            Some(element) => self.dense_count -= usize::from(element.take().is_some()),
            None => _ = self.sparse.remove(&index),
        }
        while self.dense.pop_if(|last| last.is_none()).is_some() {}
        if self.is_wasteful(self.dense.len()) {
            self.make_sparse();
        }
    }

    /// The elements from `start` on, each with its index.
    pub(crate) fn entries_from(&self, start: i64) -> impl Iterator<Item = (i64, &[u8])> {
        let dense = self.dense.get(position(start)..).unwrap_or_default().iter().zip(start..);
        let sparse = self.sparse.range(start..).map(|(&index, element)| (index, &element[..]));
        dense.filter_map(|(element, index)| Some((index, element.as_deref()?))).chain(sparse)
    }

    pub(crate) fn held_bytes(&self) -> usize {
        let slots = (self.dense.capacity() + 2 * self.sparse.len()) * size_of::<Vec<u8>>();
        slots + self.dense.iter().flatten().chain(self.sparse.values()).map(Vec::capacity).sum::<usize>()
    }

    fn is_wasteful(&self, length: usize) -> bool {
        length > self.dense_count * MOST_SLOTS_EACH + LONGEST_GAP
    }

    fn make_sparse(&mut self) {
        if std::mem::take(&mut self.dense_count) > 0 {
            let elements = (0..).zip(std::mem::take(&mut self.dense));
            self.sparse = elements.filter_map(|(index, element)| Some((index, element?))).collect();
        }
    }
}

impl FromIterator<Vec<u8>> for Indexed {
    fn from_iter<I: IntoIterator<Item = Vec<u8>>>(items: I) -> Self {
        let dense: Vec<_> = items.into_iter().map(Some).collect();
        Self { dense_count: dense.len(), dense, sparse: BTreeMap::new() }
    }
}

/// Where the index would be in the vector, which may be past its end.
#[inline]
fn position(index: i64) -> usize {
    usize::try_from(index).unwrap_or(usize::MAX)
}
