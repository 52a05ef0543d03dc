//! Turning loads and stores of locals into SSA values.
//!
//! Aggregates are taken apart: each scalar, vector or pointer in them is promoted unless a run-time index, a
//! volatile access or an escaping address can reach it. Where the entry point is all the code there is, private
//! variables count as its locals, and start with their initializers.

use super::flow::Flow;
use super::places::{LocalAccess, Obstacles, Places};
use super::reaching::Reaching;
use super::{access, copies, copy_prop, dead_code};
use crate::passes::{Error, ErrorKind};
use crate::{
    Builder, Constant, ConstantKind, Cursor, DerefKind, Linkage, Location, Mode, Shader, Shape, Value,
};

/// Promotes locals, then propagates copies. Nearly linear in the size of the code and of the phis that it needs.
pub(in crate::passes) fn run(shader: &mut Shader) -> Result<bool, Error> {
    let (has_locals, privates) = (any_left(shader), privates_are_local(shader));
    let has_access_flags = access::may_be_missing(shader);
    let mut progress = false;
    for function in shader.function_ids() {
        if shader.function(function).linkage != Linkage::Import {
            let b = &mut shader.builder(function);
            progress |= if has_locals { promote_in_rounds(b, privates)? } else { copy_prop::run(b) };
            progress |= has_access_flags && access::inherit(b);
        }
    }
    Ok(progress)
}

/// Whether there is a variable that might be promoted.
fn any_left(shader: &Shader) -> bool {
    shader.variables.iter().flatten().any(|variable| matches!(variable.mode, Mode::Function | Mode::Private))
}

/// Whether only one run of the entry point can see a private variable.
pub(in crate::passes) fn privates_are_local(shader: &Shader) -> bool {
    let has_no_code = |id| shader.function(id).linkage == Linkage::Import;
    shader.entry_point.is_some_and(|entry| shader.function_ids().all(|id| id == entry || has_no_code(id)))
}

/// Each round frees the locals whose address, or whose index, was held in a local of the round before.
const MAX_ROUNDS: usize = 8;

fn promote_in_rounds(b: &mut Builder<'_>, privates: bool) -> Result<bool, Error> {
    let mut progress = false;
    for _ in 0..MAX_ROUNDS {
        let (promoted, Obstacles { indices, has_escapes }) = promote_all(b, privates)?;
        // This must come before the sources are rewritten, which ends the tracking of replaced values.
        let has_new_constant =
            promoted && indices.iter().any(|&index| b.as_const(b.current(index)).is_some());
        let changed = promoted | copy_prop::run(b);
        progress |= changed;
        if changed && has_escapes {
            b.body.apply_forwards();
            dead_code::run_on(b);
        } else if !has_new_constant {
            break;
        }
        b.body.apply_forwards();
    }
    Ok(progress)
}

fn promote_all(b: &mut Builder<'_>, privates: bool) -> Result<(bool, Obstacles), Error> {
    let mut places = Places::find(b.shader, b, privates, false);
    let mut has_split = false;
    if !places.copies.is_empty() {
        has_split = copies::split(b, &mut places);
        places = Places::find(b.shader, b, privates, true);
    }
    let mut accesses = std::mem::take(&mut places.accesses);
    accesses.retain(|access| places.is_free(access.place.slot()));
    if accesses.is_empty() {
        return Ok((has_split, places.obstacles));
    }
    if !b.locations.is_empty() {
        b.set_location(Location::default());
    }
    let (flow, in_flow) = match places.markers[..] {
        [] => (Flow::default(), &[][..]),
        ref markers => (Flow::new(b, markers), &accesses[..]),
    };
    let stores =
        in_flow.iter().filter(|access| access.is_store).map(|access| (access.place.slot(), access.block));
    let limit = b.shader.instruction_limit();
    let mut reaching = Reaching::new(&flow, places.slot_count(), stores, true, limit.into());
    for &access in &accesses {
        promote(b, &places, &mut reaching, access);
    }
    if !reaching.finish(b) {
        let message = format!("the phis that the locals need would pass the instruction limit of {limit}");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    Ok((true, places.obstacles))
}

#[inline(always)]
fn promote(b: &mut Builder<'_>, places: &Places, reaching: &mut Reaching<'_>, access: LocalAccess) {
    let LocalAccess { instr, place, block, is_store } = access;
    let (pointer, stored) = (Value(b.record(instr).words[0]), Value(b.record(instr).words[1]));
    let slot = place.slot();
    if is_store && !place.is_component() {
        reaching.write(slot, block, b.current(stored));
        return b.remove(instr);
    }
    let (whole, index, shape) = if place.is_component() {
        let words = b.record(pointer.instr()).words;
        let (vector, index) = (Value(words[0]), Value(words[1]));
        (vector, Some(b.current(index)), b.shader.type_shape(b.shape(vector).pointee()).unwrap_or_default())
    } else {
        (pointer, None, b.shape(Value(instr.0)))
    };
    if b.shape(whole).mode() == Some(Mode::Private)
        && let Some(initializer) = b.shader.variable(places.variable(slot)).initializer
    {
        reaching.initialize(slot, || b.at_start(|b| initial_value(b, whole, initializer, shape)));
    }
    let value = reaching.read(b, slot, block, shape);
    let Some(index) = index else { return b.replace(Value(instr.0), value) };
    b.set_cursor(Cursor::Before(instr));
    if is_store {
        let scalar = b.current(stored);
        reaching.write(slot, block, b.insert_dynamic(value, index, scalar));
        b.remove(instr);
    } else {
        let component = b.extract_dynamic(value, index);
        b.replace(Value(instr.0), component);
    }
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
