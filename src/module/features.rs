//! What a module's header, capabilities, memory model and source language say about the meaning of its code.

use nir::{Mode, Shape, Stage};
use spirv::{Capability, SourceLanguage};

use super::float_defaults::FloatDefaults;
use crate::words::Header;

/// The ids of generators in Khronos's registry.
const GLSLANG: u32 = 8;
const SHADERC: u32 = 13;
const DXC: u32 = 14;
/// The first generator version of glslang whose compute barriers have memory semantics.
const GLSLANG_WITH_BARRIER_SEMANTICS: u32 = 3;

pub(crate) struct Features {
    pub(crate) float_defaults: FloatDefaults,
    stage: Stage,
    /// The header's `tool << 16 | version of the tool`.
    generator: u32,
    kernel_pointer_bits: u8,
    narrowest_access: u8,
    has_descriptor_heaps: bool,
    has_untyped_pointers: bool,
    has_demotion: bool,
    has_long_vectors: bool,
    has_nv_mesh: bool,
    is_hlsl: bool,
}

impl Features {
    pub(super) fn new(header: Header, stage: Stage) -> Self {
        Self {
            float_defaults: FloatDefaults::default(),
            stage,
            generator: header.generator,
            kernel_pointer_bits: 0,
            narrowest_access: 4,
            has_descriptor_heaps: false,
            has_untyped_pointers: false,
            has_demotion: false,
            has_long_vectors: false,
            has_nv_mesh: false,
            is_hlsl: false,
        }
    }

    /// Records a declared capability. Most change nothing about the translation.
    pub(crate) fn add_capability(&mut self, capability: Capability) {
        use Capability::*;
        match capability {
            DescriptorHeapEXT => (self.has_descriptor_heaps, self.has_untyped_pointers) = (true, true),
            UntypedPointersKHR => self.has_untyped_pointers = true,
            DemoteToHelperInvocation => self.has_demotion = true,
            LongVectorEXT => self.has_long_vectors = true,
            MeshShadingNV => self.has_nv_mesh = true,
            StorageBuffer8BitAccess
            | UniformAndStorageBuffer8BitAccess
            | StoragePushConstant8
            | WorkgroupMemoryExplicitLayout8BitAccessKHR => self.narrowest_access = 1,
            StorageBuffer16BitAccess
            | UniformAndStorageBuffer16BitAccess
            | StoragePushConstant16
            | WorkgroupMemoryExplicitLayout16BitAccessKHR => {
                self.narrowest_access = self.narrowest_access.min(2)
            }
            _ => {}
        }
    }

    /// Records the language that an `OpSource` names.
    pub(crate) fn add_source_language(&mut self, language: u32) {
        self.is_hlsl |= language == SourceLanguage::HLSL as u32;
    }

    pub(crate) fn set_kernel_pointer_bits(&mut self, bits: u8) {
        self.kernel_pointer_bits = bits;
    }

    pub(crate) fn is_kernel(&self) -> bool {
        self.stage == Stage::Kernel
    }

    /// The size of every pointer under physical addressing, or 0 under logical addressing.
    pub(crate) fn kernel_pointer_bits(&self) -> u8 {
        self.kernel_pointer_bits
    }

    /// The size of a kernel's `size_t`.
    pub(crate) fn size_bits(&self) -> u8 {
        if self.kernel_pointer_bits == 64 { 64 } else { 32 }
    }

    /// The shape of an address in memory of this mode, or `None` if pointers to it are logical.
    #[inline]
    pub(crate) fn address_shape(&self, mode: Mode) -> Option<Shape> {
        match (mode, self.kernel_pointer_bits) {
            (Mode::Global, 0) => Some(Shape::scalar(64)),
            (_, 0) | (Mode::ShaderIn | Mode::Uniform, _) => None,
            (_, bits) => Some(Shape::scalar(bits)),
        }
    }

    /// The size in bytes of the narrowest access to a buffer or to shared memory that the capabilities allow.
    pub(crate) fn narrowest_access(&self) -> u8 {
        self.narrowest_access
    }

    pub(crate) fn has_descriptor_heaps(&self) -> bool {
        self.has_descriptor_heaps
    }

    pub(crate) fn has_long_vectors(&self) -> bool {
        self.has_long_vectors
    }

    pub(crate) fn has_nv_mesh(&self) -> bool {
        self.has_nv_mesh
    }

    pub(super) fn has_untyped_pointers(&self) -> bool {
        self.has_untyped_pointers
    }

    /// The generator version of glslang, if the module comes from glslang or from shaderc, which wraps it.
    fn glslang_version(&self) -> Option<u32> {
        matches!(self.generator >> 16, GLSLANG | SHADERC).then_some(self.generator & 0xffff)
    }

    /// Whether a compute shader's `barrier()` may lack its memory semantics and have too wide a scope.
    pub(crate) fn has_bare_barriers(&self) -> bool {
        self.glslang_version().is_some_and(|version| version < GLSLANG_WITH_BARRIER_SEMANTICS)
    }

    /// Whether `OpKill` stands for HLSL's `discard`. A module with the demotion capability would have used that.
    pub(crate) fn kill_is_hlsl_discard(&self) -> bool {
        !self.has_demotion
            && (self.generator >> 16 == DXC || self.is_hlsl && self.glslang_version().is_some())
    }
}
