// about: Samples, fetches, gathers and queries, with offsets, on handles that go through functions.
// image: 1 combined nearest 1 2 3 4
// image: 2 texture nearest 10 20 30 40
// image: 3 sampler linear
// input: 0*9
// output: 2.0 3.0 25.0 40.0 3421.0 4312.0 22.0 4.0 2.0
#version 460
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0) buffer B { float results[]; };
layout(binding = 1) uniform sampler2D combined;
layout(binding = 2) uniform texture2D bare;
layout(binding = 3) uniform sampler linear;

float right_of(sampler2D image, vec2 at) { return textureLodOffset(image, at, 0, ivec2(1, 0)).r; }
float centre(texture2D image, sampler how) { return textureLod(sampler2D(image, how), vec2(0.5), 0).r; }
float digits(vec4 texels) { return dot(texels, vec4(1000, 100, 10, 1)); }

void main() {
    results[0] = right_of(combined, vec2(0.25));
    results[1] = texelFetchOffset(combined, ivec2(0), 0, ivec2(0, 1)).r;
    results[2] = centre(bare, linear);
    results[3] = texelFetch(bare, ivec2(1), 0).r;
    results[4] = digits(textureGather(combined, vec2(0.5)));
    results[5] = digits(textureGatherOffset(combined, vec2(0.5), ivec2(1, 0)));
    results[6] = dot(textureSize(bare, 0), vec2(10, 1));
    results[7] = textureProjLod(combined, vec3(3, 3, 4), 0).r;
    results[8] = textureGrad(combined, vec2(0.75, 0.25), vec2(0), vec2(0)).r;
}
