// about: Each integer atomic on a buffer returns the old value and leaves the new one.
// levels: without-atomics=iadd+imin+umin+imax+umax+iand+ior+ixor+xchg,finalize
// input: 10 10 -5 5 -5 5 12 12 12 7 7 7 0*12
// output: 13 7 -5 5 3 -3 8 14 6 1 9 7
// output: 10 10 -5 5 -5 5 12 12 12 7 7 7
#version 460
layout(binding = 0) buffer B { uint sums[2]; int signs[2]; uint words[8]; uint old[]; };

void main() {
    old[0] = atomicAdd(sums[0], 3);
    old[1] = atomicAdd(sums[1], -3);
    old[2] = atomicMin(signs[0], 3);
    old[3] = atomicMax(signs[1], -3);
    old[4] = atomicMin(words[0], 3);
    old[5] = atomicMax(words[1], -3);
    old[6] = atomicAnd(words[2], 10);
    old[7] = atomicOr(words[3], 10);
    old[8] = atomicXor(words[4], 10);
    old[9] = atomicExchange(words[5], 1);
    old[10] = atomicCompSwap(words[6], 7, 9);
    old[11] = atomicCompSwap(words[7], 9, 1);
}
