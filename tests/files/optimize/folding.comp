#version 450
// Constants fold through locals, calls and ifs.
// run: --passes optimize
// check: load_const (0x0000002a
// check-not: if
// check-not: imul
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
uint twice(uint x) { return x * 2u; }
void main() { uint x = 7u; if (twice(x) == 14u) x *= 6u; else x = b; a = x; }
