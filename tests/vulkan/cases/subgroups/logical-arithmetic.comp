// about: Reductions and scans of booleans.
// input: 3 1 4 1 5 9 2 6 0*72
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    results[0][lane] = uint(subgroupAnd(x < 5));
    // output: 0*8
    results[1][lane] = uint(subgroupInclusiveAnd(x < 5));
    // output: 1 1 1 1 0 0 0 0
    results[2][lane] = uint(subgroupExclusiveAnd(x < 5));
    // output: 1 1 1 1 1 0 0 0
    results[3][lane] = uint(subgroupOr(x > 3));
    // output: 1*8
    results[4][lane] = uint(subgroupInclusiveOr(x > 3));
    // output: 0 0 1 1 1 1 1 1
    results[5][lane] = uint(subgroupExclusiveOr(x > 3));
    // output: 0 0 0 1 1 1 1 1
    results[6][lane] = uint(subgroupXor(x > 2));
    // output: 1*8
    results[7][lane] = uint(subgroupInclusiveXor(x > 2));
    // output: 1 1 0 0 1 0 0 1
    results[8][lane] = uint(subgroupExclusiveXor(x > 2));
    // output: 0 1 1 0 0 1 0 0
}
