//! Subgroup operations: the core ones, their older KHR and AMD spellings, and the partitioned ones.

use nir::{AluOp, IntrinsicOp, Scope, Shape, Value};
use spirv::{GroupOperation, Op};

use super::context::{Context, expected, invalid, unsupported};
use super::numeric::Class::{self, Bool, Float, Integer};
use super::numeric::Numeric;
use super::sync;
use crate::fault::Result;

/// The ops that combine values, and what they take.
pub(super) const fn combining_op(op: Op) -> Option<(Class, AluOp)> {
    use Op::*;
    Some(match op {
        GroupNonUniformIAdd | GroupIAdd | GroupIAddNonUniformAMD => (Integer, AluOp::IADD),
        GroupNonUniformFAdd | GroupFAdd | GroupFAddNonUniformAMD => (Float, AluOp::FADD),
        GroupNonUniformIMul | GroupIMulKHR => (Integer, AluOp::IMUL),
        GroupNonUniformFMul | GroupFMulKHR => (Float, AluOp::FMUL),
        GroupNonUniformSMin | GroupSMin | GroupSMinNonUniformAMD => (Integer, AluOp::IMIN),
        GroupNonUniformUMin | GroupUMin | GroupUMinNonUniformAMD => (Integer, AluOp::UMIN),
        GroupNonUniformFMin | GroupFMin | GroupFMinNonUniformAMD => (Float, AluOp::FMIN),
        GroupNonUniformSMax | GroupSMax | GroupSMaxNonUniformAMD => (Integer, AluOp::IMAX),
        GroupNonUniformUMax | GroupUMax | GroupUMaxNonUniformAMD => (Integer, AluOp::UMAX),
        GroupNonUniformFMax | GroupFMax | GroupFMaxNonUniformAMD => (Float, AluOp::FMAX),
        GroupNonUniformBitwiseAnd | GroupBitwiseAndKHR => (Integer, AluOp::IAND),
        GroupNonUniformBitwiseOr | GroupBitwiseOrKHR => (Integer, AluOp::IOR),
        GroupNonUniformBitwiseXor | GroupBitwiseXorKHR => (Integer, AluOp::IXOR),
        GroupNonUniformLogicalAnd | GroupLogicalAndKHR => (Bool, AluOp::IAND),
        GroupNonUniformLogicalOr | GroupLogicalOrKHR => (Bool, AluOp::IOR),
        GroupNonUniformLogicalXor | GroupLogicalXorKHR => (Bool, AluOp::IXOR),
        _ => return None,
    })
}

/// What follows an instruction's result and scope.
#[derive(Clone, Copy)]
enum Form {
    /// Operands of these types, and then the result has the last one's.
    Fixed(IntrinsicOp, &'static [Numeric]),
    /// A value of the result's type.
    Move(IntrinsicOp),
    /// A value of the result's type, and an integer that picks an invocation.
    MoveFrom(IntrinsicOp),
    AllEqual,
    BitCount,
    Combine(Class, AluOp),
    Partition,
    QuadSwap,
    Rotate,
}

const HAS_SCOPE: bool = true;
const NO_SCOPE: bool = false;

const fn form(op: Op) -> Option<(bool, Form)> {
    use Form::{Fixed, Move, MoveFrom};
    use IntrinsicOp as Ir;
    const BALLOT: Numeric = Numeric::BALLOT;
    const BOOL: Numeric = Numeric::BOOL;
    const UINT: Numeric = Numeric::UINT;
    Some(match op {
        Op::GroupNonUniformElect => (HAS_SCOPE, Fixed(Ir::ELECT, &[BOOL])),
        Op::GroupNonUniformAll | Op::GroupAll => (HAS_SCOPE, Fixed(Ir::VOTE_ALL, &[BOOL, BOOL])),
        Op::GroupNonUniformAny | Op::GroupAny => (HAS_SCOPE, Fixed(Ir::VOTE_ANY, &[BOOL, BOOL])),
        Op::SubgroupAllKHR => (NO_SCOPE, Fixed(Ir::VOTE_ALL, &[BOOL, BOOL])),
        Op::SubgroupAnyKHR => (NO_SCOPE, Fixed(Ir::VOTE_ANY, &[BOOL, BOOL])),
        Op::GroupNonUniformQuadAllKHR => (NO_SCOPE, Fixed(Ir::QUAD_VOTE_ALL, &[BOOL, BOOL])),
        Op::GroupNonUniformQuadAnyKHR => (NO_SCOPE, Fixed(Ir::QUAD_VOTE_ANY, &[BOOL, BOOL])),
        Op::GroupNonUniformAllEqual => (HAS_SCOPE, Form::AllEqual),
        Op::SubgroupAllEqualKHR => (NO_SCOPE, Form::AllEqual),

        Op::GroupNonUniformBallot => (HAS_SCOPE, Fixed(Ir::BALLOT, &[BOOL, BALLOT])),
        Op::SubgroupBallotKHR => (NO_SCOPE, Fixed(Ir::BALLOT, &[BOOL, BALLOT])),
        Op::GroupNonUniformInverseBallot => (HAS_SCOPE, Fixed(Ir::INVERSE_BALLOT, &[BALLOT, BOOL])),
        Op::GroupNonUniformBallotBitExtract => {
            (HAS_SCOPE, Fixed(Ir::BALLOT_BITFIELD_EXTRACT, &[BALLOT, UINT, BOOL]))
        }
        Op::GroupNonUniformBallotBitCount => (HAS_SCOPE, Form::BitCount),
        Op::GroupNonUniformBallotFindLSB => (HAS_SCOPE, Fixed(Ir::BALLOT_FIND_LSB, &[BALLOT, UINT])),
        Op::GroupNonUniformBallotFindMSB => (HAS_SCOPE, Fixed(Ir::BALLOT_FIND_MSB, &[BALLOT, UINT])),
        Op::GroupNonUniformPartitionEXT => (NO_SCOPE, Form::Partition),

        Op::GroupNonUniformBroadcast | Op::GroupBroadcast => (HAS_SCOPE, MoveFrom(Ir::READ_INVOCATION)),
        Op::SubgroupReadInvocationKHR => (NO_SCOPE, MoveFrom(Ir::READ_INVOCATION)),
        Op::GroupNonUniformBroadcastFirst => (HAS_SCOPE, Move(Ir::READ_FIRST_INVOCATION)),
        Op::SubgroupFirstInvocationKHR => (NO_SCOPE, Move(Ir::READ_FIRST_INVOCATION)),
        Op::GroupNonUniformShuffle => (HAS_SCOPE, MoveFrom(Ir::SHUFFLE)),
        Op::SubgroupShuffleINTEL => (NO_SCOPE, MoveFrom(Ir::SHUFFLE)),
        Op::GroupNonUniformShuffleXor => (HAS_SCOPE, MoveFrom(Ir::SHUFFLE_XOR)),
        Op::SubgroupShuffleXorINTEL => (NO_SCOPE, MoveFrom(Ir::SHUFFLE_XOR)),
        Op::GroupNonUniformShuffleUp => (HAS_SCOPE, MoveFrom(Ir::SHUFFLE_UP)),
        Op::GroupNonUniformShuffleDown => (HAS_SCOPE, MoveFrom(Ir::SHUFFLE_DOWN)),
        Op::GroupNonUniformRotateKHR => (HAS_SCOPE, Form::Rotate),
        Op::GroupNonUniformQuadBroadcast => (HAS_SCOPE, MoveFrom(Ir::QUAD_BROADCAST)),
        Op::GroupNonUniformQuadSwap => (HAS_SCOPE, Form::QuadSwap),
        _ => match combining_op(op) {
            Some((class, op)) => (HAS_SCOPE, Form::Combine(class, op)),
            None => return None,
        },
    })
}

pub(super) fn translate(cx: &mut Context<'_, '_>, op: Op) -> Option<Result> {
    form(op).map(|(has_scope, form)| translate_form(cx, op, has_scope, form))
}

fn translate_form(cx: &mut Context<'_, '_>, op: Op, has_scope: bool, form: Form) -> Result {
    cx.result_ids()?;
    match if has_scope { sync::scope(cx)? } else { Scope::Subgroup } {
        Scope::Subgroup => {}
        Scope::Workgroup if cx.t.is_kernel() => return super::opencl::in_workgroup(cx, op),
        _ => return Err(unsupported("a group operation in a scope other than the subgroup")),
    }
    match form {
        Form::Fixed(op, types) => fixed(cx, op, types),
        Form::Move(op) => move_value(cx, |_| Ok((op, None, None))),
        Form::MoveFrom(op) => move_value(cx, |cx| Ok((op, Some(cx.index()?), None))),
        Form::Rotate => move_value(cx, |cx| {
            let delta = cx.index()?;
            Ok((IntrinsicOp::ROTATE, Some(delta), Some(if cx.has_more() { cluster_size(cx)? } else { 0 })))
        }),
        Form::QuadSwap => move_value(cx, |cx| Ok((quad_swap(cx.constant()?)?, None, None))),
        Form::AllEqual => all_equal(cx),
        Form::BitCount => bit_count(cx),
        Form::Combine(class, op) => combine(cx, class, op),
        Form::Partition => partition(cx),
    }
}

fn fixed(cx: &mut Context<'_, '_>, op: IntrinsicOp, types: &[Numeric]) -> Result {
    let read = |cx: &mut Context<'_, '_>, ty| if ty == Numeric::UINT { cx.index() } else { cx.operand(ty) };
    let (sources, result): (&[Value], _) = match *types {
        [first, second, result] => (&[read(cx, first)?, read(cx, second)?], result),
        [only, result] => (&[read(cx, only)?], result),
        _ => (&[], Numeric::BOOL),
    };
    let value = cx.b().intrinsic_value(op, result.shape(), sources, &[]);
    let ty = cx.numeric_result()?;
    if result == Numeric::UINT && ty.base.is_integer() {
        cx.define_resized(AluOp::U2U, value, ty)
    } else {
        cx.define(value)
    }
}

/// Takes a value from another invocation. `rest` reads what follows it, and gives the op, any second source and
/// any index. Matrices, arrays and structs move part by part.
fn move_value(
    cx: &mut Context<'_, '_>,
    rest: impl FnOnce(&mut Context<'_, '_>) -> Result<(IntrinsicOp, Option<Value>, Option<u32>)>,
) -> Result {
    let id = cx.word()?;
    let (op, second, index) = rest(cx)?;
    let (start, t) = (cx.t.leaves.len(), &mut *cx.t);
    let tree = t.tree(id)?;
    t.push_leaves(tree, t.type_of(id))?;
    for leaf in &mut t.leaves[start..] {
        let sources = [*leaf, second.unwrap_or(*leaf)];
        let sources = &sources[..1 + usize::from(second.is_some())];
        *leaf = t.b.intrinsic_value(op, t.b.shape(*leaf), sources, index.as_slice());
    }
    let ty = t.ty(cx.result_type)?;
    let moved = t.pop_leaves(start, ty)?;
    t.define_tree(ty, cx.result, moved)
}

fn quad_swap(direction: u32) -> Result<IntrinsicOp> {
    match direction {
        0 => Ok(IntrinsicOp::QUAD_SWAP_HORIZONTAL),
        1 => Ok(IntrinsicOp::QUAD_SWAP_VERTICAL),
        2 => Ok(IntrinsicOp::QUAD_SWAP_DIAGONAL),
        _ => Err(invalid("the direction of a quad swap must be 0, 1 or 2")),
    }
}

fn cluster_size(cx: &mut Context<'_, '_>) -> Result<u32> {
    let (id, size) = (cx.peek(), cx.constant()?);
    if size.is_power_of_two() { Ok(size) } else { Err(expected(id, "a power of two")) }
}

fn all_equal(cx: &mut Context<'_, '_>) -> Result {
    let operand = cx.number()?;
    cx.set_alu_flags(operand.ty.base);
    let b = cx.b();
    let value = match super::expand::convert::widening_op(operand.ty.base) {
        Some(widen) => b.alu(widen, &[operand.value]),
        None => operand.value,
    };
    let op = if operand.ty.base.is_float() { IntrinsicOp::VOTE_FEQ } else { IntrinsicOp::VOTE_IEQ };
    let value = b.intrinsic_value(op, Shape::BOOL, &[value], &[]);
    cx.define(value)
}

fn partition(cx: &mut Context<'_, '_>) -> Result {
    let operand = cx.number()?;
    cx.set_alu_flags(operand.ty.base);
    let value = cx.b().partition(Numeric::BALLOT.shape(), operand.value, operand.ty.base);
    cx.define(value)
}

pub(super) fn group_operation(cx: &mut Context<'_, '_>) -> Result<GroupOperation> {
    GroupOperation::from_u32(cx.word()?).ok_or_else(|| invalid("the group operation is unknown"))
}

fn bit_count(cx: &mut Context<'_, '_>) -> Result {
    let op = match group_operation(cx)? {
        GroupOperation::Reduce => IntrinsicOp::BALLOT_BIT_COUNT_REDUCE,
        GroupOperation::InclusiveScan => IntrinsicOp::BALLOT_BIT_COUNT_INCLUSIVE,
        GroupOperation::ExclusiveScan => IntrinsicOp::BALLOT_BIT_COUNT_EXCLUSIVE,
        _ => return Err(invalid("a ballot's bits are counted by a reduction or a scan")),
    };
    fixed(cx, op, &[Numeric::BALLOT, Numeric::UINT])
}

fn combine(cx: &mut Context<'_, '_>, class: Class, op: AluOp) -> Result {
    let (operation, operand) = (group_operation(cx)?, cx.number_of(class)?);
    let (shape, value) = (operand.ty.shape(), operand.value);
    if class == Float {
        cx.set_alu_flags(operand.ty.base);
    }
    let partitioned = match operation {
        GroupOperation::PartitionedReduceEXT => nir::Builder::partitioned_reduce,
        GroupOperation::PartitionedInclusiveScanEXT => nir::Builder::partitioned_inclusive_scan,
        _ => nir::Builder::partitioned_exclusive_scan,
    };
    let combined = match operation {
        GroupOperation::Reduce => cx.b().reduce(shape, value, op),
        GroupOperation::InclusiveScan => cx.b().inclusive_scan(shape, value, op),
        GroupOperation::ExclusiveScan => cx.b().exclusive_scan(shape, value, op),
        GroupOperation::ClusteredReduce => {
            let size = cluster_size(cx)?;
            cx.b().clustered_reduce(shape, value, op, size)
        }
        _ => {
            let ballot = cx.operand(Numeric::BALLOT)?;
            partitioned(cx.b(), shape, value, ballot, op)
        }
    };
    cx.define(combined)
}
