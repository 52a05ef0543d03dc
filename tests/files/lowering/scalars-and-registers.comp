#version 450
// A loop that carries a vector: as scalar arithmetic, as scalar phis, and as a register.
// run: --passes ssa,scalarize-alu
// check-count: 6 fmul
// check-count: 2 fadd
// check-not: fdot
// run: --passes ssa,scalarize-phis
// check-count: 3 phi
// check-not: {{32x3 .* phi}}
// run: --passes ssa,from-ssa
// check: 32x3 $register = @decl_reg
// check: @store_reg ($register
// check: loop
// check: $value = @load_reg ($register)
// check: $next = fmul $value
// check: @store_reg ($register, $next)
// check-not: phi
layout(binding = 0) buffer S { vec3 value; };
void main() {
    vec3 v = value;
    while (dot(v, v) < 100.0) v *= v;
    value = v;
}
