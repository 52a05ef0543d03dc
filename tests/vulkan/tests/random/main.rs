//! Runs random programs at every level. Each must write the buffer that an interpreter of the program writes.

mod control_flow;
mod function;
mod model;
mod module;
mod program;
mod strategy;
mod values;

use std::ops::Range;

use anyhow::{Error, Result, bail, ensure};
use program::{LENGTH, Program};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, at_each, check_all};

const INVOCATIONS: u32 = 32;

/// The seeds that `SPIRV2NIR_SEEDS` names as `START..END`.
fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("SPIRV2NIR_SEEDS") else { return 0..200 };
    let bounds = range.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    bounds.expect("SPIRV2NIR_SEEDS must be START..END")
}

#[test]
fn random_programs() {
    check_all(seeds().collect(), |seed| format!("seed {seed}"), |&seed| check_seed(seed));
}

fn check_seed(seed: u64) -> Result<()> {
    let config = Config { rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new(Config { max_shrink_iters: config.max_shrink_iters.min(2000), ..config });
    let tree = strategy::program().new_tree(&mut runner).expect("the strategy rejects nothing");
    let (program, levels) = (tree.current(), Level::selected());
    let Err(error) = check(&program, &levels) else { return Ok(()) };
    ensure!(std::env::var_os("SPIRV2NIR_SHRINK").is_some(), error);

    let test = |program: Program| {
        check(&program, &levels).map_err(|error| TestCaseError::fail(format!("{error:#}")))
    };
    let Err(TestError::Fail(reason, smallest)) = runner.run_one(tree, test) else { return Err(error) };
    let path = std::env::temp_dir().join(format!("seed-{seed}.spvasm"));
    std::fs::write(&path, as_case(&smallest)?)?;
    bail!("{reason}\n    shrunk to {:?}\n    and written as a case to {}", smallest.functions, path.display())
}

/// The module, the expected buffer and the number of workgroups, each of which is one subgroup.
fn build(program: &Program) -> (Vec<u32>, Vec<u32>, u32) {
    let size = Device::shared().subgroup_size();
    (function::emit(program, size), model::run(program, size), INVOCATIONS / size)
}

fn check(program: &Program, levels: &[Level]) -> Result<()> {
    let (words, expected, groups) = build(program);
    at_each(levels, |level| {
        if *level == Level::Original {
            testkit::validate(&words).map_err(Error::msg)?;
        }
        let buffer = Device::shared().buffer_of_words(&program.input);
        Dispatch::new(&words).storage(0, &buffer).groups([groups, 1, 1]).run(level)?;
        let found = buffer.words();
        let rows = std::iter::zip(found.chunks(LENGTH as usize), expected.chunks(LENGTH as usize));
        match rows.enumerate().find(|(_, (found, expected))| found != expected) {
            Some((invocation, (found, expected))) => {
                bail!("invocation {invocation} wrote {found:?}, not {expected:?}")
            }
            None => Ok(()),
        }
    })
}

/// The program as a file for the `cases` folder.
fn as_case(program: &Program) -> Result<String> {
    let (words, expected, groups) = build(program);
    let list = |words: &[u32]| words.iter().map(|word| format!(" {word}")).collect::<String>();
    let (input, output) = (list(&program.input), list(&expected));
    let text = testkit::disassemble(&words).map_err(Error::msg)?;
    Ok(format!("; groups: {groups} 1 1\n; input:{input}\n; output:{output}\n{text}"))
}
