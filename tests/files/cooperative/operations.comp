#version 460
// run: --passes ssa
// check: @cmat_load ... flag=true
// check: @cmat_muladd ... flags=a_signed|b_signed|c_signed|result_signed
// check: @cmat_unary_op ... (op=ineg)
// check: @cmat_scalar_op ... (op=imul)
// check: @cmat_binary_op ... (op=isub)
// check: @cmat_length
// check: @cmat_convert ... (dest_type=float, src_type=int
// check: @cmat_store
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#define MATRIX(type, use) coopmat<type, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { uint words[]; };
void main() {
    MATRIX(int8_t, A) a;
    coopMatLoad(a, words, 0, 2, gl_CooperativeMatrixLayoutColumnMajor);
    MATRIX(int, Accumulator) sum = coopMatMulAdd(a, MATRIX(int8_t, B)(2), MATRIX(int, Accumulator)(1));
    sum = -sum * 3 - sum;
    sum[0] = sum.length();
    coopMatStore(MATRIX(float, Accumulator)(sum), words, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
}
