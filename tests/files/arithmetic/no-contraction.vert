#version 460
// A matrix product fuses its multiplications and additions unless it is precise.
// run: --passes ssa
// check-count: 1 ffma
// check-count: 2 {{fmul .*\(exact\)}}
// check-count: 1 {{fadd .*\(exact\)}}
layout(binding = 0) uniform U { mat2 m; vec2 v; };
layout(location = 0) out vec2 fast;
layout(location = 1) precise out vec2 exact;
void main() { fast = m * v; exact = m * v; }
