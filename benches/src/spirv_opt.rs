//! From SPIR-V to optimised SPIR-V, beside `spirv-opt -O`.

use std::error::Error;

use spirv2nir_backend::Options;

use crate::best_time;
use crate::ours::{Depth, compile};
use crate::speed::UNROLLED;
use crate::workload::{Job, Set};

/// A run of `spirv-opt` takes long, so it gets no more than this many.
const MAX_PEER_REPEATS: usize = 2;

fn ours(job: &Job) -> Result<Vec<u32>, Box<dyn Error>> {
    Ok(spirv2nir_backend::emit(&compile(job, Depth::Optimize)?, &Options::new())?)
}

fn spirv_opt(flags: &[&str], job: &Job) -> Result<Vec<u8>, String> {
    let arguments = [flags, &["--skip-validation", "-o", "output"]].concat();
    testkit::run_tool("spirv-opt", &arguments, &testkit::to_bytes(&job.words))
}

/// Our seconds and those of `spirv-opt`, less what it takes to start, if both accept the module.
fn measure(job: &Job, repeats: usize) -> Option<[f64; 2]> {
    // `spirv-opt` works on all entry points of a module at once.
    let has_one_entry = spirv2nir::entry_points(&job.words).is_ok_and(|entries| entries.len() == 1);
    if !has_one_entry || job.file.starts_with(UNROLLED) || ours(job).is_err() {
        return None;
    }
    let (peer_repeats, mut accepts) = (repeats.min(MAX_PEER_REPEATS), true);
    let whole = best_time(peer_repeats, || accepts = spirv_opt(&["-O"], job).is_ok());
    let start = best_time(peer_repeats, || spirv_opt(&["--version"], job));
    accepts.then(|| [best_time(repeats, || ours(job)), whole - start])
}

pub fn report(sets: &[Set], repeats: usize) {
    for set in sets {
        let samples = Vec::from_iter(set.jobs.iter().filter_map(|job| measure(job, repeats)));
        let [ours, peer] = [0, 1].map(|at| samples.iter().map(|it| it[at]).sum::<f64>() * 1e3);
        println!("SPIR-V to optimised SPIR-V, {} set: {} modules", set.name, samples.len());
        println!("  spirv2nir {ours:.1} ms, spirv-opt -O {peer:.1} ms, {:.0} times as fast\n", peer / ours);
    }
}
