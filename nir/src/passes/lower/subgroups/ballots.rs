//! Ballots, the operations that read one, and votes, as arithmetic on masks.

use super::lanes::{self, resize};
use super::{Lowering, Operation, all_equal, with_flags};
use crate::passes::lower::partitions::for_each_part;
use crate::{BaseType, Builder, IntrinsicOp as Op, Shape, Value, index};

impl Lowering {
    pub(super) fn ballot_op(&mut self, b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
        let [source, ..] = operation.sources;
        Some(match operation.op {
            Op::BALLOT | Op::BALLOT_WORD => {
                let mask = self.lanes.ballot(b, source);
                let ballot = resize(b, mask, operation.shape);
                self.narrow_ballots.insert(ballot, mask);
                ballot
            }
            Op::ELECT => {
                let (first, own) = (self.first_active(b), self.lanes.own(b));
                b.ieq(first, own)
            }
            Op::VOTE_ALL | Op::VOTE_ANY => self.vote(b, source, operation.op == Op::VOTE_ALL, None),
            Op::QUAD_VOTE_ALL | Op::QUAD_VOTE_ANY => {
                let quad = self.lanes.cluster(b, 4);
                self.vote(b, source, operation.op == Op::QUAD_VOTE_ALL, Some(quad))
            }
            Op::VOTE_IEQ | Op::VOTE_FEQ => {
                let first = b.read_first_invocation(b.shape(source), source);
                let is_float = operation.op == Op::VOTE_FEQ;
                let agrees = with_flags(b, operation.flags, |b| all_equal(b, source, first, is_float));
                b.vote_all(Shape::BOOL, agrees)
            }
            Op::PARTITION => self.partition(b, operation),
            _ => return self.read_ballot(b, operation),
        })
    }

    fn read_ballot(&self, b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
        operation.op.info()?.source_name(0).filter(|&name| name == "ballot")?;
        let [ballot, lane, _] = operation.sources;
        let (mask, own) = (self.mask_of(b, ballot), self.lanes.own(b));
        let range = match operation.op {
            Op::INVERSE_BALLOT => return Some(lanes::contains(b, mask, own)),
            Op::BALLOT_BITFIELD_EXTRACT => return Some(lanes::contains(b, mask, lane)),
            // If the lowest bit lies beyond the subgroup, the result is undefined.
            Op::BALLOT_FIND_LSB => return Some(lanes::lowest(b, mask)),
            Op::BALLOT_BIT_COUNT_INCLUSIVE => Some(self.lanes.through(b, own)),
            Op::BALLOT_BIT_COUNT_EXCLUSIVE => Some(self.lanes.below(b, own)),
            _ => (!self.narrow_ballots.contains_key(&ballot)).then(|| self.lanes.all(b)),
        };
        let mask = range.map_or(mask, |range| b.iand(mask, range));
        Some(if operation.op == Op::BALLOT_FIND_MSB {
            lanes::highest(b, mask)
        } else {
            lanes::count(b, mask)
        })
    }

    /// The bits of a ballot of four words that a subgroup may have.
    pub(super) fn mask_of(&self, b: &mut Builder<'_>, ballot: Value) -> Value {
        self.narrow_ballots.get(&ballot).copied().unwrap_or_else(|| resize(b, ballot, self.lanes.mask_shape))
    }

    pub(super) fn first_active(&self, b: &mut Builder<'_>) -> Value {
        let active = self.lanes.active(b);
        lanes::lowest(b, active)
    }

    /// Whether a condition holds in all, or else in any, of the active invocations of a mask or of the subgroup.
    pub(super) fn vote(
        &self,
        b: &mut Builder<'_>,
        condition: Value,
        is_all: bool,
        among: Option<Value>,
    ) -> Value {
        // An inactive invocation has no bit in a ballot, so "all" looks for one in which the condition fails.
        let sought = if is_all { b.inot(condition) } else { condition };
        let found = self.ballot_among(b, sought, among);
        if is_all { lanes::none(b, found) } else { lanes::any(b, found) }
    }

    pub(super) fn ballot_among(&self, b: &mut Builder<'_>, condition: Value, among: Option<Value>) -> Value {
        let mask = self.lanes.ballot(b, condition);
        among.map_or(mask, |among| b.iand(mask, among))
    }

    fn partition(&self, b: &mut Builder<'_>, operation: &Operation) -> Value {
        let active = |b: &mut Builder<'_>| self.lanes.active(b);
        let source_type = b.as_intrinsic(operation.instr).and_then(|it| it.get(index::SourceType));
        let (key, is_float) = (operation.sources[0], source_type.is_some_and(BaseType::is_float));
        let part = match self.target.is_single() {
            true => active(b),
            false => with_flags(b, operation.flags, |b| {
                for_each_part(b, key, is_float, |b| with_flags(b, Default::default(), active))
            }),
        };
        resize(b, part, operation.shape)
    }
}
