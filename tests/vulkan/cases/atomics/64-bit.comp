// about: 64-bit atomics carry into the upper word and compare all of it, in a buffer and in shared memory.
// input: 0xffffffffL 0x100000001L 5L -5L 0L*3
// output: 0x100000000L 0x100000001L 0x200000000L -4294967296L 0xffffffffL 0x100000001L 0x300000003L
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
layout(binding = 0) buffer B { uint64_t a, b, c; int64_t d; uint64_t old[]; };
shared uint64_t cell;

void main() {
    old[0] = atomicAdd(a, 1ul);
    old[1] = atomicCompSwap(b, 1ul, 7ul);
    atomicMax(c, 1ul << 33);
    atomicMin(d, -(1l << 32));
    cell = b;
    atomicXor(cell, 0x200000002ul);
    old[2] = atomicExchange(cell, 0ul);
}
