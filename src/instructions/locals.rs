//! Local variables, and `OpPhi`, which becomes one.
//!
//! The IR's edges differ from the module's once switches and exits through several loops are rewritten, and a local
//! needs no edges. So a phi loads a new local here, [`flow`](crate::flow) stores to it at the end of each predecessor,
//! and `to_ssa` makes a real phi of it. vtn does the same.

use nir::{Access, Mode, Shape, Variable};

use super::context::Context;
use super::dispatch::Row;
use crate::error::Result;
use crate::function::Pointer;
use crate::memory;
use crate::module::{Entry, Kind, Tree, VariableDeclaration};

pub(super) const HANDLERS: &[Row] = handlers! {
    Variable | UntypedVariableKHR => SelfChecked(variable),
    Phi => SelfChecked(phi),
    Undef | PoisonKHR => SelfChecked(undef),
};

fn variable(cx: &mut Context<'_, '_>) -> Result {
    let (inst, t) = (cx.unread(), &mut *cx.t);
    let VariableDeclaration { result, pointer_type, mode, data_type, initializer } =
        t.module.read_variable(t.b.shader_mut(), inst)?;
    ensure!(mode == Mode::Function, result => "is in a function, but its storage class is not Function");
    let ty = t.module.types.stored_in(data_type, mode);
    if ty == nir::Type::VOID {
        t.module.warn("a local variable has a type that memory cannot hold");
        return t.module.define_other(result, Kind::Other);
    }
    if t.module.types.holds_handles(data_type) && !t.module.is_kernel() {
        t.module.warn("a local variable holds a texture, a sampler or another handle");
    }
    let (variable, shape) =
        (t.module.new_variable(t.b.shader_mut(), result, mode, ty)?, Shape::pointer(mode, ty));
    let deref = t.b.deref_var_shaped(shape, variable);
    t.define_unchecked(result, pointer_type, shape, deref)?;
    match initializer {
        Some(id) => memory::store_operand(t, Pointer::plain(deref), 0, id, t.module.type_of(id)),
        None => Ok(()),
    }
}

fn phi(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (incoming, result, t) = (cx.remaining(), cx.result, &mut *cx.t);
    let &Entry { ty, shape, .. } = t.module.type_entry(cx.result_type)?;
    t.module.make_storable(t.b.shader_mut(), ty);
    let stored = t.module.types.stored_in(ty, Mode::Function);
    ensure!(stored != nir::Type::VOID, cx.result_type => "is not the type of a value");
    let variable = t.b.shader_mut().add_variable(Variable::new(Mode::Function, stored));
    let local = t.b.at_start(|b| b.deref_var(variable));
    t.add_phi(local);
    if shape.components() != 0 {
        let value = t.b.load_deref(shape, local, Access::empty(), 0);
        return t.define_unchecked(result, ty, shape, value);
    }
    if t.module.types.holds_handles(ty) && !t.module.is_kernel() {
        t.module.warn("a phi chooses between textures, samplers or other handles");
    }
    if t.module.is_large(ty) {
        return memory::defer_load(t, ty, result, Pointer::plain(local));
    }
    let tree = memory::load_tree(t, Pointer::plain(local), 0, ty)?;
    t.define_tree(ty, result, tree)?;
    // Only the values from earlier blocks have their flags yet. One from a back edge usually derives from this phi.
    for &id in incoming.iter().step_by(2) {
        t.inherit_access(result, id)?;
    }
    Ok(())
}

/// An undef is a constant, which is emitted where it is first used.
fn undef(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let ty = cx.result_ty()?;
    cx.t.module.define_constant(ty, cx.result, Tree::UNDEF)
}
