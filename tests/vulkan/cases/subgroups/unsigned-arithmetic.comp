// about: Reductions and scans of unsigned integers. An exclusive scan starts with the identity.
// input: 3 1 4 1 5 9 2 6 0*176
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    results[0][lane] = subgroupAdd(x);
    // output: 31*8
    results[1][lane] = subgroupInclusiveAdd(x);
    // output: 3 4 8 9 14 23 25 31
    results[2][lane] = subgroupExclusiveAdd(x);
    // output: 0 3 4 8 9 14 23 25
    results[3][lane] = subgroupMul(x);
    // output: 6480*8
    results[4][lane] = subgroupInclusiveMul(x);
    // output: 3 3 12 12 60 540 1080 6480
    results[5][lane] = subgroupExclusiveMul(x);
    // output: 1 3 3 12 12 60 540 1080
    results[6][lane] = subgroupMin(x);
    // output: 1*8
    results[7][lane] = subgroupInclusiveMin(x);
    // output: 3 1 1 1 1 1 1 1
    results[8][lane] = subgroupExclusiveMin(x);
    // output: 4294967295 3 1 1 1 1 1 1
    results[9][lane] = subgroupMax(x);
    // output: 9*8
    results[10][lane] = subgroupInclusiveMax(x);
    // output: 3 3 4 4 5 9 9 9
    results[11][lane] = subgroupExclusiveMax(x);
    // output: 0 3 3 4 4 5 9 9
    results[12][lane] = subgroupAnd(x | 8);
    // output: 8*8
    results[13][lane] = subgroupInclusiveAnd(x | 8);
    // output: 11 9 8 8 8 8 8 8
    results[14][lane] = subgroupExclusiveAnd(x | 8);
    // output: 4294967295 11 9 8 8 8 8 8
    results[15][lane] = subgroupOr(x);
    // output: 15*8
    results[16][lane] = subgroupInclusiveOr(x);
    // output: 3 3 7 7 7 15 15 15
    results[17][lane] = subgroupExclusiveOr(x);
    // output: 0 3 3 7 7 7 15 15
    results[18][lane] = subgroupXor(x);
    // output: 15*8
    results[19][lane] = subgroupInclusiveXor(x);
    // output: 3 2 6 7 2 11 9 15
    results[20][lane] = subgroupExclusiveXor(x);
    // output: 0 3 2 6 7 2 11 9
    if (x > 3) results[21][lane] = subgroupInclusiveAdd(x);
    // output: 0 0 4 0 9 18 0 24
}
