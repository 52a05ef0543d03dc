// about: Signed bytes, loaded from words, are multiplied twice in a loop. Row i of A is all -i, and B[i][j] = j - 3.
// input: 0x00000000*2 0xffffffff*2 0xfefefefe*2 0xfdfdfdfd*2 0xfcfcfcfc*2 0xfbfbfbfb*2 0xfafafafa*2 0xf9f9f9f9*2
// input: 0x0403020100fffefdL*8 0*64
// output: ?*32
// output: 1 1 1 1 1 1 1 1
// output: 49 33 17 1 -15 -31 -47 -63
// output: 97 65 33 1 -31 -63 -95 -127
// output: 145 97 49 1 -47 -95 -143 -191
// output: 193 129 65 1 -63 -127 -191 -255
// output: 241 161 81 1 -79 -159 -239 -319
// output: 289 193 97 1 -95 -191 -287 -383
// output: 337 225 113 1 -111 -223 -335 -447
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint a_words[16], b_words[16]; int result[64]; };
layout(constant_id = 0) const int SIZE = 8;
#define Sum coopmat<int, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseAccumulator>

void main() {
    coopmat<int8_t, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseA> a;
    coopmat<int8_t, gl_ScopeSubgroup, SIZE, SIZE, gl_MatrixUseB> b;
    coopMatLoad(a, a_words, 0, 2, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, b_words, 0, 2, gl_CooperativeMatrixLayoutRowMajor);
    Sum sum = Sum(1);
    for (int i = 0; i < 2; i++) sum = coopMatMulAdd(a, b, sum);
    coopMatStore(sum, result, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
}
