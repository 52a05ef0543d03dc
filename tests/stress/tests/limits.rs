//! Small modules that ask for much: each ends soon, in little memory, and on a small stack.

use spirv2nir::nir::{self, passes};
use spirv2nir::{ErrorKind, Limit, Options};

const SMALL_STACK: usize = 256 << 10;
const MEMORY_BOUND: u64 = 256 << 20;

/// Translates, optimises, prints, emits, clones and drops. Gives the listing, or the error.
fn whole_job(words: &[u32], options: &Options) -> Result<String, String> {
    let mut shader = spirv2nir::translate(words, options).map_err(|error| error.to_string())?;
    shader.validate().unwrap();
    drop(shader.to_string());
    passes::run(&mut shader, "optimize").map_err(|error| error.to_string())?;
    shader.validate().unwrap();
    let emitted = spirv2nir_backend::emit(&shader, &spirv2nir_backend::Options::new()).ok();
    Ok(format!("{}{emitted:?}", nir::Shader::clone(&shader)))
}

fn on_small_stack<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(SMALL_STACK);
    std::thread::scope(|scope| thread.spawn_scoped(scope, job).unwrap().join().unwrap())
}

/// Runs the whole job on a thread with a small stack. Gives its result and its peak of heap bytes.
fn confined(words: &[u32], options: &Options) -> (Result<String, String>, u64) {
    on_small_stack(|| {
        let mut result = Ok(String::new());
        let heap = allocation_counter::measure(|| result = whole_job(words, options));
        (result, heap.bytes_max)
    })
}

#[track_caller]
fn assert_ends(words: &[u32], error: Option<&str>) {
    let start = std::time::Instant::now();
    let (result, peak) = confined(words, &Options::new());
    println!("{} words: {:?}, {} KiB", words.len(), start.elapsed(), peak >> 10);
    assert!(peak < MEMORY_BOUND, "it took {peak} bytes");
    match (result, error) {
        (Ok(_), None) => {}
        (Err(found), Some(expected)) => assert!(found.contains(expected), "{found}"),
        (result, _) => panic!("expected {error:?}, but got {:?}", result.err()),
    }
}

fn repeat(count: u32, text: impl Fn(u32, u32) -> String) -> String {
    (0..count).map(|i| text(i, i + 1) + "\n").collect()
}

/// A compute shader with `%x` loaded from `%word`, a volatile variable.
fn module(declarations: &str, locals: &str, body: &str) -> Vec<u32> {
    let text = format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %word Volatile
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %action = OpTypeFunction %void
        %shared_uint = OpTypePointer Workgroup %uint
        %word = OpVariable %shared_uint Workgroup
        %one = OpConstant %uint 1
        %two = OpConstant %uint 2
        {declarations}
        %main = OpFunction %void None %action
        %entry = OpLabel
        {locals}
        %x = OpLoad %uint %word
        {body}
        OpReturn
        OpFunctionEnd"#
    );
    testkit::assemble(&text, "vulkan1.1").unwrap()
}

#[test]
fn a_huge_id_bound_takes_no_room() {
    let mut words = module("", "", "");
    words[3] = Limit::IdBound.default_value();
    assert!(confined(&words, &Options::new()).1 < 1 << 20);
    words[3] = u32::MAX;
    assert_ends(&words, Some("the id bound"));
    assert!(confined(&words, &Options::new().limit(Limit::IdBound, u32::MAX)).0.is_ok());
}

const HUGE_NULL: &str = "%many = OpConstant %uint 4000000000
    %huge = OpTypeArray %uint %many
    %null = OpConstantNull %huge
    %private_huge = OpTypePointer Private %huge
    %private_uint = OpTypePointer Private %uint
    %table = OpVariable %private_huge Private %null";

#[test]
fn a_huge_null_array_is_never_expanded() {
    let edit = "%edited = OpCompositeInsert %huge %x %null 3999999999
        %back = OpCompositeExtract %uint %edited 3999999999
        %place = OpAccessChain %private_uint %table %back
        %entry_value = OpLoad %uint %place
        OpStore %word %entry_value";
    assert_ends(&module(HUGE_NULL, "", edit), None);
    assert_ends(&module(HUGE_NULL, "", "OpStore %table %null"), Some("expanded aggregates"));
    let load = "%all = OpLoad %huge %table";
    assert_ends(&module(HUGE_NULL, "", &format!("{load}\nOpStore %table %all")), None);
    let edit = format!("{load}\n%edited = OpCompositeInsert %huge %x %all 0");
    assert_ends(&module(HUGE_NULL, "", &edit), Some("expanded aggregates"));
}

fn doubling_constants(levels: u32) -> String {
    let level = |i, next| {
        format!("%t{next} = OpTypeArray %t{i} %two\n%c{next} = OpConstantComposite %t{next} %c{i} %c{i}")
    };
    format!(
        "%t0 = OpTypeInt 32 1\n%c0 = OpConstant %t0 7\n{}
        %pointer = OpTypePointer Private %t{levels}
        %leaf = OpTypePointer Private %t0
        %table = OpVariable %pointer Private %c{levels}",
        repeat(levels, level)
    )
}

#[test]
fn constants_that_double_stay_shared() {
    let read =
        format!("%p = OpAccessChain %leaf %table {}\n%v = OpLoad %t0 %p\nOpStore %word %v", "%x ".repeat(60));
    assert_ends(&module(&doubling_constants(60), "", &read), None);
    assert_ends(&module(&doubling_constants(60), "", "OpStore %table %c60"), Some("expanded aggregates"));
}

#[test]
fn the_largest_expansion_fits() {
    let declarations = "%many = OpConstant %uint 130000
        %big = OpTypeArray %uint %many
        %shared_big = OpTypePointer Workgroup %big
        %a = OpVariable %shared_big Workgroup
        %b = OpVariable %shared_big Workgroup";
    assert_ends(&module(declarations, "", "%all = OpLoad %big %a\nOpStore %b %all"), None);
}

fn function(name: &str, body: &str) -> String {
    format!(
        "%{name} = OpFunction %void None %action\n%{name}_entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n"
    )
}

#[test]
fn recursion_is_refused() {
    let pair =
        function("f", "%r1 = OpFunctionCall %void %g") + &function("g", "%r2 = OpFunctionCall %void %f");
    assert_ends(&module(&pair, "", "%r = OpFunctionCall %void %f"), Some("recursion"));
    assert_ends(&module("", "", "%r = OpFunctionCall %void %main"), Some("recursion"));
}

#[test]
fn calls_that_double_are_refused() {
    let level = |i, next| {
        function(
            &format!("f{next}"),
            &format!("%a{i} = OpFunctionCall %void %f{i}\n%b{i} = OpFunctionCall %void %f{i}"),
        )
    };
    let functions = function("f0", "OpStore %word %one") + &repeat(40, level);
    assert_ends(&module(&functions, "", "%r = OpFunctionCall %void %f40"), Some("limit"));
}

fn nested_types(depth: u32) -> Vec<u32> {
    let level = |i, next| {
        if i % 2 == 0 {
            format!("%t{next} = OpTypeStruct %t{i}")
        } else {
            format!("%t{next} = OpTypeArray %t{i} %one")
        }
    };
    let declarations = format!(
        "%t0 = OpTypeInt 32 1\n{}%pointer = OpTypePointer Workgroup %t{depth}\n%local = OpTypePointer Function %t{depth}
        %a = OpVariable %pointer Workgroup",
        repeat(depth, level)
    );
    module(
        &declarations,
        "%b = OpVariable %local Function",
        &format!("%v = OpLoad %t{depth} %a\nOpStore %b %v\nOpCopyMemory %a %b"),
    )
}

#[test]
fn types_nest_up_to_the_limit() {
    let limit = Limit::TypeNesting.default_value();
    assert_ends(&nested_types(limit), None);
    assert_ends(&nested_types(limit + 1), Some("type nesting"));
}

/// Ifs and loops in turn, with a return from the innermost.
fn nested_flow(depth: u32) -> Vec<u32> {
    let open = |i, _| match i % 2 {
        0 => format!(
            "%x{i} = OpLoad %uint %word\n%c{i} = OpIEqual %bool %x{i} %x\nOpSelectionMerge %m{i} None\nOpBranchConditional %c{i} %b{i} %m{i}\n%b{i} = OpLabel"
        ),
        _ => format!(
            "OpBranch %h{i}\n%h{i} = OpLabel\n%x{i} = OpLoad %uint %word\n%c{i} = OpIEqual %bool %x{i} %x\nOpLoopMerge %m{i} %n{i} None\nOpBranchConditional %c{i} %b{i} %m{i}\n%b{i} = OpLabel"
        ),
    };
    let close = |i, _| match depth - 1 - i {
        i if i % 2 == 0 => format!("OpBranch %m{i}\n%m{i} = OpLabel"),
        i => format!("OpBranch %n{i}\n%n{i} = OpLabel\nOpBranch %h{i}\n%m{i} = OpLabel"),
    };
    let body = format!(
        "%x = OpLoad %uint %word\n{}OpStore %word %one\nOpReturn\n%dead = OpLabel\n{}",
        repeat(depth, open),
        repeat(depth, close)
    );
    module(
        &function("f", &body.replace("%x ", "%y ").replace("%x\n", "%y\n")),
        "",
        "%r = OpFunctionCall %void %f",
    )
}

#[test]
fn control_flow_nests_up_to_the_limit() {
    let limit = Limit::ControlFlowNesting.default_value();
    assert_ends(&nested_flow(limit), None);
    assert_ends(&nested_flow(limit + 1), Some("control-flow nesting"));
}

#[test]
fn every_pass_takes_the_deepest_nesting_on_a_small_stack() {
    let modules = [
        nested_types(Limit::TypeNesting.default_value()),
        nested_flow(Limit::ControlFlowNesting.default_value()),
    ];
    for words in modules {
        let translated = spirv2nir::translate(&words, &Options::new()).unwrap();
        for pass in passes::all() {
            let mut shader = translated.clone();
            // A pass may refuse this shader, but must leave it valid.
            on_small_stack(|| drop(passes::run(&mut shader, pass.name())));
            shader.validate().unwrap_or_else(|error| panic!("{}: {error}", pass.name()));
        }
    }
}

/// Each if needs a phi that turns out to be the one before it. Were those followed one by one, this would not end.
#[test]
fn a_long_chain_of_trivial_phis_is_removed() {
    let unchanged = |i, _| {
        format!(
            "OpSelectionMerge %m{i} None\nOpBranchConditional %c %t{i} %m{i}\n%t{i} = OpLabel
            %v{i} = OpLoad %uint %local\nOpStore %local %v{i}\nOpStore %word %v{i}\nOpBranch %m{i}\n%m{i} = OpLabel"
        )
    };
    let body = format!("%c = OpIEqual %bool %x %one\nOpStore %local %x\n{}", repeat(60_000, unchanged));
    let words =
        module("%pointer = OpTypePointer Function %uint", "%local = OpVariable %pointer Function", &body);
    let mut shader = spirv2nir::translate(&words, &Options::new()).unwrap();
    passes::to_ssa(&mut shader).unwrap();
    let body = shader.entry_body().unwrap();
    assert_eq!(body.instrs().filter(|&instr| body.as_phi(instr).is_some()).count(), 0);
}

#[test]
fn a_lowered_limit_is_named() {
    let error =
        spirv2nir::translate(&module("", "", ""), &Options::new().limit(Limit::ModuleWords, 16)).unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Limit, "the limit on module words (16) is exceeded")
    );
}

#[test]
fn the_growth_shapes_fit_a_small_stack() {
    let at_base_size = testkit::shapes::PHI_SHAPES.iter().map(|phi| (&phi.shape, 1));
    for (shape, factor) in testkit::shapes::SHAPES.iter().map(|shape| (shape, 10)).chain(at_base_size) {
        assert_ends(&shape.words(shape.base_size * factor), None);
    }
}

#[test]
#[ignore = "needs SPIRV2NIR_CORPUS"]
fn the_corpus_fits_a_small_stack_and_gives_the_same_bytes_on_any_thread() {
    let rows = testkit::corpus::rows();
    let differing = testkit::parallel_map(&rows, |row| {
        let (words, options) =
            (row.words(), Options::new().stage(row.stage.parse().unwrap()).entry_point(&row.entry));
        (confined(&words, &options).0 != whole_job(&words, &options)).then(|| row.to_string())
    });
    assert_eq!(differing.into_iter().flatten().collect::<Vec<_>>(), [""; 0]);
}
