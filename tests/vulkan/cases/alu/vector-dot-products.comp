// about: Dot products of (-300, 2) with (300, -5), and of the bytes (-1, 2, 3, 4) with themselves, signed and mixed.
// input: 0x0002fed4 0xfffb012c 0x040302ff 0*5
// output: 0x0002fed4 0xfffb012c 0x040302ff   -90010 41062 30 -226 0x80000000
#version 460
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { i16vec2 a, b; i8vec4 bytes; int results[]; };
void main() {
    results[0] = dotEXT(ivec2(a), ivec2(b));
    results[1] = dotEXT(ivec2(a), uvec2(u16vec2(b)));
    results[2] = dotEXT(bytes, bytes);
    results[3] = dotEXT(bytes, u8vec4(bytes));
    results[4] = dotAccSatEXT(ivec2(a), ivec2(b), -0x7fffffff);
}
