//! Subgroup and quad operations.

use nir::{AluOp, BaseType, Intrinsic, IntrinsicOp as I, Literal, Scope, Shape, Value, index};
use spirv::Capability::{self, *};
use spirv::{GroupOperation as Group, Op, SpvAmdShaderBallotOp as AmdOp};

use super::{Emitter, Typed, alu_table};
use crate::declare::{MAX_VECTOR, float, uint};
use crate::{Error, Result};

/// How a subgroup intrinsic is written.
#[derive(Clone, Copy)]
pub(super) enum Selection {
    /// An instruction that takes the subgroup scope and then the sources.
    Scoped(Op, Capability),
    /// An instruction that takes only the sources.
    Unscoped(Op, Capability),
    /// A count of the bits of a ballot, over this group of invocations.
    BitCount(Group),
    /// A quad swap, with SPIR-V's number for its direction.
    QuadSwap(u32),
    /// A reduction or a scan, whose instruction follows from the intrinsic's ALU op.
    Reduction(Group, Capability),
    /// A ballot, of which only the low bits are kept.
    BallotWord,
    /// An instruction of `SPV_AMD_shader_ballot`.
    Amd(AmdOp),
}

pub(super) fn select(op: I) -> Option<Selection> {
    use Selection::*;
    Some(match op {
        I::ELECT => Scoped(Op::GroupNonUniformElect, GroupNonUniform),
        I::VOTE_ALL => Scoped(Op::GroupNonUniformAll, GroupNonUniformVote),
        I::VOTE_ANY => Scoped(Op::GroupNonUniformAny, GroupNonUniformVote),
        I::VOTE_IEQ | I::VOTE_FEQ => Scoped(Op::GroupNonUniformAllEqual, GroupNonUniformVote),
        I::READ_INVOCATION => Scoped(Op::GroupNonUniformBroadcast, GroupNonUniformBallot),
        I::READ_FIRST_INVOCATION => Scoped(Op::GroupNonUniformBroadcastFirst, GroupNonUniformBallot),

        I::BALLOT => Scoped(Op::GroupNonUniformBallot, GroupNonUniformBallot),
        I::BALLOT_WORD => BallotWord,
        I::INVERSE_BALLOT => Scoped(Op::GroupNonUniformInverseBallot, GroupNonUniformBallot),
        I::BALLOT_BITFIELD_EXTRACT => Scoped(Op::GroupNonUniformBallotBitExtract, GroupNonUniformBallot),
        I::BALLOT_BIT_COUNT_REDUCE => BitCount(Group::Reduce),
        I::BALLOT_BIT_COUNT_INCLUSIVE => BitCount(Group::InclusiveScan),
        I::BALLOT_BIT_COUNT_EXCLUSIVE => BitCount(Group::ExclusiveScan),
        I::BALLOT_FIND_LSB => Scoped(Op::GroupNonUniformBallotFindLSB, GroupNonUniformBallot),
        I::BALLOT_FIND_MSB => Scoped(Op::GroupNonUniformBallotFindMSB, GroupNonUniformBallot),

        I::SHUFFLE => Scoped(Op::GroupNonUniformShuffle, GroupNonUniformShuffle),
        I::SHUFFLE_XOR => Scoped(Op::GroupNonUniformShuffleXor, GroupNonUniformShuffle),
        I::SHUFFLE_UP => Scoped(Op::GroupNonUniformShuffleUp, GroupNonUniformShuffleRelative),
        I::SHUFFLE_DOWN => Scoped(Op::GroupNonUniformShuffleDown, GroupNonUniformShuffleRelative),
        I::ROTATE => Scoped(Op::GroupNonUniformRotateKHR, GroupNonUniformRotateKHR),

        I::QUAD_BROADCAST => Scoped(Op::GroupNonUniformQuadBroadcast, GroupNonUniformQuad),
        I::QUAD_SWAP_HORIZONTAL => QuadSwap(0),
        I::QUAD_SWAP_VERTICAL => QuadSwap(1),
        I::QUAD_SWAP_DIAGONAL => QuadSwap(2),
        I::QUAD_VOTE_ALL => Unscoped(Op::GroupNonUniformQuadAllKHR, QuadControlKHR),
        I::QUAD_VOTE_ANY => Unscoped(Op::GroupNonUniformQuadAnyKHR, QuadControlKHR),

        I::REDUCE => Reduction(Group::Reduce, GroupNonUniformArithmetic),
        I::INCLUSIVE_SCAN => Reduction(Group::InclusiveScan, GroupNonUniformArithmetic),
        I::EXCLUSIVE_SCAN => Reduction(Group::ExclusiveScan, GroupNonUniformArithmetic),
        I::CLUSTERED_REDUCE => Reduction(Group::ClusteredReduce, GroupNonUniformClustered),

        I::PARTITION => Unscoped(Op::GroupNonUniformPartitionEXT, GroupNonUniformPartitionedEXT),
        I::PARTITIONED_REDUCE => Reduction(Group::PartitionedReduceEXT, GroupNonUniformPartitionedEXT),
        I::PARTITIONED_INCLUSIVE_SCAN => {
            Reduction(Group::PartitionedInclusiveScanEXT, GroupNonUniformPartitionedEXT)
        }
        I::PARTITIONED_EXCLUSIVE_SCAN => {
            Reduction(Group::PartitionedExclusiveScanEXT, GroupNonUniformPartitionedEXT)
        }

        I::QUAD_SWIZZLE_AMD => Amd(AmdOp::SwizzleInvocationsAMD),
        I::MASKED_SWIZZLE_AMD => Amd(AmdOp::SwizzleInvocationsMaskedAMD),
        I::WRITE_INVOCATION_AMD => Amd(AmdOp::WriteInvocationAMD),
        _ => return None,
    })
}

/// Whether the result has the type of the first source.
fn gives_data(op: I) -> bool {
    op.info().and_then(nir::IntrinsicInfo::result) == Some(nir::Operand::Like(0))
}

/// The instruction that reduces or scans with an ALU op.
fn reduction(op: AluOp, is_boolean: bool) -> Result<Op> {
    Ok(match (op, is_boolean) {
        (AluOp::IADD, _) => Op::GroupNonUniformIAdd,
        (AluOp::FADD, _) => Op::GroupNonUniformFAdd,
        (AluOp::IMUL, _) => Op::GroupNonUniformIMul,
        (AluOp::FMUL, _) => Op::GroupNonUniformFMul,
        (AluOp::IMIN, _) => Op::GroupNonUniformSMin,
        (AluOp::UMIN, _) => Op::GroupNonUniformUMin,
        (AluOp::FMIN, _) => Op::GroupNonUniformFMin,
        (AluOp::IMAX, _) => Op::GroupNonUniformSMax,
        (AluOp::UMAX, _) => Op::GroupNonUniformUMax,
        (AluOp::FMAX, _) => Op::GroupNonUniformFMax,
        (AluOp::IAND, false) => Op::GroupNonUniformBitwiseAnd,
        (AluOp::IOR, false) => Op::GroupNonUniformBitwiseOr,
        (AluOp::IXOR, false) => Op::GroupNonUniformBitwiseXor,
        (AluOp::IAND, true) => Op::GroupNonUniformLogicalAnd,
        (AluOp::IOR, true) => Op::GroupNonUniformLogicalOr,
        (AluOp::IXOR, true) => Op::GroupNonUniformLogicalXor,
        _ => return Err(Error::unsupported(format_args!("a reduction with {op}"))),
    })
}

impl Emitter<'_, '_> {
    pub(super) fn subgroup(
        &mut self,
        value: Value,
        intrinsic: Intrinsic<'_>,
        selection: Selection,
    ) -> Result<Typed> {
        let (kind, shape) = (intrinsic.op(), intrinsic.shape());
        // The first source and its type. Any others are unsigned integers.
        let data = intrinsic.srcs().next().map(|data| (data, self.data_base(value, intrinsic, data)));
        if data.is_some_and(|(data, _)| self.body.shape(data).components() > MAX_VECTOR) {
            return Err(Error::unsupported("a subgroup operation on more than four components"));
        }
        let (op, capability) = match selection {
            Selection::Scoped(op, capability) | Selection::Unscoped(op, capability) => (op, capability),
            Selection::BitCount(_) => (Op::GroupNonUniformBallotBitCount, GroupNonUniformBallot),
            Selection::QuadSwap(_) => (Op::GroupNonUniformQuadSwap, GroupNonUniformQuad),
            Selection::Reduction(_, capability) => {
                let op = intrinsic.get(index::AluOp).ok_or_else(|| self.unsupported(intrinsic))?;
                (reduction(op, shape.bit_size() == 1)?, capability)
            }
            Selection::BallotWord => return Ok(self.ballot_word(intrinsic)),
            Selection::Amd(op) => return Ok(self.amd_subgroup(value, intrinsic, op)),
        };
        self.require(capability);
        // Before SPIR-V 1.5, a broadcast must name its invocation by a constant.
        if matches!(kind, I::READ_INVOCATION | I::QUAD_BROADCAST)
            && self.body.as_const(intrinsic.src(1)).is_none()
        {
            self.decls.module.require_version((1, 5));
        }

        let mut operands = Vec::new();
        if !matches!(selection, Selection::Unscoped(..)) {
            operands.push(self.scope(Scope::Subgroup));
        }
        if let Selection::BitCount(group) | Selection::Reduction(group, _) = selection {
            operands.push(group as u32);
        }
        if let Some((data, base)) = data {
            operands.push(self.get(data, base));
        }
        operands.extend(self.uints(intrinsic, 1));
        if let Selection::QuadSwap(direction) = selection {
            operands.push(self.decls.word(direction));
        }
        if let Some(cluster_size @ 1..) = intrinsic.get(index::ClusterSize) {
            operands.push(self.decls.word(cluster_size));
        }

        let base = data.filter(|_| gives_data(kind)).map_or(uint(shape.bit_size()), |(_, base)| base);
        let result = self.compute(op, base, shape.components(), &operands);
        self.decorate_intrinsic(result.id, intrinsic, data.map_or(base, |(_, base)| base));
        Ok(result)
    }

    fn ballot_word(&mut self, intrinsic: Intrinsic<'_>) -> Typed {
        self.require(GroupNonUniformBallot);
        let operands = [self.scope(Scope::Subgroup), self.get_uint(intrinsic.src(0))];
        let ballot = self.compute(Op::GroupNonUniformBallot, BaseType::Uint32, 4, &operands).id;
        let bit_size = intrinsic.shape().bit_size();
        if bit_size == 64 {
            let halves = self.compute(Op::VectorShuffle, BaseType::Uint32, 2, &[ballot, ballot, 0, 1]);
            return self.compute(Op::Bitcast, BaseType::Uint64, 1, &[halves.id]);
        }
        let word = self.compute(Op::CompositeExtract, BaseType::Uint32, 1, &[ballot, 0]);
        if bit_size == 32 { word } else { self.compute(Op::UConvert, uint(bit_size), 1, &[word.id]) }
    }

    /// The type in which an operation reads its first source.
    fn data_base(&self, value: Value, intrinsic: Intrinsic<'_>, data: Value) -> BaseType {
        let bit_size = self.body.shape(data).bit_size();
        match (intrinsic.get(index::AluOp), intrinsic.get(index::SourceType)) {
            (Some(op), _) => alu_table::source_base(op, 0, bit_size),
            (_, Some(base)) if base.is_float() => float(bit_size),
            _ if intrinsic.op() == I::VOTE_FEQ => float(bit_size),
            _ if gives_data(intrinsic.op()) && self.choose_base(value, [data]) == float(bit_size) => {
                float(bit_size)
            }
            _ => uint(bit_size),
        }
    }

    fn amd_subgroup(&mut self, value: Value, intrinsic: Intrinsic<'_>, op: AmdOp) -> Typed {
        let base = self.data_base(value, intrinsic, intrinsic.src(0));
        // The IR packs a swizzle's fields into one index, and SPIR-V wants them as a constant vector.
        let mut fields = |count: u8, width: u8| {
            let packed = u64::from(intrinsic.get(index::Base).unwrap_or(0));
            let parts = (0..count).map(|field| packed >> (field * width) & ((1 << width) - 1));
            vec![self.decls.literal(BaseType::Uint32, &Literal::new(Shape::new(32, count), parts))]
        };
        let mut operands = match op {
            AmdOp::SwizzleInvocationsAMD => fields(4, 2),
            AmdOp::SwizzleInvocationsMaskedAMD => fields(3, 5),
            _ => vec![self.get(intrinsic.src(1), base), self.get_uint(intrinsic.src(2))],
        };
        operands.insert(0, self.get(intrinsic.src(0), base));
        let operands = self.vendor_instruction("SPV_AMD_shader_ballot", op as u32, &operands);
        self.compute(Op::ExtInst, base, intrinsic.shape().components(), &operands)
    }
}
