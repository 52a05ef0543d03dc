#version 310 es
// Relaxed precision is a flag, unless the driver asks for 16-bit arithmetic.
// run: --passes ssa
// check: 32x2 ... fmul ... (relaxed_precision)
// check-not: f2f16
// run: --passes ssa --relaxed-precision-as-16-bit
// check: $narrow = f2f16
// check: 16x2 $product = fmul $narrow
// check: f2f32 $product
// check: 16 ... fsqrt
// check: 16 $sum = iadd
// check: i2i32 $sum
// check: 32 ... fsin
precision mediump float;
layout(location = 0) in vec2 v;
layout(location = 1) flat in mediump int n;
layout(location = 0) out vec2 o;
layout(location = 1) out mediump int count;
layout(location = 2) out highp float wave;
void main() { o = v * v; o.x = length(v); count = n + n; wave = sin(gl_FragCoord.x); }
