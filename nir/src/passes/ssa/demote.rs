//! Moving values from SSA form into locals, which takes linear room wherever the control flow goes.

use std::collections::HashSet;

use super::flow::{Flow, Join};
use crate::{Access, BaseType, Builder, Cursor, Instr, Mode, Shape, Type, TypeKind, Value, Variable};

/// Replaces each phi of a join with a local that the predecessors store. Edges that no longer enter it are ignored.
pub(super) fn phis(b: &mut Builder<'_>, flow: &Flow, join: &Join) {
    let reachable = flow.predecessors(join).filter(|&(block, _)| flow.is_reachable(block));
    let edges: HashSet<Instr> = reachable.map(|(_, edge)| edge).collect();
    let phis: Vec<Value> = b.phis_after(join.marker).collect();
    let mut stores = Vec::new();
    b.move_cursor(Cursor::After(join.marker));
    for phi in phis {
        let local = new_local(b, b.shape(phi));
        let incoming = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming());
        let defined = incoming.filter(|&(_, value)| b.contains(value.instr()) && !b.is_undef(value));
        stores.extend(
            defined.filter(|(edge, _)| edges.contains(edge)).map(|(edge, value)| (edge, local, value)),
        );
        let loaded = b.load(local, Access::empty());
        b.replace(phi, loaded);
    }
    // The loads come first even where the join's own block is a predecessor, so phis may swap values.
    for (edge, local, value) in stores {
        b.move_cursor(Cursor::Before(edge));
        b.store(local, b.current(value), Access::empty());
    }
}

/// Stores a value in a new local at the cursor, and gives the deref of that.
pub(super) fn value(b: &mut Builder<'_>, value: Value) -> Value {
    let local = new_local(b, b.shape(value));
    b.store(local, value, Access::empty());
    local
}

fn new_local(b: &mut Builder<'_>, shape: Shape) -> Value {
    let ty = match shape.mode() {
        Some(mode) => b.shader.add_type(TypeKind::Pointer(mode, shape.pointee())),
        None => Type::vector(BaseType::uint(shape.bit_size()).unwrap_or(BaseType::Bool), shape.components()),
    };
    let variable = b.shader.add_variable(Variable::new(Mode::Function, ty));
    b.at_start(|b| b.deref_var(variable))
}
