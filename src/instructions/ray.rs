//! Ray-tracing pipelines and ray queries.

use nir::{Access, Mode, RayQueryValue, Shape, TypeKind, Value};
use spirv::{Decoration, Op};

use super::context::{Context, expected};
use super::numeric::{Class, Numeric};
use crate::fault::Result;
use crate::translator::Translator;

const PAYLOAD: [Mode; 2] = [Mode::RayPayload, Mode::IncomingRayPayload];
const CALLABLE_DATA: [Mode; 2] = [Mode::CallableData, Mode::IncomingCallableData];

const fn query_value(op: Op) -> Option<RayQueryValue> {
    use RayQueryValue::*;
    Some(match op {
        Op::RayQueryGetRayTMinKHR => Tmin,
        Op::RayQueryGetRayFlagsKHR => Flags,
        Op::RayQueryGetWorldRayDirectionKHR => WorldRayDirection,
        Op::RayQueryGetWorldRayOriginKHR => WorldRayOrigin,
        Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR => CandidateAabbOpaque,
        Op::RayQueryGetIntersectionTypeKHR => IntersectionType,
        Op::RayQueryGetIntersectionTKHR => T,
        Op::RayQueryGetIntersectionInstanceCustomIndexKHR => InstanceCustomIndex,
        Op::RayQueryGetIntersectionInstanceIdKHR => InstanceId,
        Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => InstanceSbtOffset,
        Op::RayQueryGetIntersectionGeometryIndexKHR => GeometryIndex,
        Op::RayQueryGetIntersectionPrimitiveIndexKHR => PrimitiveIndex,
        Op::RayQueryGetIntersectionBarycentricsKHR => Barycentrics,
        Op::RayQueryGetIntersectionFrontFaceKHR => FrontFace,
        Op::RayQueryGetIntersectionObjectRayDirectionKHR => ObjectRayDirection,
        Op::RayQueryGetIntersectionObjectRayOriginKHR => ObjectRayOrigin,
        Op::RayQueryGetIntersectionObjectToWorldKHR => ObjectToWorld,
        Op::RayQueryGetIntersectionWorldToObjectKHR => WorldToObject,
        Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => TriangleVertexPositions,
        Op::RayQueryGetIntersectionClusterIdNV => ClusterId,
        _ => return None,
    })
}

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Op) -> Option<Result> {
    Some(match op {
        Op::TraceRayKHR | Op::TraceNV => trace(cx, op == Op::TraceNV),
        Op::ExecuteCallableKHR | Op::ExecuteCallableNV => execute_callable(cx, op == Op::ExecuteCallableNV),
        Op::ReportIntersectionKHR => report_intersection(cx),
        Op::ConvertUToAccelerationStructureKHR => scene_at_address(cx),
        Op::RayQueryInitializeKHR => initialize_query(cx),
        Op::RayQueryProceedKHR => proceed(cx),
        Op::RayQueryTerminateKHR => query(cx).map(|query| _ = cx.b().rq_terminate(query)),
        Op::RayQueryConfirmIntersectionKHR => {
            query(cx).map(|query| _ = cx.b().rq_confirm_intersection(query))
        }
        Op::RayQueryGenerateIntersectionKHR => generate_intersection(cx),
        _ => load_from_query(cx, query_value(op)?),
    })
}

/// Reads a ray: its origin, least distance, direction and greatest distance.
fn ray(cx: &mut Context<'_, '_>) -> Result<[Value; 4]> {
    let (origin, tmin) = (cx.operand(Numeric::VEC3)?, cx.operand(Numeric::FLOAT)?);
    Ok([origin, tmin, cx.operand(Numeric::VEC3)?, cx.operand(Numeric::FLOAT)?])
}

/// Reads the variable that a shader hands to another. NVIDIA's opcodes give its location instead.
fn shared_variable(cx: &mut Context<'_, '_>, modes: [Mode; 2], by_location: bool) -> Result<Value> {
    let mut id = cx.word()?;
    let t = &mut *cx.t;
    let is_shared =
        |t: &Translator<'_>, id| t.types.pointer(t.type_of(id)).is_some_and(|to| modes.contains(&to.mode));
    if by_location {
        t.spend(t.module.payloads.len() as u32)?;
        let location = Some(t.constant_u32(id)?);
        let is_there =
            |&&id: &&u32| is_shared(t, id) && t.decoration_operand(id, Decoration::Location) == location;
        id = *t
            .module
            .payloads
            .iter()
            .find(is_there)
            .ok_or_else(|| expected(id, "the location of such a variable"))?;
    }
    ensure!(is_shared(t, id), id => "is not a variable of the storage class that this call takes");
    Ok(t.pointer(id)?.deref)
}

/// Reads a deref of this type, and whether it is non-uniform.
fn opaque(cx: &mut Context<'_, '_>, kind: TypeKind, what: &str) -> Result<(Value, Access)> {
    let ((id, pointer), b) = (cx.pointer()?, cx.b());
    let fits = b.shader().type_kind(b.shape(pointer.deref).pointee()) == kind;
    if fits { Ok((pointer.deref, pointer.access & Access::NON_UNIFORM)) } else { Err(expected(id, what)) }
}

fn scene(cx: &mut Context<'_, '_>) -> Result<(Value, Access)> {
    opaque(cx, TypeKind::AccelerationStructure, "an acceleration structure")
}

fn trace(cx: &mut Context<'_, '_>, by_location: bool) -> Result {
    let (scene, access) = scene(cx)?;
    let [flags, mask, offset, stride, miss] = cx.operands(Numeric::UINT)?;
    let [origin, tmin, direction, tmax] = ray(cx)?;
    let payload = shared_variable(cx, PAYLOAD, by_location)?;
    cx.b()
        .trace_ray(scene, flags, mask, offset, stride, miss, origin, tmin, direction, tmax, payload, access);
    Ok(())
}

fn execute_callable(cx: &mut Context<'_, '_>, by_location: bool) -> Result {
    let (index, data) = (cx.index()?, shared_variable(cx, CALLABLE_DATA, by_location)?);
    cx.b().execute_callable(index, data);
    Ok(())
}

fn report_intersection(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let (distance, kind) = (cx.operand(Numeric::FLOAT)?, cx.index()?);
    let accepted = cx.b().report_ray_intersection(Shape::BOOL, distance, kind);
    cx.define(accepted)
}

fn scene_at_address(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let address = cx.number_of(Class::Integer)?;
    if address.ty.bit_size() < 32 || address.ty.bit_size() / 32 * address.ty.components != 2 {
        return Err(expected(address.id, "a 64-bit integer, or two of 32 bits"));
    }
    let b = cx.b();
    let (address, ty) =
        (b.bitcast(address.value, 64), b.shader_mut().add_type(TypeKind::AccelerationStructure));
    let scene = b.deref_cast(address, Mode::Uniform, ty);
    cx.define(scene)
}

fn query(cx: &mut Context<'_, '_>) -> Result<Value> {
    Ok(opaque(cx, TypeKind::RayQuery, "a pointer to a ray query")?.0)
}

fn initialize_query(cx: &mut Context<'_, '_>) -> Result {
    let (query, (scene, access)) = (query(cx)?, scene(cx)?);
    let ([flags, mask], [origin, tmin, direction, tmax]) = (cx.operands(Numeric::UINT)?, ray(cx)?);
    cx.b().rq_initialize(query, scene, flags, mask, origin, tmin, direction, tmax, access);
    Ok(())
}

fn proceed(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let query = query(cx)?;
    let has_candidate = cx.b().rq_proceed(Shape::BOOL, query);
    cx.define(has_candidate)
}

fn generate_intersection(cx: &mut Context<'_, '_>) -> Result {
    let (query, distance) = (query(cx)?, cx.operand(Numeric::FLOAT)?);
    cx.b().rq_generate_intersection(query, distance);
    Ok(())
}

fn load_from_query(cx: &mut Context<'_, '_>, value: RayQueryValue) -> Result {
    cx.result_ids()?;
    let query = query(cx)?;
    let is_committed = value.is_per_hit() && cx.constant()? != 0;
    let (base, components) = value.column_type();
    let shape = Numeric::new(base, components).shape();
    let mut column = |at: u8| cx.b().rq_load(shape, query, value, is_committed, at.into());
    let columns = super::expand::matrix::Matrix::from_fn(value.columns() as u8, &mut column);
    match *columns.columns() {
        [only] => cx.define(only),
        ref several => cx.define_parts(several),
    }
}
