#version 460
// bfloat16 and 8-bit floats show in the opcode, and convert by way of 32-bit floats.
// run: --passes ssa
// check: $wide = bf2f
// check: f2e4m3fn $wide
// check: f2e5m2_sat
// check: e4m3fn2f
// check: f2i32
// check: $dot = fdot2
// check: f2bf $dot
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_float_e5m2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { float f; int n; bf16vec2 pair; bfloat16_t brain; floate4m3_t narrow; floate5m2_t wide; };
void main() {
    narrow = floate4m3_t(brain);
    floate5m2_t saturated;
    saturatedConvertEXT(saturated, f);
    wide = saturated;
    n = int(narrow);
    brain = dot(pair, pair);
}
