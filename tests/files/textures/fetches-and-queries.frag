#version 460
// Only the query of the level of detail needs the sampler, and its coordinate has no layer.
// run: --passes ssa
// check: (float)txf ... (lod), ... (offset), 2DArray
// check: (uint)txf ... (coord), Buffer
// check: (float)txf_ms ... (ms_index), 2DMS
// check: 32x3 ... txs ... (lod), CubeArray
// check: query_levels
// check: texture_samples
// check: 32x2 ... (float)lod ... 2DArray
// check: (uint)fragment_mask_fetch
// check: (float)fragment_fetch ... (ms_index)
// check-count: 1 (sampler_deref)
#extension GL_AMD_shader_fragment_mask : require
layout(binding = 0) uniform sampler2DArray layers;
layout(binding = 1) uniform usamplerBuffer texels;
layout(binding = 2) uniform sampler2DMS samples;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(location = 0) flat in ivec3 at;
layout(location = 0) out vec4 o;
void main() {
    o = texelFetchOffset(layers, at, 1, ivec2(1));
    o += texelFetch(texels, at.x);
    o += texelFetch(samples, at.xy, at.z);
    o.xyz += textureSize(cubes, 0);
    o += textureQueryLevels(cubes);
    o += textureSamples(samples);
    o.xy += textureQueryLod(layers, o.xy);
    o += fragmentFetchAMD(samples, at.xy, fragmentMaskFetchAMD(samples, at.xy) & 15);
}
