// about: A shared store that is overwritten after a barrier is not dead, and a load before a barrier is stale after it.
// input: 0*16
// output: 1615 1514 1413 1312 1211 1110 1009 908 807 706 605 504 403 302 201 100
#version 460
layout(local_size_x = 16) in;
layout(binding = 0) buffer B { uint results[]; };
shared uint cells[16];

void main() {
    uint own = gl_LocalInvocationIndex, other = 15 - own;
    cells[own] = own;
    barrier();
    uint first = cells[other];
    barrier();
    cells[own] = own + 1;
    barrier();
    results[own] = first + 100 * cells[other];
}
