#version 450
// Only images that nothing writes become textures: not a coherent one, and no view of a written binding.
// run: --passes ssa,readonly-images-to-tex
// check-any: texture2DMS[3] samples
// check-any: textureBuffer texels
// check-any: image2D watched
// check-any: image2D view
// check-any: image2D target
// check-any: txf_ms
// check-any: texture_samples
// check-count: 2 @image_deref_load
#extension GL_ARB_shader_texture_image_samples : require
layout(binding = 0, r32f) uniform image2DMS samples[3];
layout(binding = 1, r32f) uniform readonly imageBuffer texels;
layout(binding = 2, r32f) uniform coherent readonly image2D watched;
layout(binding = 3, r32f) uniform readonly image2D view;
layout(binding = 3, r32f) uniform writeonly image2D target;
void main() {
    vec4 sum = imageLoad(samples[1], ivec2(0), imageSamples(samples[2]) - 1) + imageLoad(texels, 0);
    imageStore(target, ivec2(0), sum + imageLoad(watched, ivec2(0)) + imageLoad(view, ivec2(1)));
}
