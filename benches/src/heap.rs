//! Measures the heap: the allocations of a run, its peak, and the bytes that its result holds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Keeps freed memory in the process, as a running game does, so that no frontend is timed on page faults.
pub fn keep_freed_memory() {
    // SAFETY: these only set thresholds of the C allocator.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 30);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 25);
    }
}

/// The bytes that the result of `make` holds, by the C allocator's statistics, which treat C and Rust alike.
pub fn bytes_held<T>(make: impl FnOnce() -> T) -> usize {
    let in_use = || {
        // SAFETY: it only reads the allocator's statistics.
        let heap = unsafe { libc::mallinfo2() };
        heap.uordblks + heap.hblkhd
    };
    let before = in_use();
    let _result = std::hint::black_box(make());
    in_use().saturating_sub(before)
}

/// What Rust code asked of the allocator.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub allocations: usize,
    pub peak_bytes: isize,
    live_bytes: isize,
}

/// Watches this thread's allocations during `run`.
pub fn usage<T>(run: impl FnOnce() -> T) -> Usage {
    USAGE.set(Some(Usage::default()));
    std::hint::black_box(run());
    USAGE.take().unwrap_or_default()
}

thread_local! {
    /// `None` during timed runs, which then pay one untaken branch for each call.
    static USAGE: Cell<Option<Usage>> = const { Cell::new(None) };
}

#[inline]
fn record(allocated: usize, freed: usize) {
    if USAGE.get().is_some() {
        count(allocated, freed);
    }
}

/// Out of line, so that it does not swell the code around every allocation.
#[cold]
#[inline(never)]
fn count(allocated: usize, freed: usize) {
    let mut usage = USAGE.get().unwrap_or_default();
    usage.allocations += usize::from(allocated > 0);
    usage.live_bytes += allocated as isize - freed as isize;
    usage.peak_bytes = usage.peak_bytes.max(usage.live_bytes);
    USAGE.set(Some(usage));
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every call goes unchanged to the system allocator, whose contract is the same.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size(), 0);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(layout.size(), 0);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(size, layout.size());
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        record(0, layout.size());
        unsafe { System.dealloc(pointer, layout) }
    }
}
