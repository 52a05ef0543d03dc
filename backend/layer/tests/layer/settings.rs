//! The settings and the run script.

use std::fs;

use anyhow::Result;
use ash::vk;
use spirv2nir_vulkan_tests::Device;

use crate::child::{run_script, under_layer};
use crate::compute::{Compute, create_pipeline, specialized};

fn store_42() -> Result<()> {
    let compute = Compute::new()?;
    assert_eq!(compute.run_pipeline(create_pipeline(specialized(compute.pipeline_info()))?)?, 42);
    Ok(())
}

#[test]
fn a_dump_has_the_input_the_ir_after_the_passes_and_the_output() -> Result<()> {
    let run = under_layer(&[("SPIRV2NIR_DUMP", "new/dump"), ("SPIRV2NIR_PASSES", "explicit-io")], store_42);
    let key = run.log[0].rsplit(' ').next().unwrap();
    let file = |suffix| run.folder.path().join(format!("new/dump/{key}.cs.{suffix}"));

    assert_eq!(testkit::read_words(file("in.spv")), Compute::words());
    let arguments = "--stage cs --entry store --passes explicit-io --spec 8=0x1 --spec 3=0x15\n";
    assert_eq!(fs::read_to_string(file("args"))?, arguments);
    let ir = fs::read_to_string(file("nir"))?;
    assert!(ir.contains("load_push_constant"), "{ir}");
    let output = testkit::read_words(file("out.spv"));
    assert_eq!(testkit::validate_for(&output, "vulkan1.2"), Ok(()));
    assert!(!testkit::disassemble(&output).unwrap().contains("SpecId"));
    Ok(())
}

#[test]
fn an_unknown_pass_fails_each_stage() {
    let run = under_layer(&[("SPIRV2NIR_PASSES", "ssa,sharpen")], || {
        assert_eq!(store_42().unwrap_err().downcast_ref(), Some(&vk::Result::ERROR_UNKNOWN));
        Ok(())
    });
    assert_eq!(run.outcomes(), ["failed cs"]);
    assert!(run.log[0].contains("sharpen"), "{}", run.log[0]);
}

#[test]
fn a_log_that_cannot_be_opened_fails_the_instance() {
    let run = under_layer(&[("SPIRV2NIR_LOG", "absent/log")], || {
        assert!(Device::open(&[]).is_err());
        Ok(())
    });
    assert!(run.stderr.contains("cannot write") && run.stderr.contains("absent/log"), "{}", run.stderr);
}

#[test]
fn the_script_does_not_run_a_program_without_the_library() -> Result<()> {
    let empty = tempfile::tempdir()?;
    let output = run_script().args(["echo", "ran"]).env("SPIRV2NIR_LAYER_DIR", empty.path()).output()?;
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8(output.stderr)?.contains("cargo build --release --workspace"));
    Ok(())
}
