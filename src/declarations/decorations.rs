//! Decorations, which come before their targets and wait in a list for each id.
//!
//! Those that instructions in functions need become flags of the id's entry at once, so that no handler searches.

use nir::{Access, AluFlags, BuiltIn, Decorations, Name, Qualifiers};
use spirv::{Decoration as D, FPFastMathMode, Op};

use crate::fault::Result;
use crate::translator::Translator;
use crate::values::{Entry, Kind};
use crate::words::{Inst, split};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoration<'a> {
    /// The number of a [`spirv::Decoration`], or [`Decoration::MEMBER_NAME`].
    pub(crate) number: u32,
    /// The member's index, or [`Decoration::WHOLE`].
    pub(crate) member: u32,
    pub(crate) operands: &'a [u32],
    /// The text of a [`Decoration::MEMBER_NAME`].
    pub(crate) name: Name,
    /// Like [`Entry::decorations`].
    previous: u32,
}

impl Decoration<'_> {
    pub(crate) const WHOLE: u32 = u32::MAX;
    /// An `OpMemberName`.
    pub(crate) const MEMBER_NAME: u32 = u32::MAX;

    #[inline(always)]
    pub(crate) fn is(&self, decoration: D) -> bool {
        self.number == decoration as u32
    }

    #[inline]
    pub(crate) fn operand(&self) -> Result<u32> {
        Ok(split::<1>(self.operands)?.0[0])
    }
}

#[inline(always)]
pub(super) fn next<'l, 'a>(all: &'l [Decoration<'a>], link: &mut u32) -> Option<&'l Decoration<'a>> {
    let decoration = all.get((*link as usize).wrapping_sub(1))?;
    *link = decoration.previous;
    Some(decoration)
}

/// Matches a decoration's number against names of [`spirv::Decoration`].
macro_rules! match_decoration {
    ($number:expr; $($arms:tt)+) => { match_number!(Decoration as u32, $number; $($arms)+) };
}

#[inline(always)]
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

#[inline(always)]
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
        _ => Qualifiers::empty(),
    }
}

/// What an operation must preserve under a fast-math mode. The IR has one flag for all kinds of reshaping.
pub(super) fn fast_math_flags(mode: u32) -> AluFlags {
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

/// A small number that must leave its type's largest value free.
fn narrow<T: TryFrom<u32>>(decoration: &Decoration<'_>) -> Result<T> {
    let number = decoration.operand()?;
    let fits = T::try_from(number.saturating_add(1)).and_then(|_| T::try_from(number));
    fits.map_err(|_| {
        fault!(Invalid, "a component, index, stream or transform-feedback number is too large: {number}")
    })
}

/// Adds what a decoration says of a variable or a member. One that means nothing there changes nothing.
#[inline(always)]
pub(super) fn apply(all: &mut Decorations, decoration: &Decoration<'_>) -> Result {
    match_decoration! { decoration.number;
        Location => *all = all.with_location(decoration.operand()?),
        Binding => *all = all.with_binding(decoration.operand()?),
        DescriptorSet => *all = all.with_set(decoration.operand()?),
        _ => return apply_uncommon(all, decoration),
    }
    Ok(())
}

#[inline(never)]
fn apply_uncommon(all: &mut Decorations, decoration: &Decoration<'_>) -> Result {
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
        Some(known) => fault!(Unsupported, "the built-in {known:?} is not supported"),
        None => fault!(Unsupported, "built-in {number} is unknown"),
    })
}

impl<'a> Translator<'a> {
    #[inline(always)]
    pub(super) fn decorate(&mut self, inst: Inst<'a>) -> Result {
        let ([target, number], operands) = inst.split()?;
        self.add_decoration(target, number, operands)
    }

    #[inline(always)]
    fn add_decoration(&mut self, target: u32, number: u32, operands: &'a [u32]) -> Result {
        let is_layout = match_decoration! { number;
            Location | Binding | DescriptorSet | Block | ArrayStride | SpecId | Flat => true,
            _ => false,
        };
        if !is_layout {
            self.set_entry_flags(target, number, operands)?;
        }
        self.push_decoration(target, Decoration::WHOLE, number, operands)
    }

    fn set_entry_flags(&mut self, target: u32, number: u32, operands: &[u32]) -> Result {
        let entry = self.ids.get_mut(target)?;
        entry.access |= access_flag(number);
        entry.alu_flags |= match_decoration! { number;
            RelaxedPrecision => AluFlags::RELAXED_PRECISION,
            NoContraction => AluFlags::EXACT,
            NoSignedWrap => AluFlags::NO_SIGNED_WRAP,
            NoUnsignedWrap => AluFlags::NO_UNSIGNED_WRAP,
            FPFastMathMode => fast_math_flags(split::<1>(operands)?.0[0]) | Entry::OWN_FAST_MATH,
            _ => AluFlags::empty(),
        };
        if number == D::BuiltIn as u32 && operands == [spirv::BuiltIn::WorkgroupSize as u32] {
            self.module.workgroup_size = Some(target);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn member_decorate(&mut self, inst: Inst<'a>) -> Result {
        let ([target, member, number], operands) = inst.split()?;
        self.push_decoration(target, member.min(Decoration::WHOLE - 1), number, operands)
    }

    #[inline(always)]
    pub(super) fn name_member(&mut self, target: u32, member: u32, name: Name) -> Result {
        let (number, member) = (Decoration::MEMBER_NAME, member.min(Decoration::WHOLE - 1));
        self.link_decoration(target, Decoration { number, member, operands: &[], name, previous: 0 })
    }

    #[inline(always)]
    fn push_decoration(&mut self, target: u32, member: u32, number: u32, operands: &'a [u32]) -> Result {
        self.fixups.has_invariant |= number == D::Invariant as u32;
        self.link_decoration(target, Decoration { number, member, operands, name: Name::NONE, previous: 0 })
    }

    #[inline(always)]
    fn link_decoration(&mut self, target: u32, decoration: Decoration<'a>) -> Result {
        let entry = self.ids.get_mut(target)?;
        let previous = std::mem::replace(&mut entry.decorations, self.decorations.len() as u32 + 1);
        self.decorations.push(Decoration { previous, ..decoration });
        Ok(())
    }

    pub(super) fn group_decorate(&mut self, inst: Inst<'a>) -> Result {
        let ([group], targets) = inst.split()?;
        self.ids.payload(group, Kind::Other, "a decoration group")?;
        let last = self.ids.get(group).decorations;
        for target in targets.chunks(if inst.is(Op::GroupDecorate) { 1 } else { 2 }) {
            let mut link = last;
            while let Some(&Decoration { number, operands, .. }) = self.next_decoration(&mut link) {
                self.spend(1)?;
                match *target {
                    [id, member] => {
                        self.push_decoration(id, member.min(Decoration::WHOLE - 1), number, operands)?
                    }
                    _ => self.add_decoration(target[0], number, operands)?,
                }
            }
        }
        Ok(())
    }

    /// Steps through a list that starts at an entry's `decorations`, last declared first.
    #[inline(always)]
    pub(crate) fn next_decoration(&self, link: &mut u32) -> Option<&Decoration<'a>> {
        next(&self.decorations, link)
    }

    /// The operands of an id's decoration of this kind.
    #[inline]
    pub(crate) fn decoration(&self, id: u32, kind: D) -> Option<&'a [u32]> {
        let mut link = self.ids.get(id).decorations;
        let mut list = std::iter::from_fn(|| self.next_decoration(&mut link));
        list.find(|found| found.is(kind) && found.member == Decoration::WHOLE).map(|found| found.operands)
    }

    /// The first operand of an id's decoration of this kind.
    #[inline]
    pub(crate) fn decoration_operand(&self, id: u32, kind: D) -> Option<u32> {
        self.decoration(id, kind)?.first().copied()
    }
}
