// about: The built-in variables of a subgroup.
// input: 0 0 0 0 0 0 0 0 0*56
// output: 0 0 0 0 0 0 0 0
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint inputs[8]; uint results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    
    results[0][lane] = gl_SubgroupInvocationID;
    // output: 0 1 2 3 4 5 6 7
    results[1][lane] = gl_SubgroupSize + 100 * gl_NumSubgroups + 1000 * gl_SubgroupID;
    // output: 108*8
    results[2][lane] = gl_SubgroupEqMask.x;
    // output: 1 2 4 8 16 32 64 128
    results[3][lane] = gl_SubgroupLtMask.x;
    // output: 0 1 3 7 15 31 63 127
    results[4][lane] = gl_SubgroupLeMask.x;
    // output: 1 3 7 15 31 63 127 255
    results[5][lane] = gl_SubgroupGtMask.x;
    // output: 254 252 248 240 224 192 128 0
    results[6][lane] = gl_SubgroupGeMask.x;
    // output: 255 254 252 248 240 224 192 128
}
