//! The one instruction of NVIDIA's mesh shaders, which becomes four stores.

use nir::{
    Access, ArrayType, BuiltIn, Decorations, Mode, Primitive, Shader, Type, TypeKind, Variable, VariableId,
};

use super::context::Context;
use super::dispatch::Row;
use crate::error::Result;

pub(super) const HANDLERS: &[Row] = handlers! {
    WritePackedPrimitiveIndices4x8NV => Validated(write_packed_indices),
};

fn write_packed_indices(cx: &mut Context<'_, '_>) -> Result {
    let (first, packed) = (cx.index()?, cx.index()?);
    cx.t.module.spend(cx.t.b.shader().variable_bound() as u32)?;
    let b = cx.b();
    let variable = indices(b.shader_mut());
    let array = b.deref_var(variable);
    for byte in 0..4 {
        let (position, shifted) = (b.iadd_imm(first, byte), b.ushr_imm(packed, 8 * byte));
        let (element, index) = (b.deref_array(array, position), b.iand_imm(shifted, 0xff));
        b.store_deref(element, index, Access::empty(), 0);
    }
    Ok(())
}

/// The output that holds the indices. A module need not declare it if only this instruction writes it.
fn indices(shader: &mut Shader) -> VariableId {
    let decorations = Decorations::new().with_built_in(Some(BuiltIn::PrimitiveIndicesNv));
    let is_indices =
        |it: &Variable| it.mode() == Mode::ShaderOut && it.decorations().built_in() == decorations.built_in();
    if let Some((declared, _)) = shader.variables().find(|(_, variable)| is_indices(variable)) {
        return declared;
    }
    let per_primitive = match shader.properties().output_primitive() {
        Some(Primitive::Triangles) => 3,
        Some(Primitive::Lines) => 2,
        _ => 1,
    };
    let length = shader.properties().output_primitives().unwrap_or(0).saturating_mul(per_primitive).max(4);
    let ty = shader.add_type(TypeKind::Array(ArrayType::new(Type::UINT32, length)));
    shader.add_variable(Variable::new(Mode::ShaderOut, ty).with_decorations(decorations))
}
