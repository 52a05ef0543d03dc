// about: Shuffles and rotations, each in its own direction.
// input: 3 1 4 1 5 9 2 6 0*64
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_rotate : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    results[0][lane] = subgroupShuffle(x, x & 7);
    // output: 1 1 5 1 9 1 4 2
    results[1][lane] = subgroupShuffleXor(x, 5);
    // output: 9 5 6 2 1 3 1 4
    results[2][lane] = subgroupShuffleUp(x, 2);
    // output: ? ? 3 1 4 1 5 9
    results[3][lane] = subgroupShuffleDown(x, 3);
    // output: 1 5 9 2 6 ? ? ?
    results[4][lane] = subgroupRotate(x, 3);
    // output: 1 5 9 2 6 3 1 4
    results[5][lane] = subgroupClusteredRotate(x, 1, 4);
    // output: 1 4 1 3 9 2 6 5
    results[6][lane] = subgroupShuffleXor(uvec3(0, x, 1), 1).y;
    // output: 1 3 1 4 9 5 6 2
    results[7][lane] = uint(subgroupShuffleXor(x > 3, 2));
    // output: 1 0 0 0 0 1 1 1
}
