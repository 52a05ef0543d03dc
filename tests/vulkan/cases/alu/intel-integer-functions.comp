// about: Intel's integer functions of -7 and 0x18002, as signed and as unsigned integers.
// round-trip-only: lavapipe has no SPV_INTEL_shader_integer_functions2.
// input: -7 0x18002 0 0*12
// output: -7 0x18002 0   15 32 1 32   98313 0xfffe7ff7   49149 0x8000bffd 49150 0x8000bffe   229362 -229390
#version 460
#extension GL_INTEL_shader_integer_functions2 : require
layout(binding = 0) buffer B { int a, b; uint zero, results[]; };
void main() {
    uint ua = a, ub = b;
    uint all[] = {
        countLeadingZeros(ub), countLeadingZeros(zero), countTrailingZeros(ub), countTrailingZeros(zero),
        absoluteDifference(a, b), absoluteDifference(ua, ub),
        average(a, b), average(ua, ub), averageRounded(a, b), averageRounded(ua, ub),
        multiply32x16(a, b), multiply32x16(ua, ub)
    };
    for (int i = 0; i < all.length(); i++) results[i] = all[i];
}
