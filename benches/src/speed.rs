//! Time and memory of each frontend, entry point by entry point.

use crate::best_time;
use crate::heap;
use crate::mesa::{Mesa, Prepared};
use crate::ours::{Depth, compile, instruction_count};
use crate::workload::{Job, Set};

/// The folder whose time to optimised code is left out, because the amount of unrolling decides it.
pub const UNROLLED: &str = "compute/ggml";

/// What one frontend needs for one entry point. Times are in seconds.
#[derive(Clone, Copy)]
pub struct Cost {
    pub translate: f64,
    pub ssa: f64,
    /// To optimised scalar code. It is 0 for the shaders in [`UNROLLED`].
    pub scalar: f64,
    bytes: f64,
}

struct Sample<'a> {
    job: &'a Job,
    ours: Cost,
    mesa: Option<Cost>,
    /// The time of naga's reader, where it accepts the module.
    naga: Option<f64>,
    /// The time through `finalize`. It is 0 for the shaders in [`UNROLLED`], and for those that the target cannot run.
    finalize: f64,
    allocations: [usize; 2],
    /// After translation, `ssa` and `optimize`.
    instructions: [usize; 3],
}

/// The samples of one set.
pub struct Results<'a> {
    pub name: &'static str,
    samples: Vec<Sample<'a>>,
    left_out: usize,
}

/// The frontends take turns on each entry point, so that a busy moment of the machine slows all alike.
pub fn measure<'a>(set: &'a Set, mesa: Option<&Mesa>, repeats: usize) -> Results<'a> {
    // All forks come first, because writes after one take page faults.
    let peers: Vec<_> = set.jobs.iter().map(|job| mesa.map(|mesa| mesa.prepare(job))).collect();
    let sample = |(job, peer): (&'a Job, Option<Option<Prepared<'_>>>)| {
        let sample = match peer {
            Some(None) => Err("Mesa refuses it".into()),
            peer => Sample::take(job, peer.flatten(), repeats),
        };
        sample.inspect_err(|reason| println!("left out {} ({}): {reason}", job.file, job.entry)).ok()
    };
    let samples: Vec<_> = set.jobs.iter().zip(peers).filter_map(sample).collect();
    Results { name: set.name, left_out: set.jobs.len() - samples.len(), samples }
}

impl<'a> Sample<'a> {
    fn take(
        job: &'a Job,
        mesa: Option<Prepared<'_>>,
        repeats: usize,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let count = |depth| compile(job, depth).map(|shader| instruction_count(&shader));
        let time = |depth| best_time(repeats, || compile(job, depth));
        let is_unrolled = job.file.starts_with(UNROLLED);
        Ok(Sample {
            job,
            instructions: [count(Depth::Translate)?, count(Depth::Ssa)?, count(Depth::Optimize)?],
            allocations: [Depth::Translate, Depth::Ssa]
                .map(|depth| heap::usage(|| compile(job, depth)).allocations),
            ours: Cost {
                translate: time(Depth::Translate),
                ssa: time(Depth::Ssa),
                scalar: if is_unrolled { 0.0 } else { time(Depth::Scalar) },
                bytes: heap::bytes_held(|| compile(job, Depth::Translate)) as f64,
            },
            mesa: mesa.map(|mesa| Cost {
                translate: best_time(repeats, || mesa.translate()),
                ssa: best_time(repeats, || mesa.to_ssa()),
                scalar: if is_unrolled { 0.0 } else { best_time(repeats, || mesa.optimize()) },
                bytes: heap::bytes_held(|| mesa.translate_and_sweep()) as f64,
            }),
            naga: naga_time(job, repeats),
            finalize: if is_unrolled || count(Depth::Finalize).is_err() {
                0.0
            } else {
                time(Depth::Finalize)
            },
        })
    }
}

/// naga reads a whole module, not one entry point, and panics on some.
#[cfg(feature = "naga")]
fn naga_time(job: &Job, repeats: usize) -> Option<f64> {
    use naga::front::spv::{Frontend, Options};
    let options =
        Options { adjust_coordinate_space: false, strict_capabilities: false, ..Options::default() };
    let read = || Frontend::new(job.words.iter().copied(), &options).parse();
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let accepted = std::panic::catch_unwind(|| read().is_ok()).unwrap_or(false);
    std::panic::set_hook(hook);
    accepted.then(|| best_time(repeats, read))
}

#[cfg(not(feature = "naga"))]
fn naga_time(_: &Job, _: usize) -> Option<f64> {
    None
}

impl Results<'_> {
    fn sum(&self, value: impl Fn(&Sample<'_>) -> f64) -> f64 {
        self.samples.iter().map(value).fold(0.0, |sum, value| sum + value)
    }

    fn mesa_sum(&self, part: fn(Cost) -> f64) -> Option<f64> {
        self.samples.iter().map(|sample| sample.mesa.map(part)).sum()
    }

    /// Mesa's sum over ours.
    pub fn ratio(&self, part: fn(Cost) -> f64) -> Option<f64> {
        Some(self.mesa_sum(part)? / self.sum(|sample| part(sample.ours)))
    }

    fn print(&self) {
        let (count, spirv) = (self.samples.len(), self.sum(|s| s.job.spirv_instructions() as f64));
        println!(
            "{} set: {count} entry points ({} left out), {spirv} SPIR-V instructions",
            self.name, self.left_out
        );
        if count == 0 {
            return;
        }
        println!("  {:<38}{:>10}{:>10}{:>8}", "", "spirv2nir", "peer", "ratio");
        let against_mesa = |label: &str, scale: f64, part: fn(Cost) -> f64| {
            print_row(label, scale, self.sum(|sample| part(sample.ours)), self.mesa_sum(part));
        };
        against_mesa("translate, ms (Mesa)", 1e3, |cost| cost.translate);
        against_mesa("translate and to_ssa, ms (Mesa)", 1e3, |cost| cost.ssa);
        against_mesa("to optimised scalar code, ms (Mesa)", 1e3, |cost| cost.scalar);
        let finalized = self.samples.iter().filter(|sample| sample.finalize > 0.0).count();
        print_row(
            &format!("through finalize, ms (on {finalized})"),
            1e3,
            self.sum(|sample| sample.finalize),
            None,
        );
        against_mesa("heap after translate, MiB (Mesa)", 1.0 / f64::from(1 << 20), |cost| cost.bytes);

        let with_naga = self.samples.iter().filter(|sample| sample.naga.is_some()).count();
        if with_naga > 0 {
            let ours = self.sum(|sample| sample.naga.map_or(0.0, |_| sample.ours.translate));
            let naga = self.sum(|sample| sample.naga.unwrap_or(0.0));
            print_row(&format!("translate, ms (naga, on its {with_naga})"), 1e3, ours, Some(naga));
        }
        let [translate, ssa] =
            [self.sum(|s| s.ours.translate), self.sum(|s| s.ours.ssa)].map(|t| t * 1e9 / spirv);
        println!("  ns for each SPIR-V instruction: {translate:.1} to translate, {ssa:.1} to SSA");
        let [translate, ssa] = [0, 1].map(|depth| self.sum(|s| s.allocations[depth] as f64) / count as f64);
        println!("  allocations for each entry point: {translate:.0} to translate, {ssa:.0} to SSA");
        let [translate, ssa, optimize] = [0, 1, 2].map(|depth| self.sum(|s| s.instructions[depth] as f64));
        println!("  IR instructions: {translate} translated, {ssa} in SSA, {optimize} optimised");
    }

    fn print_worst(&self, count: usize) {
        let ratios =
            |s: &Sample<'_>| s.mesa.map(|mesa| (mesa.translate / s.ours.translate, mesa.ssa / s.ours.ssa));
        let mut ranked: Vec<_> =
            self.samples.iter().filter_map(|sample| Some((ratios(sample)?, sample))).collect();
        ranked.sort_by(|((a, b), _), ((c, d), _)| a.min(*b).total_cmp(&c.min(*d)));
        for ((translate, ssa), sample) in ranked.into_iter().take(count) {
            let micros = sample.ours.ssa * 1e6;
            println!("  {translate:5.1}x translate {ssa:5.1}x SSA {micros:8.1} us  {}", sample.job.file);
        }
    }
}

fn print_row(label: &str, scale: f64, ours: f64, peer: Option<f64>) {
    let peer = peer.map_or_else(String::new, |peer| format!("{:>10.2}{:>7.1}x", peer * scale, peer / ours));
    println!("  {label:<40}{:>8.2}{peer}", ours * scale);
}

pub fn print(results: &[Results<'_>], worst: usize) {
    for set in results {
        set.print();
        set.print_worst(worst);
        println!();
    }
}
