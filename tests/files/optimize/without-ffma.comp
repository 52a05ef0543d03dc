// Hardware without a multiply-add gets a product and a sum.
// run: --passes without=ffma,optimize
// check: fmul
// check: fadd
// check-not: ffma
#version 450
layout(binding = 0) buffer B { float w[]; };
void main() { w[0] = fma(w[0], w[1], w[2]); }
