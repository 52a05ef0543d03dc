#version 450
#extension GL_EXT_nonuniform_qualifier : require
// Handles become resources, and one that differs within the subgroup is served in a loop.
// run: --passes ssa,lower-descriptors
// check: $texture = @resource_index (...) (desc_set=1, binding=3, desc_type=combined_image_sampler, range=0)
// check: txl $texture (...), $texture
// check: $image = @resource_index (... (2)) (desc_set=0, binding=4, desc_type=storage_image, range=5)
// check: @image_deref_store ($image
// run: --passes ssa,lower-descriptors,lower-non-uniform
// check: loop
// check: $first = @read_first_invocation ($index)
// check: $agrees = ieq $index, $first
// check: if $agrees
// check: $texture = @resource_index ($first)
// check: txl $texture
// check-next: break
// check-not: non_uniform
// run: --passes ssa,lower-non-uniform
// check: $first = @read_first_invocation
// check: deref_array ...[$first]
// check-not: non_uniform
// run: --passes ssa,split-samplers
// check-any: texture2D[] ... (set=1, binding=3)
// check-any: sampler[] textures_sampler (set=1, binding=3)
// check-not: sampler2D
// run: --passes ssa,split-samplers,combine-samplers
// check-any: sampler2D[]
// check-not: textures_sampler
layout(set = 1, binding = 3) uniform sampler2D textures[];
layout(binding = 4, r32f) uniform writeonly image2D images[5];
layout(location = 0) flat in int index;
void main() { imageStore(images[2], ivec2(0), textureLod(textures[nonuniformEXT(index)], vec2(0), 0)); }
