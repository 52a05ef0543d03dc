//! Decorations. They precede their targets, so each id has a linked list of them that waits for its definition.
//!
//! The ones that handlers need, such as `NonUniform` and `NoContraction`, are also turned into flags of the id's entry
//! at once, so that common instructions never search a list.

use nir::{Access, AluFlags, BuiltIn, Decorations, Name, Qualifiers};
use spirv::{Decoration as D, FPFastMathMode};

use super::Module;
use crate::error::Result;
use crate::expand::convert::Rounding;
use crate::words::split;

/// One decoration, or the name of a member.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DecorationRecord<'a> {
    /// The number of a [`spirv::Decoration`], or [`Self::MEMBER_NAME`].
    pub(crate) number: u32,
    /// The index of the decorated member, or [`Self::WHOLE`].
    pub(crate) member: u32,
    pub(crate) operands: &'a [u32],
    /// The text of a [`Self::MEMBER_NAME`].
    pub(crate) name: Name,
    /// One more than the index of the same id's previous record, or 0.
    previous: u32,
}

impl DecorationRecord<'_> {
    /// The decoration is for the id itself and not for a member.
    pub(crate) const WHOLE: u32 = u32::MAX;
    /// The record is an `OpMemberName`.
    pub(crate) const MEMBER_NAME: u32 = u32::MAX;

    pub(crate) fn is(&self, decoration: D) -> bool {
        self.number == decoration as u32
    }

    /// The first operand, which must exist.
    #[inline]
    pub(crate) fn operand(&self) -> Result<u32> {
        Ok(split::<1>(self.operands)?.0[0])
    }
}

/// A position in an id's list of decorations, for a loop whose body changes the module.
#[derive(Clone, Copy)]
pub(crate) struct DecorationCursor(u32);

/// Matches a decoration's number against names of [`spirv::Decoration`].
macro_rules! match_decoration {
    ($number:expr; $($arms:tt)+) => { match_number!(Decoration as u32, $number; $($arms)+) };
}

fn access_flag(number: u32) -> Access {
    match_decoration! { number;
        Restrict => Access::RESTRICT,
        Aliased => Access::ALIASED,
        Volatile => Access::VOLATILE,
        Coherent => Access::COHERENT,
        NonWritable | Constant => Access::NON_WRITEABLE,
        NonReadable => Access::NON_READABLE,
        NonUniform => Access::NON_UNIFORM,
        _ => Access::empty(),
    }
}

fn qualifier(number: u32) -> Qualifiers {
    match_decoration! { number;
        RelaxedPrecision => Qualifiers::RELAXED_PRECISION,
        Flat => Qualifiers::FLAT,
        NoPerspective => Qualifiers::NO_PERSPECTIVE,
        Centroid => Qualifiers::CENTROID,
        Sample => Qualifiers::SAMPLE,
        Patch => Qualifiers::PATCH,
        Invariant => Qualifiers::INVARIANT,
        PerPrimitiveEXT => Qualifiers::PER_PRIMITIVE,
        PerVertexKHR => Qualifiers::PER_VERTEX,
        ExplicitInterpAMD => Qualifiers::EXPLICIT_INTERPOLATION,
        PerViewNV => Qualifiers::PER_VIEW,
        ViewportRelativeNV => Qualifiers::VIEWPORT_RELATIVE,
        WeightTextureQCOM => Qualifiers::WEIGHT_TEXTURE,
        BlockMatchTextureQCOM => Qualifiers::BLOCK_MATCH_TEXTURE,
        BlockMatchSamplerQCOM => Qualifiers::BLOCK_MATCH_SAMPLER,
        _ => Qualifiers::empty(),
    }
}

/// The ALU flags for an `FPFastMathMode`: what the mode does not allow must be preserved. The IR has the one flag
/// `EXACT` for reciprocals, contraction, reassociation and other transformations.
pub(crate) fn fast_math_flags(mode: u32) -> AluFlags {
    use FPFastMathMode as M;
    let mode = M::from_bits_truncate(mode);
    let reshaping = M::ALLOW_RECIP | M::ALLOW_CONTRACT | M::ALLOW_REASSOC | M::ALLOW_TRANSFORM;
    let needs = [
        (M::NOT_NAN, AluFlags::PRESERVE_NAN),
        (M::NOT_INF, AluFlags::PRESERVE_INF),
        (M::NSZ, AluFlags::PRESERVE_SIGNED_ZERO),
        (reshaping, AluFlags::EXACT),
    ];
    let is_forbidden = |&(licence, _): &(M, AluFlags)| !mode.contains(licence) && !mode.contains(M::FAST);
    needs.into_iter().filter(is_forbidden).map(|(_, flag)| flag).collect()
}

/// The operand of a decoration that the IR stores in a small field, where the largest value means "none".
fn narrow<T: TryFrom<u32>>(decoration: &DecorationRecord<'_>) -> Result<T> {
    let number = decoration.operand()?;
    let fits = T::try_from(number.saturating_add(1)).and_then(|_| T::try_from(number));
    fits.map_err(|_| {
        error!(Invalid, "a component, index, stream or transform-feedback number is too large: {number}")
    })
}

/// Adds a decoration to those of an IR variable or member. One that has no meaning there is ignored.
#[inline(always)]
pub(crate) fn apply_decoration(all: &mut Decorations, decoration: &DecorationRecord<'_>) -> Result {
    match_decoration! { decoration.number;
        Location => *all = all.with_location(decoration.operand()?),
        Binding => *all = all.with_binding(decoration.operand()?),
        DescriptorSet => *all = all.with_set(decoration.operand()?),
        _ => return apply_uncommon(all, decoration),
    }
    Ok(())
}

#[inline(never)]
fn apply_uncommon(all: &mut Decorations, decoration: &DecorationRecord<'_>) -> Result {
    match_decoration! { decoration.number;
        Offset => *all = all.with_offset(decoration.operand()?),
        InputAttachmentIndex => *all = all.with_input_attachment(decoration.operand()?),
        Component => *all = all.with_component(narrow::<u8>(decoration)?.into()),
        Index => *all = all.with_blend_index(narrow::<u8>(decoration)?.into()),
        Stream => *all = all.with_stream(narrow::<u8>(decoration)?.into()),
        XfbBuffer => *all = all.with_xfb_buffer(narrow::<u8>(decoration)?.into()),
        XfbStride => *all = all.with_xfb_stride(narrow::<u16>(decoration)?.into()),
        Alignment => *all = all.with_alignment_log2(decoration.operand()?.max(1).trailing_zeros()),
        BuiltIn => *all = all.with_built_in(Some(built_in(decoration.operand()?)?)),
        _ => *all = all
            .with_access(all.access() | access_flag(decoration.number).difference(Access::NON_UNIFORM))
            .with_qualifiers(all.qualifiers() | qualifier(decoration.number)),
    }
    Ok(())
}

fn built_in(number: u32) -> Result<BuiltIn> {
    BuiltIn::from_number(number).ok_or_else(|| match spirv::BuiltIn::from_u32(number) {
        Some(known) => error!(Unsupported, "the built-in {known:?} is not supported"),
        None => error!(Unsupported, "built-in {number} is unknown"),
    })
}

/// Recording.
impl<'a> Module<'a> {
    #[inline(always)]
    pub(crate) fn decorate(&mut self, target: u32, number: u32, operands: &'a [u32]) -> Result {
        let entry = self.ids.get_mut(target)?;
        match_decoration! { number;
            Location | Binding | DescriptorSet | Block | ArrayStride | SpecId | Flat => {},
            RelaxedPrecision => entry.alu_flags |= AluFlags::RELAXED_PRECISION,
            NoContraction => entry.alu_flags |= AluFlags::EXACT,
            NoSignedWrap => entry.alu_flags |= AluFlags::NO_SIGNED_WRAP,
            NoUnsignedWrap => entry.alu_flags |= AluFlags::NO_UNSIGNED_WRAP,
            FPFastMathMode => entry.alu_flags |= fast_math_flags(split::<1>(operands)?.0[0]) ,
            BuiltIn => if operands == [spirv::BuiltIn::WorkgroupSize as u32] {
                self.globals.workgroup_size = Some(target);
            },
            _ => entry.access |= access_flag(number),
        }
        self.add_record(target, DecorationRecord::WHOLE, number, operands, Name::NONE)
    }

    pub(crate) fn decorate_member(
        &mut self,
        target: u32,
        member: u32,
        number: u32,
        operands: &'a [u32],
    ) -> Result {
        self.add_record(target, member.min(DecorationRecord::WHOLE - 1), number, operands, Name::NONE)
    }

    pub(crate) fn name_member(&mut self, target: u32, member: u32, name: Name) -> Result {
        self.add_record(
            target,
            member.min(DecorationRecord::WHOLE - 1),
            DecorationRecord::MEMBER_NAME,
            &[],
            name,
        )
    }

    #[inline(always)]
    fn add_record(
        &mut self,
        target: u32,
        member: u32,
        number: u32,
        operands: &'a [u32],
        name: Name,
    ) -> Result {
        if number == D::Invariant as u32 {
            self.fixups.note_invariant();
        }
        let head = &mut self.ids.get_mut(target)?.decorations;
        let previous = std::mem::replace(head, self.decorations.len() as u32 + 1);
        self.decorations.push(DecorationRecord { number, member, operands, name, previous });
        Ok(())
    }
}

/// Reading. A list runs from the last decoration to the first.
impl<'a> Module<'a> {
    pub(crate) fn decoration_cursor(&self, id: u32) -> DecorationCursor {
        DecorationCursor(self.ids.get(id).decorations)
    }

    pub(crate) fn next_decoration(&self, cursor: &mut DecorationCursor) -> Option<&DecorationRecord<'a>> {
        let record = self.decorations.get((cursor.0 as usize).wrapping_sub(1))?;
        cursor.0 = record.previous;
        Some(record)
    }

    /// The decorations of an id and of its members.
    pub(crate) fn decorations(&self, id: u32) -> impl Iterator<Item = &DecorationRecord<'a>> {
        let mut cursor = self.decoration_cursor(id);
        std::iter::from_fn(move || self.next_decoration(&mut cursor))
    }

    /// The operands of the id's decoration of this kind.
    pub(crate) fn decoration(&self, id: u32, kind: D) -> Option<&'a [u32]> {
        let found =
            self.decorations(id).find(|found| found.is(kind) && found.member == DecorationRecord::WHOLE)?;
        Some(found.operands)
    }

    /// The first operand of an id's decoration of this kind.
    #[inline]
    pub(crate) fn decoration_operand(&self, id: u32, kind: D) -> Option<u32> {
        self.decoration(id, kind)?.first().copied()
    }

    /// The rounding mode that a conversion's result is decorated with, and whether it saturates.
    pub(crate) fn rounding_and_saturation(&self, result: u32) -> Result<(Option<Rounding>, bool)> {
        let (mut rounding, mut saturate) = (None, false);
        for found in self.decorations(result) {
            if found.is(D::FPRoundingMode) {
                rounding = Some(Rounding::from_mode(found.operand()?)?);
            }
            saturate |=
                found.is(D::SaturatedConversion) || found.is(D::SaturatedToLargestFloat8NormalConversionEXT);
        }
        Ok((rounding, saturate))
    }
}
