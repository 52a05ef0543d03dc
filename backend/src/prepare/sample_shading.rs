//! Sample shading, which SPIR-V asks for only by declaring an input that needs it.

use nir::{BuiltIn, Decorations, Mode, Qualifiers, Shader, Stage, StageFlags, Type, Variable};

/// Whether the shader runs for each sample, although a pass has removed the inputs that say so.
pub(super) fn is_undeclared(shader: &Shader) -> bool {
    let is_per_sample = |decorations: Decorations| {
        matches!(decorations.built_in(), Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
            || decorations.qualifiers().contains(Qualifiers::SAMPLE)
    };
    let declares_it = |input: &Variable| {
        let mut members = shader.members(shader.without_arrays(input.ty()));
        is_per_sample(input.decorations()) || members.any(|member| is_per_sample(member.decorations()))
    };
    shader.stage() == Stage::Fragment
        && shader.properties().flags().contains(StageFlags::SAMPLE_SHADING)
        && !shader.variables().any(|(_, variable)| variable.mode() == Mode::ShaderIn && declares_it(variable))
}

pub(super) fn declare(shader: &mut Shader) {
    let decorations = Decorations::new().with_built_in(Some(BuiltIn::SampleId));
    shader.add_variable(Variable::new(Mode::ShaderIn, Type::UINT32).with_decorations(decorations));
}
