#version 450
// A checked load gives zeros outside the buffer, and a huge index cannot wrap back into it.
// run: --passes robust=ssbo,explicit-io
// check: umin
// check: $size = @buffer_size
// check: $limit = usub_sat $size, ... (3)
// check: $inside = ult ..., $limit
// check: if $inside
// check: $loaded = @load_ssbo
// check: phi
// check-count: 2 @buffer_size
// run: --passes robust=ubo,explicit-io
// check-not: @buffer_size
layout(binding = 0) buffer S { uint words[]; };
void main() { words[0] = words[gl_LocalInvocationIndex]; }
