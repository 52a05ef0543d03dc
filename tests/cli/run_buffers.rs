//! `--run` on compute shaders: buffers, constants, messages and errors.

use std::fs;

use super::batch::folder_of;
use super::*;

/// A compute shader with a workgroup of one invocation, and the words `w` at binding 0.
fn compute(declarations: &str, body: &str) -> Vec<u8> {
    let buffer = "layout(binding = 0) buffer B { uint w[]; };";
    glsl("comp", &format!("{declarations}\n{buffer}\nvoid main() {{ {body} }}"))
}

#[test]
fn each_buffer_gets_one_line_and_nothing_else_is_printed() {
    let shader = compute("", "w[0] += 1;");
    let buffers = "--buffer 1.10=7*2 --buffer 0.0=41,-1,0xFF,1.5,-2.0e0,4294967295 --buffer 1.2=";
    for passes in ["", "--passes optimize,lower-all"] {
        let result = run_on(&format!("{passes} --run {buffers}"), &shader);
        assert_eq!(
            result.output(),
            "0.0: 42 4294967295 255 1069547520 3221225472 4294967295\n1.2:\n1.10: 7 7\n"
        );
        assert_eq!(result.stderr, "");
    }
    for (form, line) in [("int", "0.0: -1\n"), ("hex", "0.0: 0xffffffff\n"), ("float", "0.0: NaN\n")] {
        assert_eq!(run_on(&format!("--run --buffer 0.0=-2 --print-as {form}"), &shader).output(), line);
    }
}

#[test]
fn groups_and_the_subgroup_size_reach_the_shader() {
    let extension = "#extension GL_KHR_shader_subgroup_basic : require";
    let shader =
        compute(extension, "atomicAdd(w[0], 1); atomicMax(w[1], gl_WorkGroupID.z); w[2] = gl_SubgroupSize;");
    for (flags, line) in [
        ("--groups 2,3,4", "0.0: 24 3 32\n"),
        ("--groups 5 --subgroup-size 4", "0.0: 5 0 4\n"),
        ("--passes subgroup-size=16,ssa", "0.0: 1 0 16\n"),
    ] {
        assert_eq!(run_on(&format!("--run --buffer 0.0=0*3 {flags}"), &shader).output(), line);
    }
}

#[test]
fn array_elements_addresses_and_texel_buffers_are_bound() {
    let shader = compute(
        "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Far { uint value; };
        layout(push_constant) uniform P { Far far; int step; };
        layout(binding = 1) uniform U { Far far; } near[3];
        layout(binding = 2, r32ui) uniform uimageBuffer texels;",
        "w[0] = far.value + step; near[2].far.value = imageLoad(texels, 1).x;",
    );
    let flags =
        "--run --buffer 0.0=0 --buffer 0.1[2]=&9.0 --buffer 0.2=5,6 --buffer 9.0=10 --push-constants &9.0,-3";
    assert_has(&run_on(flags, &shader).output(), &["0.0: 7\n0.1[2]: ", "\n0.2: 5 6\n9.0: 6\n"]);
    run_on("--run --push-constants &9.1", &shader).assert_fails(1, &["&9.1 is the address of no buffer"]);
}

#[test]
fn buffers_come_from_files_and_go_to_files_but_never_over_an_input() {
    let folder = folder_of(&[("a.spv", &compute("", "w[0] *= 2;")), ("in.bin", &[3, 1, 0, 0, 9])]);
    let run = |flags: &str| run_in(&folder, &format!("--run --buffer 0.0=@in.bin {flags} a.spv"));
    assert_eq!(run("").output(), "0.0: 518 9\n");
    assert_eq!(run("--buffer 0.1=4 --save 0.0=out.bin -o out.txt").output(), "");
    assert_eq!(fs::read(folder.path().join("out.bin")).unwrap(), [6, 2, 0, 0, 9]);
    assert_eq!(fs::read(folder.path().join("out.txt")).unwrap(), b"0.1: 4\n");
    for flags in ["--save 0.0=./in.bin", "--save 0.0=a.spv", "-o in.bin"] {
        run(flags).assert_fails(2, &["would overwrite an input"]);
    }
    run("--save 0.0=new -o ./new").assert_fails(2, &["two outputs go to"]);
    run("--save 0.5=new").assert_fails(1, &["nothing is bound"]);
    run("--buffer 0.1=@gone").assert_fails(1, &["cannot read gone"]);
}

#[test]
fn an_error_names_the_invocation_the_instruction_and_the_flag() {
    let blur = sample("blur.comp.spv");
    run_on("--run", &blur).assert_fails(1, &["no buffer is bound at 0.0", "--buffer 0.0=WORD"]);
    let short = "--run --buffer 0.0=5.0,10.0 --buffer 0.1=0*4 --print-as float";
    let result = run_on(short, &blur);
    result.assert_fails(
        1,
        &["byte 16 lies outside buffer 0.1", "invocation 4", "@store_deref", "--robust-access"],
    );
    assert_eq!(result.text(), "");
    assert_has(&run_on(&format!("{short} --robust-access"), &blur).output(), &["0.1: 3.0 3.0 3.0 2.0\n"]);
    run_on(&format!("{short} --step-limit 99"), &blur).assert_fails(1, &["99 steps", "--step-limit N"]);
    let constant = compute("layout(push_constant) uniform P { uint p; };", "w[0] = p;");
    run_on("--run --buffer 0.0=0", &constant).assert_fails(1, &["--push-constants"]);
    run_on("--run", &sample("textured.frag.spv")).assert_fails(1, &["--image 0.0=FILE.png"]);
}

#[test]
fn messages_and_the_trace_show_even_if_the_run_fails() {
    let extension = "#extension GL_EXT_debug_printf : require";
    let shader = compute(extension, r#"debugPrintfEXT("got %u", w[0]); w[w[0] * 3] = 1;"#);
    let result = run_on("--passes ssa --run --buffer 0.0=7 --trace 0", &shader);
    result.assert_fails(1, &["got 7\n", "byte 84 lies outside"]);
    assert!(
        result.stderr.lines().any(|line| line.contains("imul") && line.ends_with("// 21")),
        "{}",
        result.stderr
    );
    run_on("--run --buffer 0.0=0 --trace 5", &shader).assert_fails(0, &["invocation 5 did not run"]);
}

#[test]
fn undefined_words_get_a_warning() {
    let result = run_on("--run --buffer 0.0=1,2,3", &compute("shared uint s;", "w[1] = s;"));
    result.assert_fails(0, &["warning: <stdin>: word 1 of buffer 0.0 is undefined"]);
}

#[test]
fn wrong_flags_are_usage_errors() {
    for (flags, message) in [
        ("--buffer 0.0=1", "--run"),
        ("--compare-each --optimize --groups 1,1,1", "--run"),
        ("--step-limit 5", "--run|--compare-each"),
        ("--run --seed 1", "--compare-each"),
        ("--run --buffer 0=1", "SET.BINDING"),
        ("--run --buffer 0.0=4294967296", "no word of 32 bits"),
        ("--run --buffer 0.0=1e3", "with a point"),
        ("--run --buffer 0.0=0*4000000000", "at most"),
        ("--run --buffer 0.0=1 --buffer 0.0=2", "sets 0.0 twice"),
        ("--run --sampler 0.0=nearest,linear", "at most one of each kind"),
        ("--run --groups 1,2,3,4", "at most three"),
        ("--run --emit nir", "drop --emit"),
        ("--run other.spv", "one file"),
        ("--run --subgroup-size 8 --passes subgroup-size=16", "contradicts"),
        ("--compare-each", "no passes"),
    ] {
        run_on(flags, &[]).assert_fails(2, &[message]);
    }
}
