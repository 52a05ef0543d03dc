#version 450
// Early returns become breaks from one loop, side by side. Returns that end the function need no loop.
// run: --passes ssa
// check-count: 1 impl
// check-count: 1 loop {
// check-count: 3 break
// run: --passes optimize
// check-not: loop {
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
uint early(uint x) {
    if (x == 1u) return words[0];
    if (x == 2u) return words[1];
    return words[2];
}
uint late(uint x) { if (x == 1u) return words[3]; else return words[4]; }
void main() { a = early(a) + late(b); }
