//! Code that writes a mesh shader's outputs on its behalf. That is only allowed after `set_mesh_outputs`, and only for
//! the vertices and primitives that it counts.

use super::place::Place;
use super::slots::Slots;
use crate::passes::Error;
use crate::passes::lower::copies::store_constant;
use crate::passes::lower::flow::CountedLoop;
use crate::passes::walk::{check_limit, try_grow_each_function};
use crate::{
    BaseType, Builder, BuiltIn, Constant, ConstantKind, Cursor, Instr, IntrinsicOp, MemorySemantics, Mode,
    Qualifiers, Scope, Shader, Shape, StageFlags, Value, Variable, VariableId,
};

/// The operands of `set_mesh_outputs`.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    vertices: Value,
    pub(super) primitives: Value,
}

/// Runs `build` after each `set_mesh_outputs`. One of NVIDIA's shaders has all its outputs from the start.
pub(super) fn after_counts(
    shader: &mut Shader,
    mut build: impl FnMut(&mut Builder<'_>, Counts) -> Result<(), Error>,
) -> Result<bool, Error> {
    let properties = *shader.properties();
    try_grow_each_function(shader, |b| {
        if properties.flags().contains(StageFlags::NV_MESH) && b.shader().entry_point() == Some(b.function())
        {
            b.set_cursor(Cursor::After(Instr::START));
            let [vertices, primitives] = [properties.output_vertices(), properties.output_primitives()]
                .map(|most| b.imm_u32(most.unwrap_or(0)));
            return in_first_invocation(b, |b| build(b, Counts { vertices, primitives })).map(|()| true);
        }
        b.try_for_each(|b, instr| {
            let Some(set) = b.as_intrinsic(instr).filter(|set| set.op() == IntrinsicOp::SET_MESH_OUTPUTS)
            else {
                return Ok(false);
            };
            let counts = Counts { vertices: set.src(0), primitives: set.src(1) };
            check_limit(b)?;
            b.set_cursor(Cursor::After(instr));
            in_first_invocation(b, |b| build(b, counts)).map(|()| true)
        })
    })
}

/// Only the first invocation's counts hold. The others wait for it, so that it undoes none of their stores.
fn in_first_invocation(
    b: &mut Builder<'_>,
    build: impl FnOnce(&mut Builder<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let index = b.load_system_value(Shape::WORD, BuiltIn::LocalInvocationIndex, 0, BaseType::Uint32);
    let is_first = b.ieq_imm(index, 0);
    let node = b.push_if(is_first);
    build(b)?;
    b.pop_if(node);
    let semantics = MemorySemantics::ACQUIRE | MemorySemantics::RELEASE | MemorySemantics::OUTPUT;
    b.barrier(Scope::Workgroup, Scope::Workgroup, semantics);
    Ok(())
}

/// Builds a loop that runs `build` for each number below both `count` and `most`.
pub(super) fn for_each_below(
    b: &mut Builder<'_>,
    count: Value,
    most: u32,
    build: impl FnOnce(&mut Builder<'_>, Value) -> Result<(), Error>,
) -> Result<(), Error> {
    let each = CountedLoop::push(b, most);
    if_below(b, each.counter, count, build)?;
    each.pop(b);
    Ok(())
}

fn if_below(
    b: &mut Builder<'_>,
    index: Value,
    count: Value,
    build: impl FnOnce(&mut Builder<'_>, Value) -> Result<(), Error>,
) -> Result<(), Error> {
    let exists = b.ult(index, count);
    let node = b.push_if(exists);
    build(b, index)?;
    b.pop_if(node);
    Ok(())
}

/// Replaces the initializers of the outputs by stores. A mesh that never sets its counts is empty, and needs none.
pub(super) fn expand_initializers(shader: &mut Shader) -> Result<bool, Error> {
    let outputs = shader.variables().filter(|(_, output)| output.mode() == Mode::ShaderOut);
    let outputs: Vec<(VariableId, Variable, Constant)> =
        outputs.filter_map(|(id, output)| Some((id, *output, output.initializer()?))).collect();
    if outputs.is_empty() {
        return Ok(false);
    }
    let slots = Slots::new(shader);
    after_counts(shader, |b, counts| {
        outputs.iter().try_for_each(|&(id, _, initializer)| initialize(b, &slots, id, initializer, counts))
    })?;
    for (id, output, _) in outputs {
        shader.set_variable(id, output.with_initializer(None));
    }
    Ok(true)
}

fn initialize(
    b: &mut Builder<'_>,
    slots: &Slots,
    id: VariableId,
    initializer: Constant,
    counts: Counts,
) -> Result<(), Error> {
    let (array, shader) = (b.deref_var(id), b.shader());
    let output = shader.variable(id);
    if !output.is_arrayed(shader) {
        return store_constant(b, array, initializer);
    }
    let member = shader.member(shader.without_arrays(output.ty()), 0);
    let qualifiers = Place::of_variable(shader, slots, id).qualifiers
        | member.map_or(Qualifiers::empty(), |first| first.decorations().qualifiers());
    let count =
        if qualifiers.contains(Qualifiers::PER_PRIMITIVE) { counts.primitives } else { counts.vertices };
    let length = shader.type_kind(output.ty()).length().unwrap_or(0);
    let store_part = |position| {
        move |b: &mut Builder<'_>, index| {
            let part = b.shader().constant_part(initializer, position).unwrap_or(Constant::NULL);
            let element = b.deref_array(array, index);
            store_constant(b, element, part)
        }
    };
    if !matches!(shader.constant_kind(initializer), ConstantKind::Aggregate(_)) {
        return for_each_below(b, count, length, store_part(0));
    }
    (0..length).try_for_each(|position| {
        let index = b.imm_u32(position);
        if_below(b, index, count, store_part(position))
    })
}
