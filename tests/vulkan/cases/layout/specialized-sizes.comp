// about: Specialization sets the workgroup's size, the length of shared and local arrays, and scalars of each kind.
// specialize: 0=4 1=1 2=-2.5 3=0x500000000L
// input: 0*4
// output: 26 4 -5 5
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool DOUBLES = false;
layout(constant_id = 2) const float SCALE = 1;
layout(constant_id = 3) const uint64_t WIDE = 0;
layout(constant_id = 4) const uint UNSET = 5;
layout(binding = 0) buffer B { int results[]; };
shared uint cells[gl_WorkGroupSize.x + 1];

void main() {
    cells[gl_LocalInvocationIndex] = gl_LocalInvocationIndex + UNSET;
    barrier();
    if (gl_LocalInvocationIndex != 0) return;
    uint sums[gl_WorkGroupSize.x];
    for (int i = 0; i < sums.length(); i++) sums[i] = cells[i] + (i > 0 ? sums[i - 1] : 0);
    results[0] = int(sums[gl_WorkGroupSize.x - 1]);
    results[1] = int(cells.length()) - 1;
    results[2] = int(DOUBLES ? 2 * SCALE : SCALE);
    results[3] = int(WIDE >> 32);
}
