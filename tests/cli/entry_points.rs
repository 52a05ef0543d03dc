//! Modules with many entry points.

use std::fmt::Write;

use super::*;

/// Each entry point `eN` has a workgroup size, a buffer, a constant and a function of its own. All call one more function.
fn many_entry_points(count: usize) -> String {
    let [mut entries, mut modes, mut names, mut decorations, mut globals, mut functions] =
        [const { String::new() }; 6];
    for n in 0..count {
        writeln!(entries, "OpEntryPoint GLCompute %e{n} \"e{n}\"").unwrap();
        writeln!(modes, "OpExecutionMode %e{n} LocalSize {} 1 1", n + 1).unwrap();
        writeln!(names, "OpName %own{n} \"own{n}\"\nOpName %local{n} \"local{n}\"").unwrap();
        writeln!(decorations, "OpDecorate %sum{n} NoContraction\nOpDecorate %buffer{n} Binding {n}").unwrap();
        writeln!(globals, "%c{n} = OpConstant %float {n}\n%buffer{n} = OpVariable %block_ptr StorageBuffer")
            .unwrap();
        writeln!(
            functions,
            "OpLine %file {n} 0
            %e{n} = OpFunction %void None %function
            %e{n}_label = OpLabel
            %call{n} = OpFunctionCall %void %own{n}
            OpReturn
            OpFunctionEnd
            %own{n} = OpFunction %void None %function
            %own{n}_label = OpLabel
            %local{n} = OpVariable %pointer Function %one
            %loaded{n} = OpLoad %float %local{n}
            %sum{n} = OpFAdd %float %loaded{n} %c{n}
            %target{n} = OpAccessChain %float_ptr %buffer{n} %zero
            OpStore %target{n} %sum{n}
            %common_call{n} = OpFunctionCall %void %common
            OpReturn
            OpFunctionEnd"
        )
        .unwrap();
    }
    format!(
        "OpCapability Shader
        OpMemoryModel Logical GLSL450
        {entries}{modes}%file = OpString \"many.comp\"
        {names}{decorations}OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %float = OpTypeFloat 32
        %pointer = OpTypePointer Function %float
        %one = OpConstant %float 1
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %block = OpTypeStruct %float
        %block_ptr = OpTypePointer StorageBuffer %block
        %float_ptr = OpTypePointer StorageBuffer %float
        {globals}{functions}%common = OpFunction %void None %function
        %common_label = OpLabel
        OpReturn
        OpFunctionEnd"
    )
}

#[test]
fn all_gives_each_entry_point_as_it_is_alone() {
    let module = assemble(&many_entry_points(5));
    for flags in ["", "--source-lines", "--annotate"] {
        let alone = |n| format!("// <stdin>\n{}\n", run_on(&format!("{flags} -e e{n}"), &module).output());
        assert_eq!(
            run_on(&format!("{flags} --all"), &module).output(),
            (0..5).map(alone).collect::<String>()
        );
    }
}

#[test]
fn an_error_in_one_entry_point_is_placed_in_the_whole_module() {
    let module = assemble(&many_entry_points(5).replace("%loaded3 %c3", "%loaded3 %void"));
    let alone = run_on("-e e3", &module).stderr;
    run_on("--all --emit none", &module).assert_fails(1, &[&alone, "4 entry points translated, 1 failed"]);
}

#[test]
fn an_error_in_an_unused_declaration_fails_every_entry_point() {
    let module =
        assemble(&many_entry_points(3).replace("%zero = ", "%bad = OpVariable %float Private\n%zero = "));
    run_on("--all", &module).assert_fails(1, &["0 entry points translated, 3 failed"]);
}

#[test]
fn each_entry_point_reads_only_what_it_reaches() {
    // The limit allows 64 readings of the whole module, which would not do for 1,000 entry points.
    let growth_shape = testkit::to_bytes(&testkit::shapes::MANY_ENTRY_POINTS.words(999));
    for module in [assemble(&many_entry_points(1000)), growth_shape] {
        let arguments = format!("--all --emit none --limit module-words={}", module.len() / 4);
        run_on(&arguments, &module).assert_fails(0, &["1000 entry points translated"]);
    }
}

#[test]
fn entry_points_that_share_too_much_are_refused_at_once() {
    let constants: String = (0..20_000).map(|n| format!("%spec{n} = OpSpecConstant %float {n}\n")).collect();
    let module = assemble(&many_entry_points(1000).replace("%one = OpC", &format!("{constants}%one = OpC")));
    let arguments = format!("--all --emit none --limit module-words={}", module.len() / 4);
    let expected = ["1000 entry points are left out", "--limit module-words=N", "0 entry points translated"];
    run_on(&arguments, &module).assert_fails(1, &expected);
}

#[test]
fn the_output_of_entry_points_that_share_their_code_is_bounded() {
    let entries: String =
        (0..2000).map(|n| format!("OpEntryPoint GLCompute %common \"alias{n}\"\n")).collect();
    let locals: String = (0..1000).map(|n| format!("%v{n} = OpVariable %pointer Function %one\n")).collect();
    let module = many_entry_points(0)
        .replace("%file = ", &format!("{entries}%file = "))
        .replace("%common_label = OpLabel", &format!("%common_label = OpLabel\n{locals}"));
    let result = run_on("--all -o /dev/null", &assemble(&module));
    result.assert_fails(1, &["entry points are left out: the output has passed", "--limit module-words=N"]);
}
