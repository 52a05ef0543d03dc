//! Uses the `spirv2nir` tool as a person would.

mod batch;
mod cache;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod entry_points;
mod errors;
mod files;
mod inputs;
mod linking;
mod outputs;
mod run_buffers;
mod run_images;
mod run_stages;

use std::path::{Path, PathBuf};

use common::{Outcome, run, tool};

/// A vertex and a fragment entry point. The second stores specialization constant 7.
const TWO_STAGES: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %vertex "first"
    OpEntryPoint Fragment %fragment "second" %out
    OpExecutionMode %fragment OriginUpperLeft
    OpName %out "out"
    OpDecorate %out Location 0
    OpDecorate %value SpecId 7
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %float = OpTypeFloat 32
    %pointer = OpTypePointer Output %float
    %out = OpVariable %pointer Output
    %value = OpSpecConstant %float 1.5
    %vertex = OpFunction %void None %function
    %a = OpLabel
    OpReturn
    OpFunctionEnd
    %fragment = OpFunction %void None %function
    %b = OpLabel
    OpStore %out %value
    OpReturn
    OpFunctionEnd
"#;

fn sample_path(name: &str) -> PathBuf {
    testkit::repository().join("examples/shaders").join(name)
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(sample_path(name)).unwrap()
}

fn assemble(text: &str) -> Vec<u8> {
    testkit::to_bytes(&testkit::assemble(text, "vulkan1.1").unwrap())
}

/// Compiles GLSL that lacks its `#version` line.
fn glsl(stage: &str, source: &str) -> Vec<u8> {
    testkit::to_bytes(&testkit::compile_glsl(&format!("#version 460\n{source}"), stage, "vulkan1.3").unwrap())
}

/// Runs the tool with these arguments on a module that it gets through standard input.
fn run_on(arguments: &str, module: &[u8]) -> Outcome {
    run(tool().args(arguments.split_whitespace()).arg("-"), module)
}

fn run_in(folder: impl AsRef<Path>, arguments: &str) -> Outcome {
    run(tool().args(arguments.split_whitespace()).current_dir(&folder), &[])
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

impl Outcome {
    /// The output of a run that succeeded.
    #[track_caller]
    fn output(&self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.text()
    }

    #[track_caller]
    fn assert_fails(&self, status: i32, parts: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert_has(&self.stderr, parts);
    }
}
