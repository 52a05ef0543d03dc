//! `--compare-each`. A unit test of the tool covers a pass that is wrong.

use super::batch::folder_of;
use super::*;

#[test]
fn agreeing_passes_print_only_a_summary() {
    let result = run_in(sample_path(""), "--passes optimize,lower-all --compare-each --seed 3 .");
    assert_eq!(result.output(), "");
    assert_has(&result.stderr, &["3 entry points the same, 0 different, 0 skipped; the runs reached"]);
    assert!(!result.stderr.contains("not compared"), "{}", result.stderr);
    let blur = sample("blur.comp.spv");
    assert_eq!(
        run_on("--optimize --compare-each --emit nir", &blur).output(),
        run_on("--optimize", &blur).output()
    );
}

#[test]
fn what_cannot_be_judged_is_no_failure_and_is_grouped_by_cause() {
    let two = assemble(TWO_STAGES);
    let result = run_in(folder_of(&[("a.spv", &two), ("b.spv", &two)]), "--optimize --compare-each .");
    let cause = "the shader writes nothing that is defined";
    result.assert_fails(0, &[&format!("b.spv (vs first): not compared: {cause}"), &format!("2  {cause}")]);
    assert_has(&result.stderr, &["2 entry points the same, 0 different, 2 skipped"]);
    run_on("--optimize --compare-each --step-limit 5", &sample("blur.comp.spv"))
        .assert_fails(0, &["not compared: the run passed the limit of 5 steps"]);
}

#[test]
fn a_change_of_the_interface_starts_a_new_baseline() {
    let passes = "ssa,next-stage-reads=,remove-unread-varyings,optimize";
    run_on(&format!("--passes {passes} --compare-each"), &sample("transform.vert.spv")).assert_fails(
        0,
        &["not compared: remove-unread-varyings changes the interface", "1 entry point the same"],
    );
}

#[test]
fn the_subgroup_size_of_the_passes_is_that_of_the_runs() {
    let shader = glsl(
        "comp",
        "#extension GL_KHR_shader_subgroup_basic : require
        layout(binding = 0) buffer B { uint size; }; void main() { size = gl_SubgroupSize; }",
    );
    run_on("--passes subgroup-size=64,lower-all --compare-each", &shader)
        .assert_fails(0, &["1 entry point the same"]);
}
