#version 460
// 27 packs the lanes (3, 2, 1, 0), and 1119 the masks (31, 2, 1).
// run: --passes ssa
// check: @quad_swizzle_amd ... (base=27)
// check: @masked_swizzle_amd ... (base=1119)
// check: @write_invocation_amd
// check: @ballot_bit_count_exclusive
// check: @exclusive_scan ... (op=umax)
// check: @shader_clock () (execution_scope=subgroup)
#extension GL_AMD_shader_ballot : require
#extension GL_AMD_gcn_shader : require
#extension GL_ARB_gpu_shader_int64 : require
layout(binding = 0) buffer B { uint64_t wide; uint u; };
void main() {
    u = swizzleInvocationsMaskedAMD(swizzleInvocationsAMD(u, uvec4(3, 2, 1, 0)), uvec3(31, 2, 1));
    u = writeInvocationAMD(u, 7u, 2);
    u = maxInvocationsExclusiveScanNonUniformAMD(mbcntAMD(wide));
    wide = timeAMD();
}
