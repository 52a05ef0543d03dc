#version 460
// check: @barrier () (execution_scope=workgroup, memory_scope=workgroup, semantics=acquire|release|shared)
// check: @barrier () (execution_scope=invocation, memory_scope=device, semantics=acquire|release|image)
// check: @barrier () (execution_scope=subgroup, memory_scope=subgroup, semantics=acquire|release|buffer|shared|image)
#extension GL_KHR_shader_subgroup_basic : require
void main() { barrier(); memoryBarrierImage(); subgroupBarrier(); }
