//! The counts of `--stats` and the times of `--timings`, summed over all entry points.

use std::ops::AddAssign;
use std::time::Duration;

use spirv2nir::nir::passes::VaryingCounts;
use spirv2nir::nir::{InstrKind, Marker, Shader};

use crate::problem::BOLD;

#[derive(Default)]
pub struct Statistics {
    counts: Tally<usize>,
    times: Tally<Duration>,
    runs: Tally<usize>,
}

/// Sums by name, in the order in which the names first came.
#[derive(Default)]
struct Tally<T>(Vec<(String, T)>);

impl<T: AddAssign> Tally<T> {
    fn add(&mut self, name: &str, amount: T) {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, sum)) => *sum += amount,
            None => self.0.push((name.to_owned(), amount)),
        }
    }

    fn merge(&mut self, other: Tally<T>) {
        for (name, amount) in other.0 {
            self.add(&name, amount);
        }
    }
}

type Test = fn(&InstrKind<'_>) -> bool;

/// The rows that count part of the code.
const KINDS: [(&str, Test); 12] = [
    ("IR instructions", |kind| !matches!(kind, InstrKind::Marker(_))),
    ("  alu", |kind| matches!(kind, InstrKind::Alu(_))),
    ("  constant", |kind| matches!(kind, InstrKind::Const(_))),
    ("  undef", |kind| matches!(kind, InstrKind::Undef)),
    ("  deref", |kind| matches!(kind, InstrKind::Deref(_))),
    ("  intrinsic", |kind| matches!(kind, InstrKind::Intrinsic(_))),
    ("  tex", |kind| matches!(kind, InstrKind::Tex)),
    ("  phi", |kind| matches!(kind, InstrKind::Phi(_))),
    ("  call", |kind| matches!(kind, InstrKind::Call(_))),
    ("  jump", |kind| matches!(kind, InstrKind::Jump(_))),
    ("ifs", |kind| matches!(kind, InstrKind::Marker(Marker::If))),
    ("loops", |kind| matches!(kind, InstrKind::Marker(Marker::Loop))),
];

impl Statistics {
    pub fn count(&mut self, spirv_instructions: usize, shader: &Shader) {
        self.counts.add("SPIR-V instructions", spirv_instructions);
        self.counts.add("variables", shader.variables().count());
        self.counts.add("functions", shader.function_ids().len());
        for body in shader.function_ids().map(|id| shader.function(id).body()) {
            for (name, test) in KINDS {
                self.counts.add(name, body.instrs().filter(|&instr| test(&body.kind(instr))).count());
            }
        }
    }

    pub fn count_varyings(&mut self, counts: VaryingCounts) {
        self.counts.add("varying components", counts.before() as usize);
        self.counts.add("  after linking", counts.after() as usize);
    }

    pub fn time(&mut self, step: &str, elapsed: Duration) {
        self.times.add(step, elapsed);
        self.runs.add(step, 1);
    }

    pub fn add(&mut self, other: Statistics) {
        self.counts.merge(other.counts);
        self.times.merge(other.times);
        self.runs.merge(other.runs);
    }

    pub fn counts(&self) -> String {
        let rows: String =
            self.counts.0.iter().map(|(name, count)| format!("{name:<24}{count:>10}\n")).collect();
        format!("{BOLD}{:<24}{:>10}{BOLD:#}\n{rows}", "statistics", "count")
    }

    pub fn timings(&self) -> String {
        let total: Duration = self.times.0.iter().map(|(_, time)| time).sum();
        let row = |name: &str, runs: String, time: Duration| {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            format!("{name:<28}{runs:>6}{:>12.3}{share:>7.1}%\n", time.as_secs_f64() * 1e3)
        };
        let steps = self.times.0.iter().zip(&self.runs.0);
        let rows: String =
            steps.map(|((name, time), (_, runs))| row(name, runs.to_string(), *time)).collect();
        let total = row("total", String::new(), total);
        format!("{BOLD}{:<28}{:>6}{:>12}{:>8}{BOLD:#}\n{rows}{total}", "timings", "runs", "ms", "share")
    }
}
