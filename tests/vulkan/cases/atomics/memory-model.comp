// about: Under the Vulkan memory model, a release store and an acquire load pass a message between subgroups.
// input: 5 0*3
// output: 5 1 15 16
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 16) in;
layout(binding = 0) workgroupcoherent buffer B { uint seed, flag, message, answer; };

void main() {
    if (gl_LocalInvocationIndex == 15) {
        message = seed * 3;
        atomicStore(flag, 1u, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    }
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, gl_SemanticsRelaxed);
    if (gl_LocalInvocationIndex == 0) {
        uint seen = atomicLoad(flag, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
        answer = message + seen;
    }
}
