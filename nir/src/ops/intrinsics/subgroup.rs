//! Operations across the active invocations of a subgroup. A ballot is four words, with a bit for each invocation.

intrinsics! {
    group 5;

    /// True in the first active invocation only.
    ELECT: Subgroup = elect() [] -> BOOL, CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// Whether the condition holds in all invocations.
    VOTE_ALL: Subgroup = vote_all(condition: BOOL) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// Whether the condition holds in any invocation.
    VOTE_ANY: Subgroup = vote_any(condition: BOOL) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// Whether all invocations have the same bits.
    VOTE_IEQ: Subgroup = vote_ieq(value: Bits(0, 0)) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// Whether all invocations have equal floats.
    VOTE_FEQ: Subgroup = vote_feq(value: Number(0)) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | UNIFORM | ARITHMETIC;
    /// The value in one invocation, whose index must be the same in all.
    READ_INVOCATION: Subgroup = read_invocation(value: Bits(0, 0), invocation: WORD) []
        -> Like(0), CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// The value in the first active invocation.
    READ_FIRST_INVOCATION: Subgroup = read_first_invocation(value: Bits(0, 0)) []
        -> Like(0), CAN_ELIMINATE | CONVERGENT | UNIFORM;

    /// The invocations in which the condition holds.
    BALLOT: Subgroup = ballot(condition: BOOL) [] -> Bits(32, 4), CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// This invocation's bit of a ballot that must be the same in all invocations.
    INVERSE_BALLOT: Subgroup = inverse_ballot(ballot: Bits(32, 4)) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// One invocation's bit of a ballot.
    BALLOT_BITFIELD_EXTRACT: Subgroup = ballot_bitfield_extract(ballot: Bits(32, 4), invocation: WORD) []
        -> BOOL, CAN_ELIMINATE | CAN_REORDER;
    /// The number of set bits below the subgroup's size.
    BALLOT_BIT_COUNT_REDUCE: Subgroup = ballot_bit_count_reduce(ballot: Bits(32, 4)) []
        -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The number of set bits up to and including this invocation's.
    BALLOT_BIT_COUNT_INCLUSIVE: Subgroup = ballot_bit_count_inclusive(ballot: Bits(32, 4)) []
        -> WORD, CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// The number of set bits below this invocation's.
    BALLOT_BIT_COUNT_EXCLUSIVE: Subgroup = ballot_bit_count_exclusive(ballot: Bits(32, 4)) []
        -> WORD, CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// The lowest set bit below the subgroup's size. It is undefined if there is none.
    BALLOT_FIND_LSB: Subgroup = ballot_find_lsb(ballot: Bits(32, 4)) [] -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The highest set bit below the subgroup's size. It is undefined if there is none.
    BALLOT_FIND_MSB: Subgroup = ballot_find_msb(ballot: Bits(32, 4)) [] -> WORD, CAN_ELIMINATE | CAN_REORDER;

    /// The value in the invocation that each one names.
    SHUFFLE: Subgroup = shuffle(value: Bits(0, 0), invocation: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the invocation whose number is this one's xor `mask`.
    SHUFFLE_XOR: Subgroup = shuffle_xor(value: Bits(0, 0), mask: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the invocation whose number is this one's minus `delta`.
    SHUFFLE_UP: Subgroup = shuffle_up(value: Bits(0, 0), delta: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the invocation whose number is this one's plus `delta`.
    SHUFFLE_DOWN: Subgroup = shuffle_down(value: Bits(0, 0), delta: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// Like `shuffle_down`, wrapping around within the cluster. A cluster size of 0 means the subgroup.
    ROTATE: Subgroup = rotate(value: Bits(0, 0), delta: WORD) [cluster_size: ClusterSize]
        -> Like(0), CAN_ELIMINATE | CONVERGENT;

    /// The value in invocation 0 to 3 of this quad.
    QUAD_BROADCAST: Subgroup = quad_broadcast(value: Bits(0, 0), invocation: WORD) []
        -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the other column of this quad.
    QUAD_SWAP_HORIZONTAL: Subgroup = quad_swap_horizontal(value: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the other row of this quad.
    QUAD_SWAP_VERTICAL: Subgroup = quad_swap_vertical(value: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the opposite corner of this quad.
    QUAD_SWAP_DIAGONAL: Subgroup = quad_swap_diagonal(value: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// Whether the condition holds in all active invocations of this quad.
    QUAD_VOTE_ALL: Subgroup = quad_vote_all(condition: BOOL) [] -> BOOL, CAN_ELIMINATE | CONVERGENT;
    /// Whether the condition holds in any active invocation of this quad.
    QUAD_VOTE_ANY: Subgroup = quad_vote_any(condition: BOOL) [] -> BOOL, CAN_ELIMINATE | CONVERGENT;

    /// Combines the values of all invocations, component by component. The op is an add, mul, min or max, or
    /// `iand`, `ior` or `ixor`; only the last three take Booleans.
    REDUCE: Subgroup = reduce(value: Bits(0, 0)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | UNIFORM | ARITHMETIC;
    /// Like `reduce`, within each run of invocations of the cluster size, a power of two.
    CLUSTERED_REDUCE: Subgroup = clustered_reduce(value: Bits(0, 0)) [op: AluOp, cluster_size: ClusterSize]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;
    /// Like `reduce`, over the invocations up to and including this one.
    INCLUSIVE_SCAN: Subgroup = inclusive_scan(value: Bits(0, 0)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;
    /// Like `reduce`, over the invocations below this one. The first gets the op's identity.
    EXCLUSIVE_SCAN: Subgroup = exclusive_scan(value: Bits(0, 0)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;

    /// The ballot of the invocations whose value equals this one's.
    PARTITION: Subgroup = partition(value: Bits(0, 0)) [source_type: SourceType]
        -> Bits(32, 4), CAN_ELIMINATE | CONVERGENT | ARITHMETIC;
    /// Like `reduce`, over the invocations of `ballot`. The ballots partition the active invocations.
    PARTITIONED_REDUCE: Subgroup = partitioned_reduce(value: Bits(0, 0), ballot: Bits(32, 4)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;
    /// Like `inclusive_scan`, over the invocations of `ballot`.
    PARTITIONED_INCLUSIVE_SCAN: Subgroup = partitioned_inclusive_scan(value: Bits(0, 0), ballot: Bits(32, 4))
        [op: AluOp] -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;
    /// Like `exclusive_scan`, over the invocations of `ballot`.
    PARTITIONED_EXCLUSIVE_SCAN: Subgroup = partitioned_exclusive_scan(value: Bits(0, 0), ballot: Bits(32, 4))
        [op: AluOp] -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;

    /// Invocation `i` of each quad reads the one that bits `2i` and `2i + 1` name. An inactive one gives 0.
    QUAD_SWIZZLE_AMD: Subgroup = quad_swizzle_amd(value: Bits(0, 0)) [swizzle: Base]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// Invocation `i` of each 32 reads `(i & and | or) ^ xor`, whose masks are five bits each, `and` lowest. An
    /// inactive one gives 0.
    MASKED_SWIZZLE_AMD: Subgroup = masked_swizzle_amd(value: Bits(0, 0)) [masks: Base]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// `written` in one invocation and `value` in the others. `written` and `invocation` must be uniform.
    WRITE_INVOCATION_AMD: Subgroup = write_invocation_amd(value: Bits(0, 0), written: Like(0), invocation: WORD) []
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT;

    /// The low bits of `ballot` as one scalar, for a machine whose subgroups fit in that.
    BALLOT_WORD: Subgroup = ballot_word(condition: BOOL) [] -> SCALAR, CAN_ELIMINATE | CONVERGENT | UNIFORM;
}
