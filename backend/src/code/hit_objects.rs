//! Hit objects and reordering, in the EXT form or in NVIDIA's, whichever the shader came from.

use nir::{HitObjectValue, Intrinsic, IntrinsicOp as I, index};
use spirv::Capability;
use spirv::Op::{self, *};

use super::intrinsics::Case::{self, Compute, Effect};
use super::{Emitter, Typed};
use crate::Result;

/// The EXT instruction and NVIDIA's. `Nop` stands for one that does not exist.
type Forms = [Op; 2];

pub(super) fn select(op: I) -> Option<Case> {
    Some(match op {
        I::HIT_OBJECT_TRACE_RAY => {
            Effect(|e, it| e.on_object(it, [HitObjectTraceRayEXT, HitObjectTraceRayNV], &[7, 8, 9, 10], &[]))
        }
        I::HIT_OBJECT_EXECUTE_SHADER => {
            Effect(|e, it| e.on_object(it, [HitObjectExecuteShaderEXT, HitObjectExecuteShaderNV], &[], &[]))
        }
        I::REORDER => {
            Effect(|e, it| e.on_object(it, [ReorderThreadWithHintEXT, ReorderThreadWithHintNV], &[], &[]))
        }
        I::HIT_OBJECT_REORDER => Effect(|e, it| {
            let omitted: &[usize] = if e.body.const_bits(it.src(2)) == Some(0) { &[1, 2] } else { &[] };
            e.on_object(it, [ReorderThreadWithHitObjectEXT, ReorderThreadWithHitObjectNV], &[], omitted)
        }),
        I::HIT_OBJECT_RECORD_EMPTY => {
            Effect(|e, it| e.on_object(it, [HitObjectRecordEmptyEXT, HitObjectRecordEmptyNV], &[], &[]))
        }
        I::HIT_OBJECT_RECORD_MISS => Effect(|e, it| {
            // NVIDIA's form has no flags.
            let omitted: &[usize] = e.decls.reordering([&[], &[1]]);
            let nv = if e.body.const_bits(it.src(1)) == Some(0) { HitObjectRecordMissNV } else { Nop };
            e.on_object(it, [HitObjectRecordMissEXT, nv], &[3, 4, 5, 6], omitted)
        }),
        I::HIT_OBJECT_RECORD_HIT => Effect(|e, it| match it.get(index::Flag) {
            Some(true) => e.on_object(it, [Nop, HitObjectRecordHitWithIndexNV], &[8, 9, 10, 11], &[7]),
            _ => e.on_object(it, [Nop, HitObjectRecordHitNV], &[8, 9, 10, 11], &[]),
        }),
        I::HIT_OBJECT_RECORD_QUERY => Effect(|e, it| e.record_query(it)),
        I::HIT_OBJECT_SET_SBT_INDEX => {
            Effect(|e, it| e.on_object(it, [HitObjectSetShaderBindingTableRecordIndexEXT, Nop], &[], &[]))
        }
        I::HIT_OBJECT_GET_ATTRIBUTES => {
            Effect(|e, it| e.on_object(it, [HitObjectGetAttributesEXT, HitObjectGetAttributesNV], &[], &[]))
        }
        I::HIT_OBJECT_LOAD => Compute(|e, it| e.hit_object_value(it)),
        _ => return None,
    })
}

fn getter(value: HitObjectValue) -> Forms {
    use HitObjectValue as V;
    match value {
        V::IsEmpty => [HitObjectIsEmptyEXT, HitObjectIsEmptyNV],
        V::IsHit => [HitObjectIsHitEXT, HitObjectIsHitNV],
        V::IsMiss => [HitObjectIsMissEXT, HitObjectIsMissNV],
        V::Tmin => [HitObjectGetRayTMinEXT, HitObjectGetRayTMinNV],
        V::Tmax => [HitObjectGetRayTMaxEXT, HitObjectGetRayTMaxNV],
        V::Flags => [HitObjectGetRayFlagsEXT, Nop],
        V::Time => [HitObjectGetCurrentTimeEXT, HitObjectGetCurrentTimeNV],
        V::WorldRayOrigin => [HitObjectGetWorldRayOriginEXT, HitObjectGetWorldRayOriginNV],
        V::WorldRayDirection => [HitObjectGetWorldRayDirectionEXT, HitObjectGetWorldRayDirectionNV],
        V::ObjectRayOrigin => [HitObjectGetObjectRayOriginEXT, HitObjectGetObjectRayOriginNV],
        V::ObjectRayDirection => [HitObjectGetObjectRayDirectionEXT, HitObjectGetObjectRayDirectionNV],
        V::ObjectToWorld => [HitObjectGetObjectToWorldEXT, HitObjectGetObjectToWorldNV],
        V::WorldToObject => [HitObjectGetWorldToObjectEXT, HitObjectGetWorldToObjectNV],
        V::TriangleVertexPositions => [HitObjectGetIntersectionTriangleVertexPositionsEXT, Nop],
        V::InstanceCustomIndex => [HitObjectGetInstanceCustomIndexEXT, HitObjectGetInstanceCustomIndexNV],
        V::InstanceId => [HitObjectGetInstanceIdEXT, HitObjectGetInstanceIdNV],
        V::GeometryIndex => [HitObjectGetGeometryIndexEXT, HitObjectGetGeometryIndexNV],
        V::PrimitiveIndex => [HitObjectGetPrimitiveIndexEXT, HitObjectGetPrimitiveIndexNV],
        V::HitKind => [HitObjectGetHitKindEXT, HitObjectGetHitKindNV],
        V::SbtIndex => {
            [HitObjectGetShaderBindingTableRecordIndexEXT, HitObjectGetShaderBindingTableRecordIndexNV]
        }
        V::ShaderRecordAddress => {
            [HitObjectGetShaderRecordBufferHandleEXT, HitObjectGetShaderRecordBufferHandleNV]
        }
        V::ClusterId => [HitObjectGetClusterIdNV; 2],
        _ => [Nop; 2],
    }
}

impl Emitter<'_, '_> {
    fn form(&mut self, intrinsic: Intrinsic<'_>, forms: Forms) -> Result<Op> {
        Some(self.decls.reordering(forms)).filter(|&op| op != Nop).ok_or_else(|| self.unsupported(intrinsic))
    }

    /// Writes an instruction whose operands are the sources, without those at the positions `omitted`.
    fn on_object(
        &mut self,
        intrinsic: Intrinsic<'_>,
        forms: Forms,
        floats: &[usize],
        omitted: &[usize],
    ) -> Result<()> {
        let (op, all) = (self.form(intrinsic, forms)?, self.ray_operands(intrinsic, floats)?);
        let kept = all.into_iter().enumerate().filter(|(position, _)| !omitted.contains(position));
        self.effect(op, &Vec::from_iter(kept.map(|(_, operand)| operand)));
        Ok(())
    }

    /// In SPIR-V the hit kind comes last, and is optional.
    fn record_query(&mut self, record: Intrinsic<'_>) -> Result<()> {
        let (op, mut operands) =
            (self.form(record, [HitObjectRecordFromQueryEXT, Nop])?, self.ray_operands(record, &[])?);
        operands.swap(3, 4);
        self.effect(op, &operands[..4 + usize::from(record.get(index::Flag) == Some(true))]);
        Ok(())
    }

    fn hit_object_value(&mut self, load: Intrinsic<'_>) -> Result<Typed> {
        let value = load.get(index::HitObjectValue).ok_or_else(|| self.unsupported(load))?;
        let (op, object) = (self.form(load, getter(value))?, self.pointer_value(load.src(0))?);
        if value == HitObjectValue::ClusterId {
            self.require(Capability::RayTracingClusterAccelerationStructureNV);
        }
        Ok(self.ray_value(load, op, &[object], value.column_type(), value.columns()))
    }
}
