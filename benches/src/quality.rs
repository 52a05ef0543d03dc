//! The code that each optimiser leaves: its arithmetic, loops and local arrays.

use spirv2nir::nir::{Marker, Mode, Shader, TypeKind};

use crate::mesa::Mesa;
use crate::ours::{Depth, compile};
use crate::workload::Job;

/// A shader is much worse if it has more than this many times Mesa's arithmetic.
const MUCH_WORSE: f64 = 1.1;

/// What is left in one optimised shader.
#[derive(Clone, Copy, Default)]
struct Counts {
    arithmetic: u32,
    loops: u32,
    local_arrays: u32,
}

/// What one component of an ALU result counts. Mesa calls a multiply-add that it may split `ffma_weak`.
fn weight(op: &str) -> u32 {
    match op {
        _ if op.starts_with("vec") => 0,
        "mov" | "fneg" | "fabs" => 0,
        "ffma" | "ffma_weak" | "ffma_fused" | "fsat" => 2,
        "flrp" => 3,
        _ => 1,
    }
}

impl Counts {
    fn of_ours(shader: &Shader) -> Self {
        let mut counts = Self::default();
        for body in shader.function_ids().map(|id| shader.function(id).body()) {
            let alus = body.instrs().filter_map(|instr| body.as_alu(instr));
            counts.arithmetic +=
                alus.map(|alu| weight(alu.op().name()) * u32::from(alu.shape().components())).sum::<u32>();
            counts.loops +=
                body.instrs().filter(|&at| body.as_marker(at) == Some(Marker::Loop)).count() as u32;
        }
        let arrays = shader.variables().filter(|(_, variable)| {
            matches!(variable.mode(), Mode::Function | Mode::Private)
                && matches!(shader.type_kind(variable.ty()), TypeKind::Array(_))
        });
        Self { local_arrays: arrays.count() as u32, ..counts }
    }

    /// Reads what `nir_print_shader` wrote.
    fn of_mesa(text: &str) -> Self {
        let mut counts = Self::default();
        let mut is_in_function = false;
        for line in text.lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["impl", ..] => is_in_function = true,
                ["loop", ..] => counts.loops += 1,
                ["decl_var", mode, ref rest @ ..] if is_in_function || mode == "shader_temp" => {
                    counts.local_arrays += u32::from(rest.iter().any(|word| word.ends_with(']')));
                }
                [shape, _, "=", op, ..] if is_alu(op) => {
                    let components = shape.split_once('x').and_then(|(_, count)| count.parse().ok());
                    counts.arithmetic +=
                        weight(op.split(['.', '!']).next().unwrap_or(op)) * components.unwrap_or(1);
                }
                _ => {}
            }
        }
        counts
    }
}

/// Whether the first word after `=` names an ALU op. Intrinsics start with `@`, and texture operations with a type.
fn is_alu(op: &str) -> bool {
    !(op.starts_with(['@', '('])
        || op.starts_with("deref_")
        || ["load_const", "undefined", "phi"].contains(&op))
}

struct Sample<'a> {
    job: &'a Job,
    ours: Counts,
    mesa: Counts,
}

impl Sample<'_> {
    fn has_no_loop(&self) -> bool {
        self.ours.loops == 0 && self.mesa.loops == 0
    }

    fn arithmetic_ratio(&self) -> f64 {
        f64::from(self.ours.arithmetic.max(1)) / f64::from(self.mesa.arithmetic.max(1))
    }
}

/// Prints the totals, and up to `worst` shaders of each kind in which Mesa leaves less.
pub fn report(jobs: &[Job], mesa: &Mesa, worst: usize) {
    let sample = |job| {
        let mesa = Counts::of_mesa(&mesa.prepare(job)?.optimize()?.print());
        Some(Sample { job, ours: Counts::of_ours(&compile(job, Depth::Scalar).ok()?), mesa })
    };
    let samples: Vec<Sample<'_>> = jobs.iter().filter_map(sample).collect();
    let straight: Vec<&Sample<'_>> = samples.iter().filter(|sample| sample.has_no_loop()).collect();
    let all: Vec<&Sample<'_>> = samples.iter().collect();
    println!("code quality: {} entry points ({} left out)", samples.len(), jobs.len() - samples.len());
    println!("  {:<38}{:>10}{:>10}{:>8}", "", "spirv2nir", "Mesa", "ratio");
    print_total(&format!("arithmetic, in {} without loops", straight.len()), &straight, |it| it.arithmetic);
    print_total("loops left", &all, |it| it.loops);
    print_total("local arrays left", &all, |it| it.local_arrays);

    let much_worse = straight.iter().filter(|sample| sample.arithmetic_ratio() > MUCH_WORSE);
    print_losses("have over 10% more arithmetic", much_worse.copied(), |it| it.arithmetic, worst);
    let more = |part: fn(Counts) -> u32| samples.iter().filter(move |it| part(it.ours) > part(it.mesa));
    print_losses("keep more loops", more(|it| it.loops), |it| it.loops, worst);
    print_losses("keep more local arrays", more(|it| it.local_arrays), |it| it.local_arrays, worst);
    println!();
}

fn print_total(label: &str, samples: &[&Sample<'_>], part: fn(Counts) -> u32) {
    let ours: u32 = samples.iter().map(|sample| part(sample.ours)).sum();
    let mesa: u32 = samples.iter().map(|sample| part(sample.mesa)).sum();
    println!("  {label:<40}{ours:>8}{mesa:>10}{:>8.3}", f64::from(ours) / f64::from(mesa.max(1)));
}

fn print_losses<'a>(
    what: &str,
    losses: impl Iterator<Item = &'a Sample<'a>>,
    part: fn(Counts) -> u32,
    worst: usize,
) {
    let mut losses: Vec<_> = losses.collect();
    losses.sort_by_key(|sample| std::cmp::Reverse(part(sample.ours) - part(sample.mesa)));
    println!("  {} {what}", losses.len());
    for Sample { job, ours, mesa } in losses.into_iter().take(worst) {
        println!("  {:>8} against {:<6} {} {} {}", part(*ours), part(*mesa), job.file, job.stage, job.entry);
    }
}
