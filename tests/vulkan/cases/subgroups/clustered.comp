// about: Clustered reductions.
// input: 3 1 4 1 5 9 2 6 0*72
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    results[0][lane] = subgroupClusteredAdd(x, 1);
    // output: 3 1 4 1 5 9 2 6
    results[1][lane] = subgroupClusteredAdd(x, 2);
    // output: 4 4 5 5 14 14 8 8
    results[2][lane] = subgroupClusteredAdd(x, 8);
    // output: 31*8
    results[3][lane] = subgroupClusteredMul(x, 4);
    // output: 12 12 12 12 540 540 540 540
    results[4][lane] = subgroupClusteredMin(x, 2);
    // output: 1 1 1 1 5 5 2 2
    results[5][lane] = subgroupClusteredMax(x, 4);
    // output: 4 4 4 4 9 9 9 9
    results[6][lane] = subgroupClusteredAnd(x, 2);
    // output: 1 1 0 0 1 1 2 2
    results[7][lane] = subgroupClusteredOr(x, 4);
    // output: 7 7 7 7 15 15 15 15
    results[8][lane] = subgroupClusteredXor(x, 2);
    // output: 2 2 5 5 12 12 4 4
}
