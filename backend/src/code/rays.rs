//! Ray-tracing pipelines and ray queries.

use nir::{
    BaseType, DerefKind, Effects, Intrinsic, IntrinsicOp as I, RayQueryValue, Shape, TypeKind, Value, index,
};
use spirv::{Capability, Op, RayFlags};

use super::intrinsics::Case;
use super::memory::access_of;
use super::{Emitter, Typed};
use crate::declare::uint;
use crate::module::Id;
use crate::{Error, Result};

/// An instruction whose operands are the sources of its intrinsic, in order.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    op: Op,
    /// The positions of the sources that are floats.
    floats: &'static [usize],
}

pub(super) fn select(op: I) -> Option<Case> {
    let direct = |op, floats| Case::Ray(Selection { op, floats });
    Some(match op {
        I::TRACE_RAY => direct(Op::TraceRayKHR, &[6, 7, 8, 9]),
        I::EXECUTE_CALLABLE => direct(Op::ExecuteCallableKHR, &[]),
        I::REPORT_RAY_INTERSECTION => direct(Op::ReportIntersectionKHR, &[0]),
        I::IGNORE_RAY_INTERSECTION => direct(Op::IgnoreIntersectionKHR, &[]),
        I::TERMINATE_RAY => direct(Op::TerminateRayKHR, &[]),
        I::RQ_INITIALIZE => direct(Op::RayQueryInitializeKHR, &[4, 5, 6, 7]),
        I::RQ_PROCEED => direct(Op::RayQueryProceedKHR, &[]),
        I::RQ_TERMINATE => direct(Op::RayQueryTerminateKHR, &[]),
        I::RQ_GENERATE_INTERSECTION => direct(Op::RayQueryGenerateIntersectionKHR, &[1]),
        I::RQ_CONFIRM_INTERSECTION => direct(Op::RayQueryConfirmIntersectionKHR, &[]),
        I::RQ_LOAD => Case::Compute(|e, it| e.ray_query_value(it)),
        _ => return None,
    })
}

/// The instruction that reads a value of a ray query.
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
    pub(super) fn ray(
        &mut self,
        intrinsic: Intrinsic<'_>,
        Selection { op, floats }: Selection,
    ) -> Result<Option<Typed>> {
        let operands = self.ray_operands(intrinsic, floats)?;
        if intrinsic.shape() != Shape::NONE {
            let (base, components) = (uint(intrinsic.shape().bit_size()), intrinsic.shape().components());
            return Ok(Some(self.compute(op, base, components, &operands)));
        }
        if intrinsic.op().info().is_some_and(|info| info.effects().contains(Effects::NO_RETURN)) {
            self.terminate(op, &operands);
        } else {
            self.effect(op, &operands);
        }
        Ok(None)
    }

    /// The sources in order. `floats` has the positions of those that are floats.
    pub(super) fn ray_operands(&mut self, intrinsic: Intrinsic<'_>, floats: &[usize]) -> Result<Vec<Id>> {
        let operand = |(position, source)| {
            let shape = self.body.shape(source);
            if intrinsic.op().info().is_some_and(|info| info.source_name(position) == Some("flags")) {
                self.require_ray_flags(source);
            }
            match self.shader.type_kind(shape.pointee()) {
                TypeKind::AccelerationStructure => self.scene(intrinsic, source),
                _ if shape.is_pointer() => self.pointer_value(source),
                _ if floats.contains(&position) => Ok(self.get_float(source)),
                _ => Ok(self.get_uint(source)),
            }
        };
        intrinsic.srcs().enumerate().map(operand).collect()
    }

    /// Declares the capability for flags that skip triangles or boxes, as any that are not constant may do.
    fn require_ray_flags(&mut self, flags: Value) {
        let culling = u64::from((RayFlags::SKIP_TRIANGLES_KHR | RayFlags::SKIP_AAB_BS_KHR).bits());
        if self.body.const_bits(flags).is_none_or(|flags| flags & culling != 0) {
            self.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
    }

    /// Loads an acceleration structure, or converts its address to one.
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
        let mut operands = vec![self.pointer_value(load.src(0))?];
        if value.is_per_hit() {
            let is_committed = load.get(index::Flag).unwrap_or(false);
            operands.push(self.decls.word(is_committed.into()));
        }
        if value == RayQueryValue::ClusterId {
            self.require(Capability::RayTracingClusterAccelerationStructureNV);
        }
        if value == RayQueryValue::TriangleVertexPositions {
            self.require(Capability::RayQueryPositionFetchKHR);
        }
        Ok(self.ray_value(load, getter(value)?, &operands, value.column_type(), value.columns()))
    }

    /// Reads a scalar or a vector, or one column of the four of a matrix or the three of an array of vertices.
    pub(super) fn ray_value(
        &mut self,
        load: Intrinsic<'_>,
        op: Op,
        operands: &[Id],
        (base, components): (BaseType, u8),
        columns: u32,
    ) -> Typed {
        let column = self.decls.vector_type(base, components);
        let ty = match columns {
            1 => return self.compute(op, base, components, operands),
            3 => {
                let length = self.decls.word(columns);
                self.decls.module.ty(Op::TypeArray, &[column, length])
            }
            _ => self.decls.module.ty(Op::TypeMatrix, &[column, columns]),
        };
        let whole = self.op(op, ty, operands);
        self.compute(Op::CompositeExtract, base, components, &[whole, load.get(index::Base).unwrap_or(0)])
    }
}
