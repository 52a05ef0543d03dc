#version 460
// check-not: non_uniform
// run: --non-uniform-textures
// check: tex ... texture_non_uniform|sampler_non_uniform
// check: @image_deref_load ... non_uniform
// check-count: 2 non_uniform
// run: --non-uniform-buffers
// check: @load_deref ... non_uniform
// check-count: 1 non_uniform
layout(binding = 0) uniform sampler2D textures[4];
layout(binding = 1, rgba8) uniform image2D images[4];
layout(binding = 2) uniform U { vec4 tint; } buffers[4];
layout(location = 0) flat in int i;
layout(location = 0) out vec4 o;
void main() { o = texture(textures[i], vec2(0)) + imageLoad(images[i], ivec2(0)) + buffers[i].tint; }
