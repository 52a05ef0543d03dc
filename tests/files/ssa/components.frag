#version 450
// A vector stays in a value when its components are picked at run time, and moves become swizzles.
// run: --passes ssa
// check-not: function_temp
// check: bcsel
// check: fmul {{%\d+}}.wzyx
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
void main() {
    vec4 local = v;
    local[n.x] = 1.0;
    vec4 reversed = local.wzyx;
    color = reversed * v;
}
