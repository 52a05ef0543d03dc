//! Works on many items at once and hands the results over in order.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// Calls `work` on each item, on up to `threads` threads, and `deliver` with the results in the order of the items.
///
/// An error from `deliver` ends it early.
pub fn for_each_in_order<T: Sync, R: Send, E>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
    mut deliver: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let workers = Some(threads.min(items.len())).filter(|&workers| workers > 1).unwrap_or(0);
    let (next, work) = (&AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        // Bounded, so that a slow reader of our output stops the work instead of filling memory.
        let (sender, receiver) = mpsc::sync_channel(workers);
        for sender in vec![sender; workers] {
            let worker = move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    if items.get(index).is_none_or(|item| sender.send((index, work(item))).is_err()) {
                        break;
                    }
                }
            };
            // Where the system has no more threads to give, those that run do all the work.
            thread::Builder::new().spawn_scoped(scope, worker).ok();
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in receiver {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                deliver(result)?;
                due += 1;
            }
        }
        // If no thread could be started, this thread does all the work.
        for item in &items[due..] {
            deliver(work(item))?;
        }
        Ok(())
    })
}
