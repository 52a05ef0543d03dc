//! Type declarations, except structs.

use nir::{
    ArrayType, BaseType, CooperativeMatrixType, DepthHint, ImageAccess, ImageDim, ImageFormat, ImageType,
    MatrixUse, Member, Mode, Name, Scope, Shape, Stage, StructFlags, TypeKind,
};
use spirv::{Decoration, FPEncoding, Op, StorageClass};

use crate::Limit;
use crate::fault::{Fault, Result};
use crate::translator::Translator;
use crate::values::{Kind, PointerType, Type, TypeInfo, TypeRef};
use crate::words::Inst;

/// The payload of a pointer type that is declared but not yet defined.
const FORWARD: u32 = 1;

#[cold]
fn unsupported_class(class: u32) -> Fault {
    match StorageClass::from_u32(class) {
        Some(class) => fault!(Unsupported, "the storage class {class:?} is not supported"),
        None => fault!(Unsupported, "storage class {class} is unknown"),
    }
}

impl<'a> Translator<'a> {
    #[inline(always)]
    pub(crate) fn define_type(&mut self, result: u32, info: TypeInfo) -> Result {
        let entry = self.ids.define(result, Kind::Type, 0)?;
        (entry.ty, entry.shape) = (self.types.add(info), info.shape);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn define_numeric(&mut self, result: u32, base: BaseType, components: u8) -> Result {
        let entry = self.ids.define(result, Kind::Type, 0)?;
        (entry.ty, entry.shape) =
            (TypeRef::numeric(base, components), Shape::new(base.bit_size(), components));
        Ok(())
    }

    pub(super) fn type_void(&mut self, inst: Inst<'a>) -> Result {
        self.ids.define(inst.first::<1>()?[0], Kind::Type, 0).map(drop)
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

    #[inline(always)]
    pub(super) fn type_float(&mut self, inst: Inst<'a>) -> Result {
        match inst.split()? {
            ([result, 32], []) => self.define_numeric(result, BaseType::Float32, 1),
            ([result, width], encoding) => self.uncommon_float(result, width, encoding),
        }
    }

    #[cold]
    fn uncommon_float(&mut self, result: u32, width: u32, encoding: &[u32]) -> Result {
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

    #[inline(always)]
    pub(super) fn scalar_type(&self, id: u32) -> Result<BaseType> {
        let (base, components) = self.numeric_type(id)?;
        ensure!(components == 1, id => "is not a scalar type");
        Ok(base)
    }

    pub(super) fn type_vector(&mut self, inst: Inst<'a>) -> Result {
        let [result, component, count] = inst.first()?;
        ensure!(matches!(count, 2..=4 | 8 | 16), Invalid, "a vector cannot have {count} components");
        self.define_numeric(result, self.scalar_type(component)?, count as u8)
    }

    pub(super) fn type_matrix(&mut self, inst: Inst<'a>) -> Result {
        let [result, column, columns] = inst.first()?;
        let (base, rows) = self.numeric_type(column)?;
        ensure!(base.is_float() && matches!(rows, 2..=4), column => "is not a vector of 2 to 4 floats");
        ensure!(matches!(columns, 2..=4), Invalid, "a matrix cannot have {columns} columns");
        let ir = self.b.shader_mut().add_matrix(base, rows, columns as u8, 0, false);
        self.define_type(
            result,
            TypeInfo::new(Type::Matrix { column: self.ty(column)?, columns }, Shape::NONE, ir),
        )
    }

    /// The type of an element or a member.
    #[inline(always)]
    pub(super) fn part_type(&mut self, id: u32) -> Result<TypeRef> {
        let ty = self.ty(id)?;
        self.make_storable(ty);
        ensure!(ty != TypeRef::VOID && !self.types.lacks_ir(ty), id => "is not a type that memory can hold");
        Ok(ty)
    }

    #[inline(always)]
    fn array_stride(&self, id: u32) -> Result<u32> {
        if self.ids.get(id).decorations == 0 {
            return Ok(0);
        }
        match self.decoration_operand(id, Decoration::ArrayStride) {
            Some(stride) => Ok(stride),
            None => self
                .decoration_operand(id, Decoration::ArrayStrideIdEXT)
                .map_or(Ok(0), |id| self.constant_u32(id)),
        }
    }

    pub(super) fn type_array(&mut self, inst: Inst<'a>) -> Result {
        let [result, element] = inst.first()?;
        let length = if inst.is(Op::TypeArray) { self.array_length(inst.first::<3>()?[2])? } else { 0 };
        let (element, stride) = (self.part_type(element)?, self.array_stride(result)?);
        let inner = self.types[element];
        self.options.check(Limit::TypeNesting, inner.depth as usize + 1)?;
        let mut array_of = |ty| {
            self.b.shader_mut().add_type(TypeKind::Array(ArrayType::new(ty, length).with_stride(stride)))
        };
        let ir = array_of(inner.ir);
        let local = if inner.local == inner.ir { ir } else { array_of(inner.local) };
        let kind = Type::Array { element, length };
        self.define_type(
            result,
            TypeInfo {
                kind,
                shape: Shape::NONE,
                ir,
                local,
                depth: inner.depth + 1,
                is_numbers: inner.is_numbers && length != 0,
                leaves: inner.leaves.saturating_mul(u16::try_from(length).unwrap_or(u16::MAX)),
                ..inner
            },
        )
    }

    fn array_length(&mut self, id: u32) -> Result<u32> {
        let Ok(length) = u32::try_from(self.constant_bits(id)?) else {
            bail!(Unsupported, "arrays of 2^32 elements or more are not supported")
        };
        if length == 0 {
            // Kernels size their unused shared arrays by specialization constants that default to 0.
            self.warn("an array has length 0, and is given length 1");
        }
        Ok(length.max(1))
    }

    /// The mode of a storage class, for a pointee that is or is not a `BufferBlock`.
    #[inline(always)]
    pub(crate) fn mode(&self, class: u32, buffer_block: bool) -> Result<Mode> {
        Ok(match_number! { StorageClass as u32, class;
            Function => Mode::Function,
            Input => Mode::ShaderIn,
            Output => Mode::ShaderOut,
            Private => Mode::Private,
            Uniform => if buffer_block { Mode::Ssbo } else { Mode::Ubo },
            StorageBuffer => Mode::Ssbo,
            UniformConstant => if self.b.shader().stage() == Stage::Kernel { Mode::Constant } else { Mode::Uniform },
            Image => Mode::Uniform,
            PushConstant => Mode::PushConstant,
            Workgroup => Mode::Shared,
            PhysicalStorageBuffer | CrossWorkgroup => Mode::Global,
            Generic => Mode::Generic,
            AtomicCounter => Mode::AtomicCounter,
            TileImageEXT => Mode::TileImage,
            TaskPayloadWorkgroupEXT => Mode::TaskPayload,
            RayPayloadKHR => Mode::RayPayload,
            IncomingRayPayloadKHR => Mode::IncomingRayPayload,
            CallableDataKHR => Mode::CallableData,
            IncomingCallableDataKHR => Mode::IncomingCallableData,
            HitAttributeKHR => Mode::HitAttribute,
            ShaderRecordBufferKHR => Mode::ShaderRecord,
            _ => return Err(unsupported_class(class)),
        })
    }

    /// Describes a pointer type. A logical one has no IR type until something stores it.
    #[inline(always)]
    fn pointer_info(&self, pointer: PointerType) -> TypeInfo {
        let (shape, ir) = match self.module.address_shape(pointer.mode) {
            Some(address) => {
                (address, BaseType::uint(address.bit_size()).map_or(nir::Type::VOID, nir::Type::scalar))
            }
            None => (
                Shape::pointer(pointer.mode, self.types.stored_in(pointer.pointee, pointer.mode)),
                nir::Type::VOID,
            ),
        };
        TypeInfo::new(Type::Pointer(pointer), shape, ir)
    }

    /// Gives a logical pointer type its IR type. Most never need one, so that waits for a variable or an aggregate.
    #[inline]
    pub(crate) fn make_storable(&mut self, ty: TypeRef) {
        if self.types.lacks_ir(ty) {
            self.add_stored_pointer(ty);
        }
    }

    #[cold]
    fn add_stored_pointer(&mut self, ty: TypeRef) {
        let shape = self.types[ty].shape;
        if let Some(mode) = shape.mode() {
            let stored = self.b.shader_mut().add_type(TypeKind::Pointer(mode, shape.pointee()));
            (self.types[ty].ir, self.types[ty].local) = (stored, stored);
        }
    }

    #[inline(always)]
    pub(super) fn type_pointer(&mut self, inst: Inst<'a>) -> Result {
        let [result, class] = inst.first()?;
        let pointee = if inst.is(Op::TypePointer) { self.ty(inst.first::<3>()?[2])? } else { TypeRef::VOID };
        self.make_storable(pointee);
        let mode = self.mode(class, self.types.is_buffer_block(pointee))?;
        let entry = self.ids.get(result);
        if entry.kind == Kind::Undefined && entry.decorations == 0 {
            return self.define_type(result, self.pointer_info(PointerType { mode, pointee, stride: 0 }));
        }
        self.uncommon_pointer(result, mode, pointee)
    }

    /// A pointer type that has a stride, or that was declared before.
    #[cold]
    fn uncommon_pointer(&mut self, result: u32, mode: Mode, pointee: TypeRef) -> Result {
        let info = self.pointer_info(PointerType { mode, pointee, stride: self.array_stride(result)? });
        if self.ids.get(result).kind == Kind::Undefined {
            return self.define_type(result, info);
        }
        let entry = self.ids.get_mut(result)?;
        ensure!(entry.kind == Kind::Type && entry.payload == FORWARD, result => "is defined twice");
        ensure!(entry.shape == info.shape, result => "was declared with another storage class");
        entry.payload = 0;
        self.types[entry.ty] = info;
        Ok(())
    }

    pub(super) fn type_forward_pointer(&mut self, inst: Inst<'a>) -> Result {
        let [result, class] = inst.first()?;
        let info = self.pointer_info(PointerType {
            mode: self.mode(class, false)?,
            pointee: TypeRef::VOID,
            stride: 0,
        });
        if self.ids.get(result).kind == Kind::Type || !info.shape.is_bits() {
            // A logical pointer needs its pointee, so only a use before the definition is an error.
            return Ok(());
        }
        self.define_type(result, info)?;
        self.ids.get_mut(result)?.payload = FORWARD;
        Ok(())
    }

    pub(super) fn type_function(&mut self, inst: Inst<'a>) -> Result {
        let [result, _] = inst.first()?;
        self.define_type(
            result,
            TypeInfo::new(Type::Function { offset: self.at as u32 }, Shape::NONE, nir::Type::VOID),
        )
    }

    /// Describes a type whose values are derefs of descriptors.
    fn handle_info(&mut self, kind: Type, ir: TypeKind) -> TypeInfo {
        let mode = if ir.image().is_some_and(|image| image.dim() == ImageDim::Tile) {
            Mode::TileImage
        } else {
            Mode::Uniform
        };
        let shader = self.b.shader_mut();
        let ir = shader.add_type(ir);
        let local = shader.add_type(TypeKind::Pointer(mode, ir));
        TypeInfo { local, ..TypeInfo::new(kind, Shape::pointer(mode, ir), ir) }
    }

    pub(super) fn type_image(&mut self, inst: Inst<'a>) -> Result {
        let ([result, texel, dim, depth, arrayed, multisampled, sampled, format], access) = inst.split()?;
        let texel = if self.ty(texel)? == TypeRef::VOID { None } else { Some(self.scalar_type(texel)?) };
        let (Some(dim), Some(depth), Some(format)) =
            (ImageDim::from_number(dim), DepthHint::from_number(depth), ImageFormat::from_number(format))
        else {
            bail!(Invalid, "the image's Dim, Depth or Image Format is unknown");
        };
        ensure!(
            arrayed <= 1 && multisampled <= 1 && sampled <= 2,
            Invalid,
            "the image's Arrayed, MS or Sampled is out of range"
        );
        ensure!(texel != Some(BaseType::Bool), Invalid, "an image cannot hold Booleans");
        let image = ImageType::new(dim, texel)
            .with_depth(depth)
            .with_format(format)
            .with_arrayed(arrayed == 1)
            .with_multisampled(multisampled == 1)
            .with_access(access.first().copied().and_then(ImageAccess::from_number));
        // Sampled 0 leaves the use open. Only kernels may say that, and they say how they access it instead.
        let info = if sampled == 1 || sampled == 0 && self.b.shader().stage() != Stage::Kernel {
            self.handle_info(Type::Texture(image), TypeKind::Texture(image))
        } else {
            self.handle_info(Type::StorageImage(image), TypeKind::Image(image))
        };
        self.define_type(result, info)
    }

    pub(super) fn type_sampler(&mut self, inst: Inst<'a>) -> Result {
        let info = self.handle_info(Type::Sampler, TypeKind::Sampler);
        self.define_type(inst.first::<1>()?[0], info)
    }

    pub(super) fn type_sampled_image(&mut self, inst: Inst<'a>) -> Result {
        let [result, image_id] = inst.first()?;
        let texture = self.ty(image_id)?;
        let image = match self.types[texture].kind {
            Type::Texture(image) => image,
            Type::StorageImage(image) if self.b.shader().stage() == Stage::Kernel => image,
            Type::StorageImage(_) => {
                bail!(Invalid, "%{image_id} is a storage image, but its Sampled must be 0 or 1")
            }
            _ => bail!(image_id => "is not an image type"),
        };
        let sampler = self.handle_info(Type::Sampler, TypeKind::Sampler);
        let halves = [self.types[texture].local, sampler.local].map(Member::new);
        let shader = self.b.shader_mut();
        let ir = shader.add_type(TypeKind::CombinedSampler(image));
        let local = shader.add_struct(Name::NONE, StructFlags::empty(), halves);
        let kind = Type::SampledImage { first: self.types.members.len() as u32 };
        let sampler = self.types.add(sampler);
        self.types.members.extend([texture, sampler]);
        self.define_type(result, TypeInfo { local, depth: 1, ..TypeInfo::new(kind, Shape::NONE, ir) })
    }

    pub(super) fn type_opaque(&mut self, inst: Inst<'a>) -> Result {
        let [result] = inst.first()?;
        let info = match_opcode! { inst.opcode;
            TypeAccelerationStructureKHR => self.handle_info(Type::Opaque, TypeKind::AccelerationStructure),
            TypeBufferEXT => {
                let mode = self.mode(inst.first::<2>()?[1], false)?;
                self.handle_info(Type::Opaque, TypeKind::BufferDescriptor(mode))
            },
            _ => {
                let ir = self.b.shader_mut().add_type(TypeKind::RayQuery);
                TypeInfo::new(Type::RayQuery, Shape::pointer(Mode::Function, ir), ir)
            },
        };
        self.define_type(result, info)
    }

    pub(super) fn type_cooperative_matrix(&mut self, inst: Inst<'a>) -> Result {
        let [result, component, scope, rows, columns, usage] = inst.first()?;
        let (base, rows, columns) =
            (self.scalar_type(component)?, self.constant_u32(rows)?, self.constant_u32(columns)?);
        ensure!(base != BaseType::Bool, component => "is not a number type");
        let Some(scope) = Scope::from_number(self.constant_u32(scope)?) else {
            bail!(scope => "is not a scope")
        };
        let Some(usage) = MatrixUse::from_number(self.constant_u32(usage)?) else {
            bail!(usage => "is not a matrix use")
        };
        let matrix = CooperativeMatrixType::new(base, scope, rows, columns, usage);
        let ir = self.b.shader_mut().add_type(TypeKind::CooperativeMatrix(matrix));
        self.define_type(
            result,
            TypeInfo::new(Type::CooperativeMatrix(matrix), Shape::pointer(Mode::Function, ir), ir),
        )
    }
}
