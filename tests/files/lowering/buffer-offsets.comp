#version 450
// Offsets follow the layout: std140 strides, a row-major column, and the length of a runtime array.
// run: --passes explicit-io
// check: $ubo = @resource_index (...) (desc_set=1, binding=2, desc_type=uniform_buffer, range=1)
// check-any: @load_ubo (..., ... (48)) (align=16)
// check-any: @load_ubo (..., ... (68)) (align=4)
// check-any: @load_ubo (..., ... (84)) (align=4)
// check-any: @load_push_constant (... (8)) (align=8)
// check-any: $size = @buffer_size
// check-any: usub_sat $size, ... (16)
// check-any: @ssbo_atomic (..., ... (0), ...) (atomic_op=iadd
// check-not: deref
// run: --passes address-format=ssbo:address64,address-format=ubo:offset32,address-format=push_const:address64,explicit-io
// no-round-trip: SPIR-V has no form for the address of a bound buffer or of the push constants
// check-any: 64 ... @buffer_address (...) (mode=ssbo
// check-any: 32 ... @buffer_address (...) (mode=ubo
// check-any: 64 ... @load_base_address () (mode=push_const)
// check-count: 4 @load_global_constant
// check-any: @global_atomic
// check-any: @store_global
// check-not: @load_ubo
// run: --passes buffer-alignment=4,explicit-io
// check-not: align=16
// run: --passes address-format=ubo:deref,explicit-io
// check-any: @load_deref
// check-not: @load_ubo
// run: --passes address-format=shared:index-offset,explicit-io
// error: shared memory cannot have the format IndexOffset
layout(set = 1, binding = 2) uniform U { vec4 first; float table[3]; layout(row_major) mat2 m; };
layout(push_constant) uniform P { vec2 unused; vec2 pushed; };
layout(binding = 0) buffer S { uint count; vec4 items[]; };
void main() {
    items[atomicAdd(count, 1u)] = vec4(table[2], m[1] + pushed, items.length());
}
