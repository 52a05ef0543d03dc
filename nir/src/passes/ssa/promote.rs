//! Replacing one load or store of a local.

use super::copy_prop;
use super::places::{LocalAccess, Places};
use super::reaching::Reaching;
use crate::code::record::Class;
use crate::{
    AluFlags, AluOp, AluSrc, Builder, Constant, ConstantKind, Cursor, DerefKind, Instr, Mode, Shape, Value,
};

/// The cursor must be at the end, and stays there.
#[inline(always)]
pub(super) fn access(b: &mut Builder<'_>, places: &Places, reaching: &mut Reaching<'_>, access: LocalAccess) {
    let LocalAccess { instr, place, block, is_store } = access;
    if access.is_copy() {
        return copy_prop::visit_copy(b, instr);
    } else if !place.is_component() {
        if is_store {
            reaching.write(place.slot(), block, b.current(Value(b.record(instr).words[1])));
            return b.body.retire(instr, Class::Removed, 0);
        }
        if let Some(value) = reaching.latest(place.slot(), block) {
            b.body.has_forwards = true;
            return b.body.retire(instr, Class::Forward, value.0);
        }
    }
    promote_any(b, places, reaching, access);
}

/// Promotes an access to a component, or a load that is the first of its block.
#[inline(never)]
fn promote_any(b: &mut Builder<'_>, places: &Places, reaching: &mut Reaching<'_>, access: LocalAccess) {
    let LocalAccess { instr, place, block, is_store } = access;
    let (pointer, stored) = (Value(b.record(instr).words[0]), Value(b.record(instr).words[1]));
    let slot = place.slot();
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
    if let Some(at) = b.const_bits(index).filter(|&at| !is_store && at < shape.components().into()) {
        let record = b.alu_record(
            AluOp::MOV,
            AluFlags::empty(),
            shape.with_components(1),
            &[AluSrc::component(value, at as u8)],
        );
        b.overwrite(instr, record);
        return copy_prop::visit_copy(b, instr);
    }
    b.set_cursor(Cursor::Before(instr));
    if is_store {
        let scalar = b.current(stored);
        let vector = b.insert_dynamic(value, index, scalar);
        copy_prop::visit_copy(b, vector.instr());
        reaching.write(slot, block, b.current(vector));
        b.remove(instr);
    } else {
        let component = b.extract_dynamic(value, index);
        b.replace(Value(instr.0), component);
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
