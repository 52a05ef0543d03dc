//! Subgroup and quad operations, and derivatives. Each invocation computes its own result from the registers of the others.
//! Helper invocations take part like any other, and a value of an inactive invocation is undefined.

use nir::{AluFlags, AluOp, BaseType, Intrinsic, IntrinsicOp as Op, Shape, Value, index};

use super::subgroup::{Mask, lanes};
use super::{Lane, Machine, unsupported};
use crate::error::Result;
use crate::value::{Scalar, Vector, mask};

const BALLOT: Shape = Shape::new(32, 4);

fn to_ballot(mask: Mask) -> Vector {
    Vector::of(BALLOT, (0..4).map(|word| (mask >> (32 * word)) as u32))
}

/// The bits of a ballot, and which of them are undefined.
fn from_ballot(ballot: &Vector) -> (Mask, Mask) {
    let join = |field: fn(Scalar) -> u64| {
        (0..4).fold(0, |all, word| all | Mask::from(field(ballot.at(word))) << (32 * word))
    };
    (join(|word| word.bits), join(|word| word.undefined))
}

/// The invocations below this one.
fn below(lane: usize) -> Mask {
    Mask::MAX.checked_shr(Mask::BITS.saturating_sub(lane as u32)).unwrap_or(0)
}

/// The aligned run of `size` invocations that holds this one.
fn cluster(lane: usize, size: usize) -> Mask {
    let first = lane - lane % size.max(1);
    below(first.saturating_add(size).min(Mask::BITS as usize)) & !below(first)
}

/// The active invocations of this one's ballot, provided that the ballots make those a part of a partition: each holds its
/// own invocation, and either equals this one or has nothing in common with it.
fn own_part(lane: &Lane<'_, '_>, ballot: Value) -> Option<Mask> {
    let active = lane.subgroup.active();
    let part_of = |other: usize| {
        let (bits, undefined) = from_ballot(&lane.subgroup.get(other, ballot));
        (undefined & active == 0 && bits >> other & 1 != 0).then_some(bits & active)
    };
    let own = part_of(lane.index)?;
    lanes(active)
        .all(|other| part_of(other).is_some_and(|part| part == own || part & own == 0))
        .then_some(own)
}

impl<'a> Machine<'a> {
    pub(super) fn subgroup_op(
        &mut self,
        lane: &Lane<'_, 'a>,
        intrinsic: Intrinsic<'a>,
    ) -> Result<Option<Vector>> {
        let (op, own, active) = (intrinsic.op(), lane.index, lane.subgroup.active());
        if op == Op::ELECT {
            return Ok(Some(Vector::of(Shape::BOOL, [active & below(own) == 0])));
        }
        let families = [Self::permute, Self::vote, Self::read_ballot, Self::reduce];
        let result = families.into_iter().find_map(|family| family(self, lane, intrinsic));
        result.map(Some).ok_or_else(|| unsupported(self.shader, intrinsic))
    }

    /// The ops that read one other invocation's value.
    fn permute(&mut self, lane: &Lane<'_, 'a>, intrinsic: Intrinsic<'a>) -> Option<Vector> {
        let (own, value) = (lane.index as u64, intrinsic.srcs().next()?);
        let selector =
            intrinsic.srcs().skip(1).last().map_or(Scalar::default(), |selector| lane.scalar(selector));
        let (pattern, quad) = (u64::from(intrinsic.get(index::Base).unwrap_or(0)), own & !3);
        let other = match intrinsic.op() {
            Op::READ_FIRST_INVOCATION => lane.subgroup.active().trailing_zeros().into(),
            Op::READ_INVOCATION | Op::SHUFFLE => selector.bits,
            Op::SHUFFLE_XOR => own ^ selector.bits,
            Op::SHUFFLE_UP => own.wrapping_sub(selector.bits),
            Op::SHUFFLE_DOWN => own + selector.bits,
            Op::ROTATE => {
                let size = intrinsic
                    .get(index::ClusterSize)
                    .filter(|&size| size != 0)
                    .unwrap_or(self.launch.subgroup_size);
                own - own % u64::from(size) + (own + selector.bits) % u64::from(size)
            }
            Op::QUAD_BROADCAST if selector.bits < 4 => quad + selector.bits,
            Op::QUAD_BROADCAST => u64::MAX,
            Op::QUAD_SWAP_HORIZONTAL => own ^ 1,
            Op::QUAD_SWAP_VERTICAL => own ^ 2,
            Op::QUAD_SWAP_DIAGONAL => own ^ 3,
            Op::QUAD_SWIZZLE_AMD => quad + (pattern >> (2 * (own % 4)) & 3),
            Op::MASKED_SWIZZLE_AMD => own & !31 | ((own & pattern | pattern >> 5) ^ pattern >> 10) & 31,
            Op::WRITE_INVOCATION_AMD => {
                return Some(
                    lane.get(intrinsic.src((own == selector.bits).into())).defined_if(selector.is_defined()),
                );
            }
            _ => return None,
        };
        let inactive_gives_zero = matches!(intrinsic.op(), Op::QUAD_SWIZZLE_AMD | Op::MASKED_SWIZZLE_AMD);
        let missing = || {
            if inactive_gives_zero {
                Vector::new(intrinsic.shape(), [])
            } else {
                Vector::undefined(intrinsic.shape())
            }
        };
        let found = usize::try_from(other).ok().and_then(|other| lane.get_from(other, value));
        Some(found.unwrap_or_else(missing).defined_if(selector.is_defined()))
    }

    /// The ops that test a value in each invocation.
    fn vote(&mut self, lane: &Lane<'_, 'a>, intrinsic: Intrinsic<'a>) -> Option<Vector> {
        let (op, value) = (intrinsic.op(), intrinsic.srcs().next()?);
        let among = match op {
            Op::QUAD_VOTE_ALL | Op::QUAD_VOTE_ANY => lane.subgroup.active() & cluster(lane.index, 4),
            Op::VOTE_ALL | Op::VOTE_ANY | Op::VOTE_IEQ | Op::VOTE_FEQ => lane.subgroup.active(),
            Op::BALLOT | Op::BALLOT_WORD | Op::PARTITION => lane.subgroup.active(),
            _ => return None,
        };
        let own = lane.get(value);
        let compares_floats =
            op == Op::VOTE_FEQ || intrinsic.get(index::SourceType).is_some_and(BaseType::is_float);
        let (mut passed, mut is_defined) = (0, true);
        for other in lanes(among) {
            let theirs = lane.subgroup.get(other, value);
            let passes = match op {
                // A NaN equals nothing, but its invocation still has a partition of its own.
                Op::PARTITION if other == lane.index => true,
                _ if compares_floats => {
                    let shape = Shape::new(1, own.shape().components());
                    let equal = self.arithmetic.evaluate(
                        AluOp::FEQ,
                        AluFlags::EXACT,
                        shape,
                        &[own.clone(), theirs.clone()],
                    );
                    (0..shape.components()).all(|at| equal.at(at).bits != 0)
                }
                Op::VOTE_IEQ | Op::PARTITION => own.bits() == theirs.bits(),
                _ => theirs.at(0).bits != 0,
            };
            passed |= Mask::from(passes) << other;
            is_defined &= theirs.is_defined();
        }
        let result = match op {
            Op::BALLOT | Op::PARTITION => to_ballot(passed),
            Op::BALLOT_WORD => Vector::of(intrinsic.shape(), [passed as u64]),
            Op::VOTE_ANY | Op::QUAD_VOTE_ANY => Vector::of(Shape::BOOL, [passed != 0]),
            _ => Vector::of(Shape::BOOL, [passed == among]),
        };
        Some(result.defined_if(is_defined))
    }

    /// The ops that take a ballot apart.
    fn read_ballot(&mut self, lane: &Lane<'_, 'a>, intrinsic: Intrinsic<'a>) -> Option<Vector> {
        let (op, own, all) = (intrinsic.op(), lane.index, below(self.launch.subgroup_size as usize));
        let read = match op {
            Op::INVERSE_BALLOT => Some(1 << own),
            Op::BALLOT_BITFIELD_EXTRACT => {
                let bit = lane.scalar(intrinsic.src(1)).get().and_then(|at| Mask::checked_shl(1, at as u32));
                bit.filter(|bit| bit & all != 0)
            }
            Op::BALLOT_BIT_COUNT_REDUCE | Op::BALLOT_FIND_LSB | Op::BALLOT_FIND_MSB => Some(all),
            Op::BALLOT_BIT_COUNT_INCLUSIVE => Some(below(own + 1)),
            Op::BALLOT_BIT_COUNT_EXCLUSIVE => Some(below(own)),
            _ => return None,
        };
        let (bits, undefined) = from_ballot(&lane.get(intrinsic.src(0)));
        let number = read.and_then(|read| match op {
            Op::BALLOT_FIND_LSB => lanes(bits & read).next().map(|lane| lane as u32),
            Op::BALLOT_FIND_MSB => (bits & read).checked_ilog2(),
            _ => Some((bits & read).count_ones()),
        });
        let result = number
            .map_or(Vector::undefined(intrinsic.shape()), |number| Vector::of(intrinsic.shape(), [number]));
        Some(result.defined_if(undefined & read.unwrap_or(0) == 0))
    }

    /// Reductions and scans.
    fn reduce(&mut self, lane: &Lane<'_, 'a>, intrinsic: Intrinsic<'a>) -> Option<Vector> {
        let (op, own) = (intrinsic.get(index::AluOp)?, lane.index);
        let among = match intrinsic.op() {
            Op::REDUCE | Op::PARTITIONED_REDUCE => Mask::MAX,
            Op::CLUSTERED_REDUCE => cluster(own, intrinsic.get(index::ClusterSize)? as usize),
            Op::INCLUSIVE_SCAN | Op::PARTITIONED_INCLUSIVE_SCAN => below(own + 1),
            Op::EXCLUSIVE_SCAN | Op::PARTITIONED_EXCLUSIVE_SCAN => below(own),
            _ => return None,
        };
        let Some(part) = intrinsic.srcs().nth(1).map_or(Some(Mask::MAX), |ballot| own_part(lane, ballot))
        else {
            return Some(Vector::undefined(intrinsic.shape()));
        };
        let among = among & lane.subgroup.active();
        self.steps += u64::from(among.count_ones());
        let values = lanes(among & part).map(|other| lane.subgroup.get(other, intrinsic.src(0)));
        let flags = in_any_order(intrinsic.flags());
        let result = values.reduce(|sum, value| self.arithmetic.apply(op, flags, &[sum, value]));
        let identity = || Vector::from_fn(intrinsic.shape(), |_| identity(op, intrinsic.shape().bit_size()));
        Some(result.unwrap_or_else(identity))
    }

    pub(super) fn derivative(&mut self, lane: &Lane<'_, 'a>, intrinsic: Intrinsic<'a>) -> Option<Vector> {
        let axis = usize::from(matches!(intrinsic.op(), Op::DDY | Op::DDY_FINE | Op::DDY_COARSE));
        let is_coarse = match intrinsic.op() {
            Op::DDX_FINE | Op::DDY_FINE => false,
            // The others may be either, and a variation tries both.
            Op::DDX_COARSE | Op::DDY_COARSE => self.choose(2) == 0,
            _ => self.choose(2) == 1,
        };
        let [near, far] = quad_neighbours(lane, intrinsic.src(0), axis, is_coarse)?;
        Some(self.arithmetic.apply(AluOp::FSUB, intrinsic.flags(), &[far, near]))
    }
}

/// A reduction may combine its values in any order, so even an exact one has no fixed rounding.
fn in_any_order(flags: AluFlags) -> AluFlags {
    let kept = AluFlags::PRESERVE_NAN | AluFlags::PRESERVE_INF | AluFlags::PRESERVE_SIGNED_ZERO;
    if flags.contains(AluFlags::EXACT) { (flags - AluFlags::EXACT) | kept } else { flags }
}

/// A value in the two invocations of the quad whose difference is its derivative along an axis, if both are active.
pub(super) fn quad_neighbours(
    lane: &Lane<'_, '_>,
    value: Value,
    axis: usize,
    is_coarse: bool,
) -> Option<[Vector; 2]> {
    let step = 1 << axis;
    let near = lane.index & if is_coarse { !3 } else { !step };
    Some([lane.get_from(near, value)?, lane.get_from(near + step, value)?])
}

/// The value that an op leaves every other one unchanged with.
fn identity(op: AluOp, bit_size: u8) -> Scalar {
    match op {
        AluOp::FMUL => Scalar::float(1.0, bit_size),
        AluOp::FMIN => Scalar::float(f64::INFINITY, bit_size),
        AluOp::FMAX => Scalar::float(f64::NEG_INFINITY, bit_size),
        AluOp::IMUL => Scalar::new(1u8),
        AluOp::IAND | AluOp::UMIN => Scalar::new(mask(bit_size)),
        AluOp::IMIN => Scalar::new(mask(bit_size) >> 1),
        AluOp::IMAX => Scalar::new(!(mask(bit_size) >> 1)),
        _ => Scalar::default(),
    }
}
