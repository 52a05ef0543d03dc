//! The instructions of ray-tracing pipelines, and ray queries.

use nir::{Access, Builder, Instr, Mode, RayQueryValue, Shape, TypeKind, Value};
use spirv::Decoration;

use super::context::{Context, expected};
use super::dispatch::Row;
use super::numeric::{Class, Numeric};
use crate::error::Result;
use crate::function::FunctionTranslator;

pub(super) const PAYLOAD: [Mode; 2] = [Mode::RayPayload, Mode::IncomingRayPayload];
const CALLABLE_DATA: [Mode; 2] = [Mode::CallableData, Mode::IncomingCallableData];

pub(super) const HANDLERS: &[Row] = handlers! {
    TraceRayKHR => Validated(|cx| trace(cx, false)),
    TraceNV => Validated(|cx| trace(cx, true)),
    ExecuteCallableKHR => Validated(|cx| execute_callable(cx, false)),
    ExecuteCallableNV => Validated(|cx| execute_callable(cx, true)),
    ReportIntersectionKHR => Validated(report_intersection),
    ConvertUToAccelerationStructureKHR => Validated(structure_at_address),
    RayQueryInitializeKHR => Validated(initialize_query),
    RayQueryProceedKHR => Validated(proceed),
    RayQueryTerminateKHR => Validated(|cx| update_query(cx, |b, query| b.rq_terminate(query))),
    RayQueryConfirmIntersectionKHR =>
        Validated(|cx| update_query(cx, |b, query| b.rq_confirm_intersection(query))),
    RayQueryGenerateIntersectionKHR => Validated(generate_intersection),
    RayQueryGetRayTMinKHR => Validated(|cx| load_from_query(cx, RayQueryValue::Tmin)),
    RayQueryGetRayFlagsKHR => Validated(|cx| load_from_query(cx, RayQueryValue::Flags)),
    RayQueryGetWorldRayDirectionKHR => Validated(|cx| load_from_query(cx, RayQueryValue::WorldRayDirection)),
    RayQueryGetWorldRayOriginKHR => Validated(|cx| load_from_query(cx, RayQueryValue::WorldRayOrigin)),
    RayQueryGetIntersectionCandidateAABBOpaqueKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::CandidateAabbOpaque)),
    RayQueryGetIntersectionTypeKHR => Validated(|cx| load_from_query(cx, RayQueryValue::IntersectionType)),
    RayQueryGetIntersectionTKHR => Validated(|cx| load_from_query(cx, RayQueryValue::T)),
    RayQueryGetIntersectionInstanceCustomIndexKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::InstanceCustomIndex)),
    RayQueryGetIntersectionInstanceIdKHR => Validated(|cx| load_from_query(cx, RayQueryValue::InstanceId)),
    RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::InstanceSbtOffset)),
    RayQueryGetIntersectionGeometryIndexKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::GeometryIndex)),
    RayQueryGetIntersectionPrimitiveIndexKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::PrimitiveIndex)),
    RayQueryGetIntersectionBarycentricsKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::Barycentrics)),
    RayQueryGetIntersectionFrontFaceKHR => Validated(|cx| load_from_query(cx, RayQueryValue::FrontFace)),
    RayQueryGetIntersectionObjectRayDirectionKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::ObjectRayDirection)),
    RayQueryGetIntersectionObjectRayOriginKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::ObjectRayOrigin)),
    RayQueryGetIntersectionObjectToWorldKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::ObjectToWorld)),
    RayQueryGetIntersectionWorldToObjectKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::WorldToObject)),
    RayQueryGetIntersectionTriangleVertexPositionsKHR =>
        Validated(|cx| load_from_query(cx, RayQueryValue::TriangleVertexPositions)),
    RayQueryGetIntersectionClusterIdNV => Validated(|cx| load_from_query(cx, RayQueryValue::ClusterId)),
};

/// Reads a ray: its origin, minimum distance, direction and maximum distance.
pub(super) fn ray(cx: &mut Context<'_, '_>) -> Result<[Value; 4]> {
    let (origin, tmin) = (cx.operand(Numeric::VEC3)?, cx.operand(Numeric::FLOAT)?);
    Ok([origin, tmin, cx.operand(Numeric::VEC3)?, cx.operand(Numeric::FLOAT)?])
}

/// Reads the payload or callable data that is passed to another shader. NVIDIA's opcodes give its location instead.
pub(super) fn shared_variable(
    cx: &mut Context<'_, '_>,
    modes: [Mode; 2],
    by_location: bool,
) -> Result<Value> {
    let mut id = cx.word()?;
    let t = &mut *cx.t;
    let is_shared = |t: &FunctionTranslator<'_>, id| {
        t.module.types.pointer(t.module.type_of(id)).is_some_and(|to| modes.contains(&to.mode))
    };
    if by_location {
        t.module.spend(t.module.payloads().len() as u32)?;
        let location = Some(t.module.constant_u32(id)?);
        let is_there = |&&id: &&u32| {
            is_shared(t, id) && t.module.decoration_operand(id, Decoration::Location) == location
        };
        id = *t
            .module
            .payloads()
            .iter()
            .find(is_there)
            .ok_or_else(|| expected(id, "the location of such a variable"))?;
    }
    ensure!(is_shared(t, id), id => "is not a variable of the storage class that this call takes");
    Ok(t.pointer(id)?.deref)
}

/// Reads a deref of this type. Also returns its non-uniform flag.
pub(super) fn opaque(cx: &mut Context<'_, '_>, kind: TypeKind, what: &str) -> Result<(Value, Access)> {
    let ((id, pointer), b) = (cx.pointer()?, cx.b());
    let fits = b.shader().type_kind(b.shape(pointer.deref).pointee()) == kind;
    if fits { Ok((pointer.deref, pointer.access & Access::NON_UNIFORM)) } else { Err(expected(id, what)) }
}

pub(super) fn acceleration_structure(cx: &mut Context<'_, '_>) -> Result<(Value, Access)> {
    opaque(cx, TypeKind::AccelerationStructure, "an acceleration structure")
}

fn trace(cx: &mut Context<'_, '_>, by_location: bool) -> Result {
    let (structure, access) = acceleration_structure(cx)?;
    let [flags, mask, offset, stride, miss] = cx.operands(Numeric::UINT)?;
    let [origin, tmin, direction, tmax] = ray(cx)?;
    let payload = shared_variable(cx, PAYLOAD, by_location)?;
    cx.b().trace_ray(
        structure, flags, mask, offset, stride, miss, origin, tmin, direction, tmax, payload, access,
    );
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

fn structure_at_address(cx: &mut Context<'_, '_>) -> Result {
    cx.result_ids()?;
    let address = cx.operand_of(Class::Integer)?;
    if address.ty.bit_size() < 32 || address.ty.bit_size() / 32 * address.ty.components != 2 {
        return Err(expected(address.id, "a 64-bit integer, or two of 32 bits"));
    }
    let b = cx.b();
    let (address, ty) =
        (b.bitcast(address.value, 64), b.shader_mut().add_type(TypeKind::AccelerationStructure));
    let structure = b.deref_cast(address, Mode::Uniform, ty);
    cx.define(structure)
}

pub(super) fn query(cx: &mut Context<'_, '_>) -> Result<Value> {
    Ok(opaque(cx, TypeKind::RayQuery, "a pointer to a ray query")?.0)
}

fn update_query(cx: &mut Context<'_, '_>, build: fn(&mut Builder<'_>, Value) -> Instr) -> Result {
    let query = query(cx)?;
    build(cx.b(), query);
    Ok(())
}

fn initialize_query(cx: &mut Context<'_, '_>) -> Result {
    let (query, (structure, access)) = (query(cx)?, acceleration_structure(cx)?);
    let ([flags, mask], [origin, tmin, direction, tmax]) = (cx.operands(Numeric::UINT)?, ray(cx)?);
    cx.b().rq_initialize(query, structure, flags, mask, origin, tmin, direction, tmax, access);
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
    define_columns(cx, value.columns(), |b, at| b.rq_load(shape, query, value, is_committed, at))
}

/// Defines the result as one scalar or vector, or as a matrix or an array of `count` of them.
pub(super) fn define_columns(
    cx: &mut Context<'_, '_>,
    count: u32,
    load: impl Fn(&mut Builder<'_>, u32) -> Value,
) -> Result {
    let columns = crate::expand::matrix::Matrix::from_fn(count as u8, &mut |at: u8| load(cx.b(), at.into()));
    match *columns.columns() {
        [only] => cx.define(only),
        ref several => cx.define_parts(several),
    }
}
