//! Ray-tracing pipelines and ray queries.

use nir::{BaseType, DerefKind, Intrinsic, IntrinsicOp as I, RayQueryValue, TypeKind, Value, index};
use spirv::{Capability, Op, RayFlags};

use super::memory::access_of;
use super::{Emitter, Typed};
use crate::module::Id;
use crate::{Error, Result};

/// The instruction of an intrinsic, and which of its sources are floats.
fn selection(op: I) -> Option<(Op, std::ops::Range<usize>)> {
    Some(match op {
        I::TRACE_RAY => (Op::TraceRayKHR, 6..10),
        I::EXECUTE_CALLABLE => (Op::ExecuteCallableKHR, 0..0),
        I::REPORT_RAY_INTERSECTION => (Op::ReportIntersectionKHR, 0..1),
        I::IGNORE_RAY_INTERSECTION => (Op::IgnoreIntersectionKHR, 0..0),
        I::TERMINATE_RAY => (Op::TerminateRayKHR, 0..0),
        I::RQ_INITIALIZE => (Op::RayQueryInitializeKHR, 4..8),
        I::RQ_PROCEED => (Op::RayQueryProceedKHR, 0..0),
        I::RQ_TERMINATE => (Op::RayQueryTerminateKHR, 0..0),
        I::RQ_GENERATE_INTERSECTION => (Op::RayQueryGenerateIntersectionKHR, 1..2),
        I::RQ_CONFIRM_INTERSECTION => (Op::RayQueryConfirmIntersectionKHR, 0..0),
        _ => return None,
    })
}

fn getter(value: RayQueryValue) -> Result<Op> {
    use RayQueryValue::*;
    Ok(match value {
        Tmin => Op::RayQueryGetRayTMinKHR,
        Flags => Op::RayQueryGetRayFlagsKHR,
        WorldRayDirection => Op::RayQueryGetWorldRayDirectionKHR,
        WorldRayOrigin => Op::RayQueryGetWorldRayOriginKHR,
        CandidateAabbOpaque => Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR,
        IntersectionType => Op::RayQueryGetIntersectionTypeKHR,
        T => Op::RayQueryGetIntersectionTKHR,
        InstanceCustomIndex => Op::RayQueryGetIntersectionInstanceCustomIndexKHR,
        InstanceId => Op::RayQueryGetIntersectionInstanceIdKHR,
        InstanceSbtOffset => Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
        GeometryIndex => Op::RayQueryGetIntersectionGeometryIndexKHR,
        PrimitiveIndex => Op::RayQueryGetIntersectionPrimitiveIndexKHR,
        Barycentrics => Op::RayQueryGetIntersectionBarycentricsKHR,
        FrontFace => Op::RayQueryGetIntersectionFrontFaceKHR,
        ObjectRayDirection => Op::RayQueryGetIntersectionObjectRayDirectionKHR,
        ObjectRayOrigin => Op::RayQueryGetIntersectionObjectRayOriginKHR,
        ObjectToWorld => Op::RayQueryGetIntersectionObjectToWorldKHR,
        WorldToObject => Op::RayQueryGetIntersectionWorldToObjectKHR,
        TriangleVertexPositions => Op::RayQueryGetIntersectionTriangleVertexPositionsKHR,
        ClusterId => Op::RayQueryGetIntersectionClusterIdNV,
        _ => return Err(Error::unsupported(format_args!("the ray query's {value}"))),
    })
}

impl Emitter<'_, '_> {
    pub(super) fn ray(&mut self, intrinsic: Intrinsic<'_>) -> Result<Option<Typed>> {
        let Some((op, floats)) = selection(intrinsic.op()) else {
            return self.ray_query_value(intrinsic).map(Some);
        };
        let mut operands = Vec::new();
        for (position, source) in intrinsic.srcs().enumerate() {
            let shape = self.body.shape(source);
            operands.push(match self.shader.type_kind(shape.pointee()) {
                TypeKind::AccelerationStructure => {
                    self.allow_ray_flags(intrinsic.srcs().nth(position + 1));
                    self.scene(intrinsic, source)?
                }
                _ if shape.is_pointer() => self.pointer_value(source)?,
                _ if floats.contains(&position) => self.get_float(source),
                _ => self.get_uint(source),
            });
        }
        match op {
            Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => self.terminate(op, &[]),
            Op::ReportIntersectionKHR | Op::RayQueryProceedKHR => {
                return Ok(Some(self.compute(op, BaseType::Bool, 1, &operands)));
            }
            _ => self.effect(op, &operands),
        }
        Ok(None)
    }

    /// Flags that are not constant may skip triangles or boxes too.
    fn allow_ray_flags(&mut self, flags: Option<Value>) {
        let culling = u64::from((RayFlags::SKIP_TRIANGLES_KHR | RayFlags::SKIP_AAB_BS_KHR).bits());
        if flags.and_then(|flags| self.body.const_bits(flags)).is_none_or(|flags| flags & culling != 0) {
            self.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
    }

    fn scene(&mut self, intrinsic: Intrinsic<'_>, scene: Value) -> Result<Id> {
        match self.body.as_deref(self.chain(scene)?.root).map(|deref| deref.kind()) {
            Some(DerefKind::Cast(address)) if !self.body.shape(address).is_pointer() => {
                let (ty, address) =
                    (self.decls.handle_type(TypeKind::AccelerationStructure)?, self.address(address)?);
                Ok(self.op(Op::ConvertUToAccelerationStructureKHR, ty, &[address]))
            }
            _ => Ok(self.handle(scene, access_of(intrinsic))?.id),
        }
    }

    fn ray_query_value(&mut self, load: Intrinsic<'_>) -> Result<Typed> {
        let value = load.get(index::RayQueryValue).ok_or_else(|| self.unsupported(load))?;
        let (op, (base, components)) = (getter(value)?, value.column_type());
        let mut operands = vec![self.pointer_value(load.src(0))?];
        operands.extend(
            value.is_per_hit().then(|| self.decls.word(load.get(index::Flag).unwrap_or(false).into())),
        );
        if value == RayQueryValue::ClusterId {
            self.require(Capability::RayTracingClusterAccelerationStructureNV);
        }
        if value.columns() == 1 {
            return Ok(self.compute(op, base, components, &operands));
        }
        let column = self.decls.vector_type(base, components);
        let ty = if value == RayQueryValue::TriangleVertexPositions {
            self.require(Capability::RayQueryPositionFetchKHR);
            let length = self.decls.word(value.columns());
            self.decls.module.ty(Op::TypeArray, &[column, length])
        } else {
            self.decls.module.ty(Op::TypeMatrix, &[column, value.columns()])
        };
        let whole = self.op(op, ty, &operands);
        Ok(self.compute(Op::CompositeExtract, base, components, &[whole, load.get(index::Base).unwrap_or(0)]))
    }
}
