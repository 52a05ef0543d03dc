// A lowering does not bring back the operations that the hardware lacks.
// run: --passes without=umul_high+uadd_carry,optimize,lower-all
// check: imul
// check-not: umul_high
// check-not: uadd_carry
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x=1) in;
layout(binding=0) buffer B { uint64_t a, b; double d; float f; };
void main() { a = a * b + a; d = sqrt(d) / d; f = sqrt(f) / f; }
