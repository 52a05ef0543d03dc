#version 460
// With 64-bit indexing, a length has 64 bits, and 32-bit offsets cannot reach the whole buffer.
// check: flags: indexing_64
// check: 64 ... = @deref_array_length
// run: --passes explicit-io
// error: 64
#extension GL_EXT_shader_64bit_indexing : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#pragma shader_64bit_indexing
layout(binding = 0) buffer Data { int64_t count; uint words[]; };
void main() { count = words.length64(); words[count - 1] = 0; }
