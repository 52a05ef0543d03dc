#version 460
// Each image operand becomes a source, and the coordinate is cut to the image's size.
// run: --passes ssa
// check: 32x4 ... (float)tex ... (coord), 2D
// check: (float)txb ... (projector), ... (0.5) (bias), ... (offset), 2D
// check: (float)txl ... (lod), 2D
// check: (float)txd ... (ddx), ... (ddy), ... (min_lod), 2D
// check: 32 ... (float)tex ... (comparator), CubeArray
// check: (int)tg4 ... (gather_offsets), 2 (gather_component), 2DArray
// check: 32x4 ... (float)tg4 ... (comparator), ... CubeArray
// check: (int)tg4 ... (lod)
// check: 32x5 ... (float)tex ... sparse
// check: @is_sparse_texels_resident
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_AMD_texture_gather_bias_lod : require
layout(binding = 0) uniform sampler2D flat2d;
layout(binding = 1) uniform samplerCubeArrayShadow shadows;
layout(binding = 2) uniform isampler2DArray layers;
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() {
    o = texture(flat2d, v.xy);
    o += textureProjOffset(flat2d, v.xyz, ivec2(1, -2), 0.5);
    o += textureLod(flat2d, v.xy, v.z);
    o += textureGradClampARB(flat2d, v.xy, v.zw, v.wz, 1.0);
    o += texture(shadows, v, 0.25);
    o += textureGatherOffsets(layers, v.xyz, ivec2[](ivec2(1), ivec2(2), ivec2(3), ivec2(4)), 2);
    o += textureGather(shadows, v, 0.25);
    o += textureGatherLodAMD(layers, v.xyz, 1.0);
    vec4 texel;
    o += sparseTexelsResidentARB(sparseTextureARB(flat2d, v.xy, texel)) ? texel : v;
}
