// about: A non-uniform index reaches its access through a result, a local, a branch and a parameter.
// image: 1 combined nearest 1
// image: 1 combined nearest 2
// input: 0*4
// output: 111.0 222.0 111.0 222.0
// round-trip-only: Vulkan wants the mark on the final operand, and lavapipe looks nowhere else.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { float results[]; };
layout(binding = 1) uniform sampler2D textures[2];

uint own() { return nonuniformEXT(gl_LocalInvocationIndex & 1); }
float by_index(uint index) { return texelFetch(textures[index], ivec2(0), 0).r; }
float by_handle(sampler2D handle) { return texelFetch(handle, ivec2(0), 0).r; }

void main() {
    uint index = 0;
    if (gl_NumWorkGroups.x == 1) index = own();
    results[gl_LocalInvocationIndex] = texelFetch(textures[own()], ivec2(0), 0).r
        + 10 * by_index(index) + 100 * by_handle(textures[index]);
}
