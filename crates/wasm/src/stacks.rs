//! Stacks for fibers, pooled because a guest needs another each time that its host calls back into it.
#![expect(unsafe_code, reason = "wasmtime must trust the stacks that it is given")]

use std::ops::Range;
use std::ptr::with_exposed_provenance_mut;
use std::sync::{Mutex, PoisonError};

use corosensei::stack::{DefaultStack, Stack};
use wasmtime::{Result, StackCreator, StackMemory};

use crate::engine::FIBER_BYTES;

const MOST_IDLE: usize = 16;

static IDLE: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());

pub(crate) struct Pool;

// SAFETY: each stack is a mapping of its own, lent to one fiber at a time. The engine asks for `FIBER_BYTES`, not
// zeroed, and WebAssembly cannot read what an earlier fiber left on the native stack.
unsafe impl StackCreator for Pool {
    fn new_stack(&self, _size: usize, _zeroed: bool) -> Result<Box<dyn StackMemory>> {
        let idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let stack = idle.map_or_else(|| DefaultStack::new(FIBER_BYTES), Ok)?;
        Ok(Box::new(Lent { mapping: stack.limit().get()..stack.base().get(), stack: Mutex::new(Some(stack)) }))
    }
}

struct Lent {
    /// A guard page, and then the stack.
    mapping: Range<usize>,
    /// The lock only makes it `Sync`.
    stack: Mutex<Option<DefaultStack>>,
}

// SAFETY: the ranges are whole pages of a mapping that lives as long as `self`, and the guard is inaccessible.
unsafe impl StackMemory for Lent {
    fn top(&self) -> *mut u8 {
        with_exposed_provenance_mut(self.mapping.end)
    }

    fn range(&self) -> Range<usize> {
        self.mapping.end - FIBER_BYTES..self.mapping.end
    }

    fn guard_range(&self) -> Range<*mut u8> {
        with_exposed_provenance_mut(self.mapping.start)..with_exposed_provenance_mut(self.range().start)
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        if idle.len() < MOST_IDLE {
            idle.extend(self.stack.get_mut().ok().and_then(Option::take));
        }
    }
}
