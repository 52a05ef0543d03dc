//! Checks the frontend and `docs/coverage.md` against Khronos's machine-readable grammar: whatever an admitted
//! capability enables must be translated.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value as Json;
use spirv::Op;
use spirv2nir::{Error, ErrorKind, Options};

/// A module with one `OpNop` for each [`Section`], and ids that decorations can act on.
const TEMPLATE: &str = r#"
    OpCapability Shader
    OpNop
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %1 "main" %2
    OpNop
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %10 = OpTypeFloat 32
    %half = OpTypeFloat 16
    %byte = OpTypeInt 8 0
    %float8 = OpTypeFloat 8 Float8E4M3EXT
    %uint = OpTypeInt 32 0
    %vec2 = OpTypeVector %10 2
    %mat2 = OpTypeMatrix %vec2 2
    %16 = OpConstant %uint 16
    %3 = OpSpecConstant %uint 0
    %4 = OpTypeArray %uint %16
    %5 = OpTypeStruct %mat2 %4
    %input = OpTypePointer Input %10
    %block = OpTypePointer Uniform %5
    %word = OpTypePointer Uniform %uint
    %2 = OpVariable %input Input
    %6 = OpVariable %block Uniform
    %one = OpConstant %uint 1
    OpNop
    %1 = OpFunction %void None %function
    %entry = OpLabel
    %x = OpLoad %10 %2
    %at = OpAccessChain %word %6 %one %3
    %n = OpLoad %uint %at
    %7 = OpFAdd %10 %x %x
    %8 = OpIAdd %uint %n %n
    %9 = OpFConvert %half %x
    %11 = OpFConvert %float8 %x
    OpNop
    OpReturn
    OpFunctionEnd
"#;
const DOCS: &str = include_str!("../docs/coverage.md");
const MAIN: u32 = 1;
const INPUT: u32 = 2;
const STRUCT: u32 = 5;
const FLOAT: u32 = 10;
const DECORATED: [u32; 9] = [2, 3, 4, 5, 6, 7, 8, 9, 11];
/// Both a plausible literal and the id of a constant.
const SIXTEEN: u32 = 16;
const FRESH_ID: u32 = 99;

#[derive(Clone, Copy)]
enum Section {
    Capabilities,
    Annotations,
    Declarations,
    Code,
}

fn instruction(opcode: u32, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | opcode], operands].concat()
}

/// Translates the template with more words in it, and prints the result.
fn translate(insertions: &[(Section, Vec<u32>)]) -> Result<String, Error> {
    static WORDS: LazyLock<Vec<u32>> = LazyLock::new(|| testkit::assemble(TEMPLATE, "spv1.6").unwrap());
    let (mut words, mut at, mut section) = (WORDS[..5].to_vec(), 5, 0);
    words[3] = FRESH_ID + 2;
    while let Some(first) = WORDS.get(at) {
        let next = at + (first >> 16) as usize;
        if first & 0xffff == Op::Nop as u32 {
            words
                .extend(insertions.iter().filter(|(to, _)| *to as u32 == section).flat_map(|(_, more)| more));
            section += 1;
        } else {
            words.extend(&WORDS[at..next]);
        }
        at = next;
    }
    spirv2nir::translate(&words, &Options::new()).map(|shader| format!("{shader}{shader:?}"))
}

fn is_unsupported(result: Result<String, Error>) -> bool {
    result.is_err_and(|error| error.kind() == ErrorKind::Unsupported)
}

fn grammar(name: &str) -> Json {
    let path = testkit::header(&format!("spirv/unified1/{name}.grammar.json"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

static CORE: LazyLock<Json> = LazyLock::new(|| grammar("spirv.core"));

fn list<'a>(item: &'a Json, key: &str) -> impl Iterator<Item = &'a Json> + use<'a> {
    item[key].as_array().into_iter().flatten()
}

fn texts<'a>(item: &'a Json, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    list(item, key).filter_map(Json::as_str)
}

fn name(item: &Json) -> &str {
    item["enumerant"].as_str().or(item["opname"].as_str()).unwrap()
}

fn number(item: &Json) -> u32 {
    item["value"].as_u64().or(item["opcode"].as_u64()).unwrap() as u32
}

fn enumerants(kind: &str) -> impl Iterator<Item = &'static Json> {
    list(list(&CORE, "operand_kinds").find(|found| found["kind"] == kind).unwrap(), "enumerants")
}

static ADMITTED: LazyLock<Vec<&Json>> = LazyLock::new(|| {
    let declare =
        |capability| [(Section::Capabilities, instruction(Op::Capability as u32, &[number(capability)]))];
    enumerants("Capability").filter(|capability| translate(&declare(capability)).is_ok()).collect()
});

/// Whether an item needs no capability, or one that is admitted.
fn is_enabled(item: &&Json) -> bool {
    let is_admitted = |needed| {
        ADMITTED
            .iter()
            .any(|known| name(known) == needed || texts(known, "aliases").any(|alias| alias == needed))
    };
    item["capabilities"].is_null() || texts(item, "capabilities").any(is_admitted)
}

/// Asserts that the enabled items for which `is_missing` holds are all among the exceptions.
#[track_caller]
fn assert_covered<'a>(
    items: impl Iterator<Item = &'a Json>,
    exceptions: &str,
    is_missing: impl Fn(&Json) -> bool,
) {
    let is_excepted = |name: &&str| exceptions.split_whitespace().any(|exception| exception == *name);
    let missing = items.filter(is_enabled).filter(|item| is_missing(item)).map(name);
    assert_eq!(
        missing.filter(|name| !is_excepted(name)).collect::<Vec<_>>(),
        [""; 0],
        "these are not translated"
    );
}

#[test]
fn instructions() {
    const PART_OF_A_FUNCTIONS_HEADER: &str = "OpFunctionParameter";
    // The grammar lists two capabilities for each of these, and they need both.
    const NEED_MOTION_BLUR: &str = "OpHitObjectRecordHitMotionNV OpHitObjectRecordHitWithIndexMotionNV
        OpHitObjectRecordMissMotionNV OpHitObjectTraceRayMotionNV OpHitObjectRecordMissMotionEXT
        OpHitObjectTraceRayMotionEXT OpHitObjectTraceMotionReorderExecuteEXT";
    const KERNELS_ONLY: &str =
        "OpGetKernelLocalSizeForSubgroupCount OpGetKernelMaxNumSubgroups OpUntypedGroupAsyncCopyKHR";
    // Without its operands, an instruction that has a handler is malformed and no longer unsupported.
    assert_covered(
        list(&CORE, "instructions"),
        &format!("{PART_OF_A_FUNCTIONS_HEADER} {NEED_MOTION_BLUR} {KERNELS_ONLY}"),
        |item| {
            let bare = |section| translate(&[(section, instruction(number(item), &[]))]);
            is_unsupported(bare(Section::Declarations)) && is_unsupported(bare(Section::Code))
        },
    );
}

#[test]
fn extended_instructions() {
    let sets = [
        ("GLSL.std.450", "glsl.std.450", "IMix"),
        ("SPV_AMD_gcn_shader", "spv-amd-gcn-shader", ""),
        ("SPV_AMD_shader_ballot", "spv-amd-shader-ballot", ""),
        ("SPV_AMD_shader_explicit_vertex_parameter", "spv-amd-shader-explicit-vertex-parameter", ""),
        ("SPV_AMD_shader_trinary_minmax", "spv-amd-shader-trinary-minmax", ""),
        ("NonSemantic.DebugPrintf", "nonsemantic.debugprintf", ""),
    ];
    for (set, file, withdrawn) in sets {
        let text = testkit::to_words(format!("{set}\0\0\0\0").as_bytes());
        let import = instruction(Op::ExtInstImport as u32, &[&[FRESH_ID], &text[..]].concat());
        assert_covered(list(&grammar(&format!("extinst.{file}")), "instructions"), withdrawn, |item| {
            let call = instruction(Op::ExtInst as u32, &[FLOAT, FRESH_ID + 1, FRESH_ID, number(item)]);
            is_unsupported(translate(&[(Section::Capabilities, import.clone()), (Section::Code, call)]))
        });
    }
}

#[test]
fn built_ins() {
    assert_covered(enumerants("BuiltIn"), "", |item| {
        let operands = [INPUT, spirv::Decoration::BuiltIn as u32, number(item)];
        is_unsupported(translate(&[(Section::Annotations, instruction(Op::Decorate as u32, &operands))]))
    });
}

#[test]
fn execution_modes() {
    const KERNELS_ONLY: &str = "Initializer Finalizer";
    assert_covered(enumerants("ExecutionMode"), KERNELS_ONLY, |item| {
        let operands = [MAIN, number(item), SIXTEEN, SIXTEEN, SIXTEEN];
        is_unsupported(translate(&[(Section::Annotations, instruction(Op::ExecutionMode as u32, &operands))]))
    });
}

#[test]
fn storage_classes() {
    assert_covered(enumerants("StorageClass"), "", |item| {
        let pointer = instruction(Op::TypePointer as u32, &[FRESH_ID, number(item), FLOAT]);
        translate(&[(Section::Declarations, pointer)]).is_err()
    });
}

#[test]
fn image_dimensions_and_formats() {
    let refuses = |dim, format| {
        let image = instruction(Op::TypeImage as u32, &[FRESH_ID, FLOAT, dim, 0, 0, 0, 2, format]);
        translate(&[(Section::Declarations, image)]).is_err()
    };
    assert_covered(enumerants("Dim"), "", |item| refuses(number(item), 0));
    assert_covered(enumerants("ImageFormat"), "", |item| refuses(1, number(item)));
}

/// Every decoration changes the result somewhere, except hints and those that restate a default.
#[test]
fn decorations() {
    const WITHOUT_EFFECT: &str =
        "AliasedPointer RestrictPointer AlignmentId MaxByteOffset MaxByteOffsetId ColMajor
        GLSLPacked GLSLShared Uniform UniformId CounterBuffer UserSemantic UserTypeGOOGLE UTFEncodedKHR
        HitObjectShaderRecordBufferNV HitObjectShaderRecordBufferEXT";
    const OF_OTHER_STAGES: &str = "PerTaskNV";
    const OF_FUNCTIONS: &str = "FuncParamAttr LinkageAttributes";
    let stride =
        instruction(Op::MemberDecorate as u32, &[STRUCT, 0, spirv::Decoration::MatrixStride as u32, 8]);
    let with = |more: Vec<u32>| {
        translate(&[(Section::Annotations, more), (Section::Annotations, stride.clone())]).ok()
    };
    let plain = with(Vec::new());
    assert!(plain.is_some());
    assert_covered(
        enumerants("Decoration"),
        &format!("{WITHOUT_EFFECT} {OF_FUNCTIONS} {OF_OTHER_STAGES}"),
        |item| {
            [1, SIXTEEN].into_iter().all(|operand| {
                let whole =
                    DECORATED.map(|id| instruction(Op::Decorate as u32, &[id, number(item), operand]));
                let member = instruction(Op::MemberDecorate as u32, &[STRUCT, 0, number(item), operand]);
                whole.into_iter().chain([member]).all(|decoration| with(decoration) == plain)
            })
        },
    );
}

#[track_caller]
fn assert_docs_list<'a>(capabilities: impl Iterator<Item = &'a Json>) {
    let mut groups: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for capability in capabilities {
        let core = format!("SPIR-V {}", capability["version"].as_str().unwrap_or("1.0"));
        let extensions: Vec<_> = texts(capability, "extensions").collect();
        let source = if extensions.is_empty() { core } else { extensions.join(", ") };
        groups.entry(source).or_default().push(name(capability));
    }
    let rows = groups.iter().map(|(source, names)| format!("| {source} | {} |\n", names.join(", ")));
    let table = format!("| version or extension | capabilities |\n|---|---|\n{}\n", rows.collect::<String>());
    assert!(DOCS.contains(&table), "docs/coverage.md must hold:\n{table}");
}

#[test]
fn the_docs_list_the_admitted_capabilities() {
    assert_docs_list(ADMITTED.iter().copied());
}

#[test]
fn the_docs_list_the_refused_capabilities() {
    assert_docs_list(enumerants("Capability").filter(|capability| !ADMITTED.contains(capability)));
}

#[test]
#[ignore = "needs SPIRV2NIR_CORPUS"]
fn mesas_vulkan_capabilities_are_admitted() {
    let table = std::fs::read_to_string(testkit::corpus::folder().join("mesa-capabilities.tsv")).unwrap();
    let wanted: Vec<_> =
        table.lines().filter_map(|line| line.strip_suffix("\tvulkan")?.split_once('\t')).collect();
    assert!(!wanted.is_empty());
    for (name, wanted) in wanted {
        assert!(ADMITTED.iter().any(|known| number(known).to_string() == wanted), "{name} is refused");
    }
}

#[test]
fn the_docs_list_every_warning() {
    let call = regex_lite::Regex::new(r#"\.warn\(\s*"([^"]+)""#).unwrap();
    let sources = testkit::files_under(testkit::repository().join("src"));
    let sources: Vec<_> = sources.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    let warnings: Vec<_> = sources.iter().flat_map(|source| call.captures_iter(source)).collect();
    assert!(!warnings.is_empty());
    for warning in warnings {
        assert!(DOCS.contains(&format!("| {} |", &warning[1])), "docs/coverage.md lacks {:?}", &warning[1]);
    }
}

/// The assembler cannot write another tool's number, so this is no file test.
#[test]
fn only_early_glslang_gets_barrier_semantics_added() {
    let source = "#version 450\n#extension GL_KHR_memory_scope_semantics : require
        void main() { controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, 0, 0); }";
    let mut words = testkit::compile_glsl(source, "comp", "vulkan1.1").unwrap();
    for (generator, is_mended) in [(0x8_0002, true), (0x8_0003, false), (0xe_0000, false)] {
        words[2] = generator;
        let mut warnings = 0;
        let shader =
            spirv2nir::translate_with_warnings(&words, &Options::new(), &mut |_| warnings += 1).unwrap();
        assert_eq!(shader.to_string().contains("semantics=acquire|release|shared"), is_mended);
        assert_eq!(warnings, u32::from(is_mended));
    }
}
