//! Choosing an entry point, wrong usage, and what an error shows.

use super::*;

/// Stores a type instead of a value, on line 2 of an embedded source.
fn broken() -> Vec<u8> {
    let source =
        "%file = OpString \"lit.frag\"\nOpSource GLSL 450 %file \"first line\nout = float;\"\nOpName";
    assemble(
        &TWO_STAGES
            .replace("OpName", source)
            .replace("OpStore %out %value", "OpLine %file 2 0\nOpStore %out %float"),
    )
}

#[test]
fn stage_and_entry_choose_and_an_unclear_choice_lists_the_candidates() {
    let module = assemble(TWO_STAGES);
    let fragment = run_on("-e second", &module).output();
    assert_has(&fragment, &["store"]);
    for arguments in ["-s fs", "--stage FRAGMENT --entry second", "-s Fs"] {
        assert_eq!(run_on(arguments, &module).output(), fragment);
    }
    assert_has(&run_on("-g -s fs", &module).output(), &["opengl"]);
    assert!(!run_on("-s vertex", &module).output().contains("store"));
    for arguments in ["", "-s cs", "-e third", "-s vs -e second"] {
        run_on(arguments, &module).assert_fails(1, &["first", "second", "hint:"]);
    }
    assert_eq!(run_on("--list-entry-points", &module).output(), "<stdin>\tvs\tfirst\n<stdin>\tfs\tsecond\n");
}

#[test]
fn each_kind_of_descriptor_has_its_own_size() {
    let module = assemble(
        r#"
        OpCapability Shader
        OpCapability DescriptorHeapEXT
        OpExtension "SPV_EXT_descriptor_heap"
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main" %out
        OpDecorate %out Location 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %uvec3 = OpTypeVector %uint 3
        %pointer = OpTypePointer Output %uvec3
        %out = OpVariable %pointer Output
        %sampler = OpTypeSampler
        %image = OpTypeImage %uint 2D 0 0 0 1 Unknown
        %buffer = OpTypeBufferEXT StorageBuffer
        %x = OpConstantSizeOfEXT %uint %sampler
        %y = OpConstantSizeOfEXT %uint %image
        %z = OpConstantSizeOfEXT %uint %buffer
        %sizes = OpConstantComposite %uvec3 %x %y %z
        %main = OpFunction %void None %function
        %block = OpLabel
        OpStore %out %sizes
        OpReturn
        OpFunctionEnd"#,
    );
    assert_has(&run_on("", &module).output(), &["= 64, 0x00000040 = 64, 0x00000040 = 64)"]);
    let flags = "--sampler-descriptor-size 16 --image-descriptor-size 48 --buffer-descriptor-size 32";
    assert_has(&run_on(flags, &module).output(), &["= 16, 0x00000030 = 48, 0x00000020 = 32)"]);
}

#[test]
fn spec_sets_a_constant_in_each_spelling() {
    let module = assemble(TWO_STAGES);
    assert_has(&run_on("-s fs", &module).output(), &["0x3fc00000"]);
    for value in ["-2.0", "-2", "-0.2e1", "0xC0000000"] {
        assert_has(&run_on(&format!("-s fs --spec 7={value}"), &module).output(), &["0xc0000000"]);
    }
}

#[test]
fn a_driver_s_capabilities_and_limits_refuse_by_name() {
    let module = sample("textured.frag.spv");
    run_on("--capabilities Shader,Float16", &module).output();
    run_on("--capabilities Float16", &module).assert_fails(1, &["Shader", "OpCapability"]);
    run_on("--limit id-bound=5", &module).assert_fails(1, &["id bound", "--limit"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let cases = [
        ("--nonsense", "--nonsense"),
        ("-s pixel", "fragment"),
        ("--passes ssa,nonsense", "--list-passes"),
        ("--spec 7", "ID=VALUE"),
        ("--spec x=1", "SpecId"),
        ("--spec 7=many", "an integer"),
        ("--passes robust=maybe", "ubo or ssbo"),
        ("--limit size=1", "id-bound"),
        ("--capabilities Magic", "capability"),
        ("--emit wgsl", "spirv"),
        ("--emit spirv --all", "--out-dir"),
        ("--emit none --annotate", "--emit nir"),
    ];
    for (arguments, part) in cases {
        run_on(arguments, &[]).assert_fails(2, &[part]);
    }
    run_in(".", "").assert_fails(2, &["Usage"]);
}

#[test]
fn an_error_shows_the_instruction_its_neighbours_and_its_source() {
    let module = broken();
    let store = testkit::to_words(&module).iter().rposition(|&word| word == 3 << 16 | 62).unwrap() * 4;
    let result = run_on("-s fs", &module);
    let parts = [
        "error: <stdin> (fs second):",
        &format!("byte {store}"),
        "OpLabel",
        "OpReturn",
        "lit.frag:2",
        "out = float;",
        "hint:",
    ];
    result.assert_fails(1, &parts);
    let marked: Vec<_> = result.stderr.lines().filter(|line| line.starts_with('>')).collect();
    assert_eq!(marked.len(), 1);
    assert_has(marked[0], &[&store.to_string(), "OpStore %3(out) %"]);
    assert!(result.stdout.is_empty());
    run_in(".", "missing.spv").assert_fails(1, &["missing.spv", "cannot read"]);
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let coloured = |arguments: &[&str], variables: &[&str]| {
        let mut command = tool();
        command.args(arguments).arg("-").envs(variables.iter().map(|name| (name, "1")));
        run(&mut command, b"").stderr.contains('\x1b')
    };
    assert!(!coloured(&[], &[]));
    assert!(coloured(&["--color", "always"], &["NO_COLOR"]));
    assert!(coloured(&[], &["CLICOLOR_FORCE"]));
    assert!(!coloured(&[], &["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn damaged_modules_are_translated_or_refused() {
    let words = testkit::to_words(&sample("blur.comp.spv"));
    let folder = tempfile::tempdir().unwrap();
    for (index, change) in (1..words.len()).zip([1, 1 << 16, 1 << 31, 0xff].into_iter().cycle()) {
        let mut damaged = words.clone();
        damaged[index] ^= change;
        std::fs::write(folder.path().join(format!("{index}.spv")), testkit::to_bytes(&damaged)).unwrap();
    }
    run_in(&folder, "-v --annotate --passes ssa .").assert_fails(1, &[&format!("{} files", words.len() - 1)]);
}
