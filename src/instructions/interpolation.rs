//! Interpolating an input at a chosen place.
//!
//! glslang's HLSL front end passes a copy of the input instead of a pointer to it, often through calls and locals. Such
//! an instruction first interpolates a local that holds the copy. Once the shader is whole, [`trace_copies`] takes it to
//! SSA form, where each copy is a load of the input itself.

use nir::{Access, AluOp, AluSrc, Builder, DerefKind, Instr, IntrinsicOp, Mode, Shader, Value};

use super::context::Context;
use super::numeric::Class;
use crate::fault::Result;

pub(super) fn interpolate(cx: &mut Context<'_, '_>, op: IntrinsicOp) -> Result {
    let input = interpolant(cx)?;
    let place = match op {
        IntrinsicOp::INTERP_DEREF_AT_CENTROID => None,
        IntrinsicOp::INTERP_DEREF_AT_OFFSET => Some(cx.leading(Class::Float, 2)?),
        _ => Some(cx.index()?),
    };
    let value = build(cx.b(), op, input, place);
    cx.define(value)
}

/// Reads the result's ids and gives a deref of the input, or of a new local that holds a copy of it.
fn interpolant(cx: &mut Context<'_, '_>) -> Result<Value> {
    let (ty, id) = (cx.result()?, cx.peek());
    let copy = if cx.t.types.pointer(cx.t.type_of(id)).is_some() {
        let pointer = cx.pointer_to(ty)?;
        if is_input(cx.b(), pointer.deref) {
            return Ok(pointer.deref);
        }
        cx.b().load(pointer.deref, pointer.access)
    } else {
        cx.operand(ty)?
    };
    cx.t.warn("an interpolation takes the value of an input instead of a pointer to it");
    if let Some(input) = loaded_input(cx.b(), copy) {
        return Ok(input);
    }
    cx.t.fixups.first_copied_interpolant.get_or_insert(cx.t.at);
    let local = cx.t.temporary(nir::Type::vector(ty.base, ty.components));
    cx.b().store(local, copy, Access::empty());
    Ok(local)
}

fn is_input(b: &Builder<'_>, deref: Value) -> bool {
    b.shape(deref).mode() == Some(Mode::ShaderIn)
}

/// The deref of the input that a value is a load of.
fn loaded_input(b: &Builder<'_>, value: Value) -> Option<Value> {
    let load = b.as_intrinsic(value).filter(|load| load.op() == IntrinsicOp::LOAD_DEREF)?;
    Some(load.src(0)).filter(|&deref| is_input(b, deref))
}

/// One component of an input is taken from the whole vector, so that a driver interpolates only those.
fn build(b: &mut Builder<'_>, op: IntrinsicOp, input: Value, place: Option<Value>) -> Value {
    let pointee_shape = |b: &Builder<'_>, deref| b.shader().type_shape(b.shape(deref).pointee());
    let (whole, component) = match b.as_deref(input).map(|deref| deref.kind()) {
        Some(DerefKind::Array(parent, index)) if pointee_shape(b, parent).is_some() => (parent, Some(index)),
        _ => (input, None),
    };
    let (shape, sources) = (pointee_shape(b, whole).unwrap_or_default(), [whole, place.unwrap_or(whole)]);
    let value = b.intrinsic_value(op, shape, &sources[..1 + usize::from(place.is_some())], &[]);
    component.map_or(value, |index| b.extract_dynamic(value, index))
}

/// Makes each interpolation of a local one of the inputs that the local holds a copy of.
pub(crate) fn trace_copies(shader: &mut Shader) -> Result {
    let run = |shader: &mut Shader, passes| {
        nir::passes::run(shader, passes).map_err(|error| fault!(Limit, "{error}"))
    };
    run(shader, "ssa")?;
    for function in shader.function_ids() {
        if shader.function(function).linkage() != nir::Linkage::Import {
            trace_in_function(&mut shader.builder(function))?;
        }
    }
    run(shader, "dead-code").map(drop)
}

fn trace_in_function(b: &mut Builder<'_>) -> Result {
    const OPS: [IntrinsicOp; 4] = [
        IntrinsicOp::INTERP_DEREF_AT_CENTROID,
        IntrinsicOp::INTERP_DEREF_AT_SAMPLE,
        IntrinsicOp::INTERP_DEREF_AT_OFFSET,
        IntrinsicOp::INTERP_DEREF_AT_VERTEX,
    ];
    // The last store through each deref. Each of the locals has one deref, one store and one interpolation.
    let mut stores: Vec<Option<Instr>> = vec![None; b.bound()];
    let visit = |b: &mut Builder<'_>, instr: Instr| {
        let Some(intrinsic) = b.as_intrinsic(instr) else { return Ok(false) };
        let (op, place) = (intrinsic.op(), intrinsic.srcs().nth(1));
        let Some(local) =
            intrinsic.srcs().next().filter(|&first| b.shape(first).mode() == Some(Mode::Function))
        else {
            return Ok(false);
        };
        if op == IntrinsicOp::STORE_DEREF {
            stores[local.index()] = Some(instr);
        } else if OPS.contains(&op) {
            let traced = stores[local.index()].and_then(|store| interpolate_stored(b, op, store, place));
            ensure!(
                traced.is_some(),
                Invalid,
                "the operand is neither a pointer to an input nor a copy of one"
            );
            b.replace_instr(instr, traced);
        }
        Ok(false)
    };
    b.try_for_each(visit).map(drop)
}

/// Interpolates the inputs whose components a store writes, and removes the store.
fn interpolate_stored(
    b: &mut Builder<'_>,
    op: IntrinsicOp,
    store: Instr,
    place: Option<Value>,
) -> Option<Value> {
    let copy = b.as_intrinsic(store)?.src(1);
    let (mut parts, mut last) = (Vec::new(), None);
    for component in 0..b.shape(copy).components() {
        let (load, component) = origin(b, copy, component);
        let input = loaded_input(b, load)?;
        let value = last
            .filter(|&(known, _)| known == input)
            .map_or_else(|| build(b, op, input, place), |(_, value)| value);
        last = Some((input, value));
        parts.push(AluSrc::component(value, component));
    }
    b.remove(store);
    Some(b.vec_of(&parts))
}

/// Follows one component of a value back through moves and vectors.
fn origin(b: &Builder<'_>, mut value: Value, mut component: u8) -> (Value, u8) {
    loop {
        let (src, position) = match b.as_alu(value) {
            Some(alu) if alu.op() == AluOp::MOV => (alu.src(0), component),
            Some(alu) if alu.op().is_vec() => (alu.src(component.into()), 0),
            _ => return (value, component),
        };
        (value, component) = (src.value(), src.swizzle().get(position));
    }
}
