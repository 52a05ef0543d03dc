//! Operations across the active invocations of a subgroup. A ballot is four words, with a bit for each invocation.

intrinsics! {
    family 5;

    /// True in the first active invocation only.
    ELECT = elect() [] -> BOOL, CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// Whether the condition holds in all invocations.
    VOTE_ALL = vote_all(condition: BOOL) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// Whether the condition holds in any invocation.
    VOTE_ANY = vote_any(condition: BOOL) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// Whether all invocations have the same bits.
    VOTE_IEQ = vote_ieq(value: Bits(0, 0)) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// Whether all invocations have equal floats.
    VOTE_FEQ = vote_feq(value: Number(0)) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | UNIFORM | ARITHMETIC;
    /// The value in one invocation, which all must name alike.
    READ_INVOCATION = read_invocation(value: Bits(0, 0), invocation: WORD) []
        -> Like(0), CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// The value in the first active invocation.
    READ_FIRST_INVOCATION = read_first_invocation(value: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT | UNIFORM;

    /// The invocations in which the condition holds.
    BALLOT = ballot(condition: BOOL) [] -> Bits(32, 4), CAN_ELIMINATE | CONVERGENT | UNIFORM;
    /// This invocation's bit of a ballot that all invocations give alike.
    INVERSE_BALLOT = inverse_ballot(ballot: Bits(32, 4)) [] -> BOOL, CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// One invocation's bit of a ballot.
    BALLOT_BITFIELD_EXTRACT = ballot_bitfield_extract(ballot: Bits(32, 4), invocation: WORD) []
        -> BOOL, CAN_ELIMINATE | CAN_REORDER;
    /// The number of set bits below the subgroup's size.
    BALLOT_BIT_COUNT_REDUCE = ballot_bit_count_reduce(ballot: Bits(32, 4)) [] -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The number of set bits up to and including this invocation's.
    BALLOT_BIT_COUNT_INCLUSIVE = ballot_bit_count_inclusive(ballot: Bits(32, 4)) []
        -> WORD, CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// The number of set bits below this invocation's.
    BALLOT_BIT_COUNT_EXCLUSIVE = ballot_bit_count_exclusive(ballot: Bits(32, 4)) []
        -> WORD, CAN_ELIMINATE | CAN_REORDER | DIVERGENT;
    /// The lowest set bit below the subgroup's size. It is undefined if there is none.
    BALLOT_FIND_LSB = ballot_find_lsb(ballot: Bits(32, 4)) [] -> WORD, CAN_ELIMINATE | CAN_REORDER;
    /// The highest set bit below the subgroup's size. It is undefined if there is none.
    BALLOT_FIND_MSB = ballot_find_msb(ballot: Bits(32, 4)) [] -> WORD, CAN_ELIMINATE | CAN_REORDER;

    /// The value in the invocation that each one names.
    SHUFFLE = shuffle(value: Bits(0, 0), invocation: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the invocation whose number is this one's xor `mask`.
    SHUFFLE_XOR = shuffle_xor(value: Bits(0, 0), mask: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the invocation whose number is this one's minus `delta`.
    SHUFFLE_UP = shuffle_up(value: Bits(0, 0), delta: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the invocation whose number is this one's plus `delta`.
    SHUFFLE_DOWN = shuffle_down(value: Bits(0, 0), delta: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// Like `shuffle_down`, wrapping around within the cluster. A cluster size of 0 means the subgroup.
    ROTATE = rotate(value: Bits(0, 0), delta: WORD) [cluster_size: ClusterSize] -> Like(0), CAN_ELIMINATE | CONVERGENT;

    /// The value in invocation 0 to 3 of this quad.
    QUAD_BROADCAST = quad_broadcast(value: Bits(0, 0), invocation: WORD) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the other column of this quad.
    QUAD_SWAP_HORIZONTAL = quad_swap_horizontal(value: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the other row of this quad.
    QUAD_SWAP_VERTICAL = quad_swap_vertical(value: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// The value in the opposite corner of this quad.
    QUAD_SWAP_DIAGONAL = quad_swap_diagonal(value: Bits(0, 0)) [] -> Like(0), CAN_ELIMINATE | CONVERGENT;
    /// Whether the condition holds in all active invocations of this quad.
    QUAD_VOTE_ALL = quad_vote_all(condition: BOOL) [] -> BOOL, CAN_ELIMINATE | CONVERGENT;
    /// Whether the condition holds in any active invocation of this quad.
    QUAD_VOTE_ANY = quad_vote_any(condition: BOOL) [] -> BOOL, CAN_ELIMINATE | CONVERGENT;

    /// Combines the values of all invocations, component by component. The op is an add, mul, min or max, or
    /// `iand`, `ior` or `ixor`; only the last three take Booleans.
    REDUCE = reduce(value: Bits(0, 0)) [op: AluOp] -> Like(0), CAN_ELIMINATE | CONVERGENT | UNIFORM | ARITHMETIC;
    /// Like `reduce`, within each run of invocations of the cluster size, a power of two.
    CLUSTERED_REDUCE = clustered_reduce(value: Bits(0, 0)) [op: AluOp, cluster_size: ClusterSize]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;
    /// Like `reduce`, over the invocations up to and including this one.
    INCLUSIVE_SCAN = inclusive_scan(value: Bits(0, 0)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;
    /// Like `reduce`, over the invocations below this one. The first gets the op's identity.
    EXCLUSIVE_SCAN = exclusive_scan(value: Bits(0, 0)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;

    /// The ballot of the invocations whose value equals this one's.
    PARTITION = partition(value: Bits(0, 0)) [source_type: SourceType]
        -> Bits(32, 4), CAN_ELIMINATE | CONVERGENT | ARITHMETIC;
    /// Like `reduce`, over the invocations of `ballot`. The ballots partition the active invocations.
    PARTITIONED_REDUCE = partitioned_reduce(value: Bits(0, 0), ballot: Bits(32, 4)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;
    /// Like `inclusive_scan`, over the invocations of `ballot`.
    PARTITIONED_INCLUSIVE_SCAN = partitioned_inclusive_scan(value: Bits(0, 0), ballot: Bits(32, 4)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;
    /// Like `exclusive_scan`, over the invocations of `ballot`.
    PARTITIONED_EXCLUSIVE_SCAN = partitioned_exclusive_scan(value: Bits(0, 0), ballot: Bits(32, 4)) [op: AluOp]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT | ARITHMETIC;

    /// Invocation `i` of each quad reads the one that bits `2i` and `2i + 1` name. An inactive one gives 0.
    QUAD_SWIZZLE_AMD = quad_swizzle_amd(value: Bits(0, 0)) [swizzle: Base]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// Invocation `i` of each 32 reads `(i & and | or) ^ xor`, whose masks are five bits each, `and` lowest. An
    /// inactive one gives 0.
    MASKED_SWIZZLE_AMD = masked_swizzle_amd(value: Bits(0, 0)) [masks: Base]
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT;
    /// `written` in one invocation and `value` in the others. All give `written` and `invocation` alike.
    WRITE_INVOCATION_AMD = write_invocation_amd(value: Bits(0, 0), written: Like(0), invocation: WORD) []
        -> Like(0), CAN_ELIMINATE | CONVERGENT | DIVERGENT;
}
