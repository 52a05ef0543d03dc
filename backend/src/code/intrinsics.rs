//! Hands each intrinsic to its family, and writes those that belong to a stage.

use nir::{BaseType, Intrinsic, IntrinsicOp as I, Scope, Value, index};
use spirv::{Capability, GlslStd450Op, Op, SpvAmdShaderExplicitVertexParameterOp};

use super::{Emitter, Typed};
use crate::declare::{float, uint};
use crate::module::Id;
use crate::{Error, Result};

impl Emitter<'_, '_> {
    /// Writes an intrinsic, and gives its result if it has one. A result that is left out is undefined.
    pub(super) fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic<'_>) -> Result<Option<Typed>> {
        let op = intrinsic.op();
        let accessed = if op == I::STORE_DEREF { 1 } else { usize::MAX };
        if intrinsic.srcs().take(accessed).any(|source| self.is_undefined_pointer(source)) {
            return Ok(None);
        }
        match op {
            I::LOAD_DEREF => self.load(intrinsic).map(Some),
            I::STORE_DEREF => self.store(intrinsic).map(|()| None),
            I::COPY_DEREF => self.copy(intrinsic).map(|()| None),
            I::DEREF_ARRAY_LENGTH => self.array_length(intrinsic).map(Some),
            I::DEREF_ADDRESS => self.address_of(intrinsic).map(Some),
            I::DEREF_EQUAL => self.pointers_equal(intrinsic).map(Some),
            I::DEREF_DIFFERENCE => self.pointer_difference(intrinsic).map(Some),

            I::BARRIER | I::BARRIER_ARRIVE | I::BARRIER_WAIT => self.barrier(intrinsic).map(|()| None),
            _ if (I::DEREF_ATOMIC..=I::DEREF_ATOMIC_STORE).contains(&op) => self.deref_atomic(intrinsic),
            _ if (I::DDX..=I::DDY_COARSE).contains(&op) => Ok(Some(self.derivative(intrinsic))),
            _ if (I::INTERP_DEREF_AT_CENTROID..=I::INTERP_DEREF_AT_VERTEX).contains(&op) => {
                self.interpolate(intrinsic).map(Some)
            }
            _ if (I::IMAGE_DEREF_LOAD..=I::IS_SPARSE_TEXELS_RESIDENT).contains(&op) => self.image(intrinsic),
            _ if (I::ELECT..=I::WRITE_INVOCATION_AMD).contains(&op) => {
                self.subgroup(value, intrinsic).map(Some)
            }
            _ if (I::TRACE_RAY..=I::RQ_LOAD).contains(&op) => self.ray(intrinsic),
            _ if (I::CMAT_CONSTRUCT..=I::CMAT_INSERT).contains(&op) => self.cooperative(intrinsic),
            I::IS_HELPER_INVOCATION => {
                self.require(Capability::DemoteToHelperInvocation);
                self.decls.module.require_helper_query();
                Ok(Some(self.compute(Op::IsHelperInvocationEXT, BaseType::Bool, 1, &[])))
            }
            I::SHADER_CLOCK => {
                self.require(Capability::ShaderClockKHR);
                let scope = self.scope(intrinsic.get(index::ExecutionScope).unwrap_or(Scope::Subgroup));
                Ok(Some(self.compute(Op::ReadClockKHR, BaseType::Uint32, 2, &[scope])))
            }
            _ => self.stage_effect(intrinsic).map(|()| None),
        }
    }

    pub(super) fn unsupported(&self, intrinsic: Intrinsic<'_>) -> Error {
        let name = self.shader.intrinsic_info(intrinsic.op()).map_or("", nir::IntrinsicInfo::name);
        Error::unsupported(format_args!("the intrinsic {name}"))
    }

    /// The sources from a position on, as unsigned integers or Booleans.
    pub(super) fn uints(&mut self, intrinsic: Intrinsic<'_>, first: usize) -> Vec<Id> {
        intrinsic.srcs().skip(first).map(|source| self.get_uint(source)).collect()
    }

    fn stage_effect(&mut self, intrinsic: Intrinsic<'_>) -> Result<()> {
        match intrinsic.op() {
            I::TERMINATE => {
                self.terminate(if self.has_version(1, 6) { Op::TerminateInvocation } else { Op::Kill }, &[])
            }
            I::DEMOTE => {
                self.require(Capability::DemoteToHelperInvocation);
                self.effect(Op::DemoteToHelperInvocation, &[]);
            }
            I::EMIT_VERTEX => self.on_stream(intrinsic, Op::EmitVertex, Op::EmitStreamVertex),
            I::END_PRIMITIVE => self.on_stream(intrinsic, Op::EndPrimitive, Op::EndStreamPrimitive),
            I::BEGIN_INVOCATION_INTERLOCK => self.effect(Op::BeginInvocationInterlockEXT, &[]),
            I::END_INVOCATION_INTERLOCK => self.effect(Op::EndInvocationInterlockEXT, &[]),
            I::SET_MESH_OUTPUTS => {
                let counts = self.uints(intrinsic, 0);
                self.effect(Op::SetMeshOutputsEXT, &counts);
            }
            I::LAUNCH_MESH_WORKGROUPS | I::LAUNCH_MESH_WORKGROUPS_WITH_PAYLOAD_DEREF => {
                let grid = self.get_converted(intrinsic.src(0), BaseType::Uint32);
                let mut operands = self.components(grid);
                operands
                    .extend(intrinsic.srcs().nth(1).map(|payload| self.pointer_value(payload)).transpose()?);
                self.terminate(Op::EmitMeshTasksEXT, &operands);
            }
            I::DEBUG_PRINTF => self.debug_printf(intrinsic)?,
            _ => return Err(self.unsupported(intrinsic)),
        }
        Ok(())
    }

    fn on_stream(&mut self, intrinsic: Intrinsic<'_>, first_stream: Op, any_stream: Op) {
        let stream = intrinsic.get(index::Base).unwrap_or(0);
        if stream == 0 && !self.decls.module.has(Capability::GeometryStreams) {
            return self.effect(first_stream, &[]);
        }
        self.require(Capability::GeometryStreams);
        let stream = self.decls.word(stream);
        self.effect(any_stream, &[stream]);
    }

    fn derivative(&mut self, intrinsic: Intrinsic<'_>) -> Typed {
        let op = match intrinsic.op() {
            I::DDX => Op::DPdx,
            I::DDY => Op::DPdy,
            I::DDX_FINE => Op::DPdxFine,
            I::DDY_FINE => Op::DPdyFine,
            I::DDX_COARSE => Op::DPdxCoarse,
            _ => Op::DPdyCoarse,
        };
        if !matches!(op, Op::DPdx | Op::DPdy) {
            self.require(Capability::DerivativeControl);
        }
        // Vulkan has only 32-bit derivatives.
        let source = self.get_converted(intrinsic.src(0), BaseType::Float32);
        let change = self.compute(op, source.base, source.components, &[source.id]);
        self.decorate_intrinsic(change.id, intrinsic, change.base);
        self.convert(change, float(intrinsic.shape().bit_size()))
    }

    fn interpolate(&mut self, intrinsic: Intrinsic<'_>) -> Result<Typed> {
        let input = self.pointer(intrinsic.src(0), nir::Access::empty())?;
        let place = intrinsic.srcs().nth(1).map(|place| match intrinsic.op() {
            I::INTERP_DEREF_AT_OFFSET => self.get_float(place),
            _ => self.get_uint(place),
        });
        let operands = [&[input.id], place.as_slice()].concat();
        let function = match intrinsic.op() {
            I::INTERP_DEREF_AT_CENTROID => Some(GlslStd450Op::InterpolateAtCentroid),
            I::INTERP_DEREF_AT_SAMPLE => Some(GlslStd450Op::InterpolateAtSample),
            I::INTERP_DEREF_AT_OFFSET => Some(GlslStd450Op::InterpolateAtOffset),
            _ => None,
        };
        let operands = match function {
            Some(function) => {
                self.require(Capability::InterpolationFunction);
                self.glsl(function, &operands)
            }
            None => {
                let function = SpvAmdShaderExplicitVertexParameterOp::InterpolateAtVertexAMD as u32;
                self.vendor_instruction("SPV_AMD_shader_explicit_vertex_parameter", function, &operands)
            }
        };
        Ok(self.compute(Op::ExtInst, self.pointee_base(input), intrinsic.shape().components(), &operands))
    }

    /// The operands of an `OpExtInst` from a set that has the name of its extension.
    pub(super) fn vendor_instruction(&mut self, set: &'static str, number: u32, operands: &[Id]) -> Vec<u32> {
        self.decls.module.require_extension(set);
        [&[self.decls.module.import(set), number], operands].concat()
    }

    fn debug_printf(&mut self, intrinsic: Intrinsic<'_>) -> Result<()> {
        let format = intrinsic.get(index::Format).unwrap_or(nir::Name::NONE);
        self.decls.module.require_extension("SPV_KHR_non_semantic_info");
        let set = self.decls.module.import("NonSemantic.DebugPrintf");
        let mut operands =
            vec![set, spirv::NonsemanticDebugprintfOp::DebugPrintf as u32, self.decls.string(format)];
        let read = || conversion_letters(self.shader.text(format)).collect();
        let letters = self.functions.formats.entry(format).or_insert_with(read).clone();
        for (position, argument) in intrinsic.srcs().enumerate() {
            let bit_size = self.body.shape(argument).bit_size();
            let base = match letters.get(position) {
                Some('d' | 'i') => BaseType::int(bit_size).unwrap_or(BaseType::Bool),
                Some('a' | 'e' | 'f' | 'g') => float(bit_size),
                _ => uint(bit_size),
            };
            self.decls.require_arithmetic(base);
            operands.push(self.get_any(argument, base)?);
        }
        let void = self.void();
        self.op(Op::ExtInst, void, &operands);
        Ok(())
    }
}

/// The lower-case letter that ends each conversion of a format, as `f` does `%1.2v3lf`.
fn conversion_letters(format: &str) -> impl Iterator<Item = char> {
    let mut rest = format.chars().map(|letter| letter.to_ascii_lowercase());
    let conversions = std::iter::from_fn(move || {
        rest.find(|&letter| letter == '%')?;
        rest.find(|&letter| "%diouxpaefg".contains(letter))
    });
    conversions.filter(|&letter| letter != '%')
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_format_gives_the_types_of_its_arguments() {
        let letters: String = super::conversion_letters("100%% of %1.2v3lF, %lu and %d").collect();
        assert_eq!(letters, "fud");
    }
}
