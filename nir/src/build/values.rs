//! Building constants, derefs, memory accesses, texture operations and calls.

use crate::code::NewInstr;
use crate::{
    Access, AluFlags, Builder, DerefKind, FunctionId, Instr, IntrinsicInfo, IntrinsicOp, Literal, Member,
    Mode, ResourceType, Shape, Tex, Type, Value, VariableId, index,
};

impl Builder<'_> {
    /// An undefined value or deref.
    #[inline]
    pub fn undef(&mut self, shape: Shape) -> Value {
        self.insert_value(NewInstr::undef(shape))
    }

    /// The function's parameter at a position. It is undefined, of no shape, if there is none.
    pub fn param(&mut self, position: u32) -> Value {
        let shape = self.shader.function(self.function()).params.get(position as usize).copied();
        self.insert_value(NewInstr::param(shape.unwrap_or(Shape::NONE), position))
    }

    /// A constant.
    pub fn constant(&mut self, literal: &Literal) -> Value {
        let new = self.body.encode_constant(literal);
        self.insert_value(new)
    }

    /// A scalar constant with the low bits of `bits`.
    #[inline]
    pub fn imm(&mut self, bits: u64, bit_size: u8) -> Value {
        self.insert_value(NewInstr::scalar(bits, bit_size))
    }

    /// A 32-bit constant.
    #[inline]
    pub fn imm_u32(&mut self, value: u32) -> Value {
        self.imm(value.into(), 32)
    }

    /// A Boolean constant.
    #[inline]
    pub fn imm_bool(&mut self, value: bool) -> Value {
        self.imm(value.into(), 1)
    }

    /// The nearest float of 16, 32 or 64 bits.
    pub fn imm_float(&mut self, value: f64, bit_size: u8) -> Value {
        self.imm(Literal::float_bits(value, bit_size), bit_size)
    }

    /// A constant with these bits in every component. For a pointer's shape it is the null pointer.
    pub fn imm_splat(&mut self, shape: Shape, bits: u64) -> Value {
        self.constant(&Literal::splat(shape, bits))
    }

    /// A deref of a whole variable.
    #[inline(always)]
    pub fn deref_var(&mut self, id: VariableId) -> Value {
        let variable = self.shader.variable(id);
        self.insert_value(NewInstr::deref(Shape::pointer(variable.mode, variable.ty), DerefKind::Var(id)))
    }

    /// What a [`ConstantKind::Address`](crate::ConstantKind::Address) means as a value of this shape: a deref, or an
    /// integer, which alone can have an offset.
    pub fn address_of(&mut self, variable: VariableId, offset: i32, shape: Shape) -> Value {
        let whole = self.deref_var(variable);
        match shape.mode() {
            Some(_) if self.shape(whole) == shape => whole,
            Some(mode) => self.deref_cast(whole, mode, shape.pointee()),
            None => {
                let start = self.deref_address(shape, whole);
                self.iadd_imm(start, i64::from(offset) as u64)
            }
        }
    }

    /// A deref of an element, a column or a component.
    #[inline]
    pub fn deref_array(&mut self, parent: Value, index: Value) -> Value {
        let shape = self.shape(parent);
        let element = self.shader.element_type(shape.pointee()).unwrap_or(Type::VOID);
        self.insert_value(NewInstr::deref(shape.with_pointee(element), DerefKind::Array(parent, index)))
    }

    /// A deref of a struct's member.
    #[inline]
    pub fn deref_struct(&mut self, parent: Value, member: u32) -> Value {
        let shape = self.shape(parent);
        let ty = self.shader.member(shape.pointee(), member).map_or(Type::VOID, Member::ty);
        self.insert_value(NewInstr::deref(shape.with_pointee(ty), DerefKind::Struct(parent, member)))
    }

    /// A deref of a member, an element, a column or a component at a constant index.
    pub fn deref_part(&mut self, parent: Value, index: u32) -> Value {
        if self.shader.type_kind(self.shape(parent).pointee()).element().is_none() {
            return self.deref_struct(parent, index);
        }
        let index = self.imm_u32(index);
        self.deref_array(parent, index)
    }

    /// A deref `index` times `stride` bytes after `parent`.
    pub fn deref_ptr_as_array(&mut self, parent: Value, index: Value, stride: u32) -> Value {
        self.insert_value(NewInstr::deref(self.shape(parent), DerefKind::PtrAsArray(parent, index, stride)))
    }

    /// A deref or an integer address, seen as a pointer to `ty` in `mode`.
    pub fn deref_cast(&mut self, source: Value, mode: Mode, ty: Type) -> Value {
        self.insert_value(NewInstr::deref(Shape::pointer(mode, ty), DerefKind::Cast(source)))
    }

    /// One of two values or derefs of the same shape, by a scalar condition.
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let shape = self.shape(then);
        if !shape.is_pointer() {
            return self.bcsel(condition, then, otherwise);
        }
        self.insert_value(NewInstr::deref(shape, DerefKind::Select(condition, then, otherwise)))
    }

    /// Loads the scalar, vector or pointer that a deref points to.
    #[inline]
    pub fn load(&mut self, pointer: Value, access: Access) -> Value {
        let shape = self.shader.type_shape(self.shape(pointer).pointee()).unwrap_or(Shape::NONE);
        self.load_deref(shape, pointer, access, 0)
    }

    /// Stores a scalar, a vector or a pointer.
    #[inline]
    pub fn store(&mut self, pointer: Value, value: Value, access: Access) -> Instr {
        self.store_deref(pointer, value, access, 0)
    }

    /// Any intrinsic, with its indices as words. Each built-in one also has a method of its own name.
    pub fn intrinsic(&mut self, op: IntrinsicOp, shape: Shape, sources: &[Value], indices: &[u32]) -> Instr {
        if op.custom_index().is_some() {
            // It may have been declared since the builder was made.
            self.body.custom_intrinsics = self.shader.custom_intrinsics.clone();
        }
        let is_arithmetic = || self.shader.intrinsic_info(op).is_some_and(IntrinsicInfo::is_arithmetic);
        let flags =
            if !self.alu_flags.is_empty() && is_arithmetic() { self.alu_flags } else { AluFlags::empty() };
        let new = self.body.encode_intrinsic(op, shape, sources, indices, flags);
        self.insert(new)
    }

    /// The fast path of [`intrinsic`](Self::intrinsic), for a built-in one that is not arithmetic.
    #[inline]
    pub(crate) fn fixed_intrinsic<const S: usize, const I: usize>(
        &mut self,
        op: IntrinsicOp,
        shape: Shape,
        sources: [Value; S],
        indices: [u32; I],
    ) -> Instr {
        let new = self.body.encode_fixed_intrinsic(op, shape, sources, indices);
        self.insert(new)
    }

    /// Like [`intrinsic`](Self::intrinsic), for one that has a result.
    pub fn intrinsic_value(
        &mut self,
        op: IntrinsicOp,
        shape: Shape,
        sources: &[Value],
        indices: &[u32],
    ) -> Value {
        Value(self.intrinsic(op, shape, sources, indices).0)
    }

    /// Sets the [`resource_type`](crate::Intrinsic::resource_type) of a `resource_index`, which starts as the
    /// writable one that its descriptor type implies. Returns whether the value is one, and can have that type.
    pub fn set_resource_type(&mut self, resource: Value, resource_type: ResourceType) -> bool {
        let Some(old) = self.as_intrinsic(resource) else { return false };
        let (Some(old_type), Some(descriptor_type)) = (old.resource_type(), old.get(index::DescriptorType))
        else {
            return false;
        };
        let fits = resource_type.fits(descriptor_type);
        if fits && resource_type != old_type {
            // An implied type is left out, so that equal resources have equal encodings.
            let is_implied = resource_type == ResourceType::implied_by(descriptor_type);
            self.body.set_stated_resource_type(resource.instr(), (!is_implied).then_some(resource_type));
        }
        fits
    }

    /// A texture operation.
    #[inline]
    pub fn tex(&mut self, shape: Shape, tex: &Tex) -> Value {
        let new = self.body.encode_tex(shape, tex);
        self.insert_value(new)
    }

    /// A call.
    pub fn call(&mut self, callee: FunctionId, args: &[Value]) -> Instr {
        let new = self.body.encode_call(callee, args);
        self.insert(new)
    }
}
