#version 450
// A return leaves the callee's loop by a flag, which ends as a phi.
// run: --passes ssa
// check-count: 2 loop {
// check-not: function_temp
// check-not: return
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
uint find(uint x) {
    for (uint i = 0u; i < b; i++) { if (words[i] == x) return i; }
    return 77u;
}
void main() { a = find(a); }
