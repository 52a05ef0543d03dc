#version 460
// "Greater" swaps its operands, and signs choose the op.
// run: --passes ssa
// check: $x = @load_deref
// check: $y = @load_deref
// check: flt $y, $x
// check: fge $y, $x
// check: fneu $x, $y
// check: ilt $y, $x
// check: uge $x, $y
// check: fisnan $x (preserve_nan|preserve_inf)
layout(binding = 0) buffer B { float a, b; bool r[6]; };
void main() {
    float x = a, y = b;
    r[0] = x > y;
    r[1] = x <= y;
    r[2] = x != y;
    r[3] = floatBitsToInt(x) > floatBitsToInt(y);
    r[4] = floatBitsToUint(x) >= floatBitsToUint(y);
    r[5] = isnan(x);
}
