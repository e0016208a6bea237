//! Small buffers that are used again, so that a loop's commands seldom allocate.

use std::cell::RefCell;
use std::rc::Rc;

const MOST_KEPT: usize = 16;
/// A buffer may end up in an array, so it must not be much larger than a word.
const LARGEST_KEPT: usize = 128;

/// Shared with subshells. A buffer that is not given back is simply freed.
#[derive(Clone, Default)]
pub(crate) struct Buffers(Rc<RefCell<Vec<Vec<u8>>>>);

impl Buffers {
    /// An empty one.
    #[inline]
    pub(crate) fn take(&self) -> Vec<u8> {
        self.0.borrow_mut().pop().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn copy(&self, text: &[u8]) -> Vec<u8> {
        let mut buffer = self.take();
        buffer.extend_from_slice(text);
        buffer
    }

    #[inline]
    pub(crate) fn give_back(&self, mut buffer: Vec<u8>) {
        let mut kept = self.0.borrow_mut();
        if kept.len() < MOST_KEPT && (1..=LARGEST_KEPT).contains(&buffer.capacity()) {
            buffer.clear();
            kept.push(buffer);
        }
    }

    #[inline]
    pub(crate) fn give_back_all(&self, buffers: impl IntoIterator<Item = Vec<u8>>) {
        buffers.into_iter().for_each(|buffer| self.give_back(buffer));
    }
}
