#version 450
// A load takes what was just stored, and a store that is overwritten unseen goes.
// run: --passes optimize
// check-count: 1 @load_deref
// check-count: 2 @store_deref
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
void main() { uint x = words[0]; a = 1u; a = x; b = a; }
