// about: Arrays of textures and samplers at one binding become combined samplers, and element 1 filters linearly.
// only-levels: combine-samplers ssa,combine-samplers ssa,combine-samplers,split-samplers,lower-descriptors
// image: 1 combined nearest 1 2 3 4
// image: 1 combined linear 10 20 30 40
// input: 1 0 0 0
// output: 1 25.0 3.0 2
#version 460
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0) buffer B { int which; float sampled, fetched; int width; };
layout(binding = 1) uniform texture2D textures[2];
layout(binding = 1) uniform sampler samplers[2];
void main() {
    int at = which;
    sampled = textureLod(sampler2D(textures[at], samplers[at]), vec2(0.5), 0).x;
    fetched = texelFetch(textures[0], ivec2(0, 1), 0).x;
    width = textureSize(textures[at], 0).x;
}
