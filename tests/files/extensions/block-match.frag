#version 460
// Block matching takes two textures with their samplers, here from an array.
// run: --optimize
// check: @block_match ($first, $first, $second, $second, ...) (match=sad)
// run: --passes ssa,split-samplers
// check: $texture = deref_array ... (uniform texture2D)
// check: @block_match ($texture,
// check-any: decl_var uniform sampler[2] frames_sampler
// run: --passes target=minimal,finalize
// check: @block_match
#extension GL_QCOM_image_processing : require
layout(binding = 0) uniform sampler2D frames[2];
layout(location = 0) out vec4 difference;
void main() { difference = textureBlockMatchSADQCOM(frames[0], uvec2(1, 2), frames[1], uvec2(3, 4), uvec2(8)); }
