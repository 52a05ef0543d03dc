//! Interprets random programs before and after passes. A program that fails is shrunk.
//!
//! `NIR_RANDOM_PROGRAMS` sets how many programs each test takes. They are the same in every run.

mod build;
mod memory;
mod syntax;
mod values;

use std::cell::Cell;
use std::ops::ControlFlow;

use nir::passes::{self, Options, Step};
use nir::{AluOp, Marker, Shader};
use nir_interpreter::{Baseline, Comparison, Verdict};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::syntax::{Program, program, program_with_wide_loops};

/// A program and its results.
struct Original<'a> {
    shader: Shader,
    baseline: Baseline<'static>,
    /// Cleared if a comparison cannot be judged.
    is_compared: &'a Cell<bool>,
}

impl Original<'_> {
    fn assert_same(&self, changed: &Shader, describe: impl Fn() -> String) {
        if let Err(error) = changed.validate() {
            panic!("{error}, {}", describe());
        }
        match self.baseline.check(changed) {
            Verdict::Same => {}
            Verdict::Different(difference) => panic!("{difference}, {}\nbecame\n{changed}", describe()),
            _ => self.is_compared.set(false),
        }
    }

    /// Runs a list of passes, and compares the results after each one that changes the shader.
    fn try_run(&self, list: &str) -> Result<Shader, passes::Error> {
        let (mut shader, mut before) = (self.shader.clone(), self.shader.clone());
        let mut observe = |step: Step<'_>| {
            if step.progress() || step.name() == "compact" {
                self.assert_same(step.shader(), || format!("after {} in {list}:\n{before}", step.name()));
                before = step.shader().clone();
            }
            ControlFlow::Continue(())
        };
        let outcome = passes::run_with(&mut shader, list, &Options::new(), &mut observe);
        self.assert_same(&shader, || format!("at the end of {list}:\n{before}"));
        outcome.map(|_| shader)
    }

    fn run(&self, list: &str) -> Shader {
        self.try_run(list).unwrap_or_else(|error| panic!("{list}: {error}"))
    }
}

/// Tests a property on programs, each with some further choices. One in `cost` of the usual number is taken.
fn for_all<Choices: Strategy>(
    cost: u32,
    programs: impl Strategy<Value = Program>,
    choices: Choices,
    property: impl Fn(&Original<'_>, Choices::Value),
) {
    let count: u32 =
        std::env::var("NIR_RANDOM_PROGRAMS").map_or(128, |count| count.parse().expect("a number"));
    let cases = count.div_ceil(cost);
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 4096, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let compared = Cell::new(0);
    let outcome = runner.run(&(programs, choices, any::<u64>()), |(program, choices, seed)| {
        let shader = build::build(&program);
        shader.validate().unwrap_or_else(|error| panic!("{error}\n{shader}"));
        let comparison =
            Comparison::new().with_seed(seed).with_trials(1).with_subgroup_size(build::SUBGROUP_SIZE);
        if let Ok(baseline) = comparison.baseline(&shader) {
            let is_compared = Cell::new(true);
            property(&Original { shader, baseline, is_compared: &is_compared }, choices);
            compared.set(compared.get() + u32::from(is_compared.get()));
        }
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
    assert!(compared.get() * 10 >= cases * 9, "only {} of {cases} programs were compared", compared.get());
}

fn count_markers(shader: &Shader, marker: Marker) -> usize {
    let body = shader.entry_body().unwrap();
    body.instrs().filter(|&instr| body.as_marker(instr) == Some(marker)).count()
}

/// Settings for the lowerings, each followed by a comma.
fn settings() -> impl Strategy<Value = String> {
    const SETTINGS: [&str; 9] = [
        "fuse=true,",
        "robust=ssbo,",
        "robust=ubo,",
        "buffer-alignment=4,",
        "subgroup-size=4,",
        "address-format=ssbo:address64,",
        "address-format=ubo:offset32,",
        "address-format=shared:address64,",
        "address-format=function_temp:offset32,",
    ];
    subsequence(&SETTINGS[..], 0..=5).prop_map(|settings| settings.concat())
}

/// A second run seldom finds anything, and a few more always come to rest.
#[test]
fn optimize_keeps_the_meaning_and_reaches_a_fixed_point() {
    let (programs, unfinished) = (Cell::new(0), Cell::new(0));
    for_all(1, program(), Just(()), |original, ()| {
        let mut optimized = original.run("optimize");
        assert_eq!(optimized.function_ids().len(), 1);
        programs.set(programs.get() + 1);
        if passes::run(&mut optimized, "optimize").unwrap() {
            unfinished.set(unfinished.get() + 1);
            assert!((0..4).any(|_| !passes::run(&mut optimized, "optimize").unwrap()));
        }
    });
    assert!(unfinished.get() * 200 <= programs.get(), "a second run changed {} programs", unfinished.get());
}

#[test]
fn passes_keep_the_meaning_in_any_order() {
    let singles = passes::all().filter(|pass| !pass.is_pipeline()).map(|pass| pass.name());
    // Most passes find little to do before these two have run.
    let name =
        prop_oneof![4 => select(Vec::from_iter(singles)), 1 => select(&["inline", "locals-to-ssa"][..])];
    for_all(1, program(), (settings(), vec(name, 0..32)), |original, (settings, mut names)| {
        // A pass may refuse a shader, such as one that still has calls. The list is then tried without it.
        while let Err(error) = original.try_run(&format!("{settings}{}", names.join(","))) {
            assert_eq!(error.kind(), passes::ErrorKind::Unsupported, "{error}");
            names.remove(
                names.iter().position(|&name| Some(name) == error.pass()).expect("a pass of the list"),
            );
        }
    });
}

#[test]
fn lowerings_keep_the_meaning() {
    let lists = select(
        &["lower-partitions,lower-all", "optimize,lower-all", "explicit-io,optimize,lower-all,optimize"][..],
    );
    for_all(2, program(), (settings(), lists), |original, (settings, list)| {
        original.run(&format!("{settings}{list}"));
    });
}

#[test]
fn finalize_keeps_the_meaning_for_any_target() {
    let targets = (select(&["minimal", "desktop"][..]), subsequence(&stress::TARGET_VARIATIONS[..], 0..=6));
    // Only kernels have these at 64 bits, and nothing lowers them.
    let transcendental = AluOp::all().filter(|op| op.family() == nir::AluFamily::Transcendental);
    let kept = Vec::from_iter(transcendental.map(|op| format!("{op}:64"))).join("+");
    for_all(2, program(), (settings(), targets), |original, (settings, (preset, variations))| {
        original.run(&format!("target={preset},with={kept},{settings}{},finalize", variations.join(",")));
    });
}

#[test]
fn expansions_keep_the_meaning() {
    let ops = Just(Vec::from_iter(AluOp::all().map(AluOp::name))).prop_shuffle();
    for_all(2, program(), ops, |original, ops| {
        // The hardware lacks each op in turn, for as long as the others can express all that it lacks.
        let (in_ssa_form, mut missing) = (original.run("ssa"), Vec::new());
        for op in ops {
            missing.push(op);
            if passes::run(&mut in_ssa_form.clone(), &format!("without={},expand-ops", missing.join("+")))
                .is_err()
            {
                missing.pop();
            }
        }
        original.run(&format!("without={},ssa,expand-ops,simplify,dead-code", missing.join("+")));
    });
}

#[test]
fn no_continue_list_is_left() {
    for_all(1, program(), Just(()), |original, ()| {
        assert_eq!(count_markers(&original.run("ssa,remove-continue-lists"), Marker::Continuing), 0);
    });
}

#[test]
fn registers_keep_the_meaning() {
    let programs = prop_oneof![4 => program(), 1 => program_with_wide_loops()];
    let lists = select(&["ssa,from-ssa", "optimize,remove-continue-lists,scalarize-phis,from-ssa"][..]);
    for_all(2, programs, lists, |original, list| {
        original.run(list);
    });
}

#[test]
fn split_wide_joins_keep_the_meaning() {
    let split = Cell::new(0);
    for_all(4, program_with_wide_loops(), Just(()), |original, ()| {
        let mut shader = original.run("inline,compact");
        let loops_before = count_markers(&shader, Marker::Loop);
        // This leaves room for the flags, but seldom for plain phis.
        shader.set_instruction_limit(shader.entry_body().unwrap().bound() as u32 * 3 / 2);
        let fits = passes::to_ssa(&mut shader).is_ok();
        split.set(split.get() + usize::from(fits && count_markers(&shader, Marker::Loop) > loops_before));
        original.assert_same(&shader, || format!("after ssa:\n{}", original.shader));
    });
    assert!(split.get() > 0);
}

/// A low limit also makes the passes split wide joins and fall back on locals, whether or not they then fail.
#[test]
fn passes_keep_the_meaning_under_any_limit() {
    const LISTS: [&str; 5] = [
        "optimize,scalarize-alu,scalarize-phis,from-ssa",
        "locals-to-ssa,inline,locals-to-ssa",
        "remove-continue-lists,ssa",
        "locals-to-ssa,remove-continue-lists",
        "lower-all",
    ];
    let (failures, successes) = (Cell::new(0), Cell::new(0));
    let programs = prop_oneof![4 => program(), 1 => program_with_wide_loops()];
    for_all(1, programs, (select(&LISTS[..]), 0..7u32), |original, (list, lowest)| {
        let limits = std::iter::successors(Some(lowest), |limit| Some(limit * 3 + 1));
        for limit in limits.take_while(|&limit| limit < 1 << 15) {
            let mut shader = original.shader.clone();
            shader.set_instruction_limit(limit);
            let outcome = passes::run(&mut shader, list);
            original.assert_same(&shader, || {
                format!("after {list} under a limit of {limit}:\n{}", original.shader)
            });
            let Err(error) = outcome else {
                successes.set(successes.get() + 1);
                continue;
            };
            assert_eq!(error.kind(), passes::ErrorKind::Limit);
            assert!(error.message().contains(&limit.to_string()), "{error}");
            failures.set(failures.get() + 1);
        }
    });
    assert!(failures.get() > 0 && successes.get() > 0);
}
