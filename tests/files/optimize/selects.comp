#version 450
// A small if becomes a select, unless it guards a division.
// run: --passes optimize
// check-count: 1 bcsel
// check-count: 1 = phi
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
void main() {
    uint x = a, y = b;
    if (x > 5u) x = x + y;
    if (y != 0u) x = x / y;
    a = x;
}
