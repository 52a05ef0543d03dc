//! Hit objects and the reordering of invocations, in their EXT and NVIDIA forms. Fused instructions are taken apart.

use nir::{HitObjectValue as V, Mode, StageFlags, TypeKind, Value};

use super::context::Context;
use super::dispatch::Row;
use super::numeric::Numeric;
use super::ray::{PAYLOAD, acceleration_structure, define_columns, opaque, query, ray, shared_variable};
use crate::error::Result;

pub(super) const HANDLERS: &[Row] = handlers! {
    HitObjectTraceRayEXT | HitObjectTraceRayNV => Validated(|cx| trace(cx).map(drop)),
    HitObjectExecuteShaderEXT | HitObjectExecuteShaderNV => Validated(execute),
    HitObjectTraceReorderExecuteEXT => Validated(|cx| trace(cx).and_then(|both| reorder_and_execute(cx, both))),
    HitObjectReorderExecuteShaderEXT =>
        Validated(|cx| object_and_payload(cx).and_then(|both| reorder_and_execute(cx, both))),
    ReorderThreadWithHitObjectEXT | ReorderThreadWithHitObjectNV =>
        Validated(|cx| object(cx).and_then(|object| reorder_by(cx, object))),
    ReorderThreadWithHintEXT => Validated(reorder),
    ReorderThreadWithHintNV => Validated(reorder_nv),
    HitObjectRecordEmptyEXT | HitObjectRecordEmptyNV => Validated(record_empty),
    HitObjectRecordMissEXT => Validated(|cx| record_miss(cx, true)),
    HitObjectRecordMissNV => Validated(|cx| record_miss(cx, false)),
    HitObjectRecordHitNV => Validated(|cx| record_hit(cx, false)),
    HitObjectRecordHitWithIndexNV => Validated(|cx| record_hit(cx, true)),
    HitObjectRecordFromQueryEXT => Validated(record_query),
    HitObjectSetShaderBindingTableRecordIndexEXT => Validated(set_sbt_index),
    HitObjectGetAttributesEXT | HitObjectGetAttributesNV => Validated(get_attributes),
    HitObjectIsEmptyEXT | HitObjectIsEmptyNV => Validated(|cx| load(cx, V::IsEmpty)),
    HitObjectIsHitEXT | HitObjectIsHitNV => Validated(|cx| load(cx, V::IsHit)),
    HitObjectIsMissEXT | HitObjectIsMissNV => Validated(|cx| load(cx, V::IsMiss)),
    HitObjectGetRayTMinEXT | HitObjectGetRayTMinNV => Validated(|cx| load(cx, V::Tmin)),
    HitObjectGetRayTMaxEXT | HitObjectGetRayTMaxNV => Validated(|cx| load(cx, V::Tmax)),
    HitObjectGetRayFlagsEXT => Validated(|cx| load(cx, V::Flags)),
    HitObjectGetCurrentTimeEXT | HitObjectGetCurrentTimeNV => Validated(|cx| load(cx, V::Time)),
    HitObjectGetWorldRayOriginEXT | HitObjectGetWorldRayOriginNV => Validated(|cx| load(cx, V::WorldRayOrigin)),
    HitObjectGetWorldRayDirectionEXT | HitObjectGetWorldRayDirectionNV =>
        Validated(|cx| load(cx, V::WorldRayDirection)),
    HitObjectGetObjectRayOriginEXT | HitObjectGetObjectRayOriginNV => Validated(|cx| load(cx, V::ObjectRayOrigin)),
    HitObjectGetObjectRayDirectionEXT | HitObjectGetObjectRayDirectionNV =>
        Validated(|cx| load(cx, V::ObjectRayDirection)),
    HitObjectGetObjectToWorldEXT | HitObjectGetObjectToWorldNV => Validated(|cx| load(cx, V::ObjectToWorld)),
    HitObjectGetWorldToObjectEXT | HitObjectGetWorldToObjectNV => Validated(|cx| load(cx, V::WorldToObject)),
    HitObjectGetIntersectionTriangleVertexPositionsEXT => Validated(|cx| load(cx, V::TriangleVertexPositions)),
    HitObjectGetInstanceCustomIndexEXT | HitObjectGetInstanceCustomIndexNV =>
        Validated(|cx| load(cx, V::InstanceCustomIndex)),
    HitObjectGetInstanceIdEXT | HitObjectGetInstanceIdNV => Validated(|cx| load(cx, V::InstanceId)),
    HitObjectGetGeometryIndexEXT | HitObjectGetGeometryIndexNV => Validated(|cx| load(cx, V::GeometryIndex)),
    HitObjectGetPrimitiveIndexEXT | HitObjectGetPrimitiveIndexNV => Validated(|cx| load(cx, V::PrimitiveIndex)),
    HitObjectGetHitKindEXT | HitObjectGetHitKindNV => Validated(|cx| load(cx, V::HitKind)),
    HitObjectGetShaderBindingTableRecordIndexEXT | HitObjectGetShaderBindingTableRecordIndexNV =>
        Validated(|cx| load(cx, V::SbtIndex)),
    HitObjectGetShaderRecordBufferHandleEXT | HitObjectGetShaderRecordBufferHandleNV =>
        Validated(|cx| load(cx, V::ShaderRecordAddress)),
    HitObjectGetClusterIdNV => Validated(|cx| load(cx, V::ClusterId)),
};

fn object(cx: &mut Context<'_, '_>) -> Result<Value> {
    Ok(opaque(cx, TypeKind::HitObject, "a pointer to a hit object")?.0)
}

fn attributes(cx: &mut Context<'_, '_>) -> Result<Value> {
    shared_variable(cx, [Mode::HitObjectAttribute; 2], false)
}

fn object_and_payload(cx: &mut Context<'_, '_>) -> Result<[Value; 2]> {
    Ok([object(cx)?, shared_variable(cx, PAYLOAD, false)?])
}

/// Reads an operand that is 0 where the instruction does not have it.
fn word_if(cx: &mut Context<'_, '_>, is_present: bool) -> Result<Value> {
    if is_present { cx.index() } else { Ok(cx.b().imm_u32(0)) }
}

/// Returns the object and the payload.
fn trace(cx: &mut Context<'_, '_>) -> Result<[Value; 2]> {
    let (object, (scene, access)) = (object(cx)?, acceleration_structure(cx)?);
    let ([flags, mask, offset, stride, miss], [origin, tmin, direction, tmax]) =
        (cx.operands(Numeric::UINT)?, ray(cx)?);
    let payload = shared_variable(cx, PAYLOAD, false)?;
    cx.b().hit_object_trace_ray(
        object, scene, flags, mask, offset, stride, miss, origin, tmin, direction, tmax, payload, access,
    );
    Ok([object, payload])
}

fn execute(cx: &mut Context<'_, '_>) -> Result {
    let [object, payload] = object_and_payload(cx)?;
    cx.b().hit_object_execute_shader(object, payload);
    Ok(())
}

fn reorder_by(cx: &mut Context<'_, '_>, object: Value) -> Result {
    let has_hint = cx.has_more();
    let (hint, bits) = (word_if(cx, has_hint)?, word_if(cx, has_hint)?);
    cx.b().hit_object_reorder(object, hint, bits);
    Ok(())
}

fn reorder_and_execute(cx: &mut Context<'_, '_>, [object, payload]: [Value; 2]) -> Result {
    reorder_by(cx, object)?;
    cx.b().hit_object_execute_shader(object, payload);
    Ok(())
}

fn reorder(cx: &mut Context<'_, '_>) -> Result {
    let (hint, bits) = (cx.index()?, cx.index()?);
    cx.b().reorder(hint, bits);
    Ok(())
}

fn reorder_nv(cx: &mut Context<'_, '_>) -> Result {
    let properties = *cx.b().shader().properties();
    cx.b().shader_mut().set_properties(properties.with_flags(properties.flags() | StageFlags::NV_REORDERING));
    reorder(cx)
}

fn record_empty(cx: &mut Context<'_, '_>) -> Result {
    let object = object(cx)?;
    cx.b().hit_object_record_empty(object);
    Ok(())
}

fn record_miss(cx: &mut Context<'_, '_>, has_flags: bool) -> Result {
    let (object, flags, miss) = (object(cx)?, word_if(cx, has_flags)?, cx.index()?);
    let [origin, tmin, direction, tmax] = ray(cx)?;
    cx.b().hit_object_record_miss(object, flags, miss, origin, tmin, direction, tmax);
    Ok(())
}

fn record_hit(cx: &mut Context<'_, '_>, by_index: bool) -> Result {
    let (object, (scene, access)) = (object(cx)?, acceleration_structure(cx)?);
    let ([instance, primitive, geometry, kind, offset], stride) =
        (cx.operands(Numeric::UINT)?, word_if(cx, !by_index)?);
    let ([origin, tmin, direction, tmax], attributes) = (ray(cx)?, attributes(cx)?);
    cx.b().hit_object_record_hit(
        object, scene, instance, primitive, geometry, kind, offset, stride, origin, tmin, direction, tmax,
        attributes, access, by_index,
    );
    Ok(())
}

fn record_query(cx: &mut Context<'_, '_>) -> Result {
    let (object, query, index, attributes) = (object(cx)?, query(cx)?, cx.index()?, attributes(cx)?);
    let has_kind = cx.has_more();
    let kind = word_if(cx, has_kind)?;
    cx.b().hit_object_record_query(object, query, index, kind, attributes, has_kind);
    Ok(())
}

fn set_sbt_index(cx: &mut Context<'_, '_>) -> Result {
    let (object, index) = (object(cx)?, cx.index()?);
    cx.b().hit_object_set_sbt_index(object, index);
    Ok(())
}

fn get_attributes(cx: &mut Context<'_, '_>) -> Result {
    let (object, attributes) = (object(cx)?, attributes(cx)?);
    cx.b().hit_object_get_attributes(object, attributes);
    Ok(())
}

fn load(cx: &mut Context<'_, '_>, value: V) -> Result {
    cx.result_ids()?;
    let (object, (base, components)) = (object(cx)?, value.column_type());
    let shape = Numeric::new(base, components).shape();
    define_columns(cx, value.columns(), |b, column| b.hit_object_load(shape, object, value, column))
}
