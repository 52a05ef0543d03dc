//! Looking up the types, constants and instruction sets that ids name, and defining them.

use nir::{BaseType, Literal, Mode, Name, Shader, Shape, TypeKind};
use spirv::StorageClass;

use super::{Entry, ExtSet, Kind, Module, Node, Role, Tree, Type, TypeInfo, TypeRef};
use crate::error::{RawError, Result};
use crate::words::{Inst, Text};

/// The instruction sets by name. Every other `NonSemantic.*` set shares the last row.
const EXT_SETS: [(&str, ExtSet); 10] = [
    ("GLSL.std.450", ExtSet::Glsl450),
    ("OpenCL.std", ExtSet::OpenCl),
    ("SPV_AMD_gcn_shader", ExtSet::AmdGcnShader),
    ("SPV_AMD_shader_ballot", ExtSet::AmdShaderBallot),
    ("SPV_AMD_shader_trinary_minmax", ExtSet::AmdTrinaryMinMax),
    ("SPV_AMD_shader_explicit_vertex_parameter", ExtSet::AmdExplicitVertexParameter),
    ("NonSemantic.DebugPrintf", ExtSet::DebugPrintf),
    ("NonSemantic.Shader.DebugInfo.100", ExtSet::ShaderDebugInfo),
    ("OpenCL.DebugInfo.100", ExtSet::Ignored),
    ("DebugInfo", ExtSet::Ignored),
];

#[cold]
fn unsupported_class(class: u32) -> RawError {
    match StorageClass::from_u32(class) {
        Some(class) => error!(Unsupported, "the storage class {class:?} is not supported"),
        None => error!(Unsupported, "storage class {class} is unknown"),
    }
}

/// Types.
impl<'a> Module<'a> {
    /// The entry of an id that must be a type.
    pub(crate) fn type_entry(&self, id: u32) -> Result<&Entry> {
        let entry = self.ids.get(id);
        if entry.kind == Kind::Type { Ok(entry) } else { Err(self.ids.is_not(id, "a type")) }
    }

    /// The type that an id declares.
    pub(crate) fn ty(&self, id: u32) -> Result<TypeRef> {
        Ok(self.type_entry(id)?.ty)
    }

    /// The shape of a type's values, which is [`Shape::NONE`] for an aggregate.
    pub(crate) fn shape_of_type(&self, id: u32) -> Result<Shape> {
        Ok(self.type_entry(id)?.shape)
    }

    /// The base type and component count of a type that must be a scalar or a vector.
    pub(crate) fn numeric_type(&self, id: u32) -> Result<(BaseType, u8)> {
        self.ty(id)?.as_numeric().ok_or_else(|| RawError::of_id(id, "is not a scalar or vector type"))
    }

    /// The base type of a type that must be a scalar.
    #[inline]
    pub(crate) fn scalar_type(&self, id: u32) -> Result<BaseType> {
        let (base, components) = self.numeric_type(id)?;
        ensure!(components == 1, id => "is not a scalar type");
        Ok(base)
    }

    /// The type of a value, or void for an id that has none.
    pub(crate) fn type_of(&self, id: u32) -> TypeRef {
        self.ids.get(id).ty
    }

    /// The type of an element or a member, which memory must be able to hold.
    #[inline(always)]
    pub(crate) fn part_type(&mut self, shader: &mut Shader, id: u32) -> Result<TypeRef> {
        let ty = self.ty(id)?;
        self.make_storable(shader, ty);
        ensure!(ty != TypeRef::VOID && !self.types.lacks_ir(ty), id => "is not a type that memory can hold");
        Ok(ty)
    }

    /// The result type of a function type, and the ids of its parameter types.
    #[inline(always)]
    pub(crate) fn signature(&self, type_id: u32) -> Result<(TypeRef, &'a [u32])> {
        let Type::Function { offset } = self.types[self.ty(type_id)?].kind else {
            bail!(type_id => "is not a function type")
        };
        let ([_, result], params) = Inst::at(self.words, offset as usize)?.split()?;
        Ok((self.ty(result)?, params))
    }

    /// The IR mode of a storage class. `buffer_block` tells whether the pointee is decorated `BufferBlock`.
    #[inline(always)]
    pub(crate) fn mode(&self, class: u32, buffer_block: bool) -> Result<Mode> {
        Ok(match_number! { StorageClass as u32, class;
            Function => Mode::Function,
            Input => Mode::ShaderIn,
            Output => Mode::ShaderOut,
            Private => Mode::Private,
            Uniform => if buffer_block { Mode::Ssbo } else { Mode::Ubo },
            StorageBuffer => Mode::Ssbo,
            UniformConstant => if self.is_kernel() { Mode::Constant } else { Mode::Uniform },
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
            HitObjectAttributeEXT | HitObjectAttributeNV => Mode::HitObjectAttribute,
            ShaderRecordBufferKHR => Mode::ShaderRecord,
            _ => return Err(unsupported_class(class)),
        })
    }

    /// Gives a logical pointer type its IR type. Most pointers are never stored, so this waits until one is.
    #[inline]
    pub(crate) fn make_storable(&mut self, shader: &mut Shader, ty: TypeRef) {
        if self.types.lacks_ir(ty) {
            self.add_stored_pointer(shader, ty);
        }
    }

    #[cold]
    fn add_stored_pointer(&mut self, shader: &mut Shader, ty: TypeRef) {
        let shape = self.types[ty].shape;
        if let Some(mode) = shape.mode() {
            let stored = shader.add_type(TypeKind::Pointer(mode, shape.pointee()));
            (self.types[ty].ir, self.types[ty].local) = (stored, stored);
        }
    }

    /// Whether values of a type stay in memory instead of being split into SSA values. See
    /// [`memory::large`](crate::memory). Kernels have none, because their functions' parameters must match those
    /// of any library.
    pub(crate) fn is_large(&self, ty: TypeRef) -> bool {
        const MAX_SPLIT_LEAVES: u16 = 256;
        let info = &self.types[ty];
        info.leaves > MAX_SPLIT_LEAVES && info.is_plain_data && !self.is_kernel()
    }

    #[inline(always)]
    pub(crate) fn define_type(&mut self, result: u32, info: TypeInfo) -> Result {
        self.ids.define_typed(result, Kind::Type, 0, self.types.add(info), info.shape)
    }

    /// Says what the type that was just defined stands for.
    pub(crate) fn give_role(&mut self, id: u32, role: Role) -> Result {
        self.types.set_role(self.ty(id)?, role);
        Ok(())
    }
}

/// Constants.
impl Module<'_> {
    /// The value of an id, if it is a constant scalar or vector.
    #[inline]
    pub(crate) fn constant(&self, id: u32) -> Option<Literal> {
        let entry = self.ids.get(id);
        self.trees.literal(entry.tree(), entry.shape).filter(|_| entry.kind == Kind::Constant)
    }

    /// The bits of a scalar that must be a constant.
    #[inline(always)]
    pub(crate) fn constant_bits(&self, id: u32) -> Result<u64> {
        let entry = self.ids.get(id);
        let is_scalar_constant = entry.kind == Kind::Constant && entry.shape.components() == 1;
        let bits = self.trees.component(entry.tree(), 0).filter(|_| is_scalar_constant);
        bits.ok_or_else(|| self.ids.is_not(id, "a scalar constant"))
    }

    /// The value of a scalar that must be a constant and fit in 32 bits.
    #[inline(always)]
    pub(crate) fn constant_u32(&self, id: u32) -> Result<u32> {
        u32::try_from(self.constant_bits(id)?).map_err(|_| RawError::of_id(id, "does not fit in 32 bits"))
    }

    /// The tree of a constant, or of a global's address, that must have the structure of `ty`.
    #[inline]
    pub(crate) fn constant_tree(&mut self, id: u32, ty: TypeRef) -> Result<Tree> {
        let entry = self.ids.get(id);
        let tree = match entry.kind {
            Kind::Constant => entry.tree(),
            Kind::Variable | Kind::UnusedVariable if id < Tree::MAX_INDEX => Tree::new(Node::Global(id)),
            _ => return Err(self.ids.is_not(id, "a constant")),
        };
        let found = entry.ty;
        ensure!(
            found == ty || self.same_structure(found, ty)?,
            id => "does not have the type that is needed here"
        );
        Ok(tree)
    }

    pub(crate) fn define_constant(&mut self, ty: TypeRef, result: u32, tree: Tree) -> Result {
        self.ids.define_typed(result, Kind::Constant, tree.to_word(), ty, self.types[ty].shape)
    }

    /// Defines the result of the current instruction as a constant that each function computes for itself.
    #[cold]
    pub(crate) fn defer(&mut self, result_type: u32, result: u32) -> Result {
        self.deferred.push(self.position as u32);
        self.ids.define_typed(
            result,
            Kind::Deferred,
            self.position as u32,
            self.ty(result_type)?,
            Shape::NONE,
        )
    }

    /// The offsets of the deferred constants.
    pub(crate) fn deferred(&self) -> &[u32] {
        &self.deferred
    }
}

/// Other ids.
impl Module<'_> {
    /// Defines an id whose payload is the offset of the current instruction.
    pub(crate) fn define_other(&mut self, id: u32, kind: Kind) -> Result {
        self.ids.define(id, kind, self.position as u32)
    }

    pub(crate) fn import_ext_set(&mut self, result: u32, name: Text<'_>) -> Result {
        let index = match EXT_SETS.iter().position(|(known, _)| name.is(known)) {
            Some(index) => index,
            None if name.starts_with("NonSemantic.") => EXT_SETS.len() - 1,
            None => bail!(Unsupported, "the instruction set {:?} is not supported", name.decode()),
        };
        self.ids.define(result, Kind::ExtSet, index as u32)
    }

    /// The instruction set that an id imports.
    #[inline]
    pub(crate) fn ext_set(&self, id: u32) -> Result<ExtSet> {
        Ok(EXT_SETS[self.ids.payload(id, Kind::ExtSet, "an instruction set")? as usize].1)
    }

    pub(crate) fn name_of(&self, id: u32) -> Name {
        self.ids.get(id).name
    }
}
