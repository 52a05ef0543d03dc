// about: Broadcasts, swaps and votes within a quad.
// input: 3 1 4 1 5 9 2 6 0*48
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_quad_control : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    results[0][lane] = subgroupQuadBroadcast(x, 2);
    // output: 4 4 4 4 2 2 2 2
    results[1][lane] = subgroupQuadSwapHorizontal(x);
    // output: 1 3 1 4 9 5 6 2
    results[2][lane] = subgroupQuadSwapVertical(x);
    // output: 4 1 3 1 2 6 5 9
    results[3][lane] = subgroupQuadSwapDiagonal(x);
    // output: 1 4 1 3 6 2 9 5
    results[4][lane] = uint(subgroupQuadAll(x > 1));
    // output: 0 0 0 0 1 1 1 1
    results[5][lane] = uint(subgroupQuadAny(x == 4));
    // output: 1 1 1 1 0 0 0 0
}
