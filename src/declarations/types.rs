//! Type declarations, apart from structs and the types of [`handles`](crate::handles).

use nir::{ArrayType, BaseType, CooperativeMatrixType, MatrixUse, Mode, Scope, Shape, StageFlags, TypeKind};
use spirv::{Decoration, FPEncoding, Op};

use super::Reader;
use crate::api::Limit;
use crate::error::Result;
use crate::module::{Kind, PointerType, Role, Type, TypeInfo, TypeRef};
use crate::words::Inst;

/// The payload of a pointer type that `OpTypeForwardPointer` has declared, and `OpTypePointer` has not defined yet.
const FORWARD: u32 = 1;

impl<'a> Reader<'_, 'a> {
    fn define_numeric(&mut self, result: u32, base: BaseType, components: u8) -> Result {
        let (ty, shape) = (TypeRef::numeric(base, components), Shape::new(base.bit_size(), components));
        self.module.ids.define_typed(result, Kind::Type, 0, ty, shape)
    }

    pub(super) fn type_void(&mut self, inst: Inst<'a>) -> Result {
        self.module.ids.define(inst.first::<1>()?[0], Kind::Type, 0)
    }

    pub(super) fn type_bool(&mut self, inst: Inst<'a>) -> Result {
        self.define_numeric(inst.first::<1>()?[0], BaseType::Bool, 1)
    }

    pub(super) fn type_int(&mut self, inst: Inst<'a>) -> Result {
        let [result, width, signed] = inst.first()?;
        let bit_size = u8::try_from(width).unwrap_or(0);
        let base = if signed == 0 { BaseType::uint(bit_size) } else { BaseType::int(bit_size) };
        let Some(base) = base else { bail!(Unsupported, "integers of {width} bits are not supported") };
        self.define_numeric(result, base, 1)
    }

    pub(super) fn type_float(&mut self, inst: Inst<'a>) -> Result {
        let ([result, width], encoding) = inst.split()?;
        let base = match (width, encoding.first().map(|&number| FPEncoding::from_u32(number))) {
            (_, None) => u8::try_from(width).ok().and_then(BaseType::float),
            (16, Some(Some(FPEncoding::BFloat16KHR))) => Some(BaseType::BFloat16),
            (8, Some(Some(FPEncoding::Float8E4M3EXT))) => Some(BaseType::FloatE4M3),
            (8, Some(Some(FPEncoding::Float8E5M2EXT))) => Some(BaseType::FloatE5M2),
            _ => None,
        };
        let Some(base) = base else {
            bail!(Unsupported, "floats of {width} bits in this encoding are not supported")
        };
        self.define_numeric(result, base, 1)
    }

    pub(super) fn type_vector(&mut self, inst: Inst<'a>) -> Result {
        let [result, component, count] = inst.first()?;
        self.define_vector(result, self.module.scalar_type(component)?, count)
    }

    pub(super) fn type_vector_id(&mut self, inst: Inst<'a>) -> Result {
        let [result, component, count] = inst.first()?;
        self.define_vector(result, self.module.scalar_type(component)?, self.module.constant_u32(count)?)
    }

    #[inline(always)]
    fn define_vector(&mut self, result: u32, base: BaseType, count: u32) -> Result {
        match count {
            2..=4 => self.define_numeric(result, base, count as u8),
            _ => self.define_long_vector(result, base, count),
        }
    }

    /// A kernel's vectors of 8 and 16 are the IR's. Any other is a packed array.
    #[cold]
    fn define_long_vector(&mut self, result: u32, base: BaseType, count: u32) -> Result {
        if !self.module.features.has_long_vectors() || count == 0 {
            ensure!(matches!(count, 8 | 16), Invalid, "a vector cannot have {count} components");
            return self.define_numeric(result, base, count as u8);
        }
        self.define_array(result, TypeRef::numeric(base, 1), count, (base.bit_size() / 8).into())?;
        self.module.give_role(result, Role::LongVector)
    }

    pub(super) fn type_matrix(&mut self, inst: Inst<'a>) -> Result {
        let [result, column, columns] = inst.first()?;
        let (base, rows) = self.module.numeric_type(column)?;
        ensure!(base.is_float() && matches!(rows, 2..=4), column => "is not a vector of 2 to 4 floats");
        ensure!(matches!(columns, 2..=4), Invalid, "a matrix cannot have {columns} columns");
        let ir = self.shader.add_matrix(base, rows, columns as u8, 0, false);
        self.module.define_type(
            result,
            TypeInfo::new(Type::Matrix { column: self.module.ty(column)?, columns }, Shape::NONE, ir),
        )
    }

    /// The `ArrayStride` of an array or pointer type, or 0.
    #[inline(always)]
    fn array_stride(&self, id: u32) -> Result<u32> {
        if !self.module.ids.get(id).is_decorated() {
            return Ok(0);
        }
        match self.module.decoration_operand(id, Decoration::ArrayStride) {
            Some(stride) => Ok(stride),
            None => self
                .module
                .decoration_operand(id, Decoration::ArrayStrideIdEXT)
                .map_or(Ok(0), |id| self.module.constant_u32(id)),
        }
    }

    pub(super) fn type_array(&mut self, inst: Inst<'a>) -> Result {
        let [result, element] = inst.first()?;
        let length = if inst.is(Op::TypeArray) { self.array_length(inst.first::<3>()?[2])? } else { 0 };
        let (element, stride) = (self.module.part_type(self.shader, element)?, self.array_stride(result)?);
        self.define_array(result, element, length, stride)
    }

    #[inline(always)]
    pub(super) fn define_array(&mut self, result: u32, element: TypeRef, length: u32, stride: u32) -> Result {
        let inner = self.module.types[element];
        self.module.options.check(Limit::TypeNesting, inner.depth as usize + 1)?;
        let mut array_of =
            |ty| self.shader.add_type(TypeKind::Array(ArrayType::new(ty, length).with_stride(stride)));
        let ir = array_of(inner.ir);
        let local = if inner.local == inner.ir { ir } else { array_of(inner.local) };
        let kind = Type::Array { element, length };
        self.module.define_type(
            result,
            TypeInfo {
                kind,
                shape: Shape::NONE,
                ir,
                local,
                depth: inner.depth + 1,
                is_plain_data: inner.is_plain_data && length != 0,
                leaves: inner.leaves.saturating_mul(u16::try_from(length).unwrap_or(u16::MAX)),
                ..inner
            },
        )
    }

    fn array_length(&mut self, id: u32) -> Result<u32> {
        if self.module.ids.get(id).kind == Kind::Deferred {
            return self.deferred_length(id);
        }
        let Ok(length) = u32::try_from(self.module.constant_bits(id)?) else {
            bail!(Unsupported, "arrays of 2^32 elements or more are not supported")
        };
        if length == 0 {
            // Kernels size their unused shared arrays by specialization constants that default to 0.
            self.module.warn("an array has length 0, and is given length 1");
        }
        Ok(length.max(1))
    }

    /// Describes a pointer type. A physical pointer is an integer. A logical one has no IR type until something
    /// stores it.
    #[inline(always)]
    fn pointer_info(&self, pointer: PointerType) -> TypeInfo {
        let (shape, ir) = match self.module.features.address_shape(pointer.mode) {
            Some(address) => {
                (address, BaseType::uint(address.bit_size()).map_or(nir::Type::VOID, nir::Type::scalar))
            }
            None => (
                Shape::pointer(pointer.mode, self.module.types.stored_in(pointer.pointee, pointer.mode)),
                nir::Type::VOID,
            ),
        };
        TypeInfo::new(Type::Pointer(pointer), shape, ir)
    }

    #[inline(always)]
    pub(super) fn type_pointer(&mut self, inst: Inst<'a>) -> Result {
        let [result, class] = inst.first()?;
        let pointee =
            if inst.is(Op::TypePointer) { self.module.ty(inst.first::<3>()?[2])? } else { TypeRef::VOID };
        self.module.make_storable(self.shader, pointee);
        let mode = self.module.mode(class, self.module.types.is_buffer_block(pointee))?;
        let pointer = PointerType { mode, pointee, stride: self.array_stride(result)? };
        if self.module.ids.get(result).kind == Kind::Undefined {
            self.module.define_type(result, self.pointer_info(pointer))
        } else {
            self.complete_forward_pointer(result, self.pointer_info(pointer))
        }
    }

    #[cold]
    fn complete_forward_pointer(&mut self, result: u32, info: TypeInfo) -> Result {
        let entry = *self.module.ids.get(result);
        ensure!(entry.kind == Kind::Type && entry.payload == FORWARD, result => "is defined twice");
        ensure!(entry.shape == info.shape, result => "was declared with another storage class");
        self.module.types[entry.ty] = info;
        self.module.ids.redefine(result, Kind::Type, 0)
    }

    pub(super) fn type_forward_pointer(&mut self, inst: Inst<'a>) -> Result {
        let [result, class] = inst.first()?;
        let info = self.pointer_info(PointerType {
            mode: self.module.mode(class, false)?,
            pointee: TypeRef::VOID,
            stride: 0,
        });
        if self.module.ids.get(result).kind == Kind::Type || !info.shape.is_bits() {
            // A logical pointer needs its pointee, so only a use before the definition is an error.
            return Ok(());
        }
        self.module.define_type(result, info)?;
        self.module.ids.redefine(result, Kind::Type, FORWARD)
    }

    pub(super) fn type_function(&mut self, inst: Inst<'a>) -> Result {
        let [result, _] = inst.first()?;
        self.module.define_type(
            result,
            TypeInfo::new(
                Type::Function { offset: self.module.position() as u32 },
                Shape::NONE,
                nir::Type::VOID,
            ),
        )
    }

    /// A ray query or a hit object.
    pub(super) fn type_ray_object(&mut self, inst: Inst<'a>) -> Result {
        if inst.is(Op::TypeHitObjectNV) {
            self.add_stage_flags(StageFlags::NV_REORDERING);
        }
        let kind = if inst.is(Op::TypeRayQueryKHR) { TypeKind::RayQuery } else { TypeKind::HitObject };
        let ([result], ir) = (inst.first()?, self.shader.add_type(kind));
        self.module
            .define_type(result, TypeInfo::new(Type::RayObject, Shape::pointer(Mode::Function, ir), ir))
    }

    /// A kernel's asynchronous copy is finished as soon as it is started, so an event carries no information. It only
    /// needs the right size in memory.
    pub(super) fn type_event(&mut self, inst: Inst<'a>) -> Result {
        let base = if self.module.features.size_bits() == 64 { BaseType::Uint64 } else { BaseType::Uint32 };
        self.define_numeric(inst.first::<1>()?[0], base, 1)
    }

    pub(super) fn type_cooperative_matrix(&mut self, inst: Inst<'a>) -> Result {
        let [result, component, scope, rows, columns, usage] = inst.first()?;
        let (base, rows, columns) = (
            self.module.scalar_type(component)?,
            self.module.constant_u32(rows)?,
            self.module.constant_u32(columns)?,
        );
        ensure!(base != BaseType::Bool, component => "is not a number type");
        let Some(scope) = Scope::from_number(self.module.constant_u32(scope)?) else {
            bail!(scope => "is not a scope")
        };
        let Some(usage) = MatrixUse::from_number(self.module.constant_u32(usage)?) else {
            bail!(usage => "is not a matrix use")
        };
        let matrix = CooperativeMatrixType::new(base, scope, rows, columns, usage);
        let ir = self.shader.add_type(TypeKind::CooperativeMatrix(matrix));
        self.module.define_type(
            result,
            TypeInfo::new(Type::CooperativeMatrix(matrix), Shape::pointer(Mode::Function, ir), ir),
        )
    }
}
