// about: Subgroup operations on 8-, 16- and 64-bit types and on vectors.
// input: 3 1 4 1 5 9 2 6 0*64
// output: 3 1 4 1 5 9 2 6
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint x = inputs[lane];
    results[0][lane] = uint(subgroupInclusiveAdd(uint8_t(x * 20)));
    // output: 60 80 160 180 24 204 244 108
    results[1][lane] = uint(int(subgroupExclusiveMin(int16_t(x))));
    // output: 32767 3 1 1 1 1 1 1
    results[2][lane] = uint(subgroupAdd(uint64_t(x) << 31) >> 32);
    // output: 15*8
    results[3][lane] = uint(subgroupShuffleXor(uint64_t(x) << 40, 1) >> 40);
    // output: 1 3 1 4 9 5 6 2
    results[4][lane] = uint(subgroupInclusiveMax(float16_t(x)));
    // output: 3 3 4 4 5 9 9 9
    results[5][lane] = uint(subgroupMul(double(x)));
    // output: 6480*8
    results[6][lane] = subgroupInclusiveAdd(uvec3(1, lane, x)).z;
    // output: 3 4 8 9 14 23 25 31
    results[7][lane] = uint(subgroupBroadcast(u16vec2(lane, x), 4).y);
    // output: 5*8
}
