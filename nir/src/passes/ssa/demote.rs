//! Demotion: moving SSA values into locals, the inverse of promotion.
//!
//! Loads and stores take linear room however the control flow goes. So SSA repair falls back on them where phis would
//! pass the budget, and the splitting of wide joins uses them to carry values across its edits.

use std::collections::HashSet;

use crate::analysis::{Join, RegionTree};
use crate::{Access, BaseType, Builder, Cursor, Instr, Mode, Shape, Type, TypeKind, Value, Variable};

/// Replaces each phi of a join with a local that the predecessors store. Edges that no longer enter it are ignored.
pub(super) fn phis(b: &mut Builder<'_>, regions: &RegionTree, join: &Join) {
    let reachable = regions.predecessors(join).filter(|&(block, _)| regions.is_reachable(block));
    let edges: HashSet<Instr> = reachable.map(|(_, edge)| edge).collect();
    phis_after(b, join.marker, |edge| edges.contains(&edge));
}

/// The same for the block after a marker, with a test for the edges that enter it.
pub(in crate::passes) fn phis_after(b: &mut Builder<'_>, marker: Instr, enters: impl Fn(Instr) -> bool) {
    let phis: Vec<Value> = b.phis_after(marker).collect();
    let mut stores = Vec::new();
    b.move_cursor(Cursor::After(marker));
    for phi in phis {
        let local = new_local(b, b.shape(phi));
        let incoming = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming());
        let defined = incoming.filter(|&(_, value)| b.contains(value.instr()) && !b.is_undef(value));
        stores.extend(defined.filter(|&(edge, _)| enters(edge)).map(|(edge, value)| (edge, local, value)));
        let loaded = b.load(local, Access::empty());
        b.replace(phi, loaded);
    }
    // The loads come first even where the join's own block is a predecessor, so phis may swap values.
    for (edge, local, value) in stores {
        b.move_cursor(Cursor::Before(edge));
        b.store(local, b.current(value), Access::empty());
    }
}

/// Stores a value in a new local at the cursor, and returns the local's deref.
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
