// about: A * B + C with A[i][j] = i + 2j, B[i][j] = i - j loaded by columns, and C = 0.5.
// input: 0*64
// output: 280.5 224.5 168.5 112.5 56.5 0.5 -55.5 -111.5
// output: 308.5 244.5 180.5 116.5 52.5 -11.5 -75.5 -139.5
// output: 336.5 264.5 192.5 120.5 48.5 -23.5 -95.5 -167.5
// output: 364.5 284.5 204.5 124.5 44.5 -35.5 -115.5 -195.5
// output: 392.5 304.5 216.5 128.5 40.5 -47.5 -135.5 -223.5
// output: 420.5 324.5 228.5 132.5 36.5 -59.5 -155.5 -251.5
// output: 448.5 344.5 240.5 136.5 32.5 -71.5 -175.5 -279.5
// output: 476.5 364.5 252.5 140.5 28.5 -83.5 -195.5 -307.5
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { float result[64]; };
shared float16_t a_rows[64], b_columns[64];

void main() {
    int i = int(gl_LocalInvocationIndex);
    for (int j = 0; j < 8; j++) {
        a_rows[8 * i + j] = float16_t(i + 2 * j);
        b_columns[8 * j + i] = float16_t(i - j);
    }
    barrier();
    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a;
    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
    coopMatLoad(a, a_rows, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b, b_columns, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
    coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> sum =
        coopMatMulAdd(a, b, coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(0.5));
    coopMatStore(sum, result, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
}
