// about: Stores to a component, by a run-time index, and to a whole copy each change what a later load of a local sees.
// input: 1 0*5
// output: 1 173 123 45 49 8
#version 460
layout(binding = 0) buffer B { uint one; uint results[]; };
struct Pair { uvec3 vector; uint array[2]; };

uint digits(uvec3 v) { return 100 * v.x + 10 * v.y + v.z; }
void swap(inout uint a, inout uint b) { uint t = a; a = b; b = t; }

void main() {
    Pair first = Pair(uvec3(1, 2, 3), uint[](4, 5));
    Pair second = first;
    first.vector[one] = 7;
    second.array[one] = 9;
    results[0] = digits(first.vector);
    results[1] = digits(second.vector);
    results[2] = 10 * first.array[0] + first.array[1];
    results[3] = 10 * second.array[0] + second.array[1];
    second.vector.zx = uvec2(8, 6);
    swap(second.vector[one + 1], first.array[one]);
    results[4] = first.array[1];
}
