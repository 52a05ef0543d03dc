//! Lowering the texture features that a target lacks, like `nir_lower_tex`.
//!
//! Each pass handles a few [`TextureFeatures`], and rewrites the instructions that need a missing one. What it builds
//! may need another, so `finalize` runs them in this order: `ycbcr`, `comparison`, `levels`, `coordinates`, `sizes`.
//! All new float arithmetic has 32 bits, whatever the size of the operands.

pub(in crate::passes) mod comparison;
pub(in crate::passes) mod coordinates;
pub(in crate::passes) mod levels;
pub(in crate::passes) mod sizes;
pub(in crate::passes) mod ycbcr;

use super::expand;
use crate::passes::propagate::invariance;
use crate::passes::walk::grow_each_function;
use crate::passes::{Error, Options, TextureFeatures};
use crate::{BaseType, Builder, Instr, Literal, Shader, Shape, Tex, TexFlags, TexOp, TexSrc, Value};

/// Replaces each instruction that needs one of the `handled` features which the target lacks. `lower` is told which.
fn lower_missing(
    shader: &mut Shader,
    options: &Options,
    handled: TextureFeatures,
    lower: impl Fn(&mut Builder<'_>, Instr, TextureFeatures) -> Option<Value>,
) -> Result<bool, Error> {
    let target = options.target.textures;
    if !target.missing.intersects(handled) {
        return Ok(false);
    }
    rewrite(shader, |b, instr| {
        let missing = target.missing_for(b.shader(), b, instr) & handled;
        if missing.is_empty() { None } else { lower(b, instr, missing) }
    })
}

/// Replaces each instruction for which `lower` gives a value.
pub(super) fn rewrite(
    shader: &mut Shader,
    lower: impl Fn(&mut Builder<'_>, Instr) -> Option<Value>,
) -> Result<bool, Error> {
    let progress = grow_each_function(shader, |b| expand(b, &lower))?;
    if progress {
        // Arithmetic that feeds an invariant output must be exact, and a tex instruction has no flag to hand on.
        invariance::run(shader);
    }
    Ok(progress)
}

/// A tex instruction with the shape of its result.
fn tex_and_shape(b: &Builder<'_>, instr: Instr) -> Option<(Tex, Shape)> {
    Some((b.as_tex(instr)?, b.shape(b.result(instr)?)))
}

/// A query of the texture that `access` reads, and of its sampler if the op takes one.
fn query(access: &Tex, op: TexOp, result_type: BaseType) -> Tex {
    let mut query = Tex::new(op, access.image(), result_type);
    let handles = [TexSrc::Texture, TexSrc::Sampler];
    for (role, handle) in
        access.srcs().filter(|(role, _)| handles[..1 + usize::from(op.needs_sampler())].contains(role))
    {
        query.set_src(role, handle);
    }
    let mut flags = access.flags() & (TexFlags::TEXTURE_NON_UNIFORM | TexFlags::SAMPLER_NON_UNIFORM);
    if !op.needs_sampler() && flags.contains(TexFlags::SAMPLER_NON_UNIFORM) {
        flags -= TexFlags::SAMPLER_NON_UNIFORM;
        // The texture of a combined sampler differs wherever its sampler does.
        if access.src(TexSrc::Sampler) == access.src(TexSrc::Texture) {
            flags |= TexFlags::TEXTURE_NON_UNIFORM;
        }
    }
    query.set_flags(flags);
    query
}

/// The first sides of the base level of the texture that `access` reads, as floats.
fn base_size(b: &mut Builder<'_>, access: &Tex, sides: u8) -> Value {
    let mut size = query(access, TexOp::Txs, BaseType::Int32);
    size.set_src(TexSrc::Lod, b.imm_u32(0));
    let size = b.tex(Shape::new(32, access.image().size_components()), &size);
    let size = b.channels(size, 0..sides);
    b.i2f(size, 32)
}

/// A sample or a gather at an explicit level, in place of whatever gave it one.
fn at_level(mut tex: Tex, level: Value) -> Tex {
    for role in [TexSrc::Bias, TexSrc::Ddx, TexSrc::Ddy, TexSrc::MinLod] {
        tex.take_src(role);
    }
    tex.set_src(TexSrc::Lod, level);
    if tex.op() != TexOp::Tg4 {
        tex.set_op(TexOp::Txl);
    }
    tex
}

/// A source as 32-bit floats.
fn float_src(b: &mut Builder<'_>, tex: &Tex, role: TexSrc) -> Option<Value> {
    tex.src(role).map(|source| b.f2f(source, 32))
}

/// A constant vector of 32-bit floats.
fn floats<const N: usize>(b: &mut Builder<'_>, values: [f64; N]) -> Value {
    b.constant(&Literal::new(Shape::new(32, N as u8), values.map(|value| Literal::float_bits(value, 32))))
}

/// A vector whose first components are replaced by those of `leading`: new coordinates with their old layer, say.
fn with_leading(b: &mut Builder<'_>, vector: Value, leading: Value) -> Value {
    let rest = b.shape(leading).components()..b.shape(vector).components();
    if rest.is_empty() {
        return leading;
    }
    let rest = b.channels(vector, rest);
    b.vec(&[leading, rest])
}

/// The result of an instruction that was rebuilt from `reads`, which are sparse if it was: `texel`, and then a
/// residency code that says "resident" only if all of theirs do.
///
/// What the bits of a code mean is up to the hardware, so this selects among the codes and computes none.
fn with_residency(b: &mut Builder<'_>, tex: &Tex, texel: Value, reads: &[Value]) -> Value {
    if !tex.flags().contains(TexFlags::SPARSE) {
        return texel;
    }
    let mut combined = None;
    for &read in reads {
        let code = b.channel(read, b.shape(read).components() - 1);
        let code = b.u2u(code, 32);
        combined = Some(combined.map_or(code, |so_far| {
            let is_resident = b.is_sparse_texels_resident(Shape::BOOL, so_far);
            b.bcsel(is_resident, code, so_far)
        }));
    }
    let Some(code) = combined else { return texel };
    let code = b.u2u(code, b.shape(texel).bit_size());
    b.vec(&[texel, code])
}
