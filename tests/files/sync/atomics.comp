#version 460
// An ordering also covers the memory that the atomic is in.
// run: --passes ssa
// check: @deref_atomic ... (atomic_op=imin, ...memory_scope=device, semantics=none)
// check: @deref_atomic_swap (..., ... (1), ... (2))
// check: @deref_atomic_load ... memory_scope=workgroup, semantics=acquire|shared|image)
// check: @deref_atomic_store ... memory_scope=queue_family, semantics=release|buffer|make_available)
// check: @deref_atomic ... (atomic_op=fadd
// check: 16x2 ... @deref_atomic ... (atomic_op=fmax
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_NV_shader_atomic_fp16_vector : require
layout(binding = 0) buffer B { int n; float f; f16vec2 pair; };
shared int flag;
void main() {
    atomicMin(n, 3, gl_ScopeDevice, 0, 0);
    atomicCompSwap(n, 1, 2);
    int seen = atomicLoad(flag, gl_ScopeWorkgroup, gl_StorageSemanticsImage, gl_SemanticsAcquire);
    atomicStore(n, seen, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease | gl_SemanticsMakeAvailable);
    atomicAdd(f, 1.0);
    atomicMax(pair, f16vec2(1.0));
}
