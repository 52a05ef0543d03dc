// A large array that is passed by value costs one copy for each call.
// check-count: 96 @copy_deref
// run: --passes lower-all
// check: @store_ssbo
#version 450
layout(binding = 0) buffer B { uint w[]; };
uint pick(uint a[4096], uint i) { return a[i & 4095u]; }
#define P w[1] += pick(table, w[0] + w[1]);
#define P8 P P P P P P P P
void main() {
    uint table[4096];
    for (uint i = 0u; i < 4096u; i++) table[i] = i * w[2];
    P8 P8 P8 P8 P8 P8 P8 P8 P8 P8 P8 P8
}
