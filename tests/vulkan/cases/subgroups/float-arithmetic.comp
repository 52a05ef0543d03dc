// about: Reductions and scans of floats whose sums and products are exact.
// input: 1.5 -2.0 0.5 4.0 -0.25 3.0 2.0 -1.0 0*88
// output: 1.5 -2.0 0.5 4.0 -0.25 3.0 2.0 -1.0
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { float inputs[8]; float results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    float x = inputs[lane];
    results[0][lane] = subgroupAdd(x);
    // output: 7.75*8
    results[1][lane] = subgroupInclusiveAdd(x);
    // output: 1.5 -0.5 0.0 4.0 3.75 6.75 8.75 7.75
    results[2][lane] = subgroupMul(x);
    // output: -9.0*8
    results[3][lane] = subgroupInclusiveMul(x);
    // output: 1.5 -3.0 -1.5 -6.0 1.5 4.5 9.0 -9.0
    results[4][lane] = subgroupExclusiveMul(x);
    // output: 1.0 1.5 -3.0 -1.5 -6.0 1.5 4.5 9.0
    results[5][lane] = subgroupMin(x);
    // output: -2.0*8
    results[6][lane] = subgroupInclusiveMin(x);
    // output: 1.5 -2.0 -2.0 -2.0 -2.0 -2.0 -2.0 -2.0
    results[7][lane] = subgroupExclusiveMin(x);
    // output: 0x7f800000 1.5 -2.0 -2.0 -2.0 -2.0 -2.0 -2.0
    results[8][lane] = subgroupMax(x);
    // output: 4.0*8
    results[9][lane] = subgroupInclusiveMax(x);
    // output: 1.5 1.5 1.5 4.0 4.0 4.0 4.0 4.0
    results[10][lane] = subgroupExclusiveMax(x);
    // output: 0xff800000 1.5 1.5 1.5 4.0 4.0 4.0 4.0
}
