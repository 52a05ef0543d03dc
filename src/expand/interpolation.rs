//! The `interp_deref_at_*` intrinsics.

use nir::{Builder, DerefKind, IntrinsicOp, Mode, Value};

pub(crate) fn is_input(b: &Builder<'_>, deref: Value) -> bool {
    b.shape(deref).mode() == Some(Mode::ShaderIn)
}

/// The deref of the input that a value is loaded from, if it is such a load.
pub(crate) fn loaded_input(b: &Builder<'_>, value: Value) -> Option<Value> {
    let load = b.as_intrinsic(value).filter(|load| load.op() == IntrinsicOp::LOAD_DEREF)?;
    Some(load.src(0)).filter(|&deref| is_input(b, deref))
}

/// Interpolates an input. `place` is the sample, offset or vertex, if `op` takes one. For one component of a vector,
/// the whole vector is interpolated, so that drivers see only whole vectors.
pub(crate) fn interpolate(b: &mut Builder<'_>, op: IntrinsicOp, input: Value, place: Option<Value>) -> Value {
    let pointee_shape = |b: &Builder<'_>, deref| b.shader().type_shape(b.shape(deref).pointee());
    let (whole, component) = match b.as_deref(input).map(|deref| deref.kind()) {
        Some(DerefKind::Array(parent, index)) if pointee_shape(b, parent).is_some() => (parent, Some(index)),
        _ => (input, None),
    };
    let (shape, sources) = (pointee_shape(b, whole).unwrap_or_default(), [whole, place.unwrap_or(whole)]);
    let value = b.intrinsic_value(op, shape, &sources[..1 + usize::from(place.is_some())], &[]);
    component.map_or(value, |index| b.extract_dynamic(value, index))
}
