#version 460
// One component of an input is taken from the whole vector.
// run: --passes ssa
// check: $input = deref_var &v
// check: 32x2 ... @interp_deref_at_centroid ($input)
// check: 32x2 ... @interp_deref_at_sample ($input, ...)
// check: 32x2 ... @interp_deref_at_offset ($input, ...)
// check: @interp_deref_at_vertex
#extension GL_AMD_shader_explicit_vertex_parameter : require
layout(location = 0) in vec2 v;
layout(location = 1) __explicitInterpAMD in vec2 corners;
layout(location = 0) out vec2 o[4];
void main() {
    o[0] = interpolateAtCentroid(v);
    o[1].x = interpolateAtSample(v.y, 3);
    o[2] = interpolateAtOffset(v, vec2(0.25));
    o[3] = interpolateAtVertexAMD(corners, 1);
}
