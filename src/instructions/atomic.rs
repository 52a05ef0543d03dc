//! Atomic instructions, on memory and on the texels of storage images.

use nir::{Access, AtomicOp, Builder, MemorySemantics as Semantics, Mode, Scope, Value};

use super::context::{Context, expected};
use super::dispatch::Row;
use super::image::{self, Texel};
use super::numeric::{Class, Numeric};
use super::sync;
use crate::error::Result;

/// What an atomic does, with the operands that were read for it.
#[derive(Clone, Copy)]
enum Action {
    Load,
    Store(Value),
    Combine(AtomicOp, Value),
    Swap { compare: Value, data: Value },
}

/// Where an atomic's data comes from.
#[derive(Clone, Copy)]
enum Data {
    Operand,
    NegatedOperand,
    Constant(i64),
}

#[derive(Clone, Copy)]
enum Place {
    Memory(Value),
    Texel(Texel),
}

/// The operands that every atomic starts with.
struct Target {
    id: u32,
    place: Place,
    ty: Numeric,
    access: Access,
    scope: Scope,
    semantics: Semantics,
}

pub(super) const HANDLERS: &[Row] = handlers! {
    AtomicLoad => Validated(load),
    AtomicStore => Validated(|cx| store(cx, Data::Operand)),
    AtomicFlagClear => Validated(|cx| store(cx, Data::Constant(0))),
    AtomicFlagTestAndSet => Validated(test_and_set),
    AtomicCompareExchange | AtomicCompareExchangeWeak => Validated(compare_exchange),
    AtomicExchange => Validated(|cx| combine(cx, AtomicOp::Xchg, Data::Operand)),
    AtomicIIncrement => Validated(|cx| combine(cx, AtomicOp::Iadd, Data::Constant(1))),
    AtomicIDecrement => Validated(|cx| combine(cx, AtomicOp::Iadd, Data::Constant(-1))),
    AtomicIAdd => Validated(|cx| combine(cx, AtomicOp::Iadd, Data::Operand)),
    AtomicISub => Validated(|cx| combine(cx, AtomicOp::Iadd, Data::NegatedOperand)),
    AtomicSMin => Validated(|cx| combine(cx, AtomicOp::Imin, Data::Operand)),
    AtomicUMin => Validated(|cx| combine(cx, AtomicOp::Umin, Data::Operand)),
    AtomicSMax => Validated(|cx| combine(cx, AtomicOp::Imax, Data::Operand)),
    AtomicUMax => Validated(|cx| combine(cx, AtomicOp::Umax, Data::Operand)),
    AtomicAnd => Validated(|cx| combine(cx, AtomicOp::Iand, Data::Operand)),
    AtomicOr => Validated(|cx| combine(cx, AtomicOp::Ior, Data::Operand)),
    AtomicXor => Validated(|cx| combine(cx, AtomicOp::Ixor, Data::Operand)),
    AtomicFAddEXT => Validated(|cx| combine(cx, AtomicOp::Fadd, Data::Operand)),
    AtomicFMinEXT => Validated(|cx| combine(cx, AtomicOp::Fmin, Data::Operand)),
    AtomicFMaxEXT => Validated(|cx| combine(cx, AtomicOp::Fmax, Data::Operand)),
};

fn load(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result()?;
    let mut target = Target::read(cx, ty)?;
    target.semantics -= Semantics::RELEASE;
    target.define(cx, Action::Load)
}

fn store(cx: &mut Context<'_, '_>, data: Data) -> Result {
    let ty = match *cx.unread().operands {
        [_pointer, _scope, _semantics, value, ..] => cx.numeric(cx.t.module.type_of(value), value)?,
        _ => Numeric::UINT,
    };
    let mut target = Target::read(cx, ty)?;
    target.semantics -= Semantics::ACQUIRE;
    let data = data.read(cx, ty)?;
    target.build(cx.b(), Action::Store(data));
    Ok(())
}

fn combine(cx: &mut Context<'_, '_>, op: AtomicOp, data: Data) -> Result {
    let ty = match op {
        AtomicOp::Xchg => cx.result()?,
        AtomicOp::Fadd | AtomicOp::Fmin | AtomicOp::Fmax => cx.result_of(Class::Float)?,
        _ => cx.result_of(Class::Integer)?,
    };
    let (target, data) = (Target::read(cx, ty)?, data.read(cx, ty)?);
    if ty.base.is_float() && op != AtomicOp::Xchg {
        cx.set_alu_flags(ty.base);
    }
    target.define(cx, Action::Combine(op, data))
}

fn compare_exchange(cx: &mut Context<'_, '_>) -> Result {
    let ty = cx.result_of(Class::Integer)?;
    let mut target = Target::read(cx, ty)?;
    let (if_unequal, volatile) = sync::semantics(cx)?;
    target.semantics |= if_unequal;
    target.access |= volatile;
    let [data, compare] = cx.operands(ty)?;
    target.define(cx, Action::Swap { compare, data })
}

fn test_and_set(cx: &mut Context<'_, '_>) -> Result {
    cx.result_of(Class::Bool)?;
    let (target, set) = (Target::read(cx, Numeric::UINT)?, cx.b().imm_u32(u32::MAX));
    match target.build(cx.b(), Action::Combine(AtomicOp::Xchg, set)) {
        Some(old) => {
            let was_set = cx.b().ine_imm(old, 0);
            cx.define(was_set)
        }
        None => cx.define_undef(),
    }
}

impl Data {
    fn read(self, cx: &mut Context<'_, '_>, ty: Numeric) -> Result<Value> {
        match self {
            Self::Operand => cx.operand(ty),
            Self::NegatedOperand => cx.operand(ty).map(|operand| cx.b().ineg(operand)),
            Self::Constant(value) => Ok(cx.b().imm_splat(ty.shape(), value as u64)),
        }
    }
}

impl Target {
    /// Reads the pointer, the scope and the semantics of an atomic on a value of this type.
    fn read(cx: &mut Context<'_, '_>, ty: Numeric) -> Result<Self> {
        let id = cx.peek();
        let (place, access, memory) = match image::texel(cx.t, id)? {
            Some(texel) => cx.word().map(|_| (Place::Texel(texel), texel.handle.access, Semantics::IMAGE))?,
            None => {
                let pointer = cx.pointer_to(ty)?;
                let memory = memory_of(cx.b().shape(pointer.deref).mode(), cx.b().shader().stage());
                (Place::Memory(pointer.deref), pointer.access, memory)
            }
        };
        let (scope, (semantics, volatile)) = (sync::scope(cx)?, sync::semantics(cx)?);
        // An ordering also covers the memory that the atomic itself is in.
        let target = Self { id, place, ty, access: access | volatile, scope, semantics: semantics | memory };
        target.check_type()?;
        Ok(target)
    }

    fn check_type(&self) -> Result {
        let Numeric { base, components } = self.ty;
        let is_half_vector = base == nir::BaseType::Float16 && matches!(components, 2 | 4);
        let is_scalar = components == 1 && self.ty.has_arithmetic();
        if is_scalar || is_half_vector {
            Ok(())
        } else {
            Err(expected(self.id, "a pointer to a type with atomics"))
        }
    }

    fn define(&self, cx: &mut Context<'_, '_>, action: Action) -> Result {
        match self.build(cx.b(), action) {
            Some(old) => cx.define(old),
            None => cx.define_undef(),
        }
    }

    /// Emits the atomic. Returns the old value, unless the action is a store or the image is undefined.
    fn build(&self, b: &mut Builder<'_>, action: Action) -> Option<Value> {
        let Self { access, scope, .. } = *self;
        let (shape, order) = (self.ty.shape(), sync::normalize(self.semantics, scope));
        let (image, ty, coord, sample) = match self.place {
            Place::Texel(texel) if texel.handle.is_undefined(b) => return None,
            Place::Texel(Texel { handle, coord, sample }) => (handle.deref, handle.image, coord, sample),
            Place::Memory(deref) => return self.build_in_memory(b, deref, action),
        };
        Some(match action {
            Action::Load => b.image_deref_atomic_load(shape, image, coord, sample, ty, access, scope, order),
            Action::Store(data) => {
                b.image_deref_atomic_store(image, coord, sample, data, ty, access, scope, order);
                return None;
            }
            Action::Combine(op, data) => {
                b.image_deref_atomic(shape, image, coord, sample, data, ty, op, access, scope, order)
            }
            Action::Swap { compare, data } => b.image_deref_atomic_swap(
                shape, image, coord, sample, compare, data, ty, access, scope, order,
            ),
        })
    }

    fn build_in_memory(&self, b: &mut Builder<'_>, deref: Value, action: Action) -> Option<Value> {
        let Self { access, scope, .. } = *self;
        let (shape, order) = (self.ty.shape(), sync::normalize(self.semantics, scope));
        Some(match action {
            Action::Load => b.deref_atomic_load(shape, deref, access, scope, order),
            Action::Store(data) => {
                b.deref_atomic_store(deref, data, access, scope, order);
                return None;
            }
            Action::Combine(op, data) => b.deref_atomic(shape, deref, data, op, access, scope, order),
            Action::Swap { compare, data } => {
                b.deref_atomic_swap(shape, deref, compare, data, access, scope, order)
            }
        })
    }
}

/// The memory semantics bit for the memory that a pointer of this mode points into.
fn memory_of(mode: Option<Mode>, stage: nir::Stage) -> Semantics {
    match mode {
        Some(Mode::Global) if stage == nir::Stage::Kernel => Semantics::GLOBAL,
        Some(Mode::Generic) => Semantics::GLOBAL | Semantics::SHARED,
        Some(Mode::Ssbo | Mode::Global) => Semantics::BUFFER,
        Some(Mode::Shared | Mode::TaskPayload) => Semantics::SHARED,
        Some(Mode::AtomicCounter) => Semantics::ATOMIC_COUNTER,
        _ => Semantics::empty(),
    }
}
