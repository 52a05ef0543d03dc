//! What a shader declares about its interface must reach a back end, whichever pipeline runs in between.
//!
//! Each test reads a fact through the public API after every pipeline, and again from the reference back end's output.

mod code;
mod decorations;
mod feedback;
mod linking;
mod lowered;
mod modes;
mod resources;
mod target;

use spirv2nir::nir::{Intrinsic, Shader, passes};

const PIPELINES: [&str; 7] =
    ["", "ssa", "optimize", "explicit-io", "lower-all", "optimize,lower-all", "lower-all,optimize"];

fn translate(words: &[u32]) -> Shader {
    spirv2nir::translate(words, &spirv2nir::Options::new()).unwrap()
}

/// Assembles a module, which must be valid.
fn assemble(text: &str) -> Vec<u32> {
    let words = testkit::assemble(text, "vulkan1.3").unwrap_or_else(|error| panic!("{error}\n{text}"));
    testkit::validate(&words).unwrap_or_else(|error| panic!("{error}\n{text}"));
    words
}

fn compile(stage: &str, source: &str) -> Vec<u32> {
    testkit::compile_glsl(&format!("#version 460\n{source}"), stage, "vulkan1.3").unwrap()
}

fn after(pipeline: &str, shader: &Shader) -> Shader {
    let mut shader = shader.clone();
    passes::run(&mut shader, pipeline).unwrap_or_else(|error| panic!("{pipeline}: {error}"));
    shader.validate().unwrap();
    shader
}

fn emit(shader: &Shader) -> Vec<u32> {
    spirv2nir_backend::emit(shader, &spirv2nir_backend::Options::new()).unwrap()
}

/// The text of the back end's output, which must be valid.
fn emit_text(shader: &Shader) -> String {
    let words = emit(shader);
    testkit::validate(&words).unwrap();
    testkit::disassemble(&words).unwrap()
}

/// Checks that `holds` is true after each pipeline, and of the valid module that the back end then writes.
fn assert_survives(name: &str, words: &[u32], holds: impl Fn(&Shader) -> bool) {
    let (translated, mut last_output) = (translate(words), Vec::new());
    for pipeline in PIPELINES {
        let shader = after(pipeline, &translated);
        assert!(holds(&shader), "{name} is lost after {pipeline:?}:\n{shader}");
        let output = emit(&shader);
        if output != last_output {
            testkit::validate(&output).unwrap_or_else(|error| panic!("{name} after {pipeline:?}: {error}"));
            assert!(
                holds(&translate(&output)),
                "{name} is lost in the back end after {pipeline:?}:\n{shader}"
            );
        }
        last_output = output;
    }
}

fn intrinsics(shader: &Shader) -> impl Iterator<Item = Intrinsic<'_>> {
    let bodies = shader.function_ids().map(|function| shader.function(function).body());
    bodies.flat_map(|body| body.instrs().filter_map(|instr| body.as_intrinsic(instr)))
}

/// The start of a module for an execution model: its capability, its entry point and the modes that it must have.
///
/// `needs` lists further capabilities and extensions. A mode of the same group in `mode` replaces a default.
fn preamble(model: &str, needs: &str, interface: &str, mode: &str) -> String {
    let (own_needs, defaults): (&str, &[(&str, &str)]) = match model {
        "Fragment" => ("", &[("Origin", "OriginUpperLeft")]),
        "TessellationControl" => ("Tessellation", &[("OutputVertices", "OutputVertices 3")]),
        "TessellationEvaluation" => ("Tessellation", &[]),
        "Geometry" => (
            "Geometry",
            &[
                ("Input Triangles", "InputPoints"),
                ("OutputPoints Strip", "OutputPoints"),
                ("OutputVertices", "OutputVertices 1"),
            ],
        ),
        "GLCompute" => ("", &[("LocalSize", "LocalSize 2 2 1")]),
        "MeshEXT" => (
            "MeshShadingEXT SPV_EXT_mesh_shader",
            &[
                ("LocalSize", "LocalSize 1 1 1"),
                ("OutputVertices", "OutputVertices 3"),
                ("OutputPrimitives", "OutputPrimitivesEXT 3"),
                ("OutputPoints OutputLines OutputTriangles", "OutputTrianglesEXT"),
            ],
        ),
        _ => ("", &[]),
    };
    let needs = ["Shader", own_needs, needs].into_iter().flat_map(str::split_whitespace);
    let (extensions, capabilities): (Vec<_>, Vec<_>) = needs.partition(|need| need.starts_with("SPV_"));
    let defaults = defaults.iter().filter(|(group, _)| !group.split(' ').any(|word| mode.contains(word)));
    let modes = defaults.map(|default| default.1).chain(mode.split(", ").filter(|mode| !mode.is_empty()));

    let mut lines: Vec<String> = capabilities.iter().map(|name| format!("OpCapability {name}")).collect();
    lines.extend(extensions.iter().map(|name| format!("OpExtension \"{name}\"")));
    lines.push(format!("OpMemoryModel Logical GLSL450\nOpEntryPoint {model} %main \"main\" {interface}"));
    lines.extend(modes.map(|mode| format!("OpExecutionMode %main {mode}")));
    lines.join("\n")
}
