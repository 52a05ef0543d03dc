//! Tries every ALU and GLSL.std.450 instruction on edge values at each bit size. The reference is lavapipe's result for
//! the original module, which loads its operands from a buffer. The round trip and the optimiser must give the same.

mod instance;
mod scalar;
mod shader;
mod table;

use anyhow::{Context, Result};
use instance::{Instance, instances};
use nir::IntrinsicOp;
use scalar::Scalar;
use spirv2nir::Options;
use spirv2nir_vulkan_tests::{Device, Dispatch, Level, at_each, check_all, translate, validate};

/// The most scalar operands in a module of constants. All pairs of edge values fit.
const MAX_CONSTANTS: usize = 2800;

/// Runs a shader of `instance` with one invocation for each tuple, and returns all their results.
fn run(instance: &Instance, words: &[u32], tuples: &[Vec<Scalar>], level: &Level) -> Result<Vec<u64>> {
    let invocations = tuples.len().next_multiple_of(shader::WORKGROUP_SIZE);
    let operands = tuples.iter().cycle().take(invocations).flatten();
    let input =
        Device::shared().buffer(&operands.flat_map(|scalar| scalar.bits.to_le_bytes()).collect::<Vec<_>>());
    let results = instance.result_scalars().len();
    let output = Device::shared().buffer(&vec![0xcd; invocations * results * size_of::<u64>()]);
    let groups = [(invocations / shader::WORKGROUP_SIZE) as u32, 1, 1];
    Dispatch::new(words).storage(0, &input).storage(1, &output).groups(groups).run(level)?;
    Ok(output
        .bytes()
        .as_chunks()
        .0
        .iter()
        .take(tuples.len() * results)
        .map(|&slot| u64::from_le_bytes(slot))
        .collect())
}

/// The tuples without denormals, which lavapipe may flush where a compiler keeps them, and their results.
fn reference_for_constants(instance: &Instance) -> Result<(Vec<Vec<Scalar>>, Vec<u64>)> {
    let mut tuples = instance.tuples();
    tuples.retain(|tuple| !tuple.iter().any(|scalar| scalar.is_denormal()));
    tuples.truncate(MAX_CONSTANTS / tuples[0].len());
    let expected = run(instance, &shader::loading(instance)?, &tuples, &Level::Original)?;
    Ok((tuples, expected))
}

#[test]
fn round_trip_agrees_with_the_original() {
    let mut levels = Level::selected_or("none");
    levels.retain(|level| *level != Level::Original);
    check_all(instances(), Instance::to_string, |instance| {
        let (words, tuples) = (shader::loading(instance)?, instance.tuples());
        validate(&words)?;
        let expected = run(instance, &words, &tuples, &Level::Original)?;
        at_each(&levels, |level| {
            instance.compare(&tuples, &run(instance, &words, &tuples, level)?, &expected)
        })
    });
}

/// The algebraic rules mostly look for one constant operand.
#[test]
fn one_constant_operand_changes_nothing() {
    let mut instances = instances();
    instances.retain(|instance| {
        instance.operands.len() > 1 && instance.operands.iter().all(|ty| ty.parts().is_none())
    });
    check_all(instances, Instance::to_string, |instance| {
        let (tuples, expected) = reference_for_constants(instance)?;
        for position in 0..instance.operands.len() {
            let mut values: Vec<_> = tuples.iter().map(|tuple| tuple[position]).collect();
            values.sort_by_key(|value| value.bits);
            values.dedup();
            let words = shader::with_one_constant(instance, position, &values)?;
            let found = run(instance, &words, &tuples, &Level::named("optimize"))?;
            instance
                .compare(&tuples, &found, &expected)
                .with_context(|| format!("with operand {position} constant"))?;
        }
        Ok(())
    });
}

#[test]
fn folding_agrees_with_lavapipe() {
    check_all(instances(), Instance::to_string, |instance| {
        let (tuples, expected) = reference_for_constants(instance)?;
        let shader = translate(&shader::with_constants(instance, &tuples)?, &Options::new(), "optimize")?;
        let body = shader.entry_body().context("the entry point is gone")?;
        let intrinsics = body.instrs().filter_map(|instr| body.as_intrinsic(instr));
        let stores = intrinsics.filter(|intrinsic| intrinsic.op() == IntrinsicOp::STORE_DEREF);
        let found: Option<Vec<_>> = stores.map(|store| body.const_bits(store.src(1))).collect();
        instance.compare(&tuples, &found.context("the instruction was not folded")?, &expected)
    });
}

#[test]
fn the_table_has_all_of_glsl_std_450() {
    let names = (0..100).filter_map(spirv::GlslStd450Op::from_u32).map(|op| format!("{op:?}"));
    let is_listed =
        |name: &str| table::rows().any(|row| row.instructions.split(' ').any(|listed| listed == name));
    // The first was withdrawn, and the others need a fragment shader.
    let absent = ["IMix", "InterpolateAtCentroid", "InterpolateAtSample", "InterpolateAtOffset"];
    assert_eq!(names.filter(|name| !is_listed(name)).collect::<Vec<_>>(), absent);
}
