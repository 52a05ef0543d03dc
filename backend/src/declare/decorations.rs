//! The decorations of variables and of struct members.

use nir::{Access, Decorations, Member, Mode, Qualifiers, Stage, StageFlags, TypeKind, Variable};
use spirv::{Capability, Decoration};

use super::Declarations;
use crate::Result;
use crate::module::{Id, Target};

const QUALIFIERS: &[(Qualifiers, Decoration)] = &[
    (Qualifiers::FLAT, Decoration::Flat),
    (Qualifiers::NO_PERSPECTIVE, Decoration::NoPerspective),
    (Qualifiers::CENTROID, Decoration::Centroid),
    (Qualifiers::SAMPLE, Decoration::Sample),
    (Qualifiers::PATCH, Decoration::Patch),
    (Qualifiers::INVARIANT, Decoration::Invariant),
    (Qualifiers::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
    (Qualifiers::PER_VERTEX, Decoration::PerVertexKHR),
    (Qualifiers::EXPLICIT_INTERPOLATION, Decoration::ExplicitInterpAMD),
    (Qualifiers::RELAXED_PRECISION, Decoration::RelaxedPrecision),
    (Qualifiers::PER_VIEW, Decoration::PerViewNV),
    (Qualifiers::VIEWPORT_RELATIVE, Decoration::ViewportRelativeNV),
    (Qualifiers::WEIGHT_TEXTURE, Decoration::WeightTextureQCOM),
    (Qualifiers::BLOCK_MATCH_TEXTURE, Decoration::BlockMatchTextureQCOM),
    (Qualifiers::BLOCK_MATCH_SAMPLER, Decoration::BlockMatchSamplerQCOM),
];

/// The qualifiers that a descriptor can have.
const OF_DESCRIPTORS: Qualifiers =
    Qualifiers::WEIGHT_TEXTURE.union(Qualifiers::BLOCK_MATCH_TEXTURE).union(Qualifiers::BLOCK_MATCH_SAMPLER);

const ACCESSES: &[(Access, Decoration)] = &[
    (Access::COHERENT, Decoration::Coherent),
    (Access::VOLATILE, Decoration::Volatile),
    (Access::RESTRICT, Decoration::Restrict),
    (Access::ALIASED, Decoration::Aliased),
    (Access::NON_WRITEABLE, Decoration::NonWritable),
    (Access::NON_READABLE, Decoration::NonReadable),
];

impl Declarations<'_> {
    /// Writes those of a variable's decorations that mean something in its mode.
    pub(crate) fn decorate_variable(&mut self, id: Id, variable: &Variable) -> Result<()> {
        let (target, decorations) = (Target::Id(id), variable.decorations());
        let element = self.shader.type_kind(self.shader.without_arrays(variable.ty()));
        let mut qualifiers = decorations.qualifiers() & Qualifiers::RELAXED_PRECISION;
        match variable.mode() {
            Mode::ShaderIn | Mode::ShaderOut => {
                qualifiers = decorations.qualifiers() | self.implied_qualifiers(variable, element);
                self.decorate_position(target, decorations)?;
                self.decorate_access(target, decorations.access() & Access::VOLATILE);
            }
            Mode::Uniform if decorations.built_in().is_some() => {
                self.decorate_position(target, decorations)?
            }
            Mode::Uniform | Mode::Ubo | Mode::Ssbo => {
                self.module.decorate(id, Decoration::DescriptorSet, &[decorations.set().unwrap_or(0)]);
                self.module.decorate(id, Decoration::Binding, &[decorations.binding().unwrap_or(0)]);
                self.decorate_number(
                    target,
                    Decoration::InputAttachmentIndex,
                    decorations.input_attachment(),
                );
                qualifiers |= decorations.qualifiers() & OF_DESCRIPTORS;
                if matches!(element, TypeKind::Struct(_) | TypeKind::Image(_) | TypeKind::Tensor(_)) {
                    self.decorate_access(target, decorations.access());
                }
            }
            Mode::Shared if self.shared_blocks > 1 => match decorations.access().contains(Access::RESTRICT) {
                // Only this capability lets a block have memory of its own.
                true => self.module.require(Capability::UntypedPointersKHR),
                false => self.decorate_access(target, Access::ALIASED),
            },
            Mode::TaskPayload if self.has_flag(StageFlags::NV_MESH) => {
                self.module.decorate(id, Decoration::PerTaskNV, &[])
            }
            Mode::TileImage
            | Mode::RayPayload
            | Mode::IncomingRayPayload
            | Mode::CallableData
            | Mode::IncomingCallableData => {
                self.decorate_number(target, Decoration::Location, decorations.location());
            }
            _ => {}
        }
        self.decorate_qualifiers(target, qualifiers);
        Ok(())
    }

    /// Vulkan requires `Flat` on a fragment shader's integer and double inputs, even on built-in ones.
    fn implied_qualifiers(&self, variable: &Variable, element: TypeKind) -> Qualifiers {
        let base = match element {
            TypeKind::Scalar(base) => base,
            TypeKind::Vector(vector) => vector.base(),
            _ => return Qualifiers::empty(),
        };
        let by_vertex = Qualifiers::PER_VERTEX | Qualifiers::EXPLICIT_INTERPOLATION;
        let is_interpolated = (self.shader.stage(), variable.mode()) == (Stage::Fragment, Mode::ShaderIn)
            && !variable.decorations().qualifiers().intersects(by_vertex);
        if is_interpolated && (base.is_integer() || base.bit_size() == 64) {
            Qualifiers::FLAT
        } else {
            Qualifiers::empty()
        }
    }

    pub(super) fn decorate_member(&mut self, target: Target, member: &Member) -> Result<()> {
        let decorations = member.decorations();
        // The IR keeps a matrix's layout in its type, and SPIR-V on the nearest member around it.
        if let TypeKind::Matrix(matrix) = self.shader.type_kind(self.shader.without_arrays(member.ty()))
            && matrix.stride() != 0
        {
            let order = if matrix.row_major() { Decoration::RowMajor } else { Decoration::ColMajor };
            self.module.decorate(target, order, &[]);
            self.module.decorate(target, Decoration::MatrixStride, &[matrix.stride()]);
        }
        self.decorate_qualifiers(target, decorations.qualifiers());
        self.decorate_access(target, decorations.access() - Access::ALIASED);
        self.decorate_position(target, decorations)
    }

    /// Writes the position of a variable or member: in the interface, in its struct or in a transform-feedback buffer.
    fn decorate_position(&mut self, target: Target, decorations: Decorations) -> Result<()> {
        if let Some(built_in) = decorations.built_in() {
            let number = self.declare_built_in(built_in)?;
            self.module.decorate(target, Decoration::BuiltIn, &[number]);
        } else {
            self.decorate_number(target, Decoration::Location, decorations.location());
            self.decorate_number(target, Decoration::Component, decorations.component());
            self.decorate_number(target, Decoration::Index, decorations.blend_index());
        }
        self.decorate_number(target, Decoration::Offset, decorations.offset());
        self.decorate_number(target, Decoration::XfbBuffer, decorations.xfb_buffer());
        self.decorate_number(target, Decoration::XfbStride, decorations.xfb_stride());
        self.decorate_number(target, Decoration::Stream, decorations.stream());
        if decorations.xfb_buffer().is_some() || decorations.xfb_stride().is_some() {
            self.module.require(Capability::TransformFeedback);
        }
        if decorations.stream().is_some() {
            self.module.require(Capability::GeometryStreams);
        }
        Ok(())
    }

    fn decorate_number(&mut self, target: Target, decoration: Decoration, number: Option<u32>) {
        if let Some(number) = number {
            self.module.decorate(target, decoration, &[number]);
        }
    }

    fn decorate_qualifiers(&mut self, target: Target, qualifiers: Qualifiers) {
        for &(_, decoration) in QUALIFIERS.iter().filter(|row| qualifiers.contains(row.0)) {
            match decoration {
                Decoration::Sample => self.module.require(Capability::SampleRateShading),
                Decoration::Patch => self.module.require(Capability::Tessellation),
                Decoration::PerPrimitiveEXT if !self.has_flag(StageFlags::NV_MESH) => {
                    self.module.require(Capability::MeshShadingEXT)
                }
                Decoration::PerPrimitiveEXT | Decoration::PerViewNV => {
                    self.module.require(Capability::MeshShadingNV)
                }
                Decoration::ViewportRelativeNV => self.module.require(Capability::ShaderViewportMaskNV),
                Decoration::WeightTextureQCOM => self.module.require(Capability::TextureSampleWeightedQCOM),
                Decoration::BlockMatchTextureQCOM => self.module.require(Capability::TextureBlockMatchQCOM),
                Decoration::BlockMatchSamplerQCOM => self.module.require(Capability::TextureBlockMatch2QCOM),
                Decoration::PerVertexKHR => self.module.require(Capability::FragmentBarycentricKHR),
                Decoration::ExplicitInterpAMD => {
                    self.module.require_extension("SPV_AMD_shader_explicit_vertex_parameter");
                }
                _ => {}
            }
            self.module.decorate(target, decoration, &[]);
        }
    }

    fn decorate_access(&mut self, target: Target, mut access: Access) {
        if self.uses_vulkan_memory_model() {
            // In this model they are operands of each access instead.
            access -= Access::COHERENT | Access::VOLATILE;
        }
        if access.contains(Access::ALIASED) {
            access -= Access::RESTRICT;
        }
        for &(_, decoration) in ACCESSES.iter().filter(|row| access.contains(row.0)) {
            self.module.decorate(target, decoration, &[]);
        }
    }
}
