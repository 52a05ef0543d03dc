//! `ShaderInfo` gives the same answer before and after the lowerings.

use spirv2nir::nir::analysis::{ShaderInfo, Usage};
use spirv2nir::nir::{Shader, passes};
use testkit::corpus::Validity;

/// The lowerings under test, none of which makes code dead. `lower-system-values` is missing because it does change
/// which built-ins are needed.
const LOWERINGS: [&str; 2] =
    ["explicit-io", "lower-io,lower-explicit-io,lower-descriptors,lower-non-uniform,from-ssa"];

fn translate(stage: &str, source: &str) -> Shader {
    let words = testkit::compile_glsl(&format!("#version 460\n{source}"), stage, "vulkan1.3").unwrap();
    spirv2nir::translate(&words, &spirv2nir::Options::new()).unwrap()
}

fn after(pipeline: &str, shader: &Shader) -> Result<Shader, String> {
    let mut shader = shader.clone();
    passes::run(&mut shader, pipeline).map_err(|error| format!("{pipeline}: {error}"))?;
    Ok(shader)
}

/// What `ShaderInfo` reports: a description and the usage of each entry, and then the sizes.
fn describe(shader: &Shader) -> Vec<(String, Usage)> {
    let info = ShaderInfo::new(shader);
    let varyings = info.inputs().chain(info.outputs()).map(|it| {
        (
            format!("{:?}", (it.variable(), it.name(), it.slot(), it.component(), it.ty(), it.qualifiers())),
            it.usage(),
        )
    });
    let bindings = info.bindings().map(|it| {
        let binding = (it.set(), it.binding(), it.descriptor_type(), it.resource_type(), it.count());
        (format!("{:?}", (it.variable(), it.name(), binding)), it.usage())
    });
    let sizes = format!("push constants {:?}, shared {}", info.push_constant_range(), info.shared_size());
    varyings.chain(bindings).chain([(sizes, Usage::empty())]).collect()
}

fn compare(what: &str, before: &Shader, after: &Shader) -> Result<(), String> {
    let (before, after) = (describe(before), describe(after));
    // The usage of a pointer that escapes is a guess, and a lowering may know better.
    let differs = |(old, new): &(&(String, Usage), &(String, Usage))| {
        old.0 != new.0 || old.1 != new.1 && !old.1.contains(Usage::ESCAPES)
    };
    before
        .iter()
        .zip(&after)
        .find(differs)
        .map_or(Ok(()), |(old, new)| Err(format!("{what} turns {old:?} into {new:?}")))
}

fn check_lowerings(translated: &Shader) -> Result<(), String> {
    for start in ["ssa", "optimize"] {
        let before = after(start, translated)?;
        for lowering in LOWERINGS {
            compare(&format!("{start},{lowering}"), &before, &after(lowering, &before)?)?;
        }
    }
    Ok(())
}

/// Compares the reports before and after each lowering. The shader must have no dead code.
fn assert_same_after_every_pipeline(stage: &str, source: &str) -> ShaderInfo {
    let translated = translate(stage, source);
    check_lowerings(&translated).unwrap();
    for pipeline in ["ssa", "optimize", "lower-all", "optimize,lower-all", "lower-all,optimize"] {
        compare(pipeline, &translated, &after(pipeline, &translated).unwrap()).unwrap();
    }
    ShaderInfo::new(&translated)
}

fn binding_usages(info: &ShaderInfo) -> Vec<Usage> {
    info.bindings().map(|binding| binding.usage()).collect()
}

const RESOURCES: &str = "#extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform sampler2D textures[];
    layout(binding = 1) buffer Counter { uint counter; };
    layout(binding = 2, r32f) uniform image1D image;
    layout(binding = 3) buffer Floats { float floats[]; };
    layout(binding = 3) buffer Words { uint words[]; };
    layout(push_constant) uniform P { vec4 before; float weights[4]; vec4 after; };
    layout(location = 0) flat in int material;
    layout(location = 0) out vec4 colour;
    void main() {
        colour = texture(textures[nonuniformEXT(material)], vec2(weights[material], floats[material]));
        words[0] = atomicAdd(counter, 1);
        imageStore(image, 0, vec4(1));
    }";

const RESOURCE_USAGES: [Usage; 5] = [
    Usage::SAMPLE,
    Usage::ATOMIC.union(Usage::READ).union(Usage::WRITE),
    Usage::WRITE,
    Usage::READ,
    Usage::WRITE,
];

#[test]
fn each_binding_is_listed_once_with_its_own_usage() {
    let info = assert_same_after_every_pipeline("frag", RESOURCES);
    assert_eq!(binding_usages(&info), RESOURCE_USAGES);
    assert_eq!(info.push_constant_range(), Some(16..32));
}

#[test]
fn bindings_stay_used_under_a_drivers_layout() {
    let mut shader = after("explicit-io", &translate("frag", RESOURCES)).unwrap();
    passes::lower_descriptors(&mut shader, |b, descriptor| {
        b.iadd_imm(descriptor.index(), descriptor.binding().into())
    })
    .unwrap();
    for shader in [&shader, &after("optimize", &shader).unwrap()] {
        assert_eq!(binding_usages(&ShaderInfo::new(shader)), RESOURCE_USAGES);
    }
}

#[test]
fn each_varying_is_listed_once_with_its_own_usage() {
    let source = "layout(vertices = 3) out;
        struct Item { int tag; float weight; };
        layout(location = 0) in vec2 low[];
        layout(location = 0, component = 2) in vec2 high[];
        layout(location = 0) out Block { Item items[2]; dvec3 wide; float idle; } block[];
        layout(location = 8) patch out Pair { float first; float second; } pairs[2];
        void main() {
            block[gl_InvocationID].items[gl_PrimitiveID].weight = high[0].y;
            block[gl_InvocationID].wide.z = gl_in[1].gl_Position.w;
            pairs[gl_PrimitiveID].second = gl_TessLevelOuter[1];
        }";
    let info = assert_same_after_every_pipeline("tesc", source);
    let (none, read, write) = (Usage::empty(), Usage::READ, Usage::WRITE);
    let inputs: Vec<_> = info.inputs().map(|input| input.usage()).collect();
    assert_eq!(inputs[..4], [none, read, read, none]);
    let outputs: Vec<_> = info.outputs().map(|output| output.usage()).collect();
    assert_eq!(outputs, [write, write, none, none, write, read]);
}

#[test]
fn shared_memory_that_only_dead_code_reaches_takes_no_room() {
    let source = "shared float idle[100]; shared uint counter;
        void main() { float unused = idle[gl_LocalInvocationIndex]; atomicAdd(counter, 1); }";
    let translated = translate("comp", source);
    check_lowerings(&translated).unwrap();
    assert_eq!(ShaderInfo::new(&after("lower-all", &translated).unwrap()).shared_size(), 4);
}

#[test]
fn what_dies_after_lowering_is_no_longer_used() {
    let source = "layout(binding = 0) uniform U { float x; };
        layout(location = 0) in float y;
        layout(location = 0) out float unread;
        layout(location = 1) out float read;
        void main() { unread = x + y; read = 1; }";
    let pipeline = "next-stage-reads=1,lower-all,remove-unread-varyings,dead-code";
    let info = ShaderInfo::new(&after(pipeline, &translate("vert", source)).unwrap());
    assert_eq!(binding_usages(&info), [Usage::empty()]);
    let varyings: Vec<_> = info.inputs().chain(info.outputs()).map(|varying| varying.usage()).collect();
    assert_eq!(varyings, [Usage::empty(), Usage::empty(), Usage::WRITE]);
}

#[test]
#[ignore = "needs SPIRV2NIR_CORPUS"]
fn corpus() {
    let mut rows = testkit::corpus::rows();
    rows.retain(|row| row.validity == Validity::Vulkan);
    let results = testkit::parallel_map(&rows, |row| {
        let options = spirv2nir::Options::new().stage(row.stage.parse().unwrap()).entry_point(&row.entry);
        // Whether an entry point may be refused is checked by the corpus test.
        let translated = spirv2nir::translate(&row.words(), &options).ok()?;
        Some(check_lowerings(&translated).map_err(|error| format!("{row}: {error}")))
    });
    let compared: Vec<_> = results.into_iter().flatten().collect();
    let failures: Vec<&str> =
        compared.iter().filter_map(|result| result.as_ref().err().map(String::as_str)).collect();
    println!("{} entry points compared", compared.len());
    assert!(
        !compared.is_empty() && failures.is_empty(),
        "{} differ:\n{}",
        failures.len(),
        failures.join("\n")
    );
}
