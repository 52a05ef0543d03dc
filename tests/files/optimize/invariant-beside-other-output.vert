// What does not feed the invariant output is still fused and folded.
// run: --passes fuse=true,optimize
// check-count: 1 ffma
// check-not: fmul
// check-not: exact
#version 450
invariant gl_Position;
layout(location=0) in vec4 pos; layout(location=1) in vec4 a; layout(location=2) in vec4 b;
layout(location=0) out vec4 color;
void main() { gl_Position = pos; color = a * b + a * 0.0 + b; }
