//! Runs SPIRV-Tools and glslang.

use std::fs;
use std::process::Command;

use crate::{to_bytes, to_words, tool};

/// The optional layout rules and features of Vulkan that a shader may rely on.
const VALIDATOR_FLAGS: [&str; 3] =
    ["--scalar-block-layout", "--workgroup-scalar-block-layout", "--allow-localsizeid"];

/// Runs `program ARGUMENTS... input` in a new folder, where the file `input` holds the given bytes.
///
/// Returns the file `output` if the program wrote one, and else what it printed.
pub fn run_tool(program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().expect("cannot make a temporary folder");
    fs::write(folder.path().join("input"), input).expect("cannot write a temporary file");
    let run = Command::new(tool(program)).args(arguments).arg("input").current_dir(&folder).output();
    let run = run.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    if !run.status.success() {
        let printed = [run.stdout, run.stderr].concat();
        return Err(format!("{program}: {}", String::from_utf8_lossy(&printed).trim()));
    }
    Ok(fs::read(folder.path().join("output")).unwrap_or(run.stdout))
}

/// Assembles SPIR-V text for a target environment such as `vulkan1.3` or `spv1.0`. Numeric ids are kept.
pub fn assemble(text: &str, target_env: &str) -> Result<Vec<u32>, String> {
    let arguments = ["--target-env", target_env, "--preserve-numeric-ids", "-o", "output"];
    run_tool("spirv-as", &arguments, text.as_bytes()).map(|bytes| to_words(&bytes))
}

/// Compiles GLSL. `stage` is glslang's name for it (`frag`, `comp`), and `target_env` is one such as
/// `vulkan1.3`, `spirv1.4` or `opengl`.
pub fn compile_glsl(source: &str, stage: &str, target_env: &str) -> Result<Vec<u32>, String> {
    let semantics = if target_env == "opengl" { "-G" } else { "-V" };
    let arguments = [semantics, "--quiet", "--target-env", target_env, "-S", stage, "-o", "output"];
    run_tool("glslangValidator", &arguments, source.as_bytes()).map(|bytes| to_words(&bytes))
}

/// Compiles HLSL with glslang and leaves it unlegalized, so that inputs and handles still pass through locals.
pub fn compile_hlsl(source: &str, stage: &str) -> Result<Vec<u32>, String> {
    let arguments = ["-V", "-D", "-Od", "--quiet", "-e", "main", "-S", stage, "-o", "output"];
    run_tool("glslangValidator", &arguments, source.as_bytes()).map(|bytes| to_words(&bytes))
}

/// The assembly text of a module.
pub fn disassemble(words: &[u32]) -> Result<String, String> {
    run_tool("spirv-dis", &[], &to_bytes(words)).map(|text| String::from_utf8_lossy(&text).into_owned())
}

/// Checks that a module is valid for Vulkan 1.4.
pub fn validate(words: &[u32]) -> Result<(), String> {
    validate_for(words, "vulkan1.4")
}

/// Checks that a module is valid for a target environment such as `vulkan1.1` or `spv1.6`.
pub fn validate_for(words: &[u32], target_env: &str) -> Result<(), String> {
    validate_with(words, &["--target-env", target_env])
}

/// Checks a module with these flags of `spirv-val`, beside those for the optional layout rules.
pub fn validate_with(words: &[u32], flags: &[&str]) -> Result<(), String> {
    run_tool("spirv-val", &[flags, &VALIDATOR_FLAGS].concat(), &to_bytes(words)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compiled_glsl_survives_a_trip_through_text() {
        let words = compile_glsl("#version 450\nvoid main() {}", "comp", "vulkan1.1").unwrap();
        let text = disassemble(&words).unwrap();
        assert!(text.contains("OpEntryPoint GLCompute"), "{text}");
        assert_eq!(validate(&assemble(&text, "vulkan1.1").unwrap()), Ok(()));
    }

    #[test]
    fn a_refusal_carries_the_message_of_the_tool() {
        let words = assemble("OpCapability Shader", "vulkan1.1").unwrap();
        assert!(validate(&words).unwrap_err().contains("OpMemoryModel"));
        assert!(
            compile_glsl("#version 450\nvoid main() { x; }", "frag", "vulkan1.1")
                .unwrap_err()
                .contains("'x'")
        );
    }
}
