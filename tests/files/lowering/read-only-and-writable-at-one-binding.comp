#version 450
// A descriptor heap can map a read-only and a writable buffer at one binding to different memory, so they stay two
// resources.
// run: --passes explicit-io,optimize
// check-any: $source = @resource_index (...) (desc_set=0, binding=0, desc_type=storage_buffer, range=1), read_only_storage_buffer
// check-any: $sink = @resource_index (...) (desc_set=0, binding=0, desc_type=storage_buffer, range=1){{$}}
// check-any: @load_ssbo ($source,
// check-any: @store_ssbo ($sink,
layout(binding = 0) readonly buffer Source { uint given; };
layout(binding = 0) buffer Sink { uint made; };
void main() { made = given + 1u; }
