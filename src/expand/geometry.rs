//! GLSL's geometric functions, and the faces of a cube map.

use nir::{AluOp, AluSrc, Builder, Swizzle, Value};

use super::{float_like, fold_components};

#[inline(always)]
pub(crate) fn dot(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let shape = b.shape(x);
    let op = match shape.components() {
        2 => AluOp::FDOT2,
        3 => AluOp::FDOT3,
        4 => AluOp::FDOT4,
        _ => return dot_of_other_length(b, x, y),
    };
    b.alu_reading(op, shape.with_components(1), shape.components(), [x, y])
}

#[cold]
fn dot_of_other_length(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let shape = b.shape(x);
    if let Some(op) = AluOp::fdot(shape.components()) {
        return b.alu_reading(op, shape.with_components(1), shape.components(), [x, y]);
    }
    let products = b.fmul(x, y);
    fold_components(b, AluOp::FADD, products)
}

pub(crate) fn length(b: &mut Builder<'_>, x: Value) -> Value {
    if b.shape(x).components() == 1 {
        return b.fabs(x);
    }
    let squared = dot(b, x, x);
    b.fsqrt(squared)
}

pub(crate) fn distance(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let difference = b.fsub(x, y);
    length(b, difference)
}

pub(crate) fn normalize(b: &mut Builder<'_>, x: Value) -> Value {
    let shape = b.shape(x);
    if shape.components() == 1 {
        return b.fsign(x);
    }
    let squared = dot(b, x, x);
    let scale = b.alu_plain(AluOp::FRSQ, shape.with_components(1), [squared]);
    b.alu_with(AluOp::FMUL, shape, &[x.into(), AluSrc::component(scale, 0)])
}

pub(crate) fn cross(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let shape = b.shape(x);
    let (yzx, zxy) = (Swizzle::new([1, 2, 0]), Swizzle::new([2, 0, 1]));
    let forward = b.alu_with(AluOp::FMUL, shape, &[AluSrc::new(x, yzx), AluSrc::new(y, zxy)]);
    let backward = b.alu_with(AluOp::FMUL, shape, &[AluSrc::new(x, zxy), AluSrc::new(y, yzx)]);
    b.alu_plain(AluOp::FSUB, shape, [forward, backward])
}

pub(crate) fn face_forward(b: &mut Builder<'_>, normal: Value, incident: Value, reference: Value) -> Value {
    let cosine = dot(b, reference, incident);
    face_forward_by(b, cosine, normal)
}

/// This and the other `_by` forms take the dot product, so that they also work on one component of a long vector.
pub(crate) fn face_forward_by(b: &mut Builder<'_>, cosine: Value, normal: Value) -> Value {
    let zero = float_like(b, 0.0, normal);
    let (faces, flipped) = (b.flt(cosine, zero), b.fneg(normal));
    b.bcsel(faces, normal, flipped)
}

pub(crate) fn reflect(b: &mut Builder<'_>, incident: Value, normal: Value) -> Value {
    let cosine = dot(b, normal, incident);
    reflect_by(b, cosine, incident, normal)
}

pub(crate) fn reflect_by(b: &mut Builder<'_>, cosine: Value, incident: Value, normal: Value) -> Value {
    let twice = b.fadd(cosine, cosine);
    let along_normal = b.fmul(normal, twice);
    b.fsub(incident, along_normal)
}

/// `eta` is a scalar of the vectors' bit size.
pub(crate) fn refract(b: &mut Builder<'_>, incident: Value, normal: Value, eta: Value) -> Value {
    let cosine = dot(b, normal, incident);
    refract_by(b, cosine, incident, normal, eta)
}

pub(crate) fn refract_by(
    b: &mut Builder<'_>,
    cosine: Value,
    incident: Value,
    normal: Value,
    eta: Value,
) -> Value {
    let (zero, one) = (float_like(b, 0.0, eta), float_like(b, 1.0, eta));
    let (cosine_squared, eta_squared) = (b.fmul(cosine, cosine), b.fmul(eta, eta));
    let sine_squared = b.fsub(one, cosine_squared);
    let bent_sine_squared = b.fmul(eta_squared, sine_squared);
    let k = b.fsub(one, bent_sine_squared);
    let (scaled_cosine, bent_cosine) = (b.fmul(eta, cosine), b.fsqrt(k));
    let factor = b.fadd(scaled_cosine, bent_cosine);
    let (along_incident, along_normal) = (b.fmul(incident, eta), b.fmul(normal, factor));
    let (refracted, is_reflected) = (b.fsub(along_incident, along_normal), b.flt(k, zero));
    b.bcsel(is_reflected, zero, refracted)
}

/// Which axis of a direction is the longest. Ties go to z, then to y.
struct MajorAxis {
    is_z: Value,
    is_y: Value,
    /// The direction's component along the axis.
    component: Value,
    is_negative: Value,
}

impl MajorAxis {
    fn of(b: &mut Builder<'_>, [x, y, z]: [Value; 3]) -> Self {
        let [abs_x, abs_y, abs_z] = [x, y, z].map(|component| b.fabs(component));
        let longer = b.fmax(abs_x, abs_y);
        let (is_z, is_y) = (b.fge(abs_z, longer), b.fge(abs_y, abs_x));
        let x_or_y = b.bcsel(is_y, y, x);
        let (component, zero) = (b.bcsel(is_z, z, x_or_y), float_like(b, 0.0, x));
        Self { is_z, is_y, component, is_negative: b.flt(component, zero) }
    }

    fn pick(&self, b: &mut Builder<'_>, [for_x, for_y, for_z]: [Value; 3]) -> Value {
        let x_or_y = b.bcsel(self.is_y, for_y, for_x);
        b.bcsel(self.is_z, for_z, x_or_y)
    }

    fn flip_if_negative(&self, b: &mut Builder<'_>, value: Value) -> Value {
        let flipped = b.fneg(value);
        b.bcsel(self.is_negative, flipped, value)
    }
}

/// The number of the face that a direction points at, as a float.
pub(crate) fn cube_face_index(b: &mut Builder<'_>, direction: Value) -> Value {
    let components = [0, 1, 2].map(|at| b.channel(direction, at));
    let axis = MajorAxis::of(b, components);
    let positive_faces = [0.0, 2.0, 4.0].map(|face| b.imm_float(face, 32));
    let (face, step) = (axis.pick(b, positive_faces), b.b2f(axis.is_negative, 32));
    b.fadd(face, step)
}

/// Where a direction meets its face, from 0 to 1 along both edges.
pub(crate) fn cube_face_coord(b: &mut Builder<'_>, direction: Value) -> Value {
    let [x, y, z] = [0, 1, 2].map(|at| b.channel(direction, at));
    let axis = MajorAxis::of(b, [x, y, z]);
    let (signed_x, signed_z) = (axis.flip_if_negative(b, x), axis.flip_if_negative(b, z));
    let (minus_y, minus_signed_z) = (b.fneg(y), b.fneg(signed_z));
    let st = [axis.pick(b, [minus_signed_z, x, signed_x]), axis.pick(b, [minus_y, signed_z, minus_y])];
    let (st, depth, half) = (b.vec(&st), b.fabs(axis.component), b.imm_float(0.5, 32));
    let projected = b.fdiv(st, depth);
    b.ffma(projected, half, half)
}
