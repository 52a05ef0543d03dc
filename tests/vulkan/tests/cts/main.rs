//! Runs the compute scripts of the Vulkan conformance suite, in AmberScript or VkScript, at every level.

mod amberscript;
mod data;
mod script;
mod tokens;
mod vkscript;

use anyhow::Result;
use script::Script;
use spirv2nir_vulkan_tests::{Level, at_each, check_all};

/// Parses either language. `target` is the SPIR-V version of shaders that name none.
fn parse(text: &str, target: &str) -> Result<Script> {
    if text.starts_with("#!amber") { amberscript::parse(text, target) } else { vkscript::parse(text, target) }
}

#[test]
#[ignore = "needs the scripts, in the folder that SPIRV2NIR_CTS names"]
fn conformance_scripts() {
    let folder = testkit::repository().join(std::env::var_os("SPIRV2NIR_CTS").expect("set SPIRV2NIR_CTS"));
    let manifest = std::fs::read_to_string(folder.join("manifest.tsv")).expect("cannot read manifest.tsv");
    let rows = manifest.lines().skip(1).map(|row| row.split_once('\t').expect("a row has two columns"));
    check_all(
        rows.collect(),
        |(file, _)| file.to_string(),
        |(file, target)| {
            let script = parse(&String::from_utf8_lossy(&std::fs::read(folder.join(file))?), target)?;
            at_each(&Level::selected_with_interpreter(), |level| script.run(level))
        },
    );
}

const SHADER: &str = "#version 450
layout(constant_id = 3) const float scale = 1;
layout(push_constant) uniform P { float bias; };
layout(binding = 0) buffer B { vec3 v[]; };
void main() { v[gl_WorkGroupID.x] = v[gl_WorkGroupID.x] * scale + bias; }";

fn outcome(script: &str) -> Result<(), String> {
    parse(script, "spv1.0")
        .and_then(|script| script.run(&Level::Original))
        .map_err(|error| format!("{error:#}"))
}

fn amberscript_outcome(last_line: &str) -> Result<(), String> {
    outcome(&format!(
        "#!amber\nSHADER compute s GLSL\n{SHADER}\nEND
        BUFFER b DATA_TYPE vec3<float> DATA 1 2 3 # one element
          4 5 6 END
        BUFFER before DATA_TYPE vec3<float> SIZE 2 SERIES_FROM 1 INC_BY 1
        BUFFER p DATA_TYPE float SIZE 1 FILL 1
        PIPELINE compute base
          ATTACH s SPECIALIZE 3 AS float 2.0
          BIND BUFFER b AS storage \\
            DESCRIPTOR_SET 0 BINDING 0
        END
        DERIVE_PIPELINE derived FROM base
          BIND BUFFER p AS push_constant
        END
        EXPECT b EQ_BUFFER before
        REPEAT 2
          RUN derived 2 1 1
        END
        {last_line}"
    ))
}

#[test]
fn amberscript_expectations_hold_or_fail() {
    for line in
        ["EXPECT b IDX 0 EQ 7 11 15 19 23 27", "EXPECT b IDX 16 TOLERANCE 10% EQ 20", "EXPECT b IDX 0 LT 8"]
    {
        assert_eq!(amberscript_outcome(line), Ok(()), "{line}");
    }
    for (line, error) in [
        ("EXPECT b IDX 0 EQ 7 11 15 19 23 28", "byte 24"),
        ("EXPECT b IDX 16 TOLERANCE 0.5 EQ 20", "byte 16"),
        ("EXPECT b IDX 32 EQ 0", "past the end"),
        ("EXPECT b EQ_BUFFER before", "differ"),
        ("EXPECT b RMSE_BUFFER before TOLERANCE 1", "differ"),
        ("CLEAR base", "unknown command CLEAR"),
        ("RUN base 1 1 1 1", "unexpected 1"),
    ] {
        assert!(amberscript_outcome(line).unwrap_err().contains(error), "{line}");
    }
}

#[test]
fn vkscript_probes_hold_or_fail() {
    let run = |last_line: &str| {
        outcome(&format!(
            "[compute shader]\n{SHADER}\n[test]
            uniform float 0 0.5\nssbo 0 subdata vec3 0 1 2 3 4 5 6\ncompute 2 1 1\n{last_line}"
        ))
    };
    assert_eq!(run("probe ssbo vec3 0:0 0 == 1.5 2.5 3.5 4.5 5.5 6.5"), Ok(()));
    assert_eq!(run("tolerance 0.6\nprobe ssbo float 0 16 ~= 4"), Ok(()));
    assert!(run("probe ssbo float 0 16 == 4").unwrap_err().contains("byte 16"));
    assert!(run("draw rect 0 0 1 1").unwrap_err().contains("unknown command draw"));
}
