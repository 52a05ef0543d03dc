//! Runs random programs before and after passes, and validates them after every single pass.
//!
//! `NIR_RANDOM_PROGRAMS` sets how many.

mod generate;
mod interpret;

use std::ops::ControlFlow;

use nir::Shader;
use nir::passes::{self, Options, Step};

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("NIR_RANDOM_PROGRAMS").map_or(60, |count| count.parse().expect("a number"))
}

fn programs() -> impl Iterator<Item = (u64, Shader)> {
    seeds().map(|seed| (seed, generate::program(seed)))
}

fn programs_with_wide_loops() -> impl Iterator<Item = (u64, Shader)> {
    seeds().step_by(2).map(|seed| (seed, generate::program_with_wide_loops(seed)))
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

#[test]
fn registers_keep_the_meaning() {
    for (seed, program) in programs().chain(programs_with_wide_loops()) {
        for list in ["ssa,from-ssa", "optimize,remove-continue-lists,scalarize-phis,from-ssa"] {
            check(seed, &program, list);
        }
    }
}

#[test]
fn funnelled_jumps_keep_the_meaning() {
    let loops = |shader: &Shader| {
        let body = shader.entry_body().unwrap();
        body.instrs().filter(|&instr| body.as_marker(instr) == Some(nir::Marker::Loop)).count()
    };
    let mut funnelled = 0;
    for (seed, program) in programs_with_wide_loops() {
        let mut shader = check(seed, &program, "inline,compact");
        let (expected, loops_before) = (interpret::run(&shader), loops(&shader));
        // This leaves room for the flags, but seldom for plain phis.
        shader.set_instruction_limit(shader.entry_body().unwrap().bound() as u32 * 3 / 2);
        let fits = passes::to_ssa(&mut shader).is_ok();
        funnelled += usize::from(fits && loops(&shader) > loops_before);
        shader.validate().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(interpret::run(&shader) == expected, "seed {seed}");
    }
    assert!(funnelled > 0);
}

/// A low limit also makes the passes funnel jumps and fall back on locals, whether or not they then fail.
#[test]
fn passes_keep_the_meaning_under_any_limit() {
    const LISTS: [&str; 4] = [
        "optimize,scalarize-alu,scalarize-phis,from-ssa",
        "locals-to-ssa,inline,locals-to-ssa",
        "remove-continue-lists,ssa",
        "locals-to-ssa,remove-continue-lists",
    ];
    let (mut failures, mut successes) = (0, 0);
    for (seed, program) in programs().chain(programs_with_wide_loops()) {
        let expected = interpret::run(&program);
        let limits = std::iter::successors(Some(seed as u32 % 7), |limit| Some(limit * 3 + 1));
        for (limit, list) in
            limits.take_while(|&limit| limit < 1 << 15).flat_map(|limit| LISTS.map(|list| (limit, list)))
        {
            let mut shader = program.clone();
            shader.set_instruction_limit(limit);
            match passes::run(&mut shader, list) {
                Ok(_) => successes += 1,
                Err(error) => {
                    assert_eq!(error.kind(), passes::ErrorKind::Limit);
                    assert!(error.message().contains(&limit.to_string()), "{error}");
                    failures += 1;
                }
            }
            let case = format!("seed {seed}, {list} under a limit of {limit}");
            shader.validate().unwrap_or_else(|error| panic!("{case}: {error}"));
            assert!(interpret::run(&shader) == expected, "{case}");
        }
    }
    assert!(failures > 0 && successes > 0);
}
