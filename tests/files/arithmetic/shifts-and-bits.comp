#version 460
// Counts and offsets become 32-bit, whatever the size of what they act on.
// run: --passes ssa
// check: $wide = @load_deref
// check: $count = u2u32 $wide
// check: ishl $wide, $count
// check: ibitfield_extract
// check: bitfield_insert
// check: ufind_msb
// check: uadd_carry
// check: imul_high
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { uint64_t wide; ivec2 s; uvec2 u, carry; int n; };
void main() {
    uint64_t x = wide;
    wide = x << x;
    s = bitfieldExtract(s, n, 3);
    u = bitfieldInsert(u, carry, n, 3);
    s = findMSB(u);
    u = uaddCarry(u, u, carry);
    imulExtended(s.x, s.y, n, s.x);
}
