#version 450
// A constant table that is indexed at run time is not turned into a store for each element.
// run: --passes ssa
// check-count: 1 @copy_deref
// check-count: 1 @store_deref
layout(binding = 0) buffer Data { uint index; };
const uint primes[16] = { 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53 };
void main() { index = primes[index]; }
