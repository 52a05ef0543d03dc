//! The interpreter runs what the example driver in C leaves in its cache.
//!
//! `SPIRV2NIR_C_DRIVER` names the built example. It runs under valgrind.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use nir_interpreter::{Call, Descriptor, Driver, Error, Inputs, Interpreter};
use spirv2nir::nir::{Literal, Mode, Shader, stored};

/// The toy hardware.
struct Hardware;

impl Driver for Hardware {
    fn intrinsic(&self, call: &mut Call<'_>) -> Result<bool, Error> {
        let Some(turns) = call.source(0).filter(|_| call.name() == "sin_turns") else { return Ok(false) };
        let sine = (turns.float(0) * std::f64::consts::TAU).sin();
        call.set_result(&Literal::splat(turns.shape(), Literal::float_bits(sine, 32)));
        Ok(true)
    }
}

/// Runs the driver with a cache, and gives what it wrote to standard error.
fn run_driver(cache: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("valgrind");
    command
        .args(["-q", "--error-exitcode=9", "--leak-check=full"])
        .arg(std::env::var("SPIRV2NIR_C_DRIVER").unwrap());
    let output = command.arg("--cache").arg(cache).args(arguments).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && !output.stdout.is_empty(), "{messages}");
    messages
}

fn only_entry(cache: &Path) -> (PathBuf, Shader) {
    let [path] = &testkit::files_under(cache)[..] else { panic!("the cache has not exactly one entry") };
    (path.clone(), stored::load(&fs::read(path).unwrap()).unwrap())
}

/// Runs a compute shader on one buffer, and gives its words.
fn dispatch(shader: &Shader, words: &[u32], constants: &[u32], groups: u32) -> Vec<u32> {
    let (mut inputs, mut interpreter) = (Inputs::new(), Interpreter::new(shader).unwrap());
    let buffer = inputs.add_buffer(&testkit::to_bytes(words));
    inputs.bind_buffer(Descriptor::new(0, 0), buffer, ..);
    inputs.set_block(Mode::PushConstant, &testkit::to_bytes(constants));
    inputs.set_groups([groups, 1, 1]);
    interpreter.set_driver(&Hardware);
    testkit::to_words(&interpreter.run(&inputs).unwrap().buffer(buffer))
}

#[test]
#[ignore = "needs the built example in SPIRV2NIR_C_DRIVER"]
fn the_shader_built_from_nothing_fills_a_buffer_and_a_damaged_entry_is_replaced() {
    let cache = tempfile::tempdir().unwrap();
    assert_eq!(run_driver(cache.path(), &["--fill"]), "cache miss\n");
    assert_eq!(run_driver(cache.path(), &["--fill"]), "cache hit\n");
    let (path, shader) = only_entry(cache.path());
    assert_eq!(dispatch(&shader, &[1; 80], &[7, 70], 2), [&[7; 70][..], &[1; 10]].concat());

    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
    let messages = run_driver(cache.path(), &["--fill"]);
    assert!(messages.contains("is ignored") && messages.ends_with("cache miss\n"), "{messages}");
    assert_eq!(fs::read(&path).unwrap(), bytes);
}

#[test]
#[ignore = "needs the built example in SPIRV2NIR_C_DRIVER"]
fn its_own_pass_keeps_the_sines_and_a_specialization_has_its_own_entry() {
    let source = "#version 460
        layout(constant_id = 0) const int SCALE = 1;
        layout(binding = 0) buffer Angles { vec4 angles; };
        void main() { angles = sin(angles.wzyx) * SCALE; }";
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let module = folder.path().join("sine.spv");
    fs::write(&module, testkit::to_bytes(&testkit::compile_glsl(source, "comp", "vulkan1.3").unwrap()))
        .unwrap();
    let compile =
        |specialization| run_driver(cache.path(), &[module.to_str().unwrap(), "cs", "main", specialization]);
    assert_eq!([compile("0=2"), compile("0=2")], ["cache miss\n", "cache hit\n"]);

    let (_, shader) = only_entry(cache.path());
    assert!(!shader.to_string().contains("fsin"));
    let angles = [0.0_f32, 30.0, 90.0, -150.0].map(|degrees| degrees.to_radians().to_bits());
    for (found, expected) in dispatch(&shader, &angles, &[], 1).into_iter().zip([-1.0, 2.0, 1.0, 0.0]) {
        assert!(
            (f32::from_bits(found) - expected).abs() < 1e-5,
            "{} is not {expected}",
            f32::from_bits(found)
        );
    }
    assert_eq!(compile("0=3"), "cache miss\n");
}
