//! Makes SQLite allocate through Rust's allocator, where a call's memory is counted, and lets a thread limit it.
//!
//! The choice holds for the whole process and must come before SQLite's first use, which is a volume's. So it is made
//! here, though only the `sqlite3` command sets a limit.
#![expect(unsafe_code, reason = "SQLite's allocator interface is C")]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::LazyLock;

use rusqlite::ffi;

/// Each block starts with the size that was asked for. SQLite needs this alignment too.
const HEADER: usize = 8;

/// What makes SQLite fail with "out of memory" on this thread.
#[derive(Clone, Copy)]
pub struct Limit {
    /// How many bytes more it may take.
    pub allowance: usize,
    /// Asked before each new block, with its size. It must not use SQLite, nor let anything else run.
    pub may_take: fn(usize) -> bool,
}

thread_local! {
    static LIMIT: Cell<Option<Limit>> = const { Cell::new(None) };
}

/// Says whether it worked, which it does unless something used SQLite before the first call.
pub fn install() -> bool {
    static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| {
        let methods = ffi::sqlite3_mem_methods {
            xMalloc: Some(allocate),
            xFree: Some(free),
            xRealloc: Some(reallocate),
            xSize: Some(size_of_block),
            xRoundup: Some(round_up),
            xInit: Some(start),
            xShutdown: None,
            pAppData: ptr::null_mut(),
        };
        // SAFETY: each option is given the argument that it documents, and SQLite copies `methods`. The lock round
        // this closure keeps every user of SQLite waiting until it is configured.
        unsafe {
            // Statistics would take one lock, shared by all tenants, at each allocation.
            ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0 as c_int) == ffi::SQLITE_OK
                && ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods) == ffi::SQLITE_OK
        }
    });
    *IS_INSTALLED
}

/// `None` lifts the limit.
pub fn set_limit(limit: Option<Limit>) {
    LIMIT.set(limit);
}

/// Says whether a block may change its size.
fn account(old_size: usize, new_size: usize) -> bool {
    let Some(limit) = LIMIT.get() else { return true };
    let Some(allowance) = limit.allowance.saturating_add(old_size).checked_sub(new_size) else { return false };
    let is_granted = new_size <= old_size || (limit.may_take)(new_size);
    if is_granted {
        LIMIT.set(Some(Limit { allowance, ..limit }));
    }
    is_granted
}

fn layout(size: c_int) -> Option<Layout> {
    Layout::from_size_align(usize::try_from(size).ok()? + HEADER, HEADER).ok()
}

/// # Safety
/// `start` is null, or was allocated with `layout(size)`.
unsafe fn label(start: *mut u8, size: c_int) -> *mut c_void {
    if start.is_null() {
        return ptr::null_mut();
    }
    // SAFETY: the allocation has an aligned header.
    unsafe {
        start.cast::<c_int>().write(size);
        start.add(HEADER).cast()
    }
}

unsafe extern "C" fn allocate(size: c_int) -> *mut c_void {
    match layout(size) {
        // SAFETY: with its header, the layout is never empty.
        Some(layout) if account(0, layout.size()) => unsafe { label(alloc::alloc(layout), size) },
        _ => ptr::null_mut(),
    }
}

unsafe extern "C" fn reallocate(block: *mut c_void, size: c_int) -> *mut c_void {
    // SAFETY: SQLite passes only live blocks that came from `label`, whose header gives their layout.
    unsafe {
        match layout(size_of_block(block)).zip(layout(size)) {
            Some((old, new)) if account(old.size(), new.size()) => {
                label(alloc::realloc(block.cast::<u8>().sub(HEADER), old, new.size()), size)
            }
            _ => ptr::null_mut(),
        }
    }
}

unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: as in `reallocate`.
    unsafe {
        if let Some(layout) = layout(size_of_block(block)) {
            account(layout.size(), 0);
            alloc::dealloc(block.cast::<u8>().sub(HEADER), layout);
        }
    }
}

unsafe extern "C" fn size_of_block(block: *mut c_void) -> c_int {
    // SAFETY: as in `reallocate`.
    unsafe { block.cast::<u8>().sub(HEADER).cast::<c_int>().read() }
}

extern "C" fn round_up(size: c_int) -> c_int {
    size.saturating_add(7) & !7
}

extern "C" fn start(_: *mut c_void) -> c_int {
    ffi::SQLITE_OK
}
