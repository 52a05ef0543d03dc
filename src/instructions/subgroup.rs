//! Subgroup operations: the core ones, their older KHR, AMD and Intel forms, and the partitioned ones.

use nir::{AluOp, IntrinsicOp, IntrinsicOp as Ir, Scope, Shape, Value};
use spirv::GroupOperation;

use self::Form::*;
use super::context::{Context, expected, invalid, unsupported};
use super::dispatch::Row;
use super::numeric::Class::{self, Bool, Float, Integer};
use super::numeric::Numeric;
use super::sync;
use crate::error::Result;
use crate::memory;

/// What follows an instruction's result and scope, and so how it is translated.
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

const BALLOT: Numeric = Numeric::BALLOT;
const BOOL: Numeric = Numeric::BOOL;
const UINT: Numeric = Numeric::UINT;

pub(super) const HANDLERS: &[Row] = handlers! {
    GroupNonUniformElect => Validated(|cx| scoped(cx, Fixed(Ir::ELECT, &[BOOL]))),
    GroupNonUniformAll | GroupAll => Validated(|cx| scoped(cx, Fixed(Ir::VOTE_ALL, &[BOOL, BOOL]))),
    GroupNonUniformAny | GroupAny => Validated(|cx| scoped(cx, Fixed(Ir::VOTE_ANY, &[BOOL, BOOL]))),
    SubgroupAllKHR => Validated(|cx| unscoped(cx, Fixed(Ir::VOTE_ALL, &[BOOL, BOOL]))),
    SubgroupAnyKHR => Validated(|cx| unscoped(cx, Fixed(Ir::VOTE_ANY, &[BOOL, BOOL]))),
    GroupNonUniformQuadAllKHR => Validated(|cx| unscoped(cx, Fixed(Ir::QUAD_VOTE_ALL, &[BOOL, BOOL]))),
    GroupNonUniformQuadAnyKHR => Validated(|cx| unscoped(cx, Fixed(Ir::QUAD_VOTE_ANY, &[BOOL, BOOL]))),
    GroupNonUniformAllEqual => Validated(|cx| scoped(cx, AllEqual)),
    SubgroupAllEqualKHR => Validated(|cx| unscoped(cx, AllEqual)),
    GroupNonUniformBallot => Validated(|cx| scoped(cx, Fixed(Ir::BALLOT, &[BOOL, BALLOT]))),
    SubgroupBallotKHR => Validated(|cx| unscoped(cx, Fixed(Ir::BALLOT, &[BOOL, BALLOT]))),
    GroupNonUniformInverseBallot => Validated(|cx| scoped(cx, Fixed(Ir::INVERSE_BALLOT, &[BALLOT, BOOL]))),
    GroupNonUniformBallotBitExtract =>
        Validated(|cx| scoped(cx, Fixed(Ir::BALLOT_BITFIELD_EXTRACT, &[BALLOT, UINT, BOOL]))),
    GroupNonUniformBallotBitCount => Validated(|cx| scoped(cx, BitCount)),
    GroupNonUniformBallotFindLSB => Validated(|cx| scoped(cx, Fixed(Ir::BALLOT_FIND_LSB, &[BALLOT, UINT]))),
    GroupNonUniformBallotFindMSB => Validated(|cx| scoped(cx, Fixed(Ir::BALLOT_FIND_MSB, &[BALLOT, UINT]))),
    GroupNonUniformPartitionEXT => Validated(|cx| unscoped(cx, Partition)),
    GroupNonUniformBroadcast | GroupBroadcast => Validated(|cx| scoped(cx, MoveFrom(Ir::READ_INVOCATION))),
    SubgroupReadInvocationKHR => Validated(|cx| unscoped(cx, MoveFrom(Ir::READ_INVOCATION))),
    GroupNonUniformBroadcastFirst => Validated(|cx| scoped(cx, Move(Ir::READ_FIRST_INVOCATION))),
    SubgroupFirstInvocationKHR => Validated(|cx| unscoped(cx, Move(Ir::READ_FIRST_INVOCATION))),
    GroupNonUniformShuffle => Validated(|cx| scoped(cx, MoveFrom(Ir::SHUFFLE))),
    SubgroupShuffleINTEL => Validated(|cx| unscoped(cx, MoveFrom(Ir::SHUFFLE))),
    GroupNonUniformShuffleXor => Validated(|cx| scoped(cx, MoveFrom(Ir::SHUFFLE_XOR))),
    SubgroupShuffleXorINTEL => Validated(|cx| unscoped(cx, MoveFrom(Ir::SHUFFLE_XOR))),
    GroupNonUniformShuffleUp => Validated(|cx| scoped(cx, MoveFrom(Ir::SHUFFLE_UP))),
    GroupNonUniformShuffleDown => Validated(|cx| scoped(cx, MoveFrom(Ir::SHUFFLE_DOWN))),
    GroupNonUniformRotateKHR => Validated(|cx| scoped(cx, Rotate)),
    GroupNonUniformQuadBroadcast => Validated(|cx| scoped(cx, MoveFrom(Ir::QUAD_BROADCAST))),
    GroupNonUniformQuadSwap => Validated(|cx| scoped(cx, QuadSwap)),
    GroupNonUniformIAdd | GroupIAdd | GroupIAddNonUniformAMD =>
        Validated(|cx| scoped(cx, Combine(Integer, AluOp::IADD))),
    GroupNonUniformFAdd | GroupFAdd | GroupFAddNonUniformAMD =>
        Validated(|cx| scoped(cx, Combine(Float, AluOp::FADD))),
    GroupNonUniformIMul | GroupIMulKHR => Validated(|cx| scoped(cx, Combine(Integer, AluOp::IMUL))),
    GroupNonUniformFMul | GroupFMulKHR => Validated(|cx| scoped(cx, Combine(Float, AluOp::FMUL))),
    GroupNonUniformSMin | GroupSMin | GroupSMinNonUniformAMD =>
        Validated(|cx| scoped(cx, Combine(Integer, AluOp::IMIN))),
    GroupNonUniformUMin | GroupUMin | GroupUMinNonUniformAMD =>
        Validated(|cx| scoped(cx, Combine(Integer, AluOp::UMIN))),
    GroupNonUniformFMin | GroupFMin | GroupFMinNonUniformAMD =>
        Validated(|cx| scoped(cx, Combine(Float, AluOp::FMIN))),
    GroupNonUniformSMax | GroupSMax | GroupSMaxNonUniformAMD =>
        Validated(|cx| scoped(cx, Combine(Integer, AluOp::IMAX))),
    GroupNonUniformUMax | GroupUMax | GroupUMaxNonUniformAMD =>
        Validated(|cx| scoped(cx, Combine(Integer, AluOp::UMAX))),
    GroupNonUniformFMax | GroupFMax | GroupFMaxNonUniformAMD =>
        Validated(|cx| scoped(cx, Combine(Float, AluOp::FMAX))),
    GroupNonUniformBitwiseAnd | GroupBitwiseAndKHR =>
        Validated(|cx| scoped(cx, Combine(Integer, AluOp::IAND))),
    GroupNonUniformBitwiseOr | GroupBitwiseOrKHR => Validated(|cx| scoped(cx, Combine(Integer, AluOp::IOR))),
    GroupNonUniformBitwiseXor | GroupBitwiseXorKHR =>
        Validated(|cx| scoped(cx, Combine(Integer, AluOp::IXOR))),
    GroupNonUniformLogicalAnd | GroupLogicalAndKHR => Validated(|cx| scoped(cx, Combine(Bool, AluOp::IAND))),
    GroupNonUniformLogicalOr | GroupLogicalOrKHR => Validated(|cx| scoped(cx, Combine(Bool, AluOp::IOR))),
    GroupNonUniformLogicalXor | GroupLogicalXorKHR => Validated(|cx| scoped(cx, Combine(Bool, AluOp::IXOR))),
};

/// An instruction with a scope operand. A kernel may name the whole workgroup there.
fn scoped(cx: &mut Context<'_, '_>, form: Form) -> Result {
    cx.result_ids()?;
    match sync::scope(cx)? {
        Scope::Subgroup => unscoped(cx, form),
        Scope::Workgroup if cx.t.module.is_kernel() => {
            let combining = if let Combine(class, op) = form { Some((class, op)) } else { None };
            super::opencl::in_workgroup(cx, combining)
        }
        _ => Err(unsupported("a group operation in a scope other than the subgroup")),
    }
}

/// An instruction that works on the subgroup without saying so, or the rest of one whose scope is read.
fn unscoped(cx: &mut Context<'_, '_>, form: Form) -> Result {
    cx.result_ids()?;
    match form {
        Fixed(op, types) => fixed(cx, op, types),
        Move(op) => move_value(cx, |_| Ok((op, None, None))),
        MoveFrom(op) => move_value(cx, |cx| Ok((op, Some(cx.index()?), None))),
        Rotate => move_value(cx, |cx| {
            let delta = cx.index()?;
            Ok((IntrinsicOp::ROTATE, Some(delta), Some(if cx.has_more() { cluster_size(cx)? } else { 0 })))
        }),
        QuadSwap => move_value(cx, |cx| Ok((quad_swap(cx.constant()?)?, None, None))),
        AllEqual => all_equal(cx),
        BitCount => bit_count(cx),
        Combine(class, op) => combine(cx, class, op),
        Partition => partition(cx),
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

/// An instruction that takes a value from another invocation. `rest` reads the operands after the value, and
/// returns the op, any second source and any index. An aggregate is moved leaf by leaf.
fn move_value(
    cx: &mut Context<'_, '_>,
    rest: impl FnOnce(&mut Context<'_, '_>) -> Result<(IntrinsicOp, Option<Value>, Option<u32>)>,
) -> Result {
    let id = cx.word()?;
    let (op, second, index) = rest(cx)?;
    let (start, t) = (cx.t.leaves.len(), &mut *cx.t);
    let tree = memory::operand_tree(t, id)?;
    t.push_leaves(tree, t.module.type_of(id))?;
    for leaf in &mut t.leaves[start..] {
        let sources = [*leaf, second.unwrap_or(*leaf)];
        let sources = &sources[..1 + usize::from(second.is_some())];
        *leaf = t.b.intrinsic_value(op, t.b.shape(*leaf), sources, index.as_slice());
    }
    let ty = t.module.ty(cx.result_type)?;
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
    let operand = cx.numeric_operand()?;
    cx.set_alu_flags(operand.ty.base);
    let b = cx.b();
    let value = match crate::expand::convert::widening_op(operand.ty.base) {
        Some(widen) => b.alu(widen, &[operand.value]),
        None => operand.value,
    };
    let op = if operand.ty.base.is_float() { IntrinsicOp::VOTE_FEQ } else { IntrinsicOp::VOTE_IEQ };
    let value = b.intrinsic_value(op, Shape::BOOL, &[value], &[]);
    cx.define(value)
}

fn partition(cx: &mut Context<'_, '_>) -> Result {
    let operand = cx.numeric_operand()?;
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

/// A reduction or a scan.
fn combine(cx: &mut Context<'_, '_>, class: Class, op: AluOp) -> Result {
    let (operation, operand) = (group_operation(cx)?, cx.operand_of(class)?);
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
