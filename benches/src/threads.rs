//! How much faster two threads translate than one.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::best_time;
use crate::ours::{Depth, compile};
use crate::workload::{Job, Set};

/// Enough work that starting a thread does not show.
const MIN_TRANSLATIONS: usize = 10_000;

const PAIRS_PER_REPEAT: usize = 5;

/// Enough that the threads seldom meet at the queue.
const BATCH: usize = 32;

pub fn report(sets: &[Set], repeats: usize) {
    let all: Vec<&Job> = sets.iter().flat_map(|set| &set.jobs).collect();
    let jobs = all.repeat(MIN_TRANSLATIONS.div_ceil(all.len().max(1)));
    // The best of each would favour one thread, which needs only one core to be undisturbed.
    let pair = |_| [1, 2].map(|threads| best_time(1, || translate_all(&jobs, threads)) * 1e3);
    let mut pairs: Vec<[f64; 2]> = (0..repeats * PAIRS_PER_REPEAT).map(pair).collect();
    let ratio = |&[one, two]: &[f64; 2]| one / two;
    pairs.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    let [low, median, high] = [1, 2, 3].map(|quarter| pairs[pairs.len() * quarter / 4]);
    println!(
        "{} translations: {:.1} ms on one thread, {:.1} ms on two, {:.2}x (quartiles {:.2}x and {:.2}x)\n",
        jobs.len(),
        median[0],
        median[1],
        ratio(&median),
        ratio(&low),
        ratio(&high)
    );
}

fn translate_all(jobs: &[&Job], threads: usize) {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some(batch) = jobs.chunks(BATCH).nth(next.fetch_add(1, Ordering::Relaxed)) {
                    for job in batch.iter() {
                        drop(std::hint::black_box(compile(job, Depth::Translate)));
                    }
                }
            });
        }
    });
}
