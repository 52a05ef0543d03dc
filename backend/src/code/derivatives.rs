//! Derivatives, and the interpolation of inputs at a chosen position.

use nir::{Access, BaseType, Intrinsic, IntrinsicOp as I};
use spirv::{Capability, GlslStd450Op as Glsl, Op, SpvAmdShaderExplicitVertexParameterOp as Amd};

use super::intrinsics::Case::{self, Compute};
use super::{Emitter, Typed};
use crate::Result;
use crate::declare::float;

pub(super) fn select(op: I) -> Option<Case> {
    Some(match op {
        I::DDX => Compute(|e, it| e.derivative(it, Op::DPdx)),
        I::DDY => Compute(|e, it| e.derivative(it, Op::DPdy)),
        I::DDX_FINE => Compute(|e, it| e.derivative(it, Op::DPdxFine)),
        I::DDY_FINE => Compute(|e, it| e.derivative(it, Op::DPdyFine)),
        I::DDX_COARSE => Compute(|e, it| e.derivative(it, Op::DPdxCoarse)),
        I::DDY_COARSE => Compute(|e, it| e.derivative(it, Op::DPdyCoarse)),
        I::INTERP_DEREF_AT_CENTROID => Compute(|e, it| e.interpolate(it, Glsl::InterpolateAtCentroid)),
        I::INTERP_DEREF_AT_SAMPLE => Compute(|e, it| e.interpolate(it, Glsl::InterpolateAtSample)),
        I::INTERP_DEREF_AT_OFFSET => Compute(|e, it| e.interpolate(it, Glsl::InterpolateAtOffset)),
        I::INTERP_DEREF_AT_VERTEX => Compute(|e, it| e.input_at_vertex(it)),
        _ => return None,
    })
}

impl Emitter<'_, '_> {
    fn derivative(&mut self, intrinsic: Intrinsic<'_>, op: Op) -> Result<Typed> {
        if !matches!(op, Op::DPdx | Op::DPdy) {
            self.require(Capability::DerivativeControl);
        }
        // Vulkan has only 32-bit derivatives.
        let source = self.get_converted(intrinsic.src(0), BaseType::Float32);
        let change = self.compute(op, source.base, source.components, &[source.id]);
        self.decorate_intrinsic(change.id, intrinsic, change.base);
        Ok(self.convert(change, float(intrinsic.shape().bit_size())))
    }

    fn interpolate(&mut self, intrinsic: Intrinsic<'_>, function: Glsl) -> Result<Typed> {
        let input = self.pointer(intrinsic.src(0), Access::empty())?;
        let mut operands = vec![input.id];
        if let Some(position) = intrinsic.srcs().nth(1) {
            let is_offset = function == Glsl::InterpolateAtOffset;
            operands.push(if is_offset { self.get_float(position) } else { self.get_uint(position) });
        }
        self.require(Capability::InterpolationFunction);
        let operands = self.glsl(function, &operands);
        Ok(self.compute(Op::ExtInst, self.pointee_base(input), intrinsic.shape().components(), &operands))
    }

    fn input_at_vertex(&mut self, intrinsic: Intrinsic<'_>) -> Result<Typed> {
        let input = self.pointer(intrinsic.src(0), Access::empty())?;
        let operands = [input.id, self.get_uint(intrinsic.src(1))];
        let function = Amd::InterpolateAtVertexAMD as u32;
        let operands =
            self.vendor_instruction("SPV_AMD_shader_explicit_vertex_parameter", function, &operands);
        Ok(self.compute(Op::ExtInst, self.pointee_base(input), intrinsic.shape().components(), &operands))
    }
}
