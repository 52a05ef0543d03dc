//! The stored form of optimised shaders without names: its size beside the SPIR-V, and loading beside compiling again.

use spirv2nir::nir::stored;

use crate::best_time;
use crate::ours::{Depth, compile};
use crate::workload::{Job, Set};

/// Bytes of SPIR-V and of the stored form, and seconds to compile, to load and to store.
fn measure(job: &Job, repeats: usize) -> Option<[f64; 5]> {
    let (shader, options) = (compile(job, Depth::Optimize).ok()?, stored::Options::new().names(false));
    let bytes = stored::store(&shader, &options).expect("an optimised shader is valid");
    Some([
        size_of_val(&job.words[..]) as f64,
        bytes.len() as f64,
        best_time(repeats, || compile(job, Depth::Optimize)),
        best_time(repeats, || stored::load(&bytes).expect("what is stored loads")),
        best_time(repeats, || stored::store(&shader, &options)),
    ])
}

pub fn report(sets: &[Set], repeats: usize) {
    for set in sets {
        let samples = Vec::from_iter(set.jobs.iter().filter_map(|job| measure(job, repeats)));
        let [spirv, stored, compile, load, store] =
            std::array::from_fn(|at| samples.iter().map(|it| it[at]).sum::<f64>());
        let each = 1e6 / samples.len() as f64;
        println!(
            "Stored form, {} set: {} entry points after optimize, without names",
            set.name,
            samples.len()
        );
        println!("  size   {:>10.0} kB, {:.2} of the SPIR-V", stored / 1e3, stored / spirv);
        println!(
            "  load   {:>10.1} us each, {:.1} times as fast as translating and optimising",
            load * each,
            compile / load
        );
        println!("  store  {:>10.1} us each\n", store * each);
    }
}
