//! How much faster two threads translate than one.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::best_time;
use crate::ours::{Depth, compile};
use crate::workload::{Job, Set};

/// Enough work that starting a thread does not show.
const MIN_TRANSLATIONS: usize = 10_000;

pub fn report(sets: &[Set], repeats: usize) {
    let all: Vec<&Job> = sets.iter().flat_map(|set| &set.jobs).collect();
    let jobs = all.repeat(MIN_TRANSLATIONS.div_ceil(all.len().max(1)));
    let [one, two] = [1, 2].map(|threads| best_time(repeats, || translate_all(&jobs, threads)) * 1e3);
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
                while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                    std::hint::black_box(compile(job, Depth::Translate)).ok();
                }
            });
        }
    });
}
