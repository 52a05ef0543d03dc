// about: Partitions by value, and reductions and scans within each. Lavapipe has none, so they are lowered.
// only-levels: lower-partitions optimize,lower-partitions
// input: 3 1 4 1 5 9 2 6 0*40
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_NV_shader_subgroup_partitioned : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    uvec4 part = subgroupPartitionNV(x % 3);
    results[0][lane] = part.x;
    // output: 161 14 14 14 80 161 80 161
    results[1][lane] = subgroupPartitionedAddNV(x, part);
    // output: 18 6 6 6 7 18 7 18
    results[2][lane] = subgroupPartitionedInclusiveMaxNV(x, part);
    // output: 3 1 4 4 5 9 5 9
    results[3][lane] = subgroupPartitionedExclusiveAddNV(x, part);
    // output: 0 0 1 5 0 3 5 12
    results[4][lane] = subgroupPartitionNV(vec2(x % 3, x > 3)).x;
    // output: 1 10 4 10 16 160 64 160
}
