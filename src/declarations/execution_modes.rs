//! The entry point's execution modes, which become the shader's properties. [`MODES`] has a row for each.

use nir::{AluFlags, DepthLayout, FloatControls, Primitive, Properties, StageFlags, TessSpacing};
use spirv::ExecutionMode as M;

use super::Reader;
use crate::error::Result;
use crate::numbers::ARITHMETIC_POISON;
use crate::words::{Inst, split};

/// What a mode does to the properties. A function in a variant is the setter that takes the mode's operands.
#[derive(Clone, Copy)]
enum Effect {
    Nothing,
    Flags(StageFlags),
    Input(Primitive),
    Output(Primitive),
    Spacing(TessSpacing),
    Layout(fn(Properties, Option<DepthLayout>) -> Properties, DepthLayout),
    Count(fn(Properties, Option<u32>) -> Properties),
    Size(fn(Properties, Option<[u32; 3]>) -> Properties),
    Floats(FloatControls),
    FastMathDefault,
    NoContraction,
}

const fn ordered(interlock: StageFlags) -> Effect {
    Effect::Flags(interlock.union(StageFlags::INTERLOCK_ORDERED))
}

const MODES: &[(M, Effect)] = {
    use {DepthLayout::*, Effect::*, Properties as P, StageFlags as F};
    &[
        (M::OriginUpperLeft, Nothing),
        (M::LocalSize, Size(P::with_workgroup_size)),
        (M::LocalSizeId, Size(P::with_workgroup_size)),
        (M::LocalSizeHint, Size(P::with_workgroup_size_hint)),
        (M::LocalSizeHintId, Size(P::with_workgroup_size_hint)),
        (M::Invocations, Count(P::with_invocations)),
        (M::OutputVertices, Count(P::with_output_vertices)),
        (M::OutputPrimitivesEXT, Count(P::with_output_primitives)),
        (M::SubgroupSize, Count(P::with_subgroup_size)),
        (M::SubgroupsPerWorkgroup, Count(P::with_subgroups_per_workgroup)),
        (M::SubgroupsPerWorkgroupId, Count(P::with_subgroups_per_workgroup)),
        (M::InputPoints, Input(Primitive::Points)),
        (M::InputLines, Input(Primitive::Lines)),
        (M::InputLinesAdjacency, Input(Primitive::LinesAdjacency)),
        (M::Triangles, Input(Primitive::Triangles)),
        (M::InputTrianglesAdjacency, Input(Primitive::TrianglesAdjacency)),
        (M::Quads, Input(Primitive::Quads)),
        (M::Isolines, Input(Primitive::Isolines)),
        (M::OutputPoints, Output(Primitive::Points)),
        (M::OutputLineStrip, Output(Primitive::LineStrip)),
        (M::OutputTriangleStrip, Output(Primitive::TriangleStrip)),
        (M::OutputLinesEXT, Output(Primitive::Lines)),
        (M::OutputTrianglesEXT, Output(Primitive::Triangles)),
        (M::SpacingEqual, Spacing(TessSpacing::Equal)),
        (M::SpacingFractionalEven, Spacing(TessSpacing::FractionalEven)),
        (M::SpacingFractionalOdd, Spacing(TessSpacing::FractionalOdd)),
        (M::VertexOrderCw, Flags(F::CLOCKWISE)),
        (M::VertexOrderCcw, Flags(F::COUNTERCLOCKWISE)),
        (M::PointMode, Flags(F::POINT_MODE)),
        (M::Xfb, Flags(F::TRANSFORM_FEEDBACK)),
        (M::OriginLowerLeft, Flags(F::ORIGIN_LOWER_LEFT)),
        (M::PixelCenterInteger, Flags(F::PIXEL_CENTER_INTEGER)),
        (M::EarlyFragmentTests, Flags(F::EARLY_FRAGMENT_TESTS)),
        (M::EarlyAndLateFragmentTestsAMD, Flags(F::EARLY_AND_LATE_FRAGMENT_TESTS)),
        (M::PostDepthCoverage, Flags(F::POST_DEPTH_COVERAGE)),
        (M::DepthReplacing, Flags(F::DEPTH_REPLACING)),
        (M::StencilRefReplacingEXT, Flags(F::STENCIL_REPLACING)),
        (M::DepthGreater, Layout(P::with_depth_layout, Greater)),
        (M::DepthLess, Layout(P::with_depth_layout, Less)),
        (M::DepthUnchanged, Layout(P::with_depth_layout, Unchanged)),
        (M::StencilRefGreaterFrontAMD, Layout(P::with_stencil_front_layout, Greater)),
        (M::StencilRefLessFrontAMD, Layout(P::with_stencil_front_layout, Less)),
        (M::StencilRefUnchangedFrontAMD, Layout(P::with_stencil_front_layout, Unchanged)),
        (M::StencilRefGreaterBackAMD, Layout(P::with_stencil_back_layout, Greater)),
        (M::StencilRefLessBackAMD, Layout(P::with_stencil_back_layout, Less)),
        (M::StencilRefUnchangedBackAMD, Layout(P::with_stencil_back_layout, Unchanged)),
        (M::PixelInterlockOrderedEXT, ordered(F::PIXEL_INTERLOCK)),
        (M::PixelInterlockUnorderedEXT, Flags(F::PIXEL_INTERLOCK)),
        (M::SampleInterlockOrderedEXT, ordered(F::SAMPLE_INTERLOCK)),
        (M::SampleInterlockUnorderedEXT, Flags(F::SAMPLE_INTERLOCK)),
        (M::ShadingRateInterlockOrderedEXT, ordered(F::SHADING_RATE_INTERLOCK)),
        (M::ShadingRateInterlockUnorderedEXT, Flags(F::SHADING_RATE_INTERLOCK)),
        (M::Shader64BitIndexingEXT, Flags(F::INDEXING_64)),
        (M::NonCoherentColorAttachmentReadEXT, Flags(F::NON_COHERENT_COLOR_READS)),
        (M::NonCoherentDepthAttachmentReadEXT, Flags(F::NON_COHERENT_DEPTH_READS)),
        (M::NonCoherentStencilAttachmentReadEXT, Flags(F::NON_COHERENT_STENCIL_READS)),
        (M::DerivativeGroupQuadsKHR, Flags(F::DERIVATIVE_QUADS)),
        (M::DerivativeGroupLinearKHR, Flags(F::DERIVATIVE_LINEAR)),
        (M::MaximallyReconvergesKHR, Flags(F::MAXIMAL_RECONVERGENCE)),
        (M::SubgroupUniformControlFlowKHR, Flags(F::SUBGROUP_UNIFORM_CONTROL_FLOW)),
        (M::QuadDerivativesKHR, Flags(F::QUAD_DERIVATIVES)),
        (M::RequireFullQuadsKHR, Flags(F::FULL_QUADS)),
        (M::DenormPreserve, Floats(FloatControls::DENORM_PRESERVE)),
        (M::DenormFlushToZero, Floats(FloatControls::DENORM_FLUSH_TO_ZERO)),
        (M::SignedZeroInfNanPreserve, Floats(FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE)),
        (M::RoundingModeRTE, Floats(FloatControls::ROUND_TO_EVEN)),
        (M::RoundingModeRTZ, Floats(FloatControls::ROUND_TO_ZERO)),
        (M::FPFastMathDefault, FastMathDefault),
        (M::ContractionOff, NoContraction),
        (M::VecTypeHint, Nothing),
    ]
};

const PRESERVE_ALL: AluFlags =
    AluFlags::PRESERVE_NAN.union(AluFlags::PRESERVE_INF).union(AluFlags::PRESERVE_SIGNED_ZERO);

impl<'a> Reader<'_, 'a> {
    /// Queues a mode of the chosen entry point, because its operands may be constants that are declared later.
    pub(super) fn note_execution_mode(&mut self, inst: Inst<'a>) -> Result {
        // Every fragment shader states its origin, and this one is the default.
        let is_default = inst.operands.get(1) == Some(&(M::OriginUpperLeft as u32));
        if inst.first()? != [self.module.functions.entry_point()] || is_default {
            return Ok(());
        }
        // Specialization constants are computed as they are read, and must follow the float controls.
        let float_controls = M::DenormPreserve as u32..=M::RoundingModeRTZ as u32;
        if inst.operands.get(1).is_some_and(|mode| float_controls.contains(mode)) {
            return self.apply_execution_mode(inst);
        }
        self.execution_modes.push(self.module.position() as u32);
        Ok(())
    }

    fn apply_execution_mode(&mut self, inst: Inst<'a>) -> Result {
        let properties = self.execution_mode(inst, *self.shader.properties())?;
        self.shader.set_properties(properties);
        Ok(())
    }

    pub(super) fn add_stage_flags(&mut self, flags: StageFlags) {
        let properties = *self.shader.properties();
        self.shader.set_properties(properties.with_flags(properties.flags() | flags));
    }

    /// Applies the queued modes, once all declarations are read.
    pub(super) fn apply_execution_modes(&mut self) -> Result {
        for index in 0..self.execution_modes.len() {
            let inst = self.module.go_to(self.execution_modes[index] as usize)?;
            self.apply_execution_mode(inst)?;
        }
        // A constant that is decorated as the built-in overrides any mode.
        let constant = self.module.workgroup_size_constant();
        if let Some(id) = constant.filter(|_| self.shader.stage().has_workgroups()) {
            let size = self.module.constant(id).filter(|size| size.shape().components() == 3);
            let Some(size) = size else {
                bail!(id => "is the workgroup size, but not a vector of three integers")
            };
            let size = [0, 1, 2].map(|axis| size.bits(axis) as u32);
            let properties = self.shader.properties().with_workgroup_size(Some(size));
            self.shader.set_properties(properties);
        }
        Ok(())
    }

    fn execution_mode(&mut self, inst: Inst<'a>, properties: Properties) -> Result<Properties> {
        let ([_, number], operands) = inst.split()?;
        let Some(&(mode, effect)) = MODES.iter().find(|(mode, _)| *mode as u32 == number) else {
            match M::from_u32(number) {
                Some(mode) => bail!(Unsupported, "the execution mode {mode:?} is not supported"),
                None if number == ARITHMETIC_POISON => {
                    return Ok(properties.with_flags(properties.flags() | StageFlags::ARITHMETIC_POISON));
                }
                None => bail!(Unsupported, "execution mode {number} is unknown"),
            }
        };
        let takes_ids = matches!(mode, M::LocalSizeId | M::LocalSizeHintId | M::SubgroupsPerWorkgroupId);
        let number = |word| if takes_ids { self.module.constant_u32(word) } else { Ok(word) };
        Ok(match effect {
            Effect::Nothing => properties,
            Effect::Flags(flags) => properties.with_flags(properties.flags() | flags),
            Effect::Input(primitive) => properties.with_input_primitive(Some(primitive)),
            Effect::Output(primitive) => properties.with_output_primitive(Some(primitive)),
            Effect::Spacing(spacing) => properties.with_tess_spacing(Some(spacing)),
            Effect::Layout(set, layout) => set(properties, Some(layout)),
            Effect::Count(set) => set(properties, Some(number(split::<1>(operands)?.0[0])?)),
            Effect::Size(set) => {
                let ([x, y, z], _) = split(operands)?;
                set(properties, Some([number(x)?, number(y)?, number(z)?]))
            }
            Effect::Floats(controls) => {
                self.float_controls(properties, controls, split::<1>(operands)?.0[0])?
            }
            Effect::FastMathDefault => {
                let ([ty, mode], _) = split(operands)?;
                let (base, mode) = (self.module.numeric_type(ty)?.0, self.module.constant_u32(mode)?);
                self.module.features.float_defaults.set_fast_math(base, mode);
                properties
            }
            Effect::NoContraction => {
                self.module.features.float_defaults.add(|_| true, AluFlags::EXACT);
                properties
            }
        })
    }

    fn float_controls(
        &mut self,
        properties: Properties,
        controls: FloatControls,
        width: u32,
    ) -> Result<Properties> {
        let set = match width {
            16 => Properties::with_float16_controls,
            32 => Properties::with_float32_controls,
            64 => Properties::with_float64_controls,
            _ => bail!(Invalid, "there are no floats of {width} bits"),
        };
        if controls == FloatControls::SIGNED_ZERO_INF_NAN_PRESERVE {
            self.module.features.float_defaults.add(|base| u32::from(base.bit_size()) == width, PRESERVE_ALL);
        }
        Ok(set(properties, properties.float_controls(width as u8) | controls))
    }
}
