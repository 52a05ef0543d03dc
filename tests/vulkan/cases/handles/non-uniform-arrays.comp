// about: Each invocation reads its own element of an array of textures and of an array of storage images.
// image: 1 combined nearest 1
// image: 1 combined nearest 2
// image: 2 storage nearest 10 20
// image: 2 storage nearest 30 40
// input: 0*4
// output: 11.0 12.0 31.0 32.0
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { float results[]; };
layout(binding = 1) uniform sampler2D textures[2];
layout(binding = 2, r32f) readonly uniform image2D images[2];

void main() {
    uint lane = gl_LocalInvocationIndex;
    results[lane] = textureLod(textures[nonuniformEXT(lane & 1)], vec2(0.25), 0).r
        + imageLoad(images[nonuniformEXT(lane >> 1)], ivec2(0)).r;
}
