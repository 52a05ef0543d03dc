// Integers that have the bits of 1.0 do not bring in a float type of their size.
// run: --passes optimize
// check-count: 2 bcsel
// check-not: b2f
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding=0) buffer B { uint c; uint16_t h; uint64_t d; };
void main(){ h = c > 1u ? 0x3c00us : 0us; d = c > 2u ? 0x3ff0000000000000ul : 0ul; }
