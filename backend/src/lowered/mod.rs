//! Raises lowered IR: turns accesses by offset, slot or resource back into variables and derefs, which is all that
//! SPIR-V has.
//!
//! The target of each access follows from its intrinsic alone, and not from the variable that it was lowered from. So
//! running the result tests every offset, binding and location that a lowering pass computed.

mod arrays;
mod handles;
mod interface;
mod memory;
mod resources;
mod simplify;
mod variables;

use std::collections::HashMap;

use nir::{
    Access, BaseType, Builder, Instr, IntrinsicFamily as Family, IntrinsicOp, Mode, Shader, Type, Value,
    Variable,
};

use crate::{Error, Result};

/// Whether an intrinsic is one that a lowering introduces, and that [`raise`] removes.
pub(crate) fn is_lowered(op: IntrinsicOp) -> bool {
    match op.family() {
        Family::Descriptor | Family::Barycentric | Family::Register => true,
        Family::Io | Family::SystemValue => interface::is_io(op),
        _ => {
            op.by_deref().is_some()
                || op.with_payload_deref().is_some()
                || matches!(
                    op,
                    IntrinsicOp::BUFFER_SIZE | IntrinsicOp::BUFFER_ADDRESS | IntrinsicOp::ADD_BASE
                )
        }
    }
}

/// Replaces all lowered intrinsics.
pub(crate) fn raise(shader: &mut Shader) -> Result<()> {
    run_passes(shader, "inline")?;
    let entry = shader.entry_point().ok_or_else(|| Error::unsupported("a shader without an entry point"))?;
    simplify::add_bases(&mut shader.builder(entry))?;
    simplify::legalize_accesses(shader)?;
    let mut b = shader.builder(entry);
    raise_registers(&mut b);
    interface::raise(&mut b)?;
    let resources = resources::Resources::new(&b);
    memory::raise(&mut b, &resources)?;
    simplify::convert_scene_addresses(&mut b);
    handles::raise_tile_images(&mut b)?;
    handles::raise(&mut b, &resources)?;
    resources.number(&mut b)?;
    drop(b);
    run_passes(shader, "dead-code")
}

pub(crate) fn run_passes(shader: &mut Shader, list: &str) -> Result<()> {
    nir::passes::run(shader, list).map_err(|error| Error::of_pass(&error))?;
    Ok(())
}

/// Fails if the function has outgrown the shader's instruction limit. Rewrites that multiply instructions call it.
pub(crate) fn check_growth(b: &Builder<'_>) -> Result<()> {
    let limit = b.shader().instruction_limit();
    if b.bound() > limit as usize { Err(Error::limit("instructions", limit)) } else { Ok(()) }
}

/// Makes each register a local.
fn raise_registers(b: &mut Builder<'_>) {
    let mut locals = HashMap::new();
    b.for_each(|b, instr| {
        let Some(access) = b.as_intrinsic(instr) else { return false };
        if !matches!(access.op(), IntrinsicOp::LOAD_REG | IntrinsicOp::STORE_REG) {
            return false;
        }
        let (register, data) = (access.src(0), access.srcs().nth(1));
        let local = *locals.entry(register).or_insert_with(|| {
            let shape = b.shape(register);
            let ty =
                Type::vector(BaseType::uint(shape.bit_size()).unwrap_or(BaseType::Bool), shape.components());
            b.shader_mut().add_variable(Variable::new(Mode::Function, ty))
        });
        let pointer = b.deref_var(local);
        let result = load_or_store(b, pointer, data, Access::empty());
        b.replace_instr(instr, result);
        true
    });
}

/// Stores `data`, or loads if there is none.
fn load_or_store(b: &mut Builder<'_>, pointer: Value, data: Option<Value>, access: Access) -> Option<Value> {
    let Some(data) = data else { return Some(b.load(pointer, access)) };
    b.store(pointer, data, access);
    None
}

/// Builds a chain of ifs that runs `case` for the member of `cases` that equals `selector`, and merges the results. The
/// last case is also the default.
fn switch(
    b: &mut Builder<'_>,
    selector: Value,
    cases: &[u32],
    mut case: impl FnMut(&mut Builder<'_>, u32) -> Result<Option<Value>>,
) -> Result<Option<Value>> {
    let Some((&last, others)) = cases.split_last() else {
        return Err(Error::invalid("a choice among nothing"));
    };
    let mut open = Vec::new();
    for &number in others {
        check_growth(b)?;
        let is_chosen = b.ieq_imm(selector, number.into());
        let node = b.push_if(is_chosen);
        open.push((node, case(b, number)?));
        b.push_else(node);
    }
    let innermost = case(b, last)?;
    Ok(open.into_iter().rev().fold(innermost, |otherwise, (node, then)| {
        b.pop_if(node);
        then.zip(otherwise).map(|(then, otherwise)| b.if_phi(node, then, otherwise))
    }))
}

/// Replaces each instruction for which `raise` returns `Some`. Inside that is the new result, if the instruction has
/// one.
fn replace_each(
    b: &mut Builder<'_>,
    mut raise: impl FnMut(&mut Builder<'_>, Instr) -> Option<Result<Option<Value>>>,
) -> Result<()> {
    b.try_for_each(|b, instr| {
        let Some(new) = raise(b, instr).transpose()? else { return Ok(false) };
        b.replace_instr(instr, new);
        Ok(true)
    })?;
    Ok(())
}
