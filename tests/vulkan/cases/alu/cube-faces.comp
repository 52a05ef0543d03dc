// about: The face and the coordinates of (4, 1, -2) as it turns to each face, by Vulkan's table of cube map faces.
// round-trip-only: lavapipe has no SPV_AMD_gcn_shader.
// input: 4.0 1.0 -2.0   -4.0 1.0 -2.0   1.0 4.0 -2.0   1.0 -4.0 -2.0   1.0 -2.0 4.0   1.0 -2.0 -4.0
// output: 0.0 0.75 0.375   1.0 0.25 0.375   2.0 0.625 0.25   3.0 0.625 0.75   4.0 0.625 0.75   5.0 0.375 0.75
#version 460
#extension GL_AMD_gcn_shader : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 6) in;
layout(binding = 0, scalar) buffer B { vec3 vectors[]; };
void main() {
    vec3 direction = vectors[gl_LocalInvocationIndex];
    vectors[gl_LocalInvocationIndex] = vec3(cubeFaceIndexAMD(direction), cubeFaceCoordAMD(direction));
}
