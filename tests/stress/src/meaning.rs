//! The search for wrong code: random passes with random settings must not change what a module computes.

use std::ops::ControlFlow;

use fastrand::Rng;
use nir_interpreter::{Baseline, Comparison, Verdict};
use spirv2nir::Limit;
use spirv2nir::nir::{AluFamily, AluOp, Shader, passes};

use crate::invariants::{assert_valid, choices, random_list, random_options, random_target, translate};

/// A fuzzer gains more from many modules than from many trials of one.
const TRIALS: u32 = 2;
const STEP_LIMIT: u64 = 40_000;
/// The lists of passes that share one baseline.
const LISTS: usize = 2;

/// The passes that change a shader's interface on purpose, so that its results cannot be paired with the original's.
const CHANGE_THE_INTERFACE: [&str; 2] = ["kernel-to-compute", "remove-unread-varyings"];

/// The modes that have a choice of address formats, each with those that it may have.
const ADDRESS_FORMATS: [(&str, &[&str]); 7] = [
    ("ubo", &["deref", "offset32", "address64"]),
    ("ssbo", &["deref", "offset32", "address64"]),
    ("push_const", &["deref", "address64"]),
    ("shared", &["deref", "address64"]),
    ("global", &["deref"]),
    ("function_temp", &["deref", "offset32"]),
    ("shader_record", &["offset32", "address64"]),
];

/// The ops that have no expansion, besides copies and conversions.
const BASIC_OPS: &str = "bcsel iand ior ixor ishl ishr ushr iadd imul udiv ieq ilt ult \
    feq flt fge fadd fmul ffma_fused fmin fmax fexp2 flog2 fsin fcos";
/// Each op of a pair expands into the other.
const OP_PAIRS: [[AluOp; 2]; 3] =
    [[AluOp::FDIV, AluOp::FRCP], [AluOp::FSQRT, AluOp::FRSQ], [AluOp::FFLOOR, AluOp::FTRUNC]];

/// The words give an error, or a shader whose results stay the same through random lists of passes. Returns whether
/// the shader has results to compare.
///
/// # Panics
/// If a result differs. The message has the list, the pass at fault, the difference, its inputs and both shaders.
pub fn check_meaning(words: &[u32]) -> bool {
    let mut rng = choices(words);
    let options =
        random_options(words, &mut rng).limit(Limit::Expansion, 1 << 12).limit(Limit::Instructions, 1 << 14);
    let Some(shader) = translate(words, &options) else { return false };
    let subgroup_size = shader.properties().subgroup_size().unwrap_or([4, 8, 8, 32, 64][rng.usize(..5)]);
    let comparison = Comparison::new()
        .with_seed(rng.u64(..))
        .with_trials(TRIALS)
        .with_step_limit(STEP_LIMIT)
        .with_subgroup_size(subgroup_size);
    let Ok(baseline) = comparison.baseline(&shader) else { return false };
    for _ in 0..LISTS {
        let mut items = random_settings(&mut rng, subgroup_size);
        let target = random_target(&mut rng);
        let is_finalized = !target.is_empty() && rng.bool();
        items.push(target);
        // A ballot must hold the subgroup that the shader runs in.
        items.extend((subgroup_size > 32).then(|| format!("ballot-bits={subgroup_size}")));
        items.push(if is_finalized {
            "finalize".into()
        } else {
            random_list(&mut rng, &CHANGE_THE_INTERFACE)
        });
        check_list(&shader, &baseline, &items.join(","));
    }
    true
}

fn random_settings(rng: &mut Rng, subgroup_size: u32) -> Vec<String> {
    let mut settings = vec![
        format!("without={}", missing_ops(rng).join("+")),
        format!("subgroup-size={subgroup_size}"),
        format!("buffer-alignment={}", 1 << rng.u8(..9)),
    ];
    settings.extend(["fuse=true", "robust=ubo", "robust=ssbo", "multiview=true"].map(String::from));
    settings.retain(|_| rng.u8(..3) == 0);
    for (mode, formats) in ADDRESS_FORMATS {
        if rng.u8(..5) == 0 {
            settings.push(format!("address-format={mode}:{}", formats[rng.usize(..formats.len())]));
        }
    }
    settings
}

/// The names of some ops that can all be expanded into the others. There is at least one.
fn missing_ops(rng: &mut Rng) -> Vec<&'static str> {
    let has_expansion = |op: AluOp| match op.family() {
        AluFamily::Copy => false,
        AluFamily::Conversion => matches!(op, AluOp::B2I | AluOp::B2F | AluOp::BF2F | AluOp::F2BF),
        _ => BASIC_OPS.split_whitespace().all(|basic| basic != op.name()),
    };
    let kept = OP_PAIRS.map(|pair| pair[rng.usize(..2)]);
    let mut ops: Vec<_> =
        AluOp::all().filter(|op| has_expansion(*op) && !kept.contains(op)).map(AluOp::name).collect();
    rng.shuffle(&mut ops);
    ops.truncate(rng.usize(1..=ops.len()));
    ops
}

/// Compares only the end of the list with the baseline, which is much quicker than comparing each step.
fn check_list(original: &Shader, baseline: &Baseline<'_>, list: &str) {
    let mut shader = original.clone();
    // A pass that fails must keep the meaning too.
    let outcome = passes::run(&mut shader, list);
    if let Err(error) = outcome {
        assert_ne!(error.kind(), passes::ErrorKind::UnknownPass, "{error}");
    }
    assert_valid(&shader, list);
    if let Verdict::Different(_) = baseline.check(&shader) {
        report_first_difference(original, baseline, list);
    }
}

/// Runs the list again, to find the first pass after which a result differs.
fn report_first_difference(original: &Shader, baseline: &Baseline<'_>, list: &str) {
    let (mut shader, mut before) = (original.clone(), original.clone());
    let mut check = |pass: &str, after: &Shader| {
        if let Verdict::Different(difference) = baseline.check(after) {
            panic!(
                "wrong code after {pass}: {difference}\n--passes {list}\n\n\
                 The inputs:\n{}\nBefore {pass}:\n{before}\nAfter {pass}:\n{after}",
                difference.inputs()
            );
        }
        before = after.clone();
    };
    let outcome = passes::run_with(&mut shader, list, &passes::Options::new(), &mut |step| {
        if step.progress() {
            check(step.name(), step.shader());
        }
        ControlFlow::Continue(())
    });
    check(outcome.as_ref().err().and_then(|error| error.pass()).unwrap_or("the last pass"), &shader);
    panic!("a difference after {list} did not show again");
}
