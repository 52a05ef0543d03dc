#version 450
// A short constant loop is unrolled, which frees the array that it indexes. A long one stays.
// run: --passes optimize
// check-count: 1 loop {
// check-not: function_temp
// check: continue {
// run: --passes optimize,remove-continue-lists
// check-count: 1 loop {
// check-not: continue {
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
void main() {
    uint copy[3];
    for (int i = 0; i < 3; i++) copy[i] = words[i];
    for (int i = 0; i < 1000; i++) words[i] = copy[0] + copy[1] + copy[2];
}
