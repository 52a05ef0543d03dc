// about: Equal subgroup operations under different active sets are neither merged, hoisted nor turned into selects.
// input: 0*8
// output: 841 842 843 844 825 826 807 808
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint results[]; };

void main() [[maximally_reconverges]] {
    uint lane = gl_LocalInvocationIndex;
    uint all = subgroupAdd(1u), some = 0, last = 0;
    if (lane < 4) some = subgroupAdd(1u);
    else if (lane < 6) some = subgroupAdd(1u);
    for (uint i = 0; i < 8; i++) {
        uint left = subgroupAdd(1u);
        if (i == lane) { last = 9 - left * subgroupAdd(1u); break; }
    }
    results[lane] = 100 * all + 10 * some + last;
}
