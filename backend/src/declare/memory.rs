//! Storage classes and pointer types.

use std::collections::BTreeSet;

use nir::{BaseType, Decorations, DerefKind, Member, Mode, Shader, Stage, StageFlags, Type, TypeKind};
use spirv::Capability::{self, *};
use spirv::{Decoration, Op, StorageClass};

use super::Declarations;
use super::types::Layout;
use crate::module::{Id, Target};
use crate::{Error, Result};

/// The capabilities that let memory hold small types, by mode and bit size.
const SMALL_STORAGE: &[(Mode, u8, Capability)] = &[
    (Mode::Ssbo, 8, StorageBuffer8BitAccess),
    (Mode::Ssbo, 16, StorageBuffer16BitAccess),
    (Mode::Global, 8, StorageBuffer8BitAccess),
    (Mode::Global, 16, StorageBuffer16BitAccess),
    (Mode::Ubo, 8, UniformAndStorageBuffer8BitAccess),
    (Mode::Ubo, 16, UniformAndStorageBuffer16BitAccess),
    (Mode::PushConstant, 8, StoragePushConstant8),
    (Mode::PushConstant, 16, StoragePushConstant16),
    (Mode::ShaderIn, 16, StorageInputOutput16),
    (Mode::ShaderOut, 16, StorageInputOutput16),
];

pub(super) fn storage_capabilities(bit_size: u8) -> impl Iterator<Item = Capability> {
    SMALL_STORAGE.iter().filter(move |row| row.1 == bit_size).map(|row| row.2)
}

/// Whether a pointer to a storage buffer may point into more than one.
pub(super) fn has_many_buffers(shader: &Shader) -> bool {
    let mut buffers =
        shader.variables().map(|(_, variable)| variable).filter(|variable| variable.mode() == Mode::Ssbo);
    buffers.next().is_none_or(|first| shader.without_arrays(first.ty()) != first.ty())
        || buffers.next().is_some()
}

/// The modes of buffers in which a cast changes the type of a pointer.
pub(super) fn reinterpreted_modes(shader: &Shader) -> BTreeSet<Mode> {
    let mut modes = BTreeSet::new();
    for body in shader.function_ids().map(|function| shader.function(function).body()) {
        for deref in body.instrs().filter_map(|instr| body.as_deref(instr)) {
            if let DerefKind::Cast(source) = deref.kind()
                && body.shape(source).mode() == Some(deref.mode())
                && body.shape(source).pointee() != deref.ty()
                && matches!(deref.mode(), Mode::Ssbo | Mode::Ubo | Mode::PushConstant | Mode::Shared)
            {
                modes.insert(deref.mode());
            }
        }
    }
    modes
}

impl Declarations<'_> {
    pub(super) fn storage_class(&mut self, mode: Mode) -> Result<u32> {
        match mode {
            Mode::Ssbo => self.module.require_extension("SPV_KHR_storage_buffer_storage_class"),
            Mode::Global => self.module.require(PhysicalStorageBufferAddresses),
            Mode::Shared if self.shared_blocks > 0 => self.module.require(WorkgroupMemoryExplicitLayoutKHR),
            _ => {}
        }
        let class = match mode {
            Mode::Function => StorageClass::Function,
            Mode::Private => StorageClass::Private,
            Mode::ShaderIn => StorageClass::Input,
            Mode::ShaderOut => StorageClass::Output,
            Mode::Uniform => StorageClass::UniformConstant,
            Mode::Ubo => StorageClass::Uniform,
            Mode::Ssbo => StorageClass::StorageBuffer,
            Mode::PushConstant => StorageClass::PushConstant,
            Mode::Shared => StorageClass::Workgroup,
            Mode::Global => StorageClass::PhysicalStorageBuffer,
            Mode::TaskPayload => match (self.has_flag(StageFlags::NV_MESH), self.shader.stage()) {
                (false, _) => StorageClass::TaskPayloadWorkgroupEXT,
                (true, Stage::Task) => StorageClass::Output,
                (true, _) => StorageClass::Input,
            },
            Mode::HitObjectAttribute => {
                self.reordering([StorageClass::HitObjectAttributeEXT, StorageClass::HitObjectAttributeNV])
            }
            Mode::RayPayload => StorageClass::RayPayloadKHR,
            Mode::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
            Mode::CallableData => StorageClass::CallableDataKHR,
            Mode::IncomingCallableData => StorageClass::IncomingCallableDataKHR,
            Mode::HitAttribute => StorageClass::HitAttributeKHR,
            Mode::ShaderRecord => StorageClass::ShaderRecordBufferKHR,
            Mode::TileImage => StorageClass::TileImageEXT,
            _ => return Err(Error::unsupported(format_args!("{mode} memory"))),
        };
        Ok(class as u32)
    }

    pub(super) fn layout_of(&self, mode: Mode) -> Layout {
        match mode {
            // Before 1.4 no instruction copies between layouts, and locals may have any.
            Mode::Function | Mode::Private if self.module.version() >= (1, 4) => Layout::Plain,
            Mode::Shared if self.shared_blocks == 0 => Layout::Plain,
            _ => Layout::Decorated,
        }
    }

    /// Whether memory of this mode has offsets and strides.
    pub(crate) fn has_explicit_layout(&self, mode: Mode) -> bool {
        self.layout_of(mode) == Layout::Decorated
    }

    /// Whether all pointers into this memory are untyped.
    pub(crate) fn is_untyped(&self, mode: Mode) -> bool {
        self.untyped_modes.contains(&mode)
    }

    /// A type as it is in memory of this mode.
    pub(crate) fn memory_type(&mut self, mode: Mode, ty: Type) -> Result<Id> {
        for base in self.types.bases(ty) {
            match base.bit_size() {
                8 | 16 => self.require_storage(mode, base),
                // The stage at the other end must see the same type.
                64 if matches!(mode, Mode::ShaderIn | Mode::ShaderOut) => self.require_arithmetic(base),
                _ => {}
            }
        }
        self.ty(ty, self.layout_of(mode))
    }

    /// The pointee of a cast pointer, and whether it is a struct that wraps `ty`. A matrix with a layout and a runtime
    /// array need the wrapper, because SPIR-V allows them only as members.
    pub(crate) fn standalone_type(&mut self, mode: Mode, ty: Type) -> Result<(Id, bool)> {
        let (id, kind) = (self.memory_type(mode, ty)?, self.shader.type_kind(ty));
        let is_matrix = matches!(self.shader.type_kind(self.shader.without_arrays(ty)), TypeKind::Matrix(_));
        if !is_matrix && !matches!(kind, TypeKind::Array(array) if array.length() == 0) {
            return Ok((id, false));
        }
        Ok((self.wrapper(ty, id)?, true))
    }

    /// The pointer type that an address is converted to, and whether it points to a struct around `ty`.
    ///
    /// Without 64-bit integers the conversion is a bitcast. `spirv-val` refuses that for a pointer to 8- or 16-bit
    /// types that are only stored, unless the pointer has a forward declaration, which only one to a struct can have.
    pub(crate) fn address_target(&mut self, ty: Type) -> Result<(Id, bool)> {
        let (mut target, mut is_wrapped) = self.standalone_type(Mode::Global, ty)?;
        if self.has_int64 || self.small_bases(ty).next().is_none() {
            return Ok((self.pointer_to(Mode::Global, Some(target), 0)?, is_wrapped));
        }
        if !is_wrapped && !matches!(self.shader.type_kind(ty), TypeKind::Struct(_)) {
            (target, is_wrapped) = (self.wrapper(ty, target)?, true);
        }
        let class = self.storage_class(Mode::Global)?;
        Ok((self.module.forward_pointer(class, target), is_wrapped))
    }

    /// The instruction that gives the address of a pointer to `ty`.
    pub(crate) fn address_conversion(&mut self, ty: Type) -> Op {
        if self.has_int64 {
            return Op::ConvertPtrToU;
        }
        self.bitcast_pointees.extend(self.small_bases(ty));
        Op::Bitcast
    }

    /// Asks for 64-bit integers where a pointer was bitcast although its pointee is only a storage type. The module is
    /// then written again, with conversions.
    pub(super) fn require_address_conversions(&mut self) {
        let is_storage_only = |base: &BaseType| match (base.bit_size(), base.is_float()) {
            (16, true) => !self.module.has(Float16),
            (16, false) => !self.module.has(Int16),
            (_, is_float) => !is_float && !self.module.has(Int8),
        };
        if self.bitcast_pointees.iter().any(is_storage_only) {
            self.module.require(Int64);
        }
    }

    fn small_bases(&self, ty: Type) -> impl Iterator<Item = BaseType> + use<> {
        self.types.bases(ty).filter(|base| matches!(base.bit_size(), 8 | 16))
    }

    /// A block whose only member has the type `ty`, which is declared as `id`.
    fn wrapper(&mut self, ty: Type, id: Id) -> Result<Id> {
        if let Some(&wrapper) = self.wrappers.get(&ty) {
            return Ok(wrapper);
        }
        let wrapper = self.module.new_id();
        self.module.globals.push(Op::TypeStruct, &[wrapper, id], &[]);
        self.module.decorate(wrapper, Decoration::Block, &[]);
        let member = Member::new(ty).with_decorations(Decorations::new().with_offset(0));
        self.decorate_member(Target::Member(wrapper, 0), &member)?;
        self.wrappers.insert(ty, wrapper);
        Ok(wrapper)
    }

    fn require_storage(&mut self, mode: Mode, base: BaseType) {
        match SMALL_STORAGE.iter().find(|row| (row.0, row.1) == (mode, base.bit_size())) {
            Some(&(.., capability)) => self.module.require(capability),
            None => self.require_arithmetic(base),
        }
        if mode == Mode::Shared && self.shared_blocks > 0 {
            self.module.require(match base.bit_size() {
                8 => WorkgroupMemoryExplicitLayout8BitAccessKHR,
                _ => WorkgroupMemoryExplicitLayout16BitAccessKHR,
            });
        }
    }

    /// The size of the largest scalar in a type, to which Vulkan aligns it at least.
    pub(crate) fn scalar_alignment(&self, ty: Type) -> u32 {
        self.types.bases(ty).map(|base| base.bit_size().div_ceil(8).into()).max().unwrap_or(8)
    }

    /// Requires the capabilities for using a whole aggregate as a value, which storage capabilities do not allow.
    pub(crate) fn require_arithmetic_within(&mut self, ty: Type) {
        for base in self.types.bases(ty) {
            self.require_values(base);
        }
    }

    /// A pointer to a type that is declared already, or an untyped one. A stride of 0 means none.
    pub(crate) fn pointer_to(&mut self, mode: Mode, pointee: Option<Id>, stride: u32) -> Result<Id> {
        let class = self.storage_class(mode)?;
        Ok(match pointee {
            Some(pointee) => self.module.strided_type(Op::TypePointer, &[class, pointee], stride),
            None => {
                self.module.require(UntypedPointersKHR);
                self.module.strided_type(Op::TypeUntypedPointerKHR, &[class], stride)
            }
        })
    }

    /// The type of a deref. A stride of 0 means none.
    pub(crate) fn pointer_type(&mut self, mode: Mode, pointee: Type, stride: u32) -> Result<Id> {
        let is_typed = pointee != Type::VOID && !self.is_untyped(mode);
        let pointee = is_typed.then(|| self.memory_type(mode, pointee)).transpose()?;
        self.pointer_to(mode, pointee, stride)
    }

    /// The type of a deref that is stored or chosen at run time. One to global memory is held as its address.
    pub(crate) fn stored_pointer_type(&mut self, mode: Mode, pointee: Type) -> Result<Id> {
        if mode == Mode::Global {
            return Ok(self.vector_type(BaseType::Uint64, 1));
        }
        self.require_variable_pointers(mode)?;
        if self.has_many_buffers {
            // `VariablePointersStorageBuffer` alone confines a choice to one buffer.
            self.module.require(VariablePointers);
        }
        self.pointer_type(mode, pointee, 0)
    }

    pub(crate) fn require_variable_pointers(&mut self, mode: Mode) -> Result<()> {
        self.module.require(match mode {
            Mode::Ssbo => VariablePointersStorageBuffer,
            Mode::Shared => VariablePointers,
            _ => {
                return Err(Error::unsupported(format_args!(
                    "a computed or stored pointer to {mode} memory"
                )));
            }
        });
        Ok(())
    }
}
