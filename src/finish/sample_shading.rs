//! Detects sample shading, which a fragment shader turns on by statically using a per-sample input.
//!
//! Vulkan counts every variable in the entry point's interface as statically used, even if no live code reads it. The
//! result is therefore recorded in the shader's flags, where no pass can lose it.

use nir::{BuiltIn, Decorations, Mode, Qualifiers, Shader, Stage, StageFlags, TypeKind};

pub(crate) fn detect_sample_shading(shader: &mut Shader) {
    if shader.stage() == Stage::Fragment && has_per_sample_input(shader) {
        let properties = *shader.properties();
        shader.set_properties(properties.with_flags(properties.flags() | StageFlags::SAMPLE_SHADING));
    }
}

fn is_per_sample(decorations: Decorations) -> bool {
    matches!(decorations.built_in(), Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
        || decorations.qualifiers().contains(Qualifiers::SAMPLE)
}

fn has_per_sample_input(shader: &Shader) -> bool {
    let mut aggregates = Vec::new();
    for (_, input) in shader.variables().filter(|(_, variable)| variable.mode() == Mode::ShaderIn) {
        if is_per_sample(input.decorations()) {
            return true;
        }
        if matches!(shader.type_kind(input.ty()), TypeKind::Struct(_) | TypeKind::Array(_)) {
            aggregates.push(input.ty());
        }
    }
    !aggregates.is_empty() && has_per_sample_member(shader, aggregates)
}

/// Whether any of these types has a per-sample member, at any depth. Each type is visited once.
#[cold]
fn has_per_sample_member(shader: &Shader, mut pending: Vec<nir::Type>) -> bool {
    let mut is_seen = vec![false; shader.type_bound()];
    while let Some(ty) = pending.pop() {
        if std::mem::replace(&mut is_seen[ty.index()], true) {
            continue;
        }
        if shader.members(ty).any(|member| is_per_sample(member.decorations())) {
            return true;
        }
        pending.extend(shader.members(ty).map(|member| member.ty()).chain(shader.type_kind(ty).element()));
    }
    false
}
