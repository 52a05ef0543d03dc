#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Small integers are widened by their sign, and a 64-bit sum carries from one half to the other.
// run: --passes ssa,lower-small-ints
// check: $x = i2i32
// check: $y = i2i32
// check: 32 $quotient = idiv $x, $y
// check: u2u16 $quotient
// run: --passes ssa,lower-int64
// check: uadd_carry
// check: pack_64_2x32_split
// check-not: {{64 .* = iadd}}
layout(binding = 0) buffer S { int64_t wide[2]; int16_t small[2]; };
void main() {
    small[0] /= small[1];
    wide[0] += wide[1];
}
