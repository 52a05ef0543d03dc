#version 460
// A load and a store are the only matrix operations, and they still count as such once they go by address.
// run: --passes explicit-io
// check: @cmat_load_ssbo
// check: @cmat_store_ssbo
// run: --passes explicit-io --emit json
// check: "cooperative_matrices"
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { float elements[]; };
void main() {
    coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> matrix;
    coopMatLoad(matrix, elements, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(matrix, elements, 64, 8, gl_CooperativeMatrixLayoutColumnMajor);
}
