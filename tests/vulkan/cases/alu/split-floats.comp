// about: modf keeps the sign in both parts, and gives an infinity the fraction 0. frexp and ldexp undo each other.
// input: -2.75 0x7f800000 -3.0 0*9
// output: -2.75 0x7f800000 -3.0   -0.75 0.0 0x80000000   -2.0 0x7f800000 -3.0   -0.6875 2 -2.75
#version 460
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, scalar) buffer B { vec3 x, fraction, whole; float significand; int exponent; float again; };
void main() {
    fraction = modf(x, whole);
    significand = frexp(x.x, exponent);
    again = ldexp(significand, exponent);
}
