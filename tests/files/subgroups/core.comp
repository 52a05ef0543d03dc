#version 460
// run: --passes ssa
// check: @elect
// check: @vote_feq
// check: @vote_ieq
// check: $ballot = @ballot
// check: @ballot_bit_count_exclusive ($ballot)
// check: @read_invocation
// check: @shuffle_xor
// check: @rotate ... (cluster_size=4)
// check: @quad_swap_diagonal
// check: @inclusive_scan ... (op=umin)
// check: @clustered_reduce ... (op=fmul, cluster_size=8)
// check: $group = @partition
// check: @partitioned_exclusive_scan (..., $group) (op=ixor)
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_NV_shader_subgroup_partitioned : require
layout(binding = 0) buffer B { vec2 f; uint u; bool b[3]; };
void main() {
    b[0] = subgroupElect();
    b[1] = subgroupAllEqual(f);
    b[2] = subgroupAllEqual(u);
    u = subgroupBallotExclusiveBitCount(subgroupBallot(b[0]));
    f = subgroupQuadSwapDiagonal(subgroupClusteredRotate(subgroupShuffleXor(subgroupBroadcast(f, 1), u), u, 4));
    u = subgroupInclusiveMin(u);
    f = subgroupClusteredMul(f, 8);
    u = subgroupPartitionedExclusiveXorNV(u, subgroupPartitionNV(f));
}
