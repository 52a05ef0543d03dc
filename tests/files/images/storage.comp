#version 460
// An access carries its image's qualifiers. A cube array's face and layer share one coordinate.
// run: --passes ssa
// check: @image_deref_load ... (image=CubeArray, access=non_writeable, dest_type=float)
// check: @image_deref_store ... (image=2DMS, access=non_readable, src_type=float)
// check: 32x5 ... @image_deref_sparse_load
// check: @image_deref_load (..., ... (2))
// check: 32x3 ... @image_deref_size
// check: @image_deref_samples
// check: 64 ... @image_deref_atomic ... atomic_op=umax, access=coherent
// check: @image_deref_atomic_swap
#extension GL_ARB_sparse_texture2 : require
#extension GL_AMD_shader_image_load_store_lod : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0, rgba8) readonly uniform imageCubeArray cubes;
layout(binding = 1) writeonly uniform image2DMS samples;
layout(binding = 2, r64ui) coherent uniform u64image2D depth;
layout(binding = 3) buffer B { ivec3 at; vec4 texel; };
void main() {
    imageStore(samples, at.xy, at.z, imageLoad(cubes, at));
    at.x = sparseImageLoadARB(cubes, at, texel);
    texel += imageLoadLodAMD(cubes, at, 2);
    at = imageSize(cubes) + imageSamples(samples);
    imageAtomicCompSwap(depth, at.xy, imageAtomicMax(depth, at.xy, 7ul), 9ul);
}
