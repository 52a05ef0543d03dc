#version 450
#extension GL_KHR_shader_subgroup_ballot : require
// Ids that follow from others are computed, and a known subgroup size is a constant.
// run: --passes ssa,lower-system-values
// check-any: built_in=workgroup_id
// check-any: built_in=subgroup_size
// check-any: built_in=subgroup_lt_mask
// check-not: built_in=global_invocation_id, base
// check-not: built_in=local_invocation_index, base
// run: --passes subgroup-size=32,ssa,lower-system-values
// check-any: built_in=subgroup_local_invocation_id, base
// check-not: built_in=subgroup_size, base
// check-not: built_in=subgroup_lt_mask, base
// run: --passes subgroup-size=24,lower-system-values
// error: the subgroup size 24 is no power of two
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) buffer S { uint words[]; };
void main() { words[gl_LocalInvocationIndex] = gl_GlobalInvocationID.y + gl_SubgroupSize + gl_SubgroupLtMask.x; }
