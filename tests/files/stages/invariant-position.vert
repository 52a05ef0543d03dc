// Each instruction that feeds an invariant output is exact, so that no back end fuses it.
// check: fmul ... (exact)
// check: fadd ... (exact)
// run: --passes fuse=true,optimize,lower-all
// check: fmul ... (exact)
// check: fadd ... (exact)
#version 450
invariant gl_Position;
layout(location=0) in vec4 a; layout(location=1) in vec4 b; layout(location=2) in vec4 c;
void main() { gl_Position = a * b + c; }
