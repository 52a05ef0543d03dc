//! Reductions and scans from shuffles and ballots.
//!
//! All are built on one inclusive scan, Sklansky's, over a mask of *members*: the active invocations of the subgroup,
//! the cluster or the partition. Step `k` joins pairs of aligned blocks of `2^k` invocations. Each member of the upper
//! block reads the last member of the lower one, which by then holds that block's total:
//!
//! ```text
//! invocation   0   1   2   3   4   5   6   7        1, 4 and 5 are inactive
//! step 0       a   -   c  cd   -   -   g  gh
//! step 1       a   -  ac acd   -   -   g  gh
//! step 2       a   -  ac acd   -   - acdg acdgh
//! ```
//!
//! The mask says where that member is, so only members are ever read, however the subgroup has diverged. There is no
//! loop and no branch, and the identity is never an operand, so a sum of negative zeros stays negative. A reduction
//! then reads the last member, which gives all members the same bits, and an exclusive scan reads the one before.

use super::{Lowering, Operation, by_halves, lanes, map_components, with_flags};
use crate::{AluClass, AluFlags, AluOp, Builder, IntrinsicOp as Op, Literal, Value};

/// Which of the members an invocation combines.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    All,
    Inclusive,
    Exclusive,
}

impl Operation {
    fn extent(&self) -> Extent {
        match self.op {
            Op::INCLUSIVE_SCAN | Op::PARTITIONED_INCLUSIVE_SCAN => Extent::Inclusive,
            Op::EXCLUSIVE_SCAN | Op::PARTITIONED_EXCLUSIVE_SCAN => Extent::Exclusive,
            _ => Extent::All,
        }
    }

    fn partition(&self) -> Option<Value> {
        self.op.info()?.source_name(1).map(|_| self.sources[1])
    }
}

impl Lowering {
    /// `has_op` says that the machine only lacks the shape of the data.
    pub(super) fn reduction(
        &self,
        b: &mut Builder<'_>,
        operation: &Operation,
        op: AluOp,
        has_op: bool,
    ) -> Option<Value> {
        let (value, shape) = (operation.sources[0], operation.shape);
        let identity_bits = identity(op, shape.bit_size())?;
        let is_bitwise = matches!(op, AluOp::IAND | AluOp::IOR | AluOp::IXOR);
        Some(match shape.bit_size() {
            _ if self.span(operation) == 1 && operation.extent() == Extent::Exclusive => {
                b.imm_splat(shape, identity_bits)
            }
            _ if self.span(operation) == 1 => value,
            _ if has_op && shape.components() > 1 => {
                map_components(b, value, |b, part| operation.on(b, part))
            }
            1 => self.by_ballots(b, operation, op),
            8 | 16 if has_op => in_a_word(b, operation, op),
            64 if has_op && is_bitwise => by_halves(b, operation),
            _ => self.by_shuffles(b, operation, op, identity_bits),
        })
    }

    /// The size of the aligned block that holds all members.
    fn span(&self, operation: &Operation) -> u32 {
        match operation.op {
            Op::CLUSTERED_REDUCE => operation.cluster_size.clamp(1, self.lanes.max_size).next_power_of_two(),
            _ => self.lanes.max_size,
        }
    }

    /// The mask of this invocation's cluster or partition, if the operation has those.
    fn group(&self, b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
        let span = self.span(operation);
        match operation.partition() {
            Some(ballot) => Some(self.mask_of(b, ballot)),
            None => (span < self.lanes.max_size).then(|| self.lanes.cluster(b, span)),
        }
    }

    /// Combines Booleans by counting the bits of a ballot.
    fn by_ballots(&self, b: &mut Builder<'_>, operation: &Operation, op: AluOp) -> Value {
        let (group, own) = (self.group(b, operation), self.lanes.own(b));
        let range = match operation.extent() {
            Extent::All => None,
            Extent::Inclusive => Some(self.lanes.through(b, own)),
            Extent::Exclusive => Some(self.lanes.below(b, own)),
        };
        let among = group.into_iter().chain(range).reduce(|group, range| b.iand(group, range));
        map_components(b, operation.sources[0], |b, condition| {
            if op != AluOp::IXOR {
                return self.vote(b, condition, op == AluOp::IAND, among);
            }
            let set = self.ballot_among(b, condition, among);
            let count = lanes::count(b, set);
            let parity = b.iand_imm(count, 1);
            b.ine_imm(parity, 0)
        })
    }

    fn by_shuffles(&self, b: &mut Builder<'_>, operation: &Operation, op: AluOp, identity: u64) -> Value {
        let (shape, own, group) = (operation.shape, self.lanes.own(b), self.group(b, operation));
        let active = self.lanes.active(b);
        let members = group.map_or(active, |group| b.iand(active, group));
        // SPIR-V's group minimum and maximum pass over NaNs, whatever the float controls are.
        let mut flags = operation.flags;
        flags |=
            if matches!(op, AluOp::FMIN | AluOp::FMAX) { AluFlags::PRESERVE_NAN } else { AluFlags::empty() };
        // A partial sum may overflow where the whole does not.
        flags -= AluFlags::NO_SIGNED_WRAP | AluFlags::NO_UNSIGNED_WRAP;

        let mut scan = operation.sources[0];
        for step in 0..self.span(operation).ilog2() {
            let block = b.iand_imm(own, u64::MAX << step);
            let (has_lower, lower) = self.read_before(b, scan, members, block, 2 << step);
            let joined = with_flags(b, flags, |b| b.alu(op, &[lower, scan]));
            scan = b.bcsel(has_lower, joined, scan);
        }
        match operation.extent() {
            Extent::Inclusive => scan,
            Extent::Exclusive => {
                let (has_previous, previous) = self.read_before(b, scan, members, own, self.lanes.max_size);
                let identity = b.imm_splat(shape, identity);
                b.bcsel(has_previous, previous, identity)
            }
            Extent::All => {
                let last = lanes::highest(b, members);
                if group.is_some() {
                    b.shuffle(shape, scan, last)
                } else {
                    b.read_invocation(shape, scan, last)
                }
            }
        }
    }

    /// Reads a value in the last member before `end`. Also gives whether there is one in this invocation's aligned
    /// block of `span`. If not, the value is its own.
    fn read_before(
        &self,
        b: &mut Builder<'_>,
        value: Value,
        members: Value,
        end: Value,
        span: u32,
    ) -> (Value, Value) {
        let (own, before) = (self.lanes.own(b), self.lanes.below(b, end));
        let candidates = b.iand(members, before);
        let last = lanes::highest(b, candidates);
        // The -1 of an empty mask differs from any invocation in its high bits.
        let difference = b.ixor(last, own);
        let exists = b.ult_imm(difference, span.into());
        let source = b.bcsel(exists, last, own);
        (exists, b.shuffle(b.shape(value), value, source))
    }
}

/// Runs an 8- or 16-bit operation in 32 bits.
fn in_a_word(b: &mut Builder<'_>, operation: &Operation, op: AluOp) -> Value {
    let (value, bit_size) = (operation.sources[0], operation.shape.bit_size());
    if op.result().class() == AluClass::Float {
        return with_flags(b, operation.flags, |b| {
            let wide = b.f2f(value, 32);
            let combined = operation.on(b, wide);
            b.f2f(combined, 16)
        });
    }
    // In the high bits of the word, a signed value keeps its order and the identity narrows to the right one.
    let shift = if matches!(op, AluOp::IMIN | AluOp::IMAX) { 32 - u64::from(bit_size) } else { 0 };
    let word = b.u2u(value, 32);
    let word = b.ishl_imm(word, shift);
    let combined = operation.on(b, word);
    let combined = b.ushr_imm(combined, shift);
    b.u2u(combined, bit_size)
}

/// What an exclusive scan gives its first member, or `None` if the op cannot combine values of this size. Such an
/// instruction has no meaning, and stays for the target's check to name.
fn identity(op: AluOp, bit_size: u8) -> Option<u64> {
    let sign = 1 << (bit_size - 1);
    Some(match op {
        _ if !op.result().class().admits(bit_size) => return None,
        AluOp::IADD | AluOp::FADD | AluOp::IOR | AluOp::IXOR | AluOp::UMAX => 0,
        AluOp::IAND | AluOp::UMIN => u64::MAX,
        AluOp::IMUL => 1,
        AluOp::IMIN => sign - 1,
        AluOp::IMAX => sign,
        AluOp::FMUL => Literal::float_bits(1.0, bit_size),
        AluOp::FMIN => Literal::float_bits(f64::INFINITY, bit_size),
        AluOp::FMAX => Literal::float_bits(f64::NEG_INFINITY, bit_size),
        _ => return None,
    })
}
