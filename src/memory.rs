//! The allocator, and the bound on what all tenants together may take from it.

use std::ffi::c_long;
use std::sync::Once;

use tenantbox_budget::{CountingAllocator, Resource};

#[global_allocator]
static ALLOCATOR: CountingAllocator<mimalloc::MiMalloc> = CountingAllocator(mimalloc::MiMalloc);

/// By default only whole huge pages are given back, and one live object keeps its 2 MiB.
const SPLITTABLE_HUGE_PAGES: c_long = 1;

/// Leaves half of the machine to the host's own code and the caches. Only the first call counts.
pub fn configure(machine_bytes: u64) {
    static SET: Once = Once::new();
    // Stacks, and what the allocator maps ahead of use, count against an address space too.
    let limit = (machine_bytes / 2).min(address_space() / 4);
    SET.call_once(|| {
        Resource::Memory.set_limit(usize::try_from(limit).unwrap_or(usize::MAX));
        mimalloc::option_set(mimalloc::sys::mi_option_allow_thp, SPLITTABLE_HUGE_PAGES);
    });
}

/// The allocator keeps freed pages until it is next busy, which in a quiet process may be never.
pub fn return_to_system() {
    mimalloc::collect(true);
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library does not read resource limits")]
fn address_space() -> u64 {
    let read = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: `limit` is valid for writes. A failure leaves it as it is.
        unsafe { libc::getrlimit(resource, &raw mut limit) };
        limit.rlim_cur
    };
    read(libc::RLIMIT_DATA).min(read(libc::RLIMIT_AS))
}

#[cfg(not(unix))]
fn address_space() -> u64 {
    u64::MAX
}
