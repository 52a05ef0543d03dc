//! Runs spirv2nir.

use std::error::Error;
use std::str::FromStr;
use std::sync::LazyLock;

use spirv2nir::nir::{Shader, passes};

use crate::workload::{Job, Set};

/// How far to take a shader.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Translate,
    Ssa,
    Optimize,
    /// Optimised scalar code, as lavapipe's loop gives.
    Scalar,
    LowerAll,
    /// For the target `minimal`.
    Finalize,
}

impl FromStr for Depth {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Depth, Self::Err> {
        match name {
            "translate" => Ok(Depth::Translate),
            "ssa" => Ok(Depth::Ssa),
            "optimize" => Ok(Depth::Optimize),
            "scalar" => Ok(Depth::Scalar),
            "lower-all" => Ok(Depth::LowerAll),
            "finalize" => Ok(Depth::Finalize),
            _ => Err("choose translate, ssa, optimize, scalar, lower-all or finalize"),
        }
    }
}

/// A driver describes its machine once.
static MINIMAL: LazyLock<passes::Options> =
    LazyLock::new(|| passes::Options::new().target(passes::Target::minimal()));

#[inline]
pub fn compile(job: &Job, depth: Depth) -> Result<Shader, Box<dyn Error>> {
    let mut shader = spirv2nir::translate(&job.words, &job.options)?;
    match depth {
        Depth::Translate => {}
        Depth::Ssa => drop(passes::to_ssa(&mut shader)?),
        Depth::Optimize => drop(passes::run(&mut shader, "optimize")?),
        Depth::Scalar => drop(passes::run(&mut shader, "ssa,scalarize-alu,optimize")?),
        Depth::LowerAll => drop(passes::run(&mut shader, "lower-all")?),
        Depth::Finalize => passes::finalize(&mut shader, &MINIMAL, &mut ())?,
    }
    Ok(shader)
}

/// Markers of control flow do not count.
pub fn instruction_count(shader: &Shader) -> usize {
    let bodies = shader.function_ids().map(|id| shader.function(id).body());
    bodies.map(|body| body.instrs().filter(|&instr| body.as_marker(instr).is_none()).count()).sum()
}

/// Kept out of line, so that `callgrind --toggle-collect='*run_for_profiler*'` counts nothing else.
#[inline(never)]
pub fn run_for_profiler(sets: &[Set], depth: Depth, repeats: usize) {
    let jobs = sets.iter().flat_map(|set| &set.jobs);
    let runs = jobs.flat_map(|job| std::iter::repeat_n(job, repeats));
    let done = runs.filter(|job| std::hint::black_box(compile(job, depth)).is_ok()).count();
    println!("{done} runs succeeded");
}
