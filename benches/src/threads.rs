//! How much faster two threads translate than one.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::best_times_in_turn;
use crate::ours::{Depth, compile};
use crate::workload::{Job, Set};

/// Enough work that starting a thread does not show.
const MIN_TRANSLATIONS: usize = 40_000;

/// Enough that the threads seldom meet at the queue.
const BATCH: usize = 32;

pub fn report(sets: &[Set], repeats: usize) {
    let all: Vec<&Job> = sets.iter().flat_map(|set| &set.jobs).collect();
    let jobs = all.repeat(MIN_TRANSLATIONS.div_ceil(all.len().max(1)));
    let runs: [&dyn Fn(); 2] = [&|| translate_all(&jobs, 1), &|| translate_all(&jobs, 2)];
    let [one, two] = best_times_in_turn(repeats, runs).map(|seconds| seconds * 1e3);
    println!(
        "{} translations: {one:.1} ms on one thread, {two:.1} ms on two, {:.2}x\n",
        jobs.len(),
        one / two
    );
}

fn translate_all(jobs: &[&Job], threads: usize) {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some(batch) = jobs.chunks(BATCH).nth(next.fetch_add(1, Ordering::Relaxed)) {
                    batch.iter().for_each(|job| drop(std::hint::black_box(compile(job, Depth::Translate))));
                }
            });
        }
    });
}
