// about: Votes count only the active invocations.
// input: 3 1 4 1 5 9 2 6 0*88
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    results[0][lane] = uint(subgroupElect());
    // output: 1 0 0 0 0 0 0 0
    if (x > 3) results[1][lane] = uint(subgroupElect());
    // output: 0 0 1 0 0 0 0 0
    results[2][lane] = uint(subgroupAll(x > 0));
    // output: 1*8
    results[3][lane] = uint(subgroupAll(x > 1));
    // output: 0*8
    results[4][lane] = uint(subgroupAny(x == 9));
    // output: 1*8
    results[5][lane] = uint(subgroupAny(x == 7));
    // output: 0*8
    results[6][lane] = uint(subgroupAllEqual(x));
    // output: 0*8
    if (x == 1) results[7][lane] = uint(subgroupAllEqual(x));
    // output: 0 1 0 1 0 0 0 0
    results[8][lane] = uint(subgroupAllEqual(uvec2(7, x)));
    // output: 0*8
    results[9][lane] = uint(subgroupAllEqual(x < 10));
    // output: 1*8
    results[10][lane] = uint(subgroupAllEqual(uintBitsToFloat(x << 31)));
    // output: 1*8
}
