// An access through a descriptor heap is non-uniform without any decoration.
// check: txf ... texture_non_uniform
// run: --passes optimize,lower-descriptors,lower-non-uniform
// check: loop {
// check: @read_first_invocation
// check: txf
// check-next: break
#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 8) in;
layout(descriptor_heap) uniform texture2D pictures[];
layout(binding = 0) buffer Out { vec4 corner[]; };
void main() {
    corner[gl_LocalInvocationIndex] = texelFetch(pictures[gl_LocalInvocationIndex], ivec2(0), 0);
}
