//! Subgroup and quad operations.

use nir::{AluOp, BaseType, Intrinsic, IntrinsicOp as I, Literal, Scope, Shape, Value, index};
use spirv::Capability::{self, *};
use spirv::{GroupOperation as Group, Op, SpvAmdShaderBallotOp as Amd};

use super::{Emitter, Typed, alu_table};
use crate::declare::{float, uint};
use crate::{Error, Result};

/// The instruction and the capability of an operation whose operands are its scope and then its sources.
fn selection(op: I) -> Option<(Op, Capability)> {
    Some(match op {
        I::ELECT => (Op::GroupNonUniformElect, GroupNonUniform),
        I::VOTE_ALL => (Op::GroupNonUniformAll, GroupNonUniformVote),
        I::VOTE_ANY => (Op::GroupNonUniformAny, GroupNonUniformVote),
        I::VOTE_IEQ | I::VOTE_FEQ => (Op::GroupNonUniformAllEqual, GroupNonUniformVote),
        I::READ_INVOCATION => (Op::GroupNonUniformBroadcast, GroupNonUniformBallot),
        I::READ_FIRST_INVOCATION => (Op::GroupNonUniformBroadcastFirst, GroupNonUniformBallot),
        I::BALLOT => (Op::GroupNonUniformBallot, GroupNonUniformBallot),
        I::INVERSE_BALLOT => (Op::GroupNonUniformInverseBallot, GroupNonUniformBallot),
        I::BALLOT_BITFIELD_EXTRACT => (Op::GroupNonUniformBallotBitExtract, GroupNonUniformBallot),
        I::BALLOT_BIT_COUNT_REDUCE | I::BALLOT_BIT_COUNT_INCLUSIVE | I::BALLOT_BIT_COUNT_EXCLUSIVE => {
            (Op::GroupNonUniformBallotBitCount, GroupNonUniformBallot)
        }
        I::BALLOT_FIND_LSB => (Op::GroupNonUniformBallotFindLSB, GroupNonUniformBallot),
        I::BALLOT_FIND_MSB => (Op::GroupNonUniformBallotFindMSB, GroupNonUniformBallot),
        I::SHUFFLE => (Op::GroupNonUniformShuffle, GroupNonUniformShuffle),
        I::SHUFFLE_XOR => (Op::GroupNonUniformShuffleXor, GroupNonUniformShuffle),
        I::SHUFFLE_UP => (Op::GroupNonUniformShuffleUp, GroupNonUniformShuffleRelative),
        I::SHUFFLE_DOWN => (Op::GroupNonUniformShuffleDown, GroupNonUniformShuffleRelative),
        I::ROTATE => (Op::GroupNonUniformRotateKHR, GroupNonUniformRotateKHR),
        I::QUAD_BROADCAST => (Op::GroupNonUniformQuadBroadcast, GroupNonUniformQuad),
        I::QUAD_SWAP_HORIZONTAL | I::QUAD_SWAP_VERTICAL | I::QUAD_SWAP_DIAGONAL => {
            (Op::GroupNonUniformQuadSwap, GroupNonUniformQuad)
        }
        I::QUAD_VOTE_ALL => (Op::GroupNonUniformQuadAllKHR, QuadControlKHR),
        I::QUAD_VOTE_ANY => (Op::GroupNonUniformQuadAnyKHR, QuadControlKHR),
        I::PARTITION => (Op::GroupNonUniformPartitionEXT, GroupNonUniformPartitionedEXT),
        _ => return None,
    })
}

/// Which invocations an operation combines, and the capability of a reduction over them.
fn grouping(op: I) -> Option<(Group, Capability)> {
    Some(match op {
        I::REDUCE | I::BALLOT_BIT_COUNT_REDUCE => (Group::Reduce, GroupNonUniformArithmetic),
        I::INCLUSIVE_SCAN | I::BALLOT_BIT_COUNT_INCLUSIVE => {
            (Group::InclusiveScan, GroupNonUniformArithmetic)
        }
        I::EXCLUSIVE_SCAN | I::BALLOT_BIT_COUNT_EXCLUSIVE => {
            (Group::ExclusiveScan, GroupNonUniformArithmetic)
        }
        I::CLUSTERED_REDUCE => (Group::ClusteredReduce, GroupNonUniformClustered),
        I::PARTITIONED_REDUCE => (Group::PartitionedReduceEXT, GroupNonUniformPartitionedEXT),
        I::PARTITIONED_INCLUSIVE_SCAN => (Group::PartitionedInclusiveScanEXT, GroupNonUniformPartitionedEXT),
        I::PARTITIONED_EXCLUSIVE_SCAN => (Group::PartitionedExclusiveScanEXT, GroupNonUniformPartitionedEXT),
        _ => return None,
    })
}

/// Whether the result has the type of the first source.
fn gives_data(op: I) -> bool {
    op.info().and_then(nir::IntrinsicInfo::result) == Some(nir::Operand::Like(0))
}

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
    pub(super) fn subgroup(&mut self, value: Value, intrinsic: Intrinsic<'_>) -> Result<Typed> {
        let (kind, shape) = (intrinsic.op(), intrinsic.shape());
        let data = intrinsic.srcs().next().map(|data| (data, self.data_base(value, intrinsic, data)));
        if data.is_some_and(|(data, _)| self.body.shape(data).components() > crate::declare::MAX_VECTOR) {
            return Err(Error::unsupported("a subgroup operation on more than four components"));
        }
        let (op, capability) = match (selection(kind), grouping(kind), intrinsic.get(index::AluOp), data) {
            (Some(selection), ..) => selection,
            (_, Some((_, capability)), Some(op), _) => (reduction(op, shape.bit_size() == 1)?, capability),
            (.., Some((_, base))) => return Ok(self.amd_subgroup(intrinsic, base)),
            _ => return Err(self.unsupported(intrinsic)),
        };
        self.require(capability);
        if matches!(kind, I::READ_INVOCATION | I::QUAD_BROADCAST)
            && self.body.as_const(intrinsic.src(1)).is_none()
        {
            self.decls.module.require_version((1, 5));
        }
        let has_scope = !matches!(kind, I::QUAD_VOTE_ALL | I::QUAD_VOTE_ANY | I::PARTITION);
        let mut operands = Vec::from_iter(has_scope.then(|| self.scope(Scope::Subgroup)));
        operands.extend(grouping(kind).map(|(group, _)| group as u32));
        operands.extend(data.map(|(data, base)| self.get(data, base)));
        operands.extend(self.uints(intrinsic, 1));
        let direction = [I::QUAD_SWAP_HORIZONTAL, I::QUAD_SWAP_VERTICAL, I::QUAD_SWAP_DIAGONAL]
            .iter()
            .position(|&swap| swap == kind);
        let cluster_size = intrinsic.get(index::ClusterSize).filter(|&size| size != 0);
        operands.extend(
            cluster_size.or(direction.map(|direction| direction as u32)).map(|last| self.decls.word(last)),
        );
        let base = data.filter(|_| gives_data(kind)).map_or(uint(shape.bit_size()), |(_, base)| base);
        let result = self.compute(op, base, shape.components(), &operands);
        self.decorate_intrinsic(result.id, intrinsic, data.map_or(base, |(_, base)| base));
        Ok(result)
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

    fn amd_subgroup(&mut self, intrinsic: Intrinsic<'_>, base: BaseType) -> Typed {
        let mut fields = |count: u8, width: u8| {
            let packed = u64::from(intrinsic.get(index::Base).unwrap_or(0));
            let parts = (0..count).map(|field| packed >> (field * width) & ((1 << width) - 1));
            vec![self.decls.literal(BaseType::Uint32, &Literal::new(Shape::new(32, count), parts))]
        };
        let (op, mut operands) = match intrinsic.op() {
            I::QUAD_SWIZZLE_AMD => (Amd::SwizzleInvocationsAMD, fields(4, 2)),
            I::MASKED_SWIZZLE_AMD => (Amd::SwizzleInvocationsMaskedAMD, fields(3, 5)),
            _ => (
                Amd::WriteInvocationAMD,
                vec![self.get(intrinsic.src(1), base), self.get_uint(intrinsic.src(2))],
            ),
        };
        operands.insert(0, self.get(intrinsic.src(0), base));
        let operands = self.vendor_instruction("SPV_AMD_shader_ballot", op as u32, &operands);
        self.compute(Op::ExtInst, base, intrinsic.shape().components(), &operands)
    }
}
