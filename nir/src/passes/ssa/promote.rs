//! One round of promotion: turning the loads and stores of locals into SSA values, like NIR's `nir_lower_vars_to_ssa`.
//!
//! Aggregates are taken apart. Each scalar, vector or pointer in a local is a [slot](super::slots), and is promoted
//! unless a run-time index, a volatile access or an escaping address can reach it. Where the entry point is all the code
//! there is, private variables count as its locals, and start with their initializers.
//!
//! A [scan](super::scan) lists the accesses in order. Each store then becomes a write to the [`SsaBuilder`], and each
//! load is replaced by what a read gives. An access to one component reads the whole vector, and writes it back:
//!
//! ```text
//! store &v, %a
//! store &v[1], %b        =>      %1 = vec2 %a.x, %b
//! %2 = load &v[0]                %2 = mov %a.x
//! ```
//!
//! The function's `mov`s and `vec`s are [folded](swizzles) in the same order, so that a vector which is built one
//! component at a time never forms a chain. The rewrite of all other uses is left pending.

use super::budget::PhiBudget;
use super::construct::{LoopCarried, SsaBuilder};
use super::scan::{Copies, LocalAccess, LocalScan, Obstacles};
use super::{copies, swizzles, wide_joins};
use crate::analysis::RegionTree;
use crate::code::DerefAccess;
use crate::passes::phis;
use crate::{
    AluSrc, Builder, Constant, ConstantKind, Cursor, DerefKind, Instr, Location, Mode, Shape, Value,
};

/// Removing a trivial phi can make another trivial. After this many rounds, the rest is left to copy propagation.
const MAX_TRIVIAL_PHI_ROUNDS: usize = 3;

/// Returns whether anything changed, and what keeps the other locals in memory. No rewrite may be pending.
///
/// It gives `None`, with nothing promoted, if the phis would exceed the budget, or if they would be quadratic where
/// [splitting wide joins](wide_joins) can help.
#[inline]
pub(super) fn run(
    b: &mut Builder<'_>,
    privates_are_local: bool,
    budget: &mut PhiBudget,
) -> Option<(bool, Obstacles)> {
    let mut scan = LocalScan::new(b.shader, b, privates_are_local, Copies::List);
    let mut has_split = false;
    if !scan.copies.is_empty() {
        has_split = copies::split(b, &mut scan);
        scan = LocalScan::new(b.shader, b, privates_are_local, Copies::Pin);
    }
    let mut accesses = std::mem::take(&mut scan.accesses);
    if scan.has_pins {
        accesses.retain(|access| access.is_alu_copy() || scan.is_promotable(access.place.slot()));
    }
    if accesses.iter().all(LocalAccess::is_alu_copy) {
        return Some((has_split, Obstacles { needs_copy_prop: true, ..scan.obstacles }));
    }
    if b.has_locations() {
        b.set_location(Location::default());
    }

    // Straight-line code needs neither the regions nor the list of stores.
    let (regions, across_blocks) = match scan.markers[..] {
        [] => (RegionTree::default(), &[][..]),
        ref markers => (RegionTree::new(b, markers), &accesses[..]),
    };
    let stores = across_blocks.iter().filter(|access| access.is_store);
    let stores = stores.map(|access| (access.place.slot(), access.block));
    let linear = budget.linear_share(b);
    let may_split =
        SsaBuilder::max_edges(&regions, scan.slot_count()) > linear && wide_joins::exist(&regions);
    let allowed = if may_split { linear } else { budget.left().saturating_sub(scan.phi_edges) };

    let mut ssa = SsaBuilder::new(b, &regions, scan.slot_count(), stores, LoopCarried::Yes, allowed);
    // The cursor rests at the end, where removing an instruction cannot disturb it.
    b.before = Instr::END;
    for &access in &accesses {
        promote(b, &scan, &mut ssa, access);
    }
    let Some(edges) = ssa.finish(b) else {
        if !may_split {
            budget.exceed();
        }
        return None;
    };
    budget.spend(edges);
    scan.obstacles.needs_copy_prop = scan.obstacles.needs_copy_prop || !remove_trivial_phis(b, &ssa);
    Some((true, scan.obstacles))
}

/// Returns whether a few rounds were enough to remove all.
fn remove_trivial_phis(b: &mut Builder<'_>, ssa: &SsaBuilder<'_>) -> bool {
    for _ in 0..MAX_TRIVIAL_PHI_ROUNDS {
        let mut progress = false;
        for (marker, phi) in ssa.phis().rev() {
            progress |= b.contains(phi.instr()) && phis::remove_if_trivial(b, marker, phi);
        }
        if !progress {
            return true;
        }
        // Each may have been replaced by the one before it, and no use should have to follow that chain.
        for (_, phi) in ssa.phis() {
            b.body.compress_replacements(phi);
        }
    }
    false
}

/// Promotes one access. The fast path takes stores of whole slots, and loads whose value is known in their block.
#[inline]
fn promote(b: &mut Builder<'_>, scan: &LocalScan, ssa: &mut SsaBuilder<'_>, access: LocalAccess) {
    let LocalAccess { instr, place, block, is_store } = access;
    if access.is_alu_copy() {
        return swizzles::fold_if_copy(b, instr);
    }
    if !place.is_component() {
        if is_store && let Some(DerefAccess::Store { value, .. }) = b.at(instr).deref_access() {
            ssa.write(place.slot(), block, b.current(value));
            return b.body.remove(instr);
        }
        if let Some(value) = ssa.known_in_block(place.slot(), block) {
            return b.body.replace_value(Value(instr.0), value);
        }
    }
    promote_by_search(b, scan, ssa, access);
}

/// Promotes an access to a component, or a load that is the first access to its slot in its block.
#[inline(never)]
fn promote_by_search(b: &mut Builder<'_>, scan: &LocalScan, ssa: &mut SsaBuilder<'_>, access: LocalAccess) {
    let LocalAccess { instr, place, block, .. } = access;
    let (slot, loaded) = (place.slot(), Value(instr.0));
    let (pointer, stored) = match b.at(instr).deref_access() {
        Some(DerefAccess::Load { pointer, .. }) => (pointer, None),
        Some(DerefAccess::Store { pointer, value, .. }) => (pointer, Some(value)),
        _ => return,
    };
    // The deref of the whole slot, the index of any component, and the slot's shape.
    let (whole, index, shape) = match b.at(pointer).deref_kind() {
        Some(DerefKind::Array(vector, index)) if place.is_component() => (
            vector,
            Some(b.current(index)),
            b.shader.type_shape(b.shape(vector).pointee()).unwrap_or_default(),
        ),
        _ => (pointer, None, b.shape(loaded)),
    };
    if b.shape(whole).points_into(Mode::Private)
        && let Some(initializer) = b.shader.variable(scan.variable(slot)).initializer
    {
        ssa.initialize(slot, || b.at_start(|b| initial_value(b, whole, initializer, shape)));
    }
    let value = ssa.read(b, slot, block, shape);
    let Some(index) = index else { return b.replace(loaded, value) };
    if stored.is_none()
        && let Some(at) = b.const_bits(index).filter(|&at| at < shape.components().into())
    {
        // The load itself becomes the `mov`, which saves a new instruction and a replacement.
        let mov = b.body.encode_mov(shape.with_components(1), 1, AluSrc::component(value, at as u8));
        b.body.overwrite(instr, mov);
        return swizzles::fold_if_copy(b, instr);
    }
    b.set_cursor(Cursor::Before(instr));
    if let Some(scalar) = stored {
        let vector = b.insert_dynamic(value, index, b.current(scalar));
        swizzles::fold_if_copy(b, vector.instr());
        ssa.write(slot, block, b.current(vector));
        b.remove(instr);
    } else {
        let component = b.extract_dynamic(value, index);
        b.replace(loaded, component);
    }
    b.before = Instr::END;
}

/// The part of a variable's initializer that a deref with constant indices points to.
fn initial_value(b: &mut Builder<'_>, mut pointer: Value, initializer: Constant, shape: Shape) -> Value {
    let mut path = Vec::new();
    loop {
        let (parent, index) = match b.as_deref(pointer).map(|deref| deref.kind) {
            Some(DerefKind::Struct(parent, member)) => (parent, member),
            Some(DerefKind::Array(parent, index)) => (parent, b.const_bits(index).unwrap_or(0) as u32),
            _ => break,
        };
        path.push(index);
        pointer = parent;
    }
    let part = path.iter().rev().try_fold(initializer, |whole, &index| b.shader.constant_part(whole, index));
    match part.map(|part| b.shader.constant_kind(part)) {
        Some(ConstantKind::Null) => b.imm_splat(shape, 0),
        Some(ConstantKind::Literal(literal)) => b.constant(&literal),
        Some(ConstantKind::Address(variable, offset)) => b.address_of(variable, offset, shape),
        _ => b.undef(shape),
    }
}
