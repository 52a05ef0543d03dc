// about: Minima and maxima tell signed integers from unsigned ones.
// input: 3 -1 4 -7 5 9 -2 6 0*64
// output: 3 -1 4 -7 5 9 -2 6
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { int inputs[8]; int results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    int x = inputs[lane];
    results[0][lane] = subgroupMin(x);
    // output: -7*8
    results[1][lane] = subgroupInclusiveMin(x);
    // output: 3 -1 -1 -7 -7 -7 -7 -7
    results[2][lane] = subgroupExclusiveMin(x);
    // output: 2147483647 3 -1 -1 -7 -7 -7 -7
    results[3][lane] = subgroupMax(x);
    // output: 9*8
    results[4][lane] = subgroupInclusiveMax(x);
    // output: 3 3 4 4 5 9 9 9
    results[5][lane] = subgroupExclusiveMax(x);
    // output: -2147483648 3 3 4 4 5 9 9
    results[6][lane] = int(subgroupMin(uint(x)));
    // output: 3*8
    results[7][lane] = int(subgroupMax(uint(x)));
    // output: -1*8
}
