#version 460
// run: --passes ssa
// check: @ddx (
// check: @ddy_fine (
// check: $x = @ddx_coarse ($v)
// check: $y = @ddy_coarse ($v)
// check: $a = fabs $x
// check: $b = fabs $y
// check: fadd $a, $b
layout(location = 0) in vec2 v;
layout(location = 0) out vec2 o[3];
void main() { o[0] = dFdx(v); o[1] = dFdyFine(v); o[2] = fwidthCoarse(v); }
