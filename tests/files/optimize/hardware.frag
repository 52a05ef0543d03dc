#version 450
// What the hardware lacks is expanded, and products are fused on request.
// run: --passes without=fdiv+fpow+fsub+fatan2,optimize
// check-not: fdiv
// check-not: fpow
// check-not: fsub
// check-not: fatan2
// check: frcp
// run: --passes fuse=true,optimize
// check-count: 1 ffma
// run: --passes without=fdiv+frcp,optimize
// error: the hardware lacks
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
void main() { color = vec4(v.x / v.y, pow(v.x, v.z), v.x * v.w - v.y, atan(v.y, v.x)); }
