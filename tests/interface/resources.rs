//! Decorations of buffers, images and the other variables that are no inputs or outputs.

use spirv2nir::nir::analysis::ShaderInfo;
use spirv2nir::nir::{Access, Decorations, IntrinsicOp, Mode, Shader, index};

use crate::{after, assert_survives, compile, intrinsics, translate};

const BUFFER: &str = "layout(binding = 0) Q buffer B { float x; };";
const MEMBER: &str = "layout(binding = 0) buffer B { float other; Q float x; };";
const IMAGE: &str = "layout(binding = 0, r32f) Q uniform image1D x;";

/// A shader that reads or writes `x`, whose declaration gets the qualifier in place of `Q`.
fn accessing(declaration: &str, qualifier: &str) -> Vec<u32> {
    let code = match (declaration == IMAGE, qualifier == "writeonly") {
        (true, true) => "imageStore(x, 0, vec4(1))",
        (true, false) => "colour = imageLoad(x, 0).x",
        (false, true) => "x = 1",
        (false, false) => "colour = x",
    };
    let declaration = declaration.replace('Q', qualifier);
    compile(
        "frag",
        &format!("{declaration} layout(location = 0) out float colour; void main() {{ {code}; }}"),
    )
}

fn has_access(shader: &Shader, wanted: Access) -> bool {
    intrinsics(shader).filter_map(|access| access.get(index::Access)).any(|flags| flags.contains(wanted))
}

#[test]
fn memory_qualifiers_stand_on_each_access() {
    for declaration in [BUFFER, MEMBER, IMAGE] {
        let binding = [
            ("coherent", Access::COHERENT),
            ("volatile", Access::VOLATILE),
            ("readonly", Access::NON_WRITEABLE),
        ];
        for (qualifier, flag) in binding {
            let name = format!("{qualifier} in {declaration}");
            assert_survives(&name, &accessing(declaration, qualifier), |shader| has_access(shader, flag));
        }
        // These only allow optimisations, so the back end need not hand them on.
        for (qualifier, flag) in [("restrict", Access::RESTRICT), ("writeonly", Access::NON_READABLE)] {
            let translated = translate(&accessing(declaration, qualifier));
            for pipeline in crate::PIPELINES {
                assert!(
                    has_access(&after(pipeline, &translated), flag),
                    "{qualifier} in {declaration} after {pipeline}"
                );
            }
        }
    }
}

#[test]
fn an_image_stays_coherent_beside_an_alias_that_is_not() {
    let source = "layout(binding = 0, r32f) coherent uniform image1D shared_view;
        layout(binding = 0, r32f) writeonly uniform image1D plain_view;
        void main() { imageStore(shared_view, 0, imageLoad(shared_view, 1)); imageStore(plain_view, 2, vec4(1)); }";
    assert_survives("coherent", &compile("comp", source), |shader| {
        let mut loads = intrinsics(shader).filter(|access| access.op() == IntrinsicOp::IMAGE_DEREF_LOAD);
        loads.next().and_then(|load| load.get(index::Access)) == Some(Access::COHERENT)
    });
}

#[test]
fn push_constants_need_no_more_of_the_pipeline_layout() {
    let source = "layout(push_constant) uniform P { layout(offset = 16) vec4 corners[2]; vec4 unused; };
        void main() { gl_Position = corners[gl_VertexIndex]; }";
    assert_survives("the range", &compile("vert", source), |shader| {
        ShaderInfo::new(shader).push_constant_range() == Some(16..48)
    });
}

/// The stage, the declaration and code, the mode of the variable, and the number that it must keep.
type Row = (&'static str, &'static str, Mode, fn(&Decorations) -> Option<u32>, u32);

#[rustfmt::skip]
const NUMERIC_DECORATIONS: &[Row] = &[
    ("comp", "layout(set = 2, binding = 7) buffer B { int x; }; void main() { x = 1; }", Mode::Ssbo, Decorations::set, 2),
    ("comp", "layout(set = 2, binding = 7) buffer B { int x; }; void main() { x = 1; }", Mode::Ssbo, Decorations::binding, 7),
    ("vert", "layout(binding = 5) uniform U { vec4 x; }; void main() { gl_Position = x; }", Mode::Ubo, Decorations::binding, 5),
    ("vert", "layout(binding = 5) uniform sampler1D x; void main() { gl_Position = texture(x, 0.5); }", Mode::Uniform, Decorations::binding, 5),
    ("frag", "layout(binding = 1, input_attachment_index = 3) uniform subpassInput x;
        layout(location = 0) out vec4 colour; void main() { colour = subpassLoad(x); }", Mode::Uniform, Decorations::input_attachment, 3),
    ("frag", "#extension GL_EXT_shader_tile_image : require
        layout(location = 2) tileImageEXT highp attachmentEXT x;
        layout(location = 0) out vec4 colour; void main() { colour = colorAttachmentReadEXT(x); }", Mode::TileImage, Decorations::location, 2),
];

#[test]
fn bindings_and_attachment_numbers_survive() {
    for &(stage, source, mode, get, number) in NUMERIC_DECORATIONS {
        assert_survives(source, &compile(stage, source), |shader| {
            shader
                .variables()
                .any(|(_, found)| found.mode() == mode && get(&found.decorations()) == Some(number))
        });
    }
}
