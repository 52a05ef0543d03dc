//! Comparing depth in the shader.
//!
//! A pipeline seldom knows its samplers, so the comparison is chosen at run time by a `compare_state` query, which the
//! back end answers from the descriptors. The texture unit filters the depths, and the shader compares the result.
//! Vulkan allows that in place of filtering the comparisons where the sampler's filter is linear.

use super::{float_src, lower_missing, query, tex_and_shape, with_residency};
use crate::passes::lower::projection;
use crate::passes::{Error, Options, TextureFeatures};
use crate::{BaseType, Builder, Shader, Shape, Tex, TexFlags, TexOp, TexSrc, Value};

// The number of a `VkCompareOp` has one bit for each outcome with which it passes.
const LESS: u32 = 1;
const EQUAL: u32 = 2;
const GREATER: u32 = 4;

pub(in crate::passes) fn run(shader: &mut Shader, options: &Options) -> Result<bool, Error> {
    lower_missing(shader, options, TextureFeatures::COMPARISON, |b, instr, _| {
        let (mut tex, shape) = tex_and_shape(b, instr)?;
        let result_type = tex.result_type();
        projection::divide(b, &mut tex);
        let reference = float_src(b, &tex, TexSrc::Comparator)?;
        let read = read_depth(b, tex);
        let depths = b.channels(read, 0..tex.result_components());
        let passes = compare(b, &tex, reference, depths);
        let results = if result_type.is_float() {
            b.b2f(passes, shape.bit_size())
        } else {
            b.b2i(passes, shape.bit_size())
        };
        Some(with_residency(b, &tex, results, &[read]))
    })
}

/// The same access without the comparison, at full precision. Depth is in the first channel.
fn read_depth(b: &mut Builder<'_>, mut tex: Tex) -> Value {
    tex.take_src(TexSrc::Comparator);
    tex.set_component(0);
    tex.set_result_type(BaseType::Float32);
    tex.set_flags(tex.flags() - TexFlags::RELAXED_PRECISION);
    b.tex(Shape::new(32, 4 + u8::from(tex.flags().contains(TexFlags::SPARSE))), &tex)
}

fn compare(b: &mut Builder<'_>, tex: &Tex, reference: Value, depths: Value) -> Value {
    let state = b.tex(Shape::new(32, 2), &query(tex, TexOp::CompareState, BaseType::Uint32));
    let [op, is_unorm] = [0, 1].map(|at| b.channel(state, at));
    let (is_unorm, clamped) = (b.ine_imm(is_unorm, 0), b.fsat(reference));
    let reference = b.bcsel(is_unorm, clamped, reference);
    let outcomes = [
        (b.flt(reference, depths), LESS),
        (b.feq(reference, depths), EQUAL),
        (b.flt(depths, reference), GREATER),
    ];
    // A NaN passes only the comparisons that pass both ways: not-equal and always.
    let unordered = b.imm_u32(LESS | GREATER);
    let outcome = outcomes.into_iter().fold(unordered, |otherwise, (holds, bit)| {
        let bit = b.imm_u32(bit);
        b.bcsel(holds, bit, otherwise)
    });
    let accepted = b.iand(outcome, op);
    b.ieq(accepted, outcome)
}
