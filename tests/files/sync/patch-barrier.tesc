#version 460
// The barrier of a tessellation control shader orders its outputs without saying so.
// check: @barrier () (execution_scope=workgroup, memory_scope=workgroup, semantics=acquire|release|output)
layout(vertices = 3) out;
void main() { barrier(); }
