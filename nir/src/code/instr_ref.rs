//! A cheap typed view of one instruction, for the loops that look at every instruction of a body.

use super::record::{Class, Record, deref_op};
use crate::{
    Access, Alu, AluOp, Body, DerefKind, Instr, Intrinsic, IntrinsicOp, Marker, Shape, Value, VariableId,
};

/// An instruction that has been looked up once, and is decoded only as far as it is asked.
///
/// Unlike the public views, it gives sources as they are stored. While a [rewrite](super::rewrite) is pending, they
/// may name replaced values, which [`Body::current`] resolves.
#[derive(Clone, Copy)]
pub(crate) struct InstrRef<'a> {
    pub(super) body: &'a Body,
    pub(super) record: &'a Record,
}

/// The operands of `load_deref`, `store_deref` or `copy_deref`.
#[derive(Clone, Copy)]
pub(crate) enum DerefAccess {
    Load {
        pointer: Value,
        access: Access,
    },
    Store {
        pointer: Value,
        value: Value,
        access: Access,
    },
    /// `access` has the flags of both sides.
    Copy {
        target: Value,
        source: Value,
        access: Access,
    },
}

/// The other markers of a construct that one of its markers names.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MarkerLinks {
    /// An `If` or a `Loop` names its `Else` or any `Continuing`, and its end.
    Opening { middle: Option<Instr>, end: Instr },
    /// Every other marker of a construct names the opening one.
    Later { opening: Instr },
}

/// The sources of an instruction, sorted by their number, so that a pass can have straight code for each.
#[derive(Clone, Copy)]
pub(crate) enum ShortSources {
    One([Value; 1]),
    Two([Value; 2]),
    Three([Value; 3]),
    /// There are none, or they are pooled.
    Other,
}

impl Body {
    /// Looks up an instruction, which may have been removed.
    #[inline]
    pub(crate) fn at(&self, instr: impl Into<Instr>) -> InstrRef<'_> {
        InstrRef { body: self, record: self.record(instr.into()) }
    }

    /// The next marker or jump after an instruction that is in the list. That is [`Instr::END`] at the end.
    #[inline]
    pub(crate) fn next_flow(&self, instr: Instr) -> Instr {
        let mut next = self.at(instr).next();
        while !self.at(next).is_flow() {
            next = self.at(next).next();
        }
        next
    }

    /// All instructions and markers in order, like [`instrs`](Self::instrs), each looked up once.
    #[inline]
    pub(crate) fn ordered(&self) -> impl Iterator<Item = (Instr, InstrRef<'_>)> {
        self.follow(self.next(Instr::START), Instr::END, InstrRef::next)
    }

    /// The same from the last to the first.
    #[inline]
    pub(crate) fn reversed(&self) -> impl Iterator<Item = (Instr, InstrRef<'_>)> {
        self.follow(self.prev(Instr::END), Instr::START, InstrRef::prev)
    }

    #[inline(always)]
    fn follow<'a>(
        &'a self,
        mut at: Instr,
        end: Instr,
        step: impl Fn(InstrRef<'a>) -> Instr,
    ) -> impl Iterator<Item = (Instr, InstrRef<'a>)> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let this = (at != end).then(|| self.at(at))?;
                Some((std::mem::replace(&mut at, step(this)), this))
            },
        )
    }
}

impl<'a> InstrRef<'a> {
    #[inline]
    pub(crate) fn class(self) -> Class {
        self.record.class
    }

    /// Whether it is still in the list.
    #[inline]
    pub(crate) fn is_live(self) -> bool {
        self.record.is_live()
    }

    /// The shape of its result, or [`Shape::NONE`].
    #[inline]
    pub(crate) fn shape(self) -> Shape {
        self.record.shape
    }

    /// Its successor in the list. For a removed instruction, that is the one which followed it then.
    #[inline]
    pub(crate) fn next(self) -> Instr {
        Instr(self.record.next)
    }

    /// Its predecessor in the list.
    #[inline]
    pub(crate) fn prev(self) -> Instr {
        Instr(self.record.prev)
    }

    #[inline]
    pub(crate) fn has_sources(self) -> bool {
        self.record.has_sources()
    }

    #[inline]
    pub(crate) fn sources(self) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + 'a {
        self.record.operands(&self.body.pool).0.iter().map(|&source| Value(source))
    }

    #[inline(always)]
    pub(crate) fn short_sources(self) -> ShortSources {
        let [first, second, third, _] = self.record.words.map(Value);
        match self.record.short_source_count() {
            Some(2) => ShortSources::Two([first, second]),
            Some(3) => ShortSources::Three([first, second, third]),
            Some(1) => ShortSources::One([first]),
            _ => ShortSources::Other,
        }
    }

    /// Whether any source passes a test. It is unrolled for up to three sources, which nearly all instructions have.
    #[inline(always)]
    pub(crate) fn any_source(self, mut test: impl FnMut(Value) -> bool) -> bool {
        let Some(count) = self.record.short_source_count() else { return self.sources().any(test) };
        let [first, second, third, _] = self.record.words.map(Value);
        count > 0 && (test(first) || count > 1 && (test(second) || count > 2 && test(third)))
    }

    #[inline(always)]
    pub(crate) fn for_each_source(self, mut visit: impl FnMut(Value)) {
        match self.short_sources() {
            ShortSources::One([first]) => visit(first),
            ShortSources::Two([first, second]) => _ = (visit(first), visit(second)),
            ShortSources::Three([first, second, third]) => _ = (visit(first), visit(second), visit(third)),
            ShortSources::Other if self.has_sources() => self.sources().for_each(visit),
            ShortSources::Other => {}
        }
    }

    #[inline]
    pub(crate) fn alu_op(self) -> Option<AluOp> {
        (self.class() == Class::Alu).then_some(self.record.alu_op())
    }

    #[inline]
    pub(crate) fn alu(self) -> Option<Alu<'a>> {
        (self.class() == Class::Alu).then_some(Alu { body: self.body, record: self.record })
    }

    /// The op and the sources of an ALU instruction with `N` operands, if it has the usual encoding.
    #[inline]
    pub(crate) fn short_alu<const N: usize>(self) -> Option<(AluOp, [Value; N])> {
        let sources = std::array::from_fn(|at| Value(self.record.words[at]));
        self.record.is_alu_of(N).then_some((self.record.alu_op(), sources))
    }

    /// The sources of a `vec4` that has the usual encoding.
    #[inline]
    pub(crate) fn vec4(self) -> Option<[Value; 4]> {
        let operands =
            (self.alu_op() == Some(AluOp::VEC4)).then(|| self.record.narrow_operands(&self.body.pool))??;
        Some(operands.sources.map(Value))
    }

    /// Whether it is of this class, and gives a 32-bit scalar. A chain of tests of the class alone would become a jump
    /// table, which is slower for the few classes that make up most code.
    #[inline]
    pub(crate) fn is_word_of(self, class: Class) -> bool {
        const CLASS_AND_SHAPE: u64 = 0xffff_ffff_0000_00ff;
        self.record.form() & CLASS_AND_SHAPE == u64::from(Shape::WORD.0) << 32 | class as u64
    }

    /// Whether it is a marker or a jump.
    #[inline]
    pub(crate) fn is_flow(self) -> bool {
        matches!(self.class(), Class::Marker | Class::Jump)
    }

    /// Whether it is a `mov` or a `vec`.
    #[inline]
    pub(crate) fn is_copy(self) -> bool {
        self.class() == Class::Alu && self.record.alu_op().is_copy()
    }

    /// Whether it is a constant or an undef, which read nothing and may stand anywhere.
    #[inline]
    pub(crate) fn is_const_or_undef(self) -> bool {
        matches!(self.class(), Class::Const | Class::Undef)
    }

    /// The bits of a 32-bit scalar constant.
    #[inline]
    pub(crate) fn const_u32(self) -> Option<u32> {
        (self.class() == Class::Const && self.shape() == Shape::WORD).then_some(self.record.words[0])
    }

    /// The position of a parameter.
    #[inline]
    pub(crate) fn param(self) -> Option<u32> {
        (self.class() == Class::Param).then_some(self.record.words[0])
    }

    #[inline]
    pub(crate) fn is_marker(self, marker: Marker) -> bool {
        self.class() == Class::Marker && self.record.op as u8 == marker as u8
    }

    /// The links of a marker that belongs to an if or a loop.
    #[inline]
    pub(crate) fn marker_links(self) -> Option<MarkerLinks> {
        let [first, second, third, _] = self.record.words.map(Instr);
        let opening =
            |middle, end| MarkerLinks::Opening { middle: Some(middle).filter(|&it| it != Instr::START), end };
        match Marker::from_number((self.record.op as u8).into()).filter(|_| self.class() == Class::Marker)? {
            Marker::Start | Marker::End => None,
            Marker::If => Some(opening(second, third)),
            Marker::Loop => Some(opening(first, second)),
            _ => Some(MarkerLinks::Later { opening: first }),
        }
    }

    #[inline]
    pub(crate) fn deref_kind(self) -> Option<DerefKind> {
        (self.class() == Class::Deref).then(|| self.record.deref_kind(Value))
    }

    /// The variable of a `deref_var`.
    #[inline]
    pub(crate) fn variable(self) -> Option<VariableId> {
        let is_var = self.class() == Class::Deref && self.record.op == deref_op::VAR;
        is_var.then_some(VariableId(self.record.words[0]))
    }

    #[inline]
    pub(crate) fn intrinsic(self) -> Option<Intrinsic<'a>> {
        (self.class() == Class::Intrinsic).then_some(Intrinsic { body: self.body, record: self.record })
    }

    #[inline]
    pub(crate) fn is_intrinsic(self, op: IntrinsicOp) -> bool {
        self.class() == Class::Intrinsic && self.record.op == op.0
    }

    /// The operands of a load, a store or a copy through derefs, without a look at the table of intrinsics.
    #[inline]
    pub(crate) fn deref_access(self) -> Option<DerefAccess> {
        // The operands of these three fit in the record: their sources, then their indices in the order of their rows.
        let [first, second, third, fourth] = self.record.words;
        let (pointer, flags) = (Value(first), |word: u32| Access(word as _));
        Some(match self.intrinsic()?.op() {
            IntrinsicOp::LOAD_DEREF => DerefAccess::Load { pointer, access: flags(second) },
            IntrinsicOp::STORE_DEREF => {
                DerefAccess::Store { pointer, value: Value(second), access: flags(third) }
            }
            IntrinsicOp::COPY_DEREF => {
                DerefAccess::Copy { target: pointer, source: Value(second), access: flags(third | fourth) }
            }
            _ => return None,
        })
    }
}
