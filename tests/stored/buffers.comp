#version 460
// The source of v1/finalized.cache.

layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) uniform Limits { uint limit; };
layout(binding = 2) uniform usampler2D picture;
shared uint sum;

const uint PRIMES[32] = {
    2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109, 113, 127, 131,
};

void main() {
    uint id = gl_LocalInvocationIndex;
    if (id == 0) sum = 0;
    barrier();
    for (uint i = 0; i < limit; i++) atomicAdd(sum, PRIMES[(id + i) % 32]);
    barrier();
    results[id] = sum + texelFetch(picture, ivec2(id, 0), 0).x;
}
