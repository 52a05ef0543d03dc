// about: Float atomics add, exchange and compare as floats, in a buffer and in shared memory.
// levels: without-atomics=fadd+fmin+fmax+xchg,finalize
// input: 1.5 -1.0 -1.0 2.0 0*5
// output: 1.75 -2.0 -0.5 8.0 1.5 -1.0 -1.0 2.0 2.25
#version 460
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
layout(binding = 0) buffer B { float values[4]; float old[]; };
shared float cell;

void main() {
    old[0] = atomicAdd(values[0], 0.25);
    old[1] = atomicMin(values[1], -2.0);
    old[2] = atomicMax(values[2], -0.5);
    old[3] = atomicExchange(values[3], 8.0);
    cell = values[0];
    atomicAdd(cell, 0.5);
    old[4] = cell;
}
