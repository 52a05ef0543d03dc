// about: 64 invocations in each of three workgroups meet on shared and buffer words, and no update is lost.
// groups: 3 1 1
// input: 0*4
// output: 6048 189 192 3
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint total, greatest, count, winners; };
shared uint sum, high, lock;

void main() {
    uint index = gl_LocalInvocationIndex;
    if (index == 0) { sum = 0; high = 0; lock = 0; }
    barrier();
    atomicAdd(sum, index);
    atomicMax(high, index);
    atomicAdd(count, 1);
    if (atomicCompSwap(lock, 0, 1) == 0) atomicAdd(winners, 1);
    barrier();
    if (index == 63) { atomicAdd(total, sum); atomicAdd(greatest, high); }
}
