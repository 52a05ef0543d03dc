// about: 64-bit division, products, shifts and conversions, with a 64-bit value carried by a loop.
// levels: ssa,lower-int64 ssa,lower-int64,scalarize-alu,optimize,from-ssa
// input: -1000000000000007L 1000003L 0L 0L 0L 0L 0L 0 3
// output: -1000000000000007L 1000003L -999997000L -3878820019691212757L -232831L 1000009000027000027L -999999986991104L -1000000000000000.0 3
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { int64_t x, y, quotient, product, shifted, power, restored; float rounded; uint count; };
void main() {
    quotient = x / y;
    product = x * y;
    shifted = x >> (29 + count);
    int64_t so_far = 1;
    for (uint i = 0; i < count; i++) so_far *= y;
    power = so_far;
    precise float nearest = float(x);
    rounded = nearest;
    restored = int64_t(nearest * float(count - 2u));
}
