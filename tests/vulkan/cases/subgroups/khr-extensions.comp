// about: The instructions of SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote.
// input: 3 1 4 1 5 9 2 6 0*56
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    results[0][lane] = uint(ballotARB(x > 3));
    // output: 180*8
    results[1][lane] = readInvocationARB(x, 5);
    // output: 9*8
    if (x > 3) results[2][lane] = readFirstInvocationARB(x);
    // output: 0 0 4 0 4 4 0 4
    results[3][lane] = uint(gl_SubGroupLtMaskARB);
    // output: 0 1 3 7 15 31 63 127
    results[4][lane] = uint(anyInvocationARB(x == 9));
    // output: 1*8
    results[5][lane] = uint(allInvocationsARB(x > 1));
    // output: 0*8
    results[6][lane] = uint(allInvocationsEqualARB(x > 9));
    // output: 1*8
}
