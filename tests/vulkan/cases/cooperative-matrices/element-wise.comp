// about: Arithmetic, a call, element access and a conversion turn each x = 8i + j into 2x * x - x / 2 + 1, stored by columns.
// input: 0*64
// output: 1 125 505 1141 2033 3181 4585 6245
// output: 2 158 570 1238 2162 3342 4778 6470
// output: 8 196 640 1340 2296 3508 4976 6700
// output: 17 237 713 1445 2433 3677 5177 6933
// output: 31 283 791 1555 2575 3851 5383 7171
// output: 48 332 872 1668 2720 4028 5592 7412
// output: 70 386 958 1786 2870 4210 5806 7658
// output: 95 443 1047 1907 3023 4395 6023 7907
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { int result[64]; };
shared float numbers[64];
#define Matrix(T) coopmat<T, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>

Matrix(float) polynomial(Matrix(float) x) {
    return (x * 2.0) * x + -(x / Matrix(float)(2.0));
}

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 64; i += 8) numbers[i] = i;
    barrier();
    Matrix(float) matrices[2];
    coopMatLoad(matrices[0], numbers, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
    matrices[1] = polynomial(matrices[0]);
    for (int i = 0; i < matrices[1].length(); i++) matrices[1][i] += 1.0;
    coopMatStore(Matrix(int)(matrices[1]), result, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
}
