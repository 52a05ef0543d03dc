//! The optional image operands that end texture and image instructions, and the texels that those instructions
//! return.

use nir::{Access, AluOp, BaseType, ImageType, Literal, Shape, TexSrc, Value};
use spirv::ImageOperands as Mask;

use super::context::{Context, expected, invalid};
use super::numeric::{Class, Numeric, with_sign};
use crate::error::Result;

/// What an instruction's image operands say, apart from the sources that they supply.
#[derive(Clone, Copy, Default)]
pub(super) struct TexelUse {
    pub(super) access: Access,
    /// Whether integer texels are extended with their sign, if the instruction overrides the image's type.
    signed: Option<bool>,
}

impl TexelUse {
    /// The type in which the image is accessed, for a value in the shader of type `base`.
    pub(super) fn base(self, image: ImageType, base: BaseType) -> BaseType {
        let texel = image.texel().filter(|texel| texel.is_float() == base.is_float()).unwrap_or(base);
        self.signed.map_or(texel, |signed| with_sign(texel, signed))
    }
}

/// Reads the image operands, and passes each source to `take`. `level` is the class that a level of detail must
/// have.
#[inline]
pub(super) fn read(
    cx: &mut Context<'_, '_>,
    image: ImageType,
    level: Class,
    mut take: impl FnMut(TexSrc, Value),
) -> Result<TexelUse> {
    match cx.optional_word() {
        None | Some(0) => Ok(TexelUse::default()),
        Some(word) => {
            let mask = Mask::from_bits(word).ok_or_else(|| invalid("an image operand is unknown"))?;
            read_masked(cx, mask, image.dim().coordinates(), level, &mut take)
        }
    }
}

fn read_masked(
    cx: &mut Context<'_, '_>,
    mask: Mask,
    axes: u8,
    level: Class,
    take: &mut dyn FnMut(TexSrc, Value),
) -> Result<TexelUse> {
    let mut texel = TexelUse::default();
    let mut rest = mask.bits();
    // The operands follow in the order of their bits.
    while rest != 0 {
        let operand = Mask::from_bits_retain(1 << rest.trailing_zeros());
        rest &= rest - 1;
        match operand {
            Mask::BIAS => take(TexSrc::Bias, cx.leading(Class::Float, 1)?),
            Mask::LOD => take(TexSrc::Lod, cx.leading(level, 1)?),
            Mask::GRAD => {
                take(TexSrc::Ddx, cx.leading(Class::Float, axes)?);
                take(TexSrc::Ddy, cx.leading(Class::Float, axes)?);
            }
            Mask::CONST_OFFSET | Mask::OFFSET => take(TexSrc::Offset, cx.leading(Class::Integer, axes)?),
            Mask::CONST_OFFSETS | Mask::OFFSETS => take(TexSrc::GatherOffsets, gather_offsets(cx)?),
            Mask::SAMPLE => take(TexSrc::MsIndex, cx.index()?),
            Mask::MIN_LOD => take(TexSrc::MinLod, cx.leading(Class::Float, 1)?),
            Mask::MAKE_TEXEL_AVAILABLE | Mask::MAKE_TEXEL_VISIBLE => {
                texel.access |= Access::NON_PRIVATE | cx.coherence()?;
            }
            Mask::NON_PRIVATE_TEXEL => texel.access |= Access::NON_PRIVATE,
            Mask::VOLATILE_TEXEL => texel.access |= Access::VOLATILE,
            Mask::NONTEMPORAL => texel.access |= Access::NON_TEMPORAL,
            Mask::SIGN_EXTEND | Mask::ZERO_EXTEND if texel.signed.is_none() => {
                texel.signed = Some(operand == Mask::SIGN_EXTEND);
            }
            _ => return Err(invalid("SignExtend and ZeroExtend exclude each other")),
        }
    }
    Ok(texel)
}

/// Reads an array of four offsets as one vector of eight components, which is a constant if they all are.
fn gather_offsets(cx: &mut Context<'_, '_>) -> Result<Value> {
    let id = cx.word()?;
    let pairs = [cx.part(id, 0)?, cx.part(id, 1)?, cx.part(id, 2)?, cx.part(id, 3)?];
    if pairs.iter().any(|pair| pair.ty.components != 2 || !pair.ty.base.is_integer()) {
        return Err(expected(id, "an array of four vectors of two integers"));
    }
    let pairs = pairs.map(|pair| cx.resized(AluOp::I2I, pair.value, 32));
    let b = cx.b();
    if pairs.iter().any(|&pair| b.as_const(pair).is_none()) {
        return Ok(b.vec(&pairs));
    }
    let known =
        pairs.iter().filter_map(|&pair| b.as_const(pair)).flat_map(|pair| [pair.bits(0), pair.bits(1)]);
    let offsets = Literal::new(Shape::new(32, 8), known);
    Ok(b.constant(&offsets))
}

/// The result of an instruction that reads a texel: the texel, or a struct of a residency code and the texel.
#[derive(Clone, Copy)]
pub(super) struct TexelResult {
    pub(super) ty: Numeric,
    pub(super) is_sparse: bool,
}

impl TexelResult {
    /// Reads the result's type and id.
    #[inline]
    pub(super) fn read(cx: &mut Context<'_, '_>, is_sparse: bool) -> Result<Self> {
        let ty = if is_sparse { cx.result_ids().and_then(|()| cx.second_member())? } else { cx.result()? };
        if ty.components > 4 || !ty.has_arithmetic() {
            return Err(cx.wrong_result("a texel of up to four floats or integers"));
        }
        Ok(Self { ty, is_sparse })
    }

    /// The base type of the access. A sparse access has at least 32 bits, since its last component is the residency
    /// code.
    pub(super) fn access_base(self, texel: TexelUse, image: ImageType) -> BaseType {
        match texel.base(image, self.ty.base) {
            base if !self.is_sparse || base.bit_size() >= 32 => base,
            base if base.is_float() => BaseType::Float32,
            base => with_sign(BaseType::Int32, base.is_signed()),
        }
    }

    /// The shape of an access that returns `components` and, if it is sparse, a residency code.
    pub(super) fn access_shape(self, base: BaseType, components: u8) -> Shape {
        Shape::new(base.bit_size(), components + u8::from(self.is_sparse))
    }

    /// Defines the result from the value that the access returned.
    #[inline]
    pub(super) fn define(self, cx: &mut Context<'_, '_>, loaded: Value, base: BaseType) -> Result {
        let b = cx.b();
        let available = b.shape(loaded).components() - u8::from(self.is_sparse);
        let texel = b.swizzled(loaded.into(), self.ty.components.min(available));
        let texel = b.convert(resize_op(base), texel, self.ty.bit_size());
        if !self.is_sparse {
            return cx.define(texel);
        }
        let code = b.channel(loaded, available);
        let code = b.u2u(code, 32);
        cx.define_parts(&[code, texel])
    }
}

/// The op that changes the size of a texel's components.
pub(super) const fn resize_op(base: BaseType) -> AluOp {
    if base.is_float() { AluOp::F2F } else { crate::expand::integer::resize_op(base.is_signed()) }
}
