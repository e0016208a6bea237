//! Counts what each thread allocates. A call keeps to one thread, so the thread's count is the call's.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

thread_local! {
    static ALLOCATED: Cell<isize> = const { Cell::new(0) };
}

/// Bytes that this thread allocated, less those it freed. Only differences mean anything.
pub fn allocated() -> isize {
    ALLOCATED.get()
}

/// Counts bytes that the call keeps alive without having allocated them. A negative count gives them back.
#[inline]
pub fn charge(bytes: isize) {
    ALLOCATED.with(|total| total.set(total.get().wrapping_add(bytes)));
}

/// Runs `work` without charging or crediting the current call: for memory with a bound of its own, such as a cache.
pub fn uncharged<T>(work: impl FnOnce() -> T) -> T {
    let before = ALLOCATED.get();
    let result = work();
    ALLOCATED.set(before);
    result
}

/// Wraps the global allocator. Without it, a call's memory limit binds only stacks and single reservations.
pub struct CountingAllocator<A>(pub A);

#[expect(unsafe_code, reason = "the allocator interface is unsafe")]
// SAFETY: every method hands its arguments to the inner allocator unchanged, and counting never allocates.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charge(layout.size() as isize);
        // SAFETY: the caller upholds the same contract.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charge(layout.size() as isize);
        // SAFETY: the caller upholds the same contract.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        charge(-(layout.size() as isize));
        // SAFETY: the caller upholds the same contract.
        unsafe { self.0.dealloc(pointer, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        charge(new_size as isize - layout.size() as isize);
        // SAFETY: the caller upholds the same contract.
        unsafe { self.0.realloc(pointer, layout, new_size) }
    }
}
