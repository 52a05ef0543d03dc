#version 460
// check-any: full_quads
// check-any: maximal_reconvergence
// check: @quad_vote_all
// check: @quad_vote_any
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_quad_control : require
#extension GL_EXT_maximal_reconvergence : require
layout(full_quads) in;
layout(location = 0) out uint o;
void main() [[maximally_reconverges]] { o = uint(subgroupQuadAny(subgroupQuadAll(gl_FrontFacing))); }
