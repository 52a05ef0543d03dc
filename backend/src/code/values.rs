//! Gives types to the IR's typeless values.
//!
//! A value keeps the type that its instruction gave it, and each use that wants another casts it. A constant
//! has no type until it is used.

use nir::{AluSrc, BaseType, InstrKind, Shape, Swizzle, Value};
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

    /// A value of this shape whose components have this type, unless it is a pointer.
    pub(super) fn new(id: Id, shape: Shape, base: BaseType) -> Self {
        if shape.is_pointer() { Self::pointer(id) } else { Self { id, base, components: shape.components() } }
    }
}

impl Emitter<'_, '_> {
    /// Records the result of an instruction.
    pub(super) fn define(&mut self, value: Value, result: Typed) {
        self.values[value.index()] = Some(result);
    }

    /// The type of a phi, a select or a parameter that holds this shape.
    pub(super) fn value_type(&mut self, shape: Shape, base: BaseType) -> Result<Id> {
        match shape.mode() {
            Some(mode) => self.decls.stored_pointer_type(mode, shape.pointee()),
            None => {
                self.decls.require_values(base);
                Ok(self.decls.vector_type(base, shape.components()))
            }
        }
    }

    /// A value as its instruction defined it, unless it is a constant or undefined.
    pub(super) fn held(&self, value: Value) -> Option<Typed> {
        match self.body.kind(value) {
            InstrKind::Param(position) => self.params.get(position as usize).copied(),
            _ => self.values[value.index()],
        }
    }

    /// The type that a value has, unless it is a constant or undefined.
    pub(super) fn base_of(&self, value: Value) -> Option<BaseType> {
        self.held(value).map(|typed| typed.base)
    }

    /// The type for a value that only moves bits: that of a source, or else the one that its uses demand.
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

    /// A whole scalar or vector as `base`, which has its size, for an instruction that computes with it.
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

    /// The first `components` of a swizzled operand, as `base`, for an instruction that computes with them.
    pub(super) fn swizzled(&mut self, src: AluSrc, components: u8, base: BaseType) -> Id {
        self.decls.require_arithmetic(base);
        self.fetch(src, components, base)
    }

    /// Like [`swizzled`](Self::swizzled), but asks for no arithmetic capability unless the value must be shuffled or
    /// cast.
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
        for part in &mut parts {
            *part = self.compute(Op::Bitcast, base, 1, &[*part]).id;
        }
        self.join(base, &parts)
    }
}
