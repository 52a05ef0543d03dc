//! Keeping locals in memory where their phis would be quadratic.
//!
//! A local that is written inside n nested ifs and read after them needs n phis, so n such locals need n². No back end
//! wants half a million phis for a thousand locals. If the code nests that way, the stores that lie deepest are made
//! volatile. `ssa` then leaves their locals alone, and they go to scratch memory like any other that is left.

use crate::code::{Class, DerefAccess};
use crate::passes::Options;
use crate::passes::optimize::memory::root_variables;
use crate::passes::ssa::budget::PhiBudget;
use crate::passes::walk::for_each_function;
use crate::{Access, Body, Builder, Instr, Marker, Mode, Shader, Shape, Variable, index};

/// A store that lies no more levels than this below its local's outermost load is always promoted.
const MAX_LEVELS: u32 = 32;

/// It does nothing for a target whose scratch memory has a limit.
pub(super) fn pin(shader: &mut Shader, options: &Options) -> bool {
    options.target.variables.has_unlimited_scratch() && for_each_function(shader, pin_in_function)
}

/// Each instruction with the number of ifs and loops around it.
fn with_depths(body: &Body) -> impl Iterator<Item = (Instr, u32)> {
    body.instrs().scan(0, |depth, instr| {
        let this = body.at(instr);
        if this.class() == Class::Marker {
            *depth += u32::from(this.is_marker(Marker::If) || this.is_marker(Marker::Loop));
            *depth -= u32::from(this.is_marker(Marker::EndIf) || this.is_marker(Marker::EndLoop));
        }
        Some((instr, *depth))
    })
}

fn pin_in_function(b: &mut Builder<'_>) -> bool {
    if with_depths(b).all(|(_, depth)| depth <= MAX_LEVELS) {
        return false;
    }
    let roots = root_variables(b);
    // A handle or a logical pointer has no bytes, so only scalars and vectors can go to scratch memory.
    let is_local = |variable: &Variable| {
        matches!(variable.mode, Mode::Function | Mode::Private)
            && b.shader.type_shape(variable.ty).is_some_and(Shape::is_bits)
    };
    // For each local, the depths of its outermost load and of its deepest store.
    let (mut depths, mut stores) = (vec![(u32::MAX, 0); b.shader.variable_bound()], Vec::new());
    for (instr, depth) in with_depths(b) {
        let (pointer, stored) = match b.at(instr).deref_access() {
            Some(DerefAccess::Load { pointer, .. }) => (pointer, None),
            Some(DerefAccess::Store { pointer, access, .. }) => (pointer, Some(access)),
            _ => continue,
        };
        let Some(local) = roots[pointer.index()].filter(|&it| is_local(b.shader.variable(it))) else {
            continue;
        };
        let (outermost_load, deepest_store) = &mut depths[local.index()];
        if let Some(access) = stored {
            *deepest_store = depth.max(*deepest_store);
            stores.push((instr, access, local, depth));
        } else {
            *outermost_load = depth.min(*outermost_load);
        }
    }
    // Each level that a value leaves takes a phi of two edges.
    let edges: u64 = depths.iter().map(|&(load, store)| 2 * u64::from(store.saturating_sub(load))).sum();
    if edges <= PhiBudget::new(b.shader).linear_share(b) {
        return false;
    }
    stores.retain(|&(_, _, local, depth)| depth.saturating_sub(depths[local.index()].0) > MAX_LEVELS);
    for &(store, access, ..) in &stores {
        b.set_index(store, index::Access, access | Access::VOLATILE);
    }
    !stores.is_empty()
}
