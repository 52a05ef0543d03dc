//! Gives types to the IR's typeless values.
//!
//! A value keeps the type that its instruction gave it, and each use that wants another casts it. A constant
//! has no type until it is used.

use nir::{AluSrc, BaseType, InstrKind, Mode, Shape, Swizzle, Value};
use spirv::Op;

use super::Emitter;
use crate::Result;
use crate::declare::{MAX_VECTOR, float, uint};
use crate::module::Id;

/// A scalar or a vector in the output. A pointer is held like an address: as one 64-bit integer.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub(super) id: Id,
    pub(super) base: BaseType,
    pub(super) components: u8,
}

impl Typed {
    pub(super) fn pointer(id: Id) -> Self {
        Self { id, base: BaseType::Uint64, components: 1 }
    }

    /// A value of this shape whose components, if it is no pointer, have this type.
    pub(super) fn new(id: Id, shape: Shape, base: BaseType) -> Self {
        if shape.is_pointer() { Self::pointer(id) } else { Self { id, base, components: shape.components() } }
    }
}

/// Where a value is.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Direct(Typed),
    /// In a local, whose id this holds, with the id of the value's type.
    Spilled(Typed, Id),
}

impl Emitter<'_, '_> {
    /// Records what an instruction gave.
    pub(super) fn define(&mut self, value: Value, result: Typed) -> Result<()> {
        let slot = match self.slots[value.index()] {
            Some(slot) => slot,
            None if self.flow.is_spilling() => {
                let ty = self.value_type(self.body.shape(value), result.base)?;
                Slot::Spilled(Typed { id: self.new_local(ty)?, ..result }, ty)
            }
            None => Slot::Direct(result),
        };
        if let Slot::Spilled(variable, _) = slot {
            self.effect(Op::Store, &[variable.id, result.id]);
        }
        self.slots[value.index()] = Some(slot);
        Ok(())
    }

    pub(super) fn new_local(&mut self, ty: Id) -> Result<Id> {
        let (pointer, id) = (self.decls.pointer_to(Mode::Function, Some(ty), 0)?, self.decls.module.new_id());
        self.locals.push(Op::Variable, &[pointer, id, spirv::StorageClass::Function as u32], &[]);
        Ok(id)
    }

    /// The type of a phi, a select or a local that holds this shape.
    pub(super) fn value_type(&mut self, shape: Shape, base: BaseType) -> Result<Id> {
        match shape.mode() {
            Some(mode) => self.decls.stored_pointer_type(mode, shape.pointee()),
            None => {
                self.decls.require_values(base);
                Ok(self.decls.vector_type(base, shape.components()))
            }
        }
    }

    fn slot(&self, value: Value) -> Option<Slot> {
        match self.body.kind(value) {
            InstrKind::Param(position) => self.params.get(position as usize).copied().map(Slot::Direct),
            _ => self.slots[value.index()],
        }
    }

    /// The type that a value has, unless it is a constant or undefined.
    pub(super) fn base_of(&self, value: Value) -> Option<BaseType> {
        self.slot(value).map(|(Slot::Direct(typed) | Slot::Spilled(typed, _))| typed.base)
    }

    /// A value as its instruction gave it, unless it is a constant or undefined.
    pub(super) fn held(&mut self, value: Value) -> Option<Typed> {
        Some(match self.slot(value)? {
            Slot::Direct(typed) => typed,
            Slot::Spilled(variable, ty) => Typed { id: self.op(Op::Load, ty, &[variable.id]), ..variable },
        })
    }

    /// The type for a value that only moves bits: that of a source, else what its uses want.
    pub(super) fn choose_base(&self, value: Value, sources: impl IntoIterator<Item = Value>) -> BaseType {
        let known = sources.into_iter().find_map(|source| self.base_of(source));
        known.or(self.demands.base(value)).unwrap_or(self.any_base(self.body.shape(value).bit_size()))
    }

    /// Some type of a size, if possible one that needs no new capability.
    pub(super) fn any_base(&self, bit_size: u8) -> BaseType {
        let has_only_floats =
            self.decls.has_scalar(float(bit_size)) && !self.decls.has_scalar(uint(bit_size));
        if has_only_floats { float(bit_size) } else { uint(bit_size) }
    }

    /// A whole scalar or vector in a type of its size, to compute with.
    pub(super) fn get(&mut self, value: Value, base: BaseType) -> Id {
        self.swizzled(value.into(), self.body.shape(value).components(), base)
    }

    /// A scalar or a vector as unsigned integers, or as Booleans if it has one bit.
    pub(super) fn get_uint(&mut self, value: Value) -> Id {
        self.get(value, uint(self.body.shape(value).bit_size()))
    }

    pub(super) fn get_float(&mut self, value: Value) -> Id {
        self.get(value, float(self.body.shape(value).bit_size()))
    }

    /// A scalar or a vector converted to a 32-bit type, as the operands of textures and images must be.
    pub(super) fn get_converted(&mut self, value: Value, to: BaseType) -> Typed {
        let shape = self.body.shape(value);
        let base = super::conversions::resized(to, shape.bit_size());
        let typed = Typed::new(self.get(value, base), shape, base);
        self.convert(typed, to)
    }

    /// A value that is stored, passed on or merged. It may be a pointer, for which the type means nothing.
    pub(super) fn get_any(&mut self, value: Value, base: BaseType) -> Result<Id> {
        let shape = self.body.shape(value);
        if shape.is_pointer() {
            return self.pointer_value(value);
        }
        Ok(self.fetch(value.into(), shape.components(), base))
    }

    /// The first positions of an operand, to compute with.
    pub(super) fn swizzled(&mut self, src: AluSrc, components: u8, base: BaseType) -> Id {
        self.decls.require_arithmetic(base);
        self.fetch(src, components, base)
    }

    /// Like [`swizzled`](Self::swizzled), but a value that is fit already needs no capability.
    pub(super) fn fetch(&mut self, src: AluSrc, components: u8, base: BaseType) -> Id {
        if let Some(constant) = self.body.as_const(src.value()) {
            return self.decls.literal(base, &constant.literal().swizzled(src.swizzle(), components));
        }
        match self.held(src.value()) {
            Some(whole) => {
                let selected = self.select_components(whole, src.swizzle(), components);
                self.cast(selected, base).id
            }
            None => self.undef(base, components).id,
        }
    }

    pub(super) fn undef(&mut self, base: BaseType, components: u8) -> Typed {
        self.decls.require_values(base);
        let ty = self.decls.vector_type(base, components);
        Typed { id: self.decls.module.constant(Op::Undef, ty, &[]), base, components }
    }

    pub(super) fn select_components(&mut self, whole: Typed, swizzle: Swizzle, components: u8) -> Typed {
        if components == whole.components && (components == 1 || swizzle.is_identity(components)) {
            return whole;
        }
        let picked = (0..components).map(|position| swizzle.get(position));
        if [components, whole.components].iter().all(|count| (2..=MAX_VECTOR).contains(count)) {
            let operands: Vec<u32> = [whole.id; 2].into_iter().chain(picked.map(u32::from)).collect();
            return self.compute(Op::VectorShuffle, whole.base, components, &operands);
        }
        let parts: Vec<Id> = picked.map(|component| self.component(whole, component).id).collect();
        self.join(whole.base, &parts)
    }

    pub(super) fn component(&mut self, whole: Typed, component: u8) -> Typed {
        if whole.components == 1 {
            return whole;
        }
        self.compute(Op::CompositeExtract, whole.base, 1, &[whole.id, component.into()])
    }

    pub(super) fn components(&mut self, whole: Typed) -> Vec<Id> {
        (0..whole.components).map(|component| self.component(whole, component).id).collect()
    }

    /// The vector of these scalars.
    pub(super) fn join(&mut self, base: BaseType, parts: &[Id]) -> Typed {
        match *parts {
            [id] => Typed { id, base, components: 1 },
            _ => self.compute(Op::CompositeConstruct, base, parts.len() as u8, parts),
        }
    }

    /// The same bits as up to four components of any size.
    pub(super) fn bitcast(&mut self, typed: Typed, base: BaseType, components: u8) -> Typed {
        self.decls.require_values(typed.base);
        self.decls.require_values(base);
        let ty = self.decls.vector_type(base, components);
        let is_same = ty == self.decls.vector_type(typed.base, typed.components);
        Typed { id: if is_same { typed.id } else { self.op(Op::Bitcast, ty, &[typed.id]) }, base, components }
    }

    /// The same bits as another type of the same size.
    pub(super) fn cast(&mut self, typed: Typed, base: BaseType) -> Typed {
        if typed.base == base {
            return typed;
        }
        if typed.components <= MAX_VECTOR {
            return self.bitcast(typed, base, typed.components);
        }
        let mut parts = self.components(typed);
        parts.iter_mut().for_each(|part| *part = self.compute(Op::Bitcast, base, 1, &[*part]).id);
        self.join(base, &parts)
    }
}
