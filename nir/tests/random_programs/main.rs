//! Runs random programs before and after passes, and validates them after every single pass.
//!
//! `NIR_RANDOM_PROGRAMS` sets how many.

mod generate;
mod interpret;

use std::ops::ControlFlow;

use nir::Shader;
use nir::passes::{self, Options, Step};

fn programs() -> impl Iterator<Item = (u64, Shader)> {
    let count = std::env::var("NIR_RANDOM_PROGRAMS").map_or(60, |count| count.parse().expect("a number"));
    (0..count).map(|seed| (seed, generate::program(seed)))
}

fn check(seed: u64, original: &Shader, list: &str) -> Shader {
    let (mut shader, mut before) = (original.clone(), original.clone());
    let expected = interpret::run(original);
    let mut observe = |step: Step<'_>| {
        let (name, after) = (step.name(), step.shader());
        if let Err(error) = after.validate() {
            panic!("seed {seed}, {name} in {list}: {error}\n{before}");
        }
        assert!(
            interpret::run(after) == expected,
            "seed {seed}, {name} in {list}:\n{before}\nbecame\n{after}"
        );
        before = after.clone();
        ControlFlow::Continue(())
    };
    passes::run_with(&mut shader, list, &Options::new(), &mut observe).unwrap();
    shader
}

#[test]
fn optimize_keeps_the_meaning_and_reaches_a_fixed_point() {
    for (seed, program) in programs() {
        program.validate().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let mut optimized = check(seed, &program, "optimize");
        assert_eq!(optimized.function_ids().len(), 1);
        assert!(!passes::run(&mut optimized, "optimize").unwrap(), "seed {seed}");
    }
}

#[test]
fn passes_keep_the_meaning_in_any_order() {
    const NAMES: [&str; 16] = [
        "inline",
        "locals-to-ssa",
        "locals-to-ssa",
        "dead-code",
        "simplify",
        "cse",
        "fold-constants",
        "copy-prop-vars",
        "dead-stores",
        "dead-variables",
        "dead-flow",
        "unwrap-loops",
        "if-to-select",
        "unroll-loops",
        "remove-continue-lists",
        "compact",
    ];
    for (seed, program) in programs() {
        let mut random = generate::Random(!seed);
        let list: Vec<_> = (0..12).map(|_| random.pick(&NAMES)).collect();
        check(seed, &program, &list.join(","));
    }
}

#[test]
fn no_continue_list_is_left() {
    for (seed, program) in programs() {
        let shader = check(seed, &program, "ssa,remove-continue-lists");
        let body = shader.entry_body().unwrap();
        assert!(body.instrs().all(|instr| body.as_marker(instr) != Some(nir::Marker::Continuing)));
    }
}
