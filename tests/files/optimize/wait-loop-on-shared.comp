// A loop may also wait on shared memory, or on an image.
// run: --passes optimize
// check-count: 2 loop {
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, r32ui) coherent uniform uimage2D flags;
shared uint flag;
void main() {
    if (gl_LocalInvocationIndex == 0u) flag = 1u;
    while (flag == 0u) {}
    while (imageLoad(flags, ivec2(0)).x == 0u) {}
}
