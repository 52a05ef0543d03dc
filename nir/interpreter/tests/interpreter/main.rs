//! Tests of the interpreter and the comparison through their public interface.
//!
//! Each expected value follows from the Vulkan specification or from `docs/ops.md`. A shader runs both as translated and
//! after `lower-all`, so that the same cases cover access through variables and by address.

mod comparison;
mod drivers;
mod expansions;
mod images;
mod matrices;
mod promises;
mod reports;
mod stages;
mod subgroups;
mod table;
mod targets;
mod textures;
mod ycbcr;

use nir::Shader;
use nir_interpreter::{Buffer, Descriptor, Inputs, Interpreter, Outputs};

/// Stands for an undefined float among expected and actual values.
const UNDEFINED: f32 = f32::NAN;

/// The buffer that [`with_words`] binds.
const WORDS: &str = "layout(binding = 0) buffer Words { uint words[]; };";

/// Translates GLSL that lacks its version line. `extensions` are separated by spaces, and lack their `GL_`.
fn glsl(stage: &str, extensions: &str, source: &str) -> Shader {
    let enable = |name| format!("#extension GL_{name} : require\n");
    let header: String = extensions.split_whitespace().map(enable).collect();
    let environment = if extensions.contains("cooperative_matrix2") { "vulkan1.3" } else { "vulkan1.2" };
    let words = testkit::compile_glsl(&format!("#version 460\n{header}{source}"), stage, environment);
    let words = words.unwrap_or_else(|error| panic!("{error}"));
    spirv2nir::translate(&words, &spirv2nir::Options::new()).unwrap()
}

/// A compute shader with workgroups of `size` invocations, which sees [`WORDS`] and its local index `id`.
fn compute(size: u32, extensions: &str, declarations: &str, body: &str) -> Shader {
    let main = format!("void main() {{ uint id = gl_LocalInvocationIndex; {body} }}");
    glsl("comp", extensions, &format!("layout(local_size_x = {size}) in; {WORDS} {declarations} {main}"))
}

/// Checks what a shader leaves in [`WORDS`] from `first` on: as translated, optimised, and fully lowered.
#[track_caller]
fn assert_leaves(shader: &Shader, initial: &[u32], first: usize, expected: &[u32]) {
    let (inputs, buffer) =
        with_words(&[initial, &vec![0; (first + expected.len()).saturating_sub(initial.len())]].concat());
    for passes in ["", "optimize", "target=minimal,finalize"] {
        let found = words(&run(&after(passes, shader), &inputs), buffer);
        assert_eq!(
            found[first..][..expected.len()],
            Vec::from_iter(expected.iter().copied().map(Some)),
            "after {passes:?}"
        );
    }
}

fn after(passes: &str, shader: &Shader) -> Shader {
    let mut shader = shader.clone();
    nir::passes::run(&mut shader, passes).unwrap();
    shader
}

/// The shader as it is, and fully lowered.
fn both_forms(shader: &Shader) -> [Shader; 2] {
    [shader.clone(), after("lower-all", shader)]
}

fn run(shader: &Shader, inputs: &Inputs) -> Outputs {
    let outputs = Interpreter::new(shader).unwrap().run(inputs);
    outputs.unwrap_or_else(|error| panic!("{error}: {:?}", error.quote(shader)))
}

fn run_both(shader: &Shader, inputs: &Inputs) -> [Outputs; 2] {
    both_forms(shader).map(|form| run(&form, inputs))
}

/// Inputs with these words in a buffer at binding 0.
fn with_words(words: &[u32]) -> (Inputs, Buffer) {
    let mut inputs = Inputs::new();
    let buffer = inputs.add_buffer(&testkit::to_bytes(words));
    inputs.bind_buffer(Descriptor::new(0, 0), buffer, ..);
    (inputs, buffer)
}

/// The words of a buffer, with `None` for one that is not wholly defined.
fn words(outputs: &Outputs, buffer: Buffer) -> Vec<Option<u32>> {
    let mut words: Vec<_> = testkit::to_words(&outputs.buffer(buffer)).into_iter().map(Some).collect();
    for offset in outputs.undefined_bytes(buffer) {
        words[offset as usize / 4] = None;
    }
    words
}

#[track_caller]
fn assert_words(outputs: &Outputs, buffer: Buffer, expected: &[u32]) {
    assert_eq!(words(outputs, buffer), Vec::from_iter(expected.iter().copied().map(Some)));
}

fn bits(floats: &[f32]) -> Vec<u32> {
    floats.iter().map(|float| float.to_bits()).collect()
}

/// Checks the first of `found` against floats, with room for a few roundings.
#[track_caller]
fn assert_floats(found: &[Option<u32>], expected: &[f32], what: &str) {
    let found: Vec<_> = found[..expected.len()].iter().map(|word| word.map(f32::from_bits)).collect();
    let agrees = |(found, expected): (&Option<f32>, &f32)| match found {
        Some(found) => (found - expected).abs() <= 1e-5,
        None => expected.is_nan(),
    };
    assert!(found.iter().zip(expected).all(agrees), "{what} is {found:?}, not {expected:?}");
}
